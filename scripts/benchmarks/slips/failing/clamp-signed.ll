; Returns 9; after the pass, 20.
define i32 @f(i32 %x, i32 %lo, i32 %hi) {
  %neg = icmp slt i32 %x, 10
  %s = select i1 %neg, i32 %lo, i32 %hi
  %out = icmp uge i32 %x, 256
  %r = select i1 %out, i32 %x, i32 %s
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @f(i32 20, i32 1, i32 9)
  ret i32 %r
}
