; RUN: opt -passes=aggressive-instcombine -disable-output %s

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@p0_Text0 = external hidden constant [5 x i8]

define void @p0_f(ptr %b) {
entry:
  %at.1 = getelementptr [2 x i8], ptr %b, i64 0, i64 0
  %b.2 = load i8, ptr %at.1, align 1
  %at.3 = getelementptr [2 x i8], ptr %b, i64 0, i64 1
  %b.4 = load i8, ptr %at.3, align 1
  %zext.5 = zext i8 %b.4 to i14
  %shl.6 = shl i14 %zext.5, 8
  %zext.7 = zext i8 %b.2 to i14
  %or.8 = or i14 %zext.7, %shl.6
  %sext.9 = sext i14 %or.8 to i64
  %printed.10 = call i32 (ptr, ...) @printf(ptr @p0_Text0, i64 %sext.9)
  ret void
}

declare i32 @printf(ptr, ...)
