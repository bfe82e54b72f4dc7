target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define internal void @routine.f(i32 %depth, i32 %p0.a, i32 %p1.b) #0 {
entry:
  %deeper = call i32 @mica.check_stack(i32 %depth)
  br label %b.while1

b.while1:
  %0 = phi i32 [ %p0.a, %entry ], [ %0, %b.or3 ], [ 0, %b.then2 ]
  %1 = phi i32 [ %p1.b, %entry ], [ %3, %b.or3 ], [ %3, %b.then2 ]
  %2 = icmp slt i32 %1, 0
  br i1 %2, label %b.body1, label %b.return

b.body1:
  %3 = add i32 %1, 1
  %4 = icmp sge i32 %3, 0
  br i1 %4, label %b.then2, label %b.or3

b.or3:
  %5 = icmp sgt i32 0, %0
  br i1 %5, label %b.then2, label %b.while1

b.then2:
  br label %b.while1

b.return:
  ret void
}

define void @mica.main(i32 %depth) #0 {
entry:
  %deeper = call i32 @mica.check_stack(i32 %depth)
  ret void
}

declare i32 @mica.check_stack(i32) #2

attributes #0 = { nounwind }
attributes #2 = { nounwind memory(inaccessiblemem: readwrite) }
