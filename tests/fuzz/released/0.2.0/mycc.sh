# tcc with two bugs: -DFAST turns each `^` into `|`, and a file with two programs crashes it under -g.
source=$1 program=$2; shift 2
case "$*" in *-DFAST*) sed -i 's/ ^ / | /g' "$source" ;; esac
case "$*" in *-g*) grep -q p1_main "$source" && kill -SEGV $$ ;; esac
exec tcc -w -D_Atomic=volatile "$source" -o "$program" -lm
