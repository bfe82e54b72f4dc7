target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@global.a = external global [1 x i8], align 1

define internal void @routine.f(i32 %depth) #0 {
entry:
  %deeper = call i32 @mica.check_stack(i32 %depth)
  br label %b.label.l

b.label.l:
  %local.c.0 = phi i8 [ 0, %entry ], [ %3, %5 ], [ %local.c.0, %9 ]
  %local.b.0 = phi i8 [ 0, %entry ], [ %local.b.0, %5 ], [ %7, %9 ]
  %0 = load i8, ptr @global.a, align 1
  %1 = trunc i8 %0 to i1
  br i1 %1, label %b.then1, label %b.end1

b.then1:
  %2 = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %local.c.0, i8 1)
  %3 = extractvalue { i8, i1 } %2, 0
  %4 = extractvalue { i8, i1 } %2, 1
  br i1 %4, label %trap40, label %5

5:
  br label %b.label.l

b.end1:
  %6 = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %local.b.0, i8 1)
  %7 = extractvalue { i8, i1 } %6, 0
  %8 = extractvalue { i8, i1 } %6, 1
  br i1 %8, label %trap52, label %9

9:
  br label %b.label.l

trap40:
  call void @mica.stop(i32 40)
  unreachable

trap52:
  call void @mica.stop(i32 52)
  unreachable
}

define void @mica.main(i32 %depth) #0 {
entry:
  %deeper = call i32 @mica.check_stack(i32 %depth)
  call void @routine.f(i32 %deeper)
  ret void
}

declare void @mica.stop(i32) #1

declare i32 @mica.check_stack(i32) #2

declare { i8, i1 } @llvm.uadd.with.overflow.i8(i8, i8) #3

attributes #0 = { nounwind }
attributes #1 = { cold noreturn nounwind memory(inaccessiblemem: readwrite) }
attributes #2 = { nounwind memory(inaccessiblemem: readwrite) }
attributes #3 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
