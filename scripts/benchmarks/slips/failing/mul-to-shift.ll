; Returns 1. After the pass the shift is poison: it changes the sign of 1.
define i32 @f(i32 %x) {
  %m = mul nsw i32 %x, -2147483648
  %r = lshr i32 %m, 31
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @f(i32 1)
  ret i32 %r
}
