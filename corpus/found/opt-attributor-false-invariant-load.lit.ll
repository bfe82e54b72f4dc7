; RUN: opt -passes=attributor -S %s | FileCheck %s

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@p0_a = global [1 x i32] zeroinitializer, align 4
@p0_Text0 = private constant [5 x i8] c"%lld\00"
@p0_Text1 = private constant [7 x i8] c"<end>\0A\00"
@Stop = internal global [128 x i64] zeroinitializer, align 16

define void @p0_f(ptr %b) {
entry:
  %at.1 = getelementptr [1 x i32], ptr @p0_a, i64 0, i64 0
  %at.2 = getelementptr [1 x i32], ptr %b, i64 0, i64 0
  %b.3 = load i32, ptr %at.2, align 4
  %add.4 = add i32 %b.3, 1
  store i32 %add.4, ptr %at.1, align 4
  %at.5 = getelementptr [1 x i32], ptr %b, i64 0, i64 0
  %b.6 = load i32, ptr %at.5, align 4
  %sext.7 = sext i32 %b.6 to i64
  %printed.8 = call i32 (ptr, ...) @printf(ptr @p0_Text0, i64 %sext.7)
  ret void
}

define void @p0_body() {
entry:
  call void @p0_f(ptr @p0_a)
  ret void
}

define internal void @p0_make_run(i32 %number) #0 {
entry:
  call void @p0_body()
  %printed.1 = call i32 (ptr, ...) @printf(ptr @p0_Text1)
  ret void
}

define i32 @main() #0 {
entry:
  call void @Runs(ptr @p0_make_run, i32 1)
  ret i32 0
}

define internal void @Runs(ptr %make_run, i32 %count) #0 {
entry:
  br label %test

test:
  %number = phi i32 [ 0, %entry ], [ %following, %next ]
  %more = icmp slt i32 %number, %count
  br i1 %more, label %start, label %done

start:
  %jumped = call i32 @_setjmp(ptr @Stop) #1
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

declare i32 @_setjmp(ptr) #1

declare i32 @fflush(ptr)

declare i32 @printf(ptr, ...)

attributes #0 = { noinline optnone }
attributes #1 = { returns_twice }

; FIXME: This is the wrong IR that the pass makes. Update it with the fix.
; CHECK-LABEL: define {{.*}}@p0_f(
; CHECK: entry:
; CHECK:   %b.3 = load i32, ptr %b, align 4, !invariant.load {{.[0-9]+}}
; CHECK:   %add.4 = add i32 %b.3, 1
; CHECK:   store i32 %add.4, ptr @p0_a, align 4
; CHECK:   %b.6 = load i32, ptr %b, align 4, !invariant.load {{.[0-9]+}}
; CHECK:   %sext.7 = sext i32 %b.6 to i64
; CHECK:   %printed.8 = call i32 (ptr, ...) @printf(ptr noundef @p0_Text0, i64 %sext.7)
; CHECK:   ret void
; CHECK: }
; CHECK-LABEL: define {{.*}}@p0_body(
; CHECK: entry:
; CHECK:   call void @p0_f(ptr nofree noundef nonnull readonly align 4 captures(none) dereferenceable(4) @p0_a)
; CHECK:   ret void
; CHECK: }
; CHECK-LABEL: define {{.*}}@main(
; CHECK: entry:
; CHECK:   call void @Runs(ptr noundef nonnull @p0_make_run, i32 noundef 1)
; CHECK:   ret i32 0
; CHECK: }
