; Returns 1. After the pass the select picks the poison negation, so the result is poison.
define i32 @f(i32 %x, i32 %y, i1 %c) {
  %n = sub nsw i32 0, %x
  %s = select i1 %c, i32 %n, i32 %x
  %d = sub i32 %y, %s
  %r = lshr i32 %d, 31
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @f(i32 -2147483648, i32 5, i1 false)
  ret i32 %r
}
