; Returns 1, the sign of -0.0; after the pass, 0.
define i32 @f(double %x) {
  %c = fcmp olt double %x, 0.0
  %s = select i1 %c, double 0.0, double %x
  %b = bitcast double %s to i64
  %n = icmp slt i64 %b, 0
  %r = zext i1 %n to i32
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @f(double -0.0)
  ret i32 %r
}
