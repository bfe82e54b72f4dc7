target datalayout = "e-m:e-p:32:32-i64:64-n32-S128"
target triple = "riscv32-unknown-linux-gnu"

@global.b = external global [4 x i8], align 4
@global.a = external global [8 x i8], align 4

define internal void @routine.f(i32 %depth) #0 {
entry:
  %deeper = call i32 @mica.check_stack(i32 %depth)
  br label %b.repeat1

b.repeat1:
  %0 = phi i32 [ 0, %entry ], [ %7, %9 ]
  %1 = load i32, ptr @global.b, align 4
  %2 = icmp ugt i32 %1, 1
  br i1 %2, label %trap42, label %3

3:
  %4 = sext i32 %1 to i64
  %5 = getelementptr [4 x i8], ptr @global.a, i64 %4
  store i32 %0, ptr %5, align 4
  %6 = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %0, i32 2)
  %7 = extractvalue { i32, i1 } %6, 0
  %8 = extractvalue { i32, i1 } %6, 1
  br i1 %8, label %trap44, label %9

9:
  %10 = add i32 %1, 1
  store i32 %10, ptr @global.b, align 4
  %11 = icmp eq i32 %10, %7
  br i1 %11, label %b.end1, label %b.repeat1

b.end1:
  %12 = sext i32 %7 to i64
  call void @mica.record(i32 967796107, i64 %12)
  ret void

trap42:
  call void @mica.stop(i32 42)
  unreachable

trap44:
  call void @mica.stop(i32 44)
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

declare void @mica.record(i32, i64) #2

declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32) #3

attributes #0 = { nounwind }
attributes #1 = { cold noreturn nounwind memory(inaccessiblemem: readwrite) }
attributes #2 = { nounwind memory(inaccessiblemem: readwrite) }
attributes #3 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
