; mica-fuzz 0.3.0
target triple = "x86_64-unknown-linux-gnu"

define void @p0_body() {
entry:
  br label %loop.2
loop.2:
  %p0_a.6 = phi i32 [ 0, %entry ], [ %add.13, %end.14 ]
  %add.7 = add nsw i32 %p0_a.6, 1
  %icmp.8 = icmp samesign slt i32 0, %add.7
  br i1 %icmp.8, label %then.5, label %end.4
then.5:
  %sub.9 = sub nsw i32 %p0_a.6, 1
  %sext.10 = sext i32 %sub.9 to i64
  %printed.11 = call i32 (ptr, ...) @printf(ptr @p0_Text0, i64 %sext.10)
  br label %end.4
end.4:
  %add.13 = add nsw i32 %p0_a.6, 1
  %icmp.15 = icmp samesign eq i32 %add.13, 2
  br i1 %icmp.15, label %done.3, label %end.14
end.14:
  br label %loop.2
done.3:
  ret void
}

define internal void @p0_make_run(i32 %number) noinline optnone {
entry:
  call void @p0_body()
  %printed.1 = call i32 (ptr, ...) @printf(ptr @p0_Text1)
  ret void
}

@p0_Text0 = private constant [5 x i8] c"%lld\00"
@p0_Text1 = private constant [7 x i8] c"<end>\0A\00"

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
