target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define internal void @routine.f(i32 %depth, i32 %p0.a, i32 %p1.b) #0 {
entry:
  %deeper = call i32 @mica.check_stack(i32 %depth)
  br label %b.label.l

b.label.l:
  %local.a.0 = phi i32 [ %p0.a, %entry ], [ %local.a.1, %b.end2 ]
  %0 = icmp slt i64 0, 0
  br i1 %0, label %b.end1, label %b.then1

b.then1:
  %1 = sub i32 0, %local.a.0
  br label %b.label.l2

b.label.l2:
  %local.a.2 = phi i32 [ %local.a.1, %b.end1 ], [ %1, %b.then1 ]
  br label %b.end1

b.end1:
  %local.a.1 = phi i32 [ %local.a.0, %b.label.l ], [ %local.a.2, %b.label.l2 ]
  %2 = icmp eq i32 %p1.b, 0
  br i1 %2, label %b.label.l2, label %b.end2

b.end2:
  br label %b.label.l
}

define void @mica.main(i32 %depth) #0 {
entry:
  %deeper = call i32 @mica.check_stack(i32 %depth)
  ret void
}

declare i32 @mica.check_stack(i32) #2

attributes #0 = { nounwind }
attributes #2 = { nounwind memory(inaccessiblemem: readwrite) }
