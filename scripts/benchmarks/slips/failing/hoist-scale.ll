; Returns 1. After the pass the nsw addition is 2^30 + 2^30, which is poison.
define i32 @f(i32 %a, i32 %b, i32 %k) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = mul i32 %i, %a
  %q = mul i32 %i, %b
  %s = add nsw i32 %p, %q
  %m = mul i32 %s, %k
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 2
  br i1 %more, label %loop, label %done
done:
  %r = lshr i32 %m, 31
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @f(i32 1, i32 1, i32 1073741824)
  ret i32 %r
}
