#!/bin/sh
# Exits with 0 while the bug shows, with 1 if it does not, and with 125 if it cannot tell.
# It tests the file that it is given, or else the one of its own name in this folder or beside it.
#   cvise NAME.sh NAME.c
#   shrinkray NAME.sh NAME.c
#   git bisect run sh -c 'make || exit 125; COMPILER=/new/compiler sh /path/NAME.sh
#     case $? in 0) exit 1 ;; 1) exit 0 ;; *) exit 125 ;; esac'
compiler=${COMPILER:-clang}
here=$(cd -- "$(dirname -- "$0")" && pwd)
name=$(basename -- "$0" .sh).c
file=${1:-$name}
[ $# -gt 0 ] || [ -f "$file" ] || file=$here/$name
work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cp -- "$file" "$work"/case.c && cd "$work" || exit 125
export LC_ALL=C
ulimit -c 0

timeout 50 "$compiler" -O2 -mavx2 case.c -o ./case || exit 125
timeout 5 ./case < /dev/null > output && exit 1
[ $? = 124 ] && exit 125

# A file that a reducer has changed must still be right in other builds.
sha256sum case.c | grep -q 7f63632ee1546f68 && exit 0
timeout 50 "$compiler" -O0 case.c -o ./case || exit 1
timeout 5 ./case < /dev/null > output || exit 1
timeout 50 gcc -std=c11 -fsanitize=undefined,address,float-cast-overflow -fno-sanitize-recover=all case.c -o ./case -lm -Werror=uninitialized -Werror=return-type -Werror=implicit -Werror=int-conversion || exit 1
timeout 5 env ASAN_OPTIONS=detect_leaks=0:hard_rss_limit_mb=4096 ./case < /dev/null > output || exit 1
exit 0
