#!/bin/sh
# Exits with 0 while the bug shows, with 1 if it does not, and with 125 if it cannot tell.
# It tests the file that it is given, or else the one of its own name in this folder or beside it.
#   cvise NAME.sh NAME.pas
#   shrinkray NAME.sh NAME.pas
#   git bisect run sh -c 'make || exit 125; COMPILER=/new/compiler sh /path/NAME.sh
#     case $? in 0) exit 1 ;; 1) exit 0 ;; *) exit 125 ;; esac'
compiler=${COMPILER:-fpc}
here=$(cd -- "$(dirname -- "$0")" && pwd)
name=$(basename -- "$0" .sh).pas
file=${1:-$name}
[ $# -gt 0 ] || [ -f "$file" ] || file=$here/$name
work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cp -- "$file" "$work"/case.pas && cd "$work" || exit 125
export LC_ALL=C
ulimit -c 0

printf %s '-2147483648<end>
' > expected
{ timeout 50 "$compiler" -l- -v0e -O1 case.pas -o./case; } > log 2>&1 && exit 1
[ $? != 124 ] || exit 125
grep -qF -e 'Error: Asm: signed dword value exceeds bounds' log || exit 125

# A file that a reducer has changed must still be right in other builds.
sha256sum case.pas | grep -q 64141ba6e255f7c3 && exit 0
timeout 50 "$compiler" -l- -v0e -O1 -OoNOPEEPHOLE case.pas -o./case || exit 1
exit 0
