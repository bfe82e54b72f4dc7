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

printf %s '<float 43E0000000000001><end>
' > expected
timeout 50 "$compiler" -l- -v0e -O- case.pas -o./case || exit 125
timeout 5 ./case < /dev/null > output && cmp -s expected output && exit 1
[ $? = 124 ] && exit 125
exit 0
