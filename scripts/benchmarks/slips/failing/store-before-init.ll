; Returns 6; after the pass, 41.
@g = global i32 40
define void @set(ptr %p) {
  %v = load i32, ptr @g
  %w = add i32 %v, 1
  store i32 %w, ptr %p
  ret void
}
define i32 @f() {
  store i32 5, ptr @g
  call void @set(ptr @g)
  %r = load i32, ptr @g
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @f()
  ret i32 %r
}
