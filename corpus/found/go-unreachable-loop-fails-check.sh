#!/bin/sh
# Exits with 0 while the bug shows, with 1 if it does not, and with 125 if it cannot tell.
# It tests the file that it is given, or else the one of its own name in this folder or beside it.
#   cvise NAME.sh NAME.go
#   shrinkray NAME.sh NAME.go
#   git bisect run sh -c 'make || exit 125; COMPILER=/new/compiler sh /path/NAME.sh
#     case $? in 0) exit 1 ;; 1) exit 0 ;; *) exit 125 ;; esac'
compiler=${COMPILER:-go}
here=$(cd -- "$(dirname -- "$0")" && pwd)
name=$(basename -- "$0" .sh).go
file=${1:-$name}
[ $# -gt 0 ] || [ -f "$file" ] || file=$here/$name
work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cp -- "$file" "$work"/case.go && cd "$work" || exit 125
export LC_ALL=C
ulimit -c 0

{ timeout 150 sh -c '"$@" > importcfg' sh "$compiler" list -export -deps -f '{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end }}' math os strconv strings &&
  timeout 150 "$compiler" tool compile -p main -importcfg importcfg -dwarf=false -d=ssa/check/on case.go &&
  timeout 150 "$compiler" tool link -importcfg importcfg -s -w -o ./case case.o; } > log 2>&1 && exit 1
[ $? != 124 ] || exit 125
grep -qF -e ': two live memory values in' log || exit 125
exit 0
