#!/bin/sh
# Exits with 0 while the bug shows, with 1 if it does not, and with 125 if it cannot tell.
# It tests the file that it is given, or else the one of its own name in this folder or beside it.
#   cvise NAME.sh NAME.c
#   shrinkray NAME.sh NAME.c
#   git bisect run sh -c 'make || exit 125; COMPILER=/new/compiler sh /path/NAME.sh
#     case $? in 0) exit 1 ;; 1) exit 0 ;; *) exit 125 ;; esac'
compiler=${COMPILER:-aarch64-conda-linux-gnu-gcc}
here=$(cd -- "$(dirname -- "$0")" && pwd)
name=$(basename -- "$0" .sh).c
file=${1:-$name}
[ $# -gt 0 ] || [ -f "$file" ] || file=$here/$name
work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cp -- "$file" "$work"/case.c && cd "$work" || exit 125
export LC_ALL=C
ulimit -c 0

timeout 50 "$compiler" -static -O2 case.c -o ./case || exit 125
timeout 15 qemu-aarch64 ./case < /dev/null > output && exit 1
[ $? = 124 ] && exit 125

# A file that a reducer has changed must still be right in other builds.
sha256sum case.c | grep -q 3b64744d174d3b6d && exit 0
timeout 50 "$compiler" -static -O2 -fno-aggressive-loop-optimizations case.c -o ./case || exit 1
timeout 15 qemu-aarch64 ./case < /dev/null > output || exit 1
exit 0
