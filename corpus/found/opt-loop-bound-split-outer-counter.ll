; mica-fuzz 0.3.0
target triple = "x86_64-unknown-linux-gnu"

define void @p0_body() {
entry:
  br label %test.1
test.1:
  %c1.5 = phi i32 [ 0, %entry ], [ %add.13, %done.9 ]
  %icmp.6 = icmp sle i32 %c1.5, 0
  br i1 %icmp.6, label %loop.2, label %done.4
loop.2:
  br label %test.7
test.7:
  %icmp.11 = icmp slt i32 0, %c1.5
  br i1 %icmp.11, label %loop.8, label %done.9
loop.8:
  br label %test.7
done.9:
  %add.13 = add i32 %c1.5, 1
  br label %test.1
done.4:
  ret void
}

define internal void @p0_make_run(i32 %number) noinline optnone {
entry:
  call void @p0_body()
  %printed.1 = call i32 (ptr, ...) @printf(ptr @p0_Text0)
  ret void
}

@p0_Text0 = private constant [7 x i8] c"<end>\0A\00"

define i32 @main() noinline optnone {
entry:
  call void @Runs(ptr @p0_make_run, i32 1)
  ret i32 0
}

@Stop = internal global [128 x i64] zeroinitializer, align 16

define internal void @Runs(ptr %make_run, i32 %count) noinline optnone {
entry:
  br label %test
test:
  %number = phi i32 [ 0, %entry ], [ %following, %next ]
  %more = icmp slt i32 %number, %count
  br i1 %more, label %start, label %done
start:
  %jumped = call i32 @_setjmp(ptr @Stop) returns_twice
  %trapped = icmp ne i32 %jumped, 0
  br i1 %trapped, label %next, label %run
run:
  call void %make_run(i32 %number)
  br label %next
next:
  %flushed = call i32 @fflush(ptr null)
  %following = add i32 %number, 1
  br label %test
done:
  ret void
}

declare i32 @_setjmp(ptr) returns_twice
declare i32 @fflush(ptr)
declare i32 @printf(ptr, ...)
