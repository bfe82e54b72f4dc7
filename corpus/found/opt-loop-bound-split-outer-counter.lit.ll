; RUN: opt -passes=loop-bound-split -disable-output %s

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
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
