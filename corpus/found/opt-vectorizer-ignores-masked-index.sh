#!/bin/sh
# Exits with 0 while the bug shows, with 1 if it does not, and with 125 if it cannot tell.
# It tests the file that it is given, or else the one of its own name in this folder or beside it.
#   cvise NAME.sh NAME.ll
#   shrinkray NAME.sh NAME.ll
#   git bisect run sh -c 'make || exit 125; COMPILER=/new/compiler sh /path/NAME.sh
#     case $? in 0) exit 1 ;; 1) exit 0 ;; *) exit 125 ;; esac'
compiler=${COMPILER:-opt-22}
here=$(cd -- "$(dirname -- "$0")" && pwd)
name=$(basename -- "$0" .sh).ll
file=${1:-$name}
[ $# -gt 0 ] || [ -f "$file" ] || file=$here/$name
work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cp -- "$file" "$work"/case.ll && cd "$work" || exit 125
export LC_ALL=C
ulimit -c 0

printf %s '8<end>
' > expected
timeout 50 "$compiler" '-passes=default<O2>' -disable-symbolication -S case.ll -o after.ll || exit 125
timeout 50 llc-22 -O0 -disable-verify -relocation-model=pic -filetype=obj after.ll -o case.o || exit 125
timeout 50 cc case.o -o ./case || exit 125
timeout 5 ./case < /dev/null > output && cmp -s expected output && exit 1
[ $? = 124 ] && exit 125

# A file that a reducer has changed must still be right in other builds.
sha256sum case.ll | grep -q b51f0a4f0890444e && exit 0
timeout 50 "$compiler" -passes=no-op-module -disable-symbolication -S case.ll -o after.ll || exit 1
timeout 50 llc-22 -O0 -disable-verify -relocation-model=pic -filetype=obj after.ll -o case.o || exit 1
timeout 50 cc case.o -o ./case || exit 1
timeout 5 ./case < /dev/null > output && cmp -s expected output || exit 1
exit 0
