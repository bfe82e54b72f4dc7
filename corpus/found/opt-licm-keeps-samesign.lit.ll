; RUN: opt '-passes=function(loop-mssa(licm))' -S %s | FileCheck %s

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@p0_Text0 = external hidden constant [5 x i8]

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

declare i32 @printf(ptr, ...)

; FIXME: This is the wrong IR that the pass makes. Update it with the fix.
; CHECK-LABEL: define {{.*}}@p0_body(
; CHECK: entry:
; CHECK:   br label %loop.2
; CHECK: loop.2:
; CHECK:   %p0_a.6 = phi i32 [ 0, %entry ], [ %add.13, %end.14 ]
; CHECK:   %icmp.8 = icmp samesign sgt i32 %p0_a.6, -1
; CHECK:   br i1 %icmp.8, label %then.5, label %end.4
; CHECK: then.5:
; CHECK:   %sub.9 = sub nsw i32 %p0_a.6, 1
; CHECK:   %sext.10 = sext i32 %sub.9 to i64
; CHECK:   %printed.11 = call i32 (ptr, ...) @printf(ptr @p0_Text0, i64 %sext.10)
; CHECK:   br label %end.4
; CHECK: end.4:
; CHECK:   %add.13 = add nsw i32 %p0_a.6, 1
; CHECK:   %icmp.15 = icmp samesign eq i32 %add.13, 2
; CHECK:   br i1 %icmp.15, label %done.3, label %end.14
; CHECK: end.14:
; CHECK:   br label %loop.2
; CHECK: done.3:
; CHECK:   ret void
; CHECK: }
