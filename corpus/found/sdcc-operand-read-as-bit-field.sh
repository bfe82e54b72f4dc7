#!/bin/sh
# Exits with 0 while the bug shows, with 1 if it does not, and with 125 if it cannot tell.
# It tests the file that it is given, or else the one of its own name in this folder or beside it.
#   cvise NAME.sh NAME.c
#   shrinkray NAME.sh NAME.c
#   git bisect run sh -c 'make || exit 125; COMPILER=/new/compiler sh /path/NAME.sh
#     case $? in 0) exit 1 ;; 1) exit 0 ;; *) exit 125 ;; esac'
compiler=${COMPILER:-sdcc}
here=$(cd -- "$(dirname -- "$0")" && pwd)
name=$(basename -- "$0" .sh).c
file=${1:-$name}
[ $# -gt 0 ] || [ -f "$file" ] || file=$here/$name
work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cp -- "$file" "$work"/case.c && cd "$work" || exit 125
export LC_ALL=C
ulimit -c 0

printf %s '6<end>
' > expected
timeout 150 "$compiler" -mz80 --std-c11 --less-pedantic --opt-code-size --max-allocs-per-node 500 -c case.c || exit 125
timeout 150 "$compiler" -mz80 -c "$here"/../../docs/examples/sdcc-putchar.c || exit 125
timeout 150 "$compiler" -mz80 --data-loc 0 case.rel sdcc-putchar.rel -o case.ihx || exit 125
timeout 100 sh -c 'sz80 -q -I '"'"'if=outputs[0xff],out=output'"'"' -e run -e quit case.ihx >&2 && cat output' < /dev/null > output && cmp -s expected output && exit 1
[ $? = 124 ] && exit 125
exit 0
