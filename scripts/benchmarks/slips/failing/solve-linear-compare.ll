; Returns 1; after the pass, 0.
define i32 @f(i64 %x) {
  %a = add nsw i64 %x, 4000000000
  %m = mul nsw i64 %a, 3000000000
  %c = icmp sgt i64 %m, 0
  %r = zext i1 %c to i32
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @f(i64 -3999999999)
  ret i32 %r
}
