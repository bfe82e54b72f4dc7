; Returns 1; after the pass, 0.
@g = global i32 0
define i32 @f(i32 %x) {
  %s = ashr i32 %x, 16
  store i32 %s, ptr @g
  %c = icmp ugt i32 %s, 40000
  %r = zext i1 %c to i32
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @f(i32 -2000000000)
  ret i32 %r
}
