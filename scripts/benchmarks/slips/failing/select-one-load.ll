; Returns 3; after the pass, 7.
@a = global i32 3
@b = global i32 4
define i32 @f(i1 %c) {
  %x = load i32, ptr @a
  %y = load i32, ptr @b
  store i32 7, ptr @a
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @f(i1 true)
  ret i32 %r
}
