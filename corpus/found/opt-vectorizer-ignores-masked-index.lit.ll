; RUN: opt -passes=loop-vectorize -S %s | FileCheck %s

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@p0_a = external local_unnamed_addr global [164 x i32], align 4
@p0_Text0 = external hidden constant [5 x i8]

declare hidden fastcc i64 @p0_read_integer() unnamed_addr #0

define void @p0_body() local_unnamed_addr {
entry:
  %call.1 = tail call fastcc i64 @p0_read_integer()
  %call.4 = tail call fastcc i64 @p0_read_integer()
  %trunc.5 = trunc i64 %call.4 to i32
  store i32 %trunc.5, ptr @p0_a, align 4
  %sext = shl i64 %call.1, 32
  %sext.26 = ashr exact i64 %sext, 32
  br label %loop.7

loop.7:
  %p0_d.10 = phi i32 [ 0, %entry ], [ %add.22, %loop.7 ]
  %p0_b.15 = phi i32 [ 0, %entry ], [ %add.21, %loop.7 ]
  %add.11 = add i32 %p0_d.10, 4
  %zext.12 = zext i32 %add.11 to i64
  %at.13 = getelementptr i32, ptr @p0_a, i64 %zext.12
  %p0_a.14 = load i32, ptr %at.13, align 4
  store i32 %p0_a.14, ptr getelementptr inbounds nuw (i8, ptr @p0_a, i64 4), align 4
  %add.16 = add i32 %p0_d.10, 3
  %and.17 = and i32 %add.16, 15
  %zext.18 = zext nneg i32 %and.17 to i64
  %at.19 = getelementptr i32, ptr @p0_a, i64 %zext.18
  %p0_a.20 = load i32, ptr %at.19, align 4
  %add.21 = add i32 %p0_a.20, %p0_b.15
  %add.22 = add i32 %p0_d.10, 1
  %zext.25 = zext i32 %add.22 to i64
  %icmp.27 = icmp eq i64 %sext.26, %zext.25
  br i1 %icmp.27, label %done.8, label %loop.7

done.8:
  %add.21.lcssa = phi i32 [ %add.21, %loop.7 ]
  %sext.28 = sext i32 %add.21.lcssa to i64
  %printed.29 = tail call i32 (ptr, ...) @printf(ptr nonnull dereferenceable(1) @p0_Text0, i64 %sext.28)
  ret void
}

declare noundef i32 @printf(ptr noundef readonly captures(none), ...) local_unnamed_addr #1

attributes #0 = { noinline optnone }
attributes #1 = { nofree nounwind }

; FIXME: This is the wrong IR that the pass makes. Update it with the fix.
; CHECK-LABEL: define {{.*}}@p0_body(
; CHECK: entry:
; CHECK:   %call.1 = tail call fastcc i64 @p0_read_integer()
; CHECK:   %call.4 = tail call fastcc i64 @p0_read_integer()
; CHECK:   %trunc.5 = trunc i64 %call.4 to i32
; CHECK:   store i32 %trunc.5, ptr @p0_a, align 4
; CHECK:   %sext = shl i64 %call.1, 32
; CHECK:   %sext.26 = ashr exact i64 %sext, 32
; CHECK:   %0 = trunc i64 %call.1 to i32
; CHECK:   %min.iters.check = icmp ult i32 %0, 8
; CHECK:   br i1 %min.iters.check, label %scalar.ph, label %vector.scevcheck
; CHECK: vector.scevcheck:
; CHECK:   %1 = add nsw i64 %sext.26, -1
; CHECK:   %2 = trunc i64 %1 to i32
; CHECK:   %3 = add i32 4, %2
; CHECK:   %4 = icmp ult i32 %3, 4
; CHECK:   %5 = icmp ugt i64 %1, 4294967295
; CHECK:   %6 = or i1 %4, %5
; CHECK:   br i1 %6, label %scalar.ph, label %vector.ph
; CHECK: vector.ph:
; CHECK:   %n.mod.vf = urem i32 %0, 8
; CHECK:   %n.vec = sub i32 %0, %n.mod.vf
; CHECK:   br label %vector.body
; CHECK: vector.body:
; CHECK:   %index = phi i32 [ 0, %vector.ph ], [ %index.next, %vector.body ]
; CHECK:   %vec.phi = phi <4 x i32> [ zeroinitializer, %vector.ph ], [ %17, %vector.body ]
; CHECK:   %vec.phi1 = phi <4 x i32> [ zeroinitializer, %vector.ph ], [ %18, %vector.body ]
; CHECK:   %7 = add i32 %index, 4
; CHECK:   %8 = zext i32 %7 to i64
; CHECK:   %9 = getelementptr i32, ptr @p0_a, i64 %8
; CHECK:   %10 = getelementptr i32, ptr %9, i64 4
; CHECK:   %wide.load = load <4 x i32>, ptr %10, align 4
; CHECK:   %11 = extractelement <4 x i32> %wide.load, i32 3
; CHECK:   store i32 %11, ptr getelementptr inbounds nuw (i8, ptr @p0_a, i64 4), align 4
; CHECK:   %12 = add i32 %index, 3
; CHECK:   %13 = and i32 %12, 15
; CHECK:   %14 = zext nneg i32 %13 to i64
; CHECK:   %15 = getelementptr i32, ptr @p0_a, i64 %14
; CHECK:   %16 = getelementptr i32, ptr %15, i64 4
; CHECK:   %wide.load2 = load <4 x i32>, ptr %15, align 4
; CHECK:   %wide.load3 = load <4 x i32>, ptr %16, align 4
; CHECK:   %17 = add <4 x i32> %wide.load2, %vec.phi
; CHECK:   %18 = add <4 x i32> %wide.load3, %vec.phi1
; CHECK:   %index.next = add nuw i32 %index, 8
; CHECK:   %19 = icmp eq i32 %index.next, %n.vec
; CHECK:   br i1 %19, label %middle.block, label %vector.body, !llvm.loop {{.[0-9]+}}
; CHECK: middle.block:
; CHECK:   %bin.rdx = add <4 x i32> %18, %17
; CHECK:   %20 = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %bin.rdx)
; CHECK:   %cmp.n = icmp eq i32 %0, %n.vec
; CHECK:   br i1 %cmp.n, label %done.8, label %scalar.ph
; CHECK: scalar.ph:
; CHECK:   %bc.resume.val = phi i32 [ %n.vec, %middle.block ], [ 0, %entry ], [ 0, %vector.scevcheck ]
; CHECK:   %bc.merge.rdx = phi i32 [ %20, %middle.block ], [ 0, %entry ], [ 0, %vector.scevcheck ]
; CHECK:   br label %loop.7
; CHECK: loop.7:
; CHECK:   %p0_d.10 = phi i32 [ %bc.resume.val, %scalar.ph ], [ %add.22, %loop.7 ]
; CHECK:   %p0_b.15 = phi i32 [ %bc.merge.rdx, %scalar.ph ], [ %add.21, %loop.7 ]
; CHECK:   %add.11 = add i32 %p0_d.10, 4
; CHECK:   %zext.12 = zext i32 %add.11 to i64
; CHECK:   %at.13 = getelementptr i32, ptr @p0_a, i64 %zext.12
; CHECK:   %p0_a.14 = load i32, ptr %at.13, align 4
; CHECK:   store i32 %p0_a.14, ptr getelementptr inbounds nuw (i8, ptr @p0_a, i64 4), align 4
; CHECK:   %add.16 = add i32 %p0_d.10, 3
; CHECK:   %and.17 = and i32 %add.16, 15
; CHECK:   %zext.18 = zext nneg i32 %and.17 to i64
; CHECK:   %at.19 = getelementptr i32, ptr @p0_a, i64 %zext.18
; CHECK:   %p0_a.20 = load i32, ptr %at.19, align 4
; CHECK:   %add.21 = add i32 %p0_a.20, %p0_b.15
; CHECK:   %add.22 = add i32 %p0_d.10, 1
; CHECK:   %zext.25 = zext i32 %add.22 to i64
; CHECK:   %icmp.27 = icmp eq i64 %sext.26, %zext.25
; CHECK:   br i1 %icmp.27, label %done.8, label %loop.7, !llvm.loop {{.[0-9]+}}
; CHECK: done.8:
; CHECK:   %add.21.lcssa = phi i32 [ %add.21, %loop.7 ], [ %20, %middle.block ]
; CHECK:   %sext.28 = sext i32 %add.21.lcssa to i64
; CHECK:   %printed.29 = tail call i32 (ptr, ...) @printf(ptr nonnull dereferenceable(1) @p0_Text0, i64 %sext.28)
; CHECK:   ret void
; CHECK: }
