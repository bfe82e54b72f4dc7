; mica-fuzz 0.3.0
target triple = "x86_64-unknown-linux-gnu"

@p0_run = internal global i32 zeroinitializer, align 4
@p0_position = internal global i32 zeroinitializer, align 4
@p0_a = global [164 x i32] zeroinitializer, align 4

define internal i64 @p0_read_integer() noinline optnone {
entry:
  %p0_run.1 = load i32, ptr @p0_run, align 4
  %sext.2 = sext i32 %p0_run.1 to i64
  %at.3 = getelementptr [2 x i32], ptr @p0_starts, i64 0, i64 %sext.2
  %p0_starts.4 = load volatile i32, ptr %at.3, align 4
  %p0_position.5 = load i32, ptr @p0_position, align 4
  %add.6 = add i32 %p0_starts.4, %p0_position.5
  %p0_position.7 = load i32, ptr @p0_position, align 4
  %add.8 = add i32 %p0_position.7, 1
  store i32 %add.8, ptr @p0_position, align 4
  %p0_run.11 = load i32, ptr @p0_run, align 4
  %add.12 = add i32 %p0_run.11, 1
  %sext.13 = sext i32 %add.12 to i64
  %at.14 = getelementptr [2 x i32], ptr @p0_starts, i64 0, i64 %sext.13
  %p0_starts.15 = load volatile i32, ptr %at.14, align 4
  %icmp.16 = icmp slt i32 %add.6, %p0_starts.15
  br i1 %icmp.16, label %then.10, label %end.9
then.10:
  %sext.17 = sext i32 %add.6 to i64
  %at.18 = getelementptr [2 x i64], ptr @p0_integers, i64 0, i64 %sext.17
  %p0_integers.19 = load volatile i64, ptr %at.18, align 8
  ret i64 %p0_integers.19
end.9:
  ret i64 0
}

define void @p0_body() {
entry:
  %call.1 = call i64 @p0_read_integer()
  %trunc.2 = trunc i64 %call.1 to i32
  %at.3 = getelementptr [164 x i32], ptr @p0_a, i64 0, i64 0
  %call.4 = call i64 @p0_read_integer()
  %trunc.5 = trunc i64 %call.4 to i32
  store i32 %trunc.5, ptr %at.3, align 4
  br label %loop.7
loop.7:
  %p0_d.10 = phi i32 [ 0, %entry ], [ %add.22, %end.23 ]
  %p0_b.15 = phi i32 [ 0, %entry ], [ %add.21, %end.23 ]
  %at.9 = getelementptr [164 x i32], ptr @p0_a, i64 0, i64 1
  %add.11 = add i32 %p0_d.10, 4
  %zext.12 = zext i32 %add.11 to i64
  %at.13 = getelementptr [164 x i32], ptr @p0_a, i64 0, i64 %zext.12
  %p0_a.14 = load i32, ptr %at.13, align 4
  store i32 %p0_a.14, ptr %at.9, align 4
  %add.16 = add i32 %p0_d.10, 3
  %and.17 = and i32 %add.16, 15
  %zext.18 = zext i32 %and.17 to i64
  %at.19 = getelementptr [164 x i32], ptr @p0_a, i64 0, i64 %zext.18
  %p0_a.20 = load i32, ptr %at.19, align 4
  %add.21 = add i32 %p0_b.15, %p0_a.20
  %add.22 = add i32 %p0_d.10, 1
  %zext.25 = zext i32 %add.22 to i64
  %sext.26 = sext i32 %trunc.2 to i64
  %icmp.27 = icmp eq i64 %zext.25, %sext.26
  br i1 %icmp.27, label %done.8, label %end.23
end.23:
  br label %loop.7
done.8:
  %sext.28 = sext i32 %add.21 to i64
  %printed.29 = call i32 (ptr, ...) @printf(ptr @p0_Text0, i64 %sext.28)
  ret void
}

define internal void @p0_make_run(i32 %number) noinline optnone {
entry:
  call void @p0_body()
  %printed.1 = call i32 (ptr, ...) @printf(ptr @p0_Text1)
  ret void
}

@p0_starts = internal global [2 x i32] [i32 0, i32 2], align 8
@p0_integers = internal global [2 x i64] [i64 128, i64 1], align 8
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
