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

printf %s '00<end>
' > expected
timeout 150 env GOARCH=mips64 sh -c '"$@" > importcfg' sh "$compiler" list -export -deps -f '{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end }}' math os strconv strings || exit 125
timeout 150 env GOARCH=mips64 "$compiler" tool compile -p main -importcfg importcfg -dwarf=false -d=ssa/check/on case.go || exit 125
timeout 150 env GOARCH=mips64 "$compiler" tool link -importcfg importcfg -s -w -o ./case case.o || exit 125
timeout 5 qemu-mips64 ./case < /dev/null > output && cmp -s expected output && exit 1
[ $? = 124 ] && exit 125

# A file that a reducer has changed must still be right in other builds.
sha256sum case.go | grep -q 72af44209d7eebe3 && exit 0
timeout 150 env GOARCH=mips64 sh -c '"$@" > importcfg' sh "$compiler" list -export -deps -f '{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end }}' math os strconv strings || exit 1
timeout 150 env GOARCH=mips64 "$compiler" tool compile -p main -importcfg importcfg -dwarf=false -d=ssa/check/on -l=1 case.go || exit 1
timeout 150 env GOARCH=mips64 "$compiler" tool link -importcfg importcfg -s -w -o ./case case.o || exit 1
timeout 5 qemu-mips64 ./case < /dev/null > output && cmp -s expected output || exit 1
exit 0
