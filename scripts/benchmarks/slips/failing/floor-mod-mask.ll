; Returns 13; after the pass, 5.
define i32 @f(i32 %x, i32 %y) {
  %m = srem i32 %x, 8
  %c = icmp slt i32 %y, 0
  %a = add i32 %m, 8
  %r = select i1 %c, i32 %a, i32 %m
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @f(i32 13, i32 -1)
  ret i32 %r
}
