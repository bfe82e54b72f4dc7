; RUN: opt -passes=loop-reduce -S %s | FileCheck %s

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@p0_Text0 = external hidden constant [5 x i8]

declare hidden i64 @p0_read_integer() #0

define void @p0_body() {
entry:
  %call.1 = call i64 @p0_read_integer()
  %trunc.2 = trunc i64 %call.1 to i32
  %call.3 = call i64 @p0_read_integer()
  %trunc.4 = trunc i64 %call.3 to i32
  br label %loop.6

loop.6:
  %p0_i.8 = phi i32 [ %trunc.4, %entry ], [ %sub.9, %end.11 ]
  %sub.9 = sub i32 %p0_i.8, 1
  %printed.10 = call i32 (ptr, ...) @printf(ptr @p0_Text0, i64 0)
  %icmp.13 = icmp samesign eq i32 %sub.9, %trunc.2
  br i1 %icmp.13, label %done.7, label %end.11

end.11:
  br label %loop.6

done.7:
  ret void
}

declare i32 @printf(ptr, ...)

attributes #0 = { noinline optnone }

; FIXME: This is the wrong IR that the pass makes. Update it with the fix.
; CHECK-LABEL: define {{.*}}@p0_body(
; CHECK: entry:
; CHECK:   %call.1 = call i64 @p0_read_integer()
; CHECK:   %trunc.2 = trunc i64 %call.1 to i32
; CHECK:   %call.3 = call i64 @p0_read_integer()
; CHECK:   %trunc.4 = trunc i64 %call.3 to i32
; CHECK:   %0 = add i32 %trunc.2, 1
; CHECK:   %1 = sub i32 %0, %trunc.4
; CHECK:   br label %loop.6
; CHECK: loop.6:
; CHECK:   %lsr.iv = phi i32 [ %lsr.iv.next, %end.11 ], [ %1, %entry ]
; CHECK:   %printed.10 = call i32 (ptr, ...) @printf(ptr @p0_Text0, i64 0)
; CHECK:   %icmp.13 = icmp samesign eq i32 %lsr.iv, 0
; CHECK:   br i1 %icmp.13, label %done.7, label %end.11
; CHECK: end.11:
; CHECK:   %lsr.iv.next = add i32 %lsr.iv, 1
; CHECK:   br label %loop.6
; CHECK: done.7:
; CHECK:   ret void
; CHECK: }
