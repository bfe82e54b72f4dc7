target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@global.b = external global [4 x i8], align 4
@global.a = external global [4 x i8], align 4

define internal void @routine.f(i32 %depth, ptr %p0.c) #0 {
entry:
  %deeper = call i32 @mica.check_stack(i32 %depth)
  %0 = load i32, ptr @global.b, align 4
  %1 = icmp eq i32 %0, 0
  br i1 %1, label %b.then1, label %b.end1

b.then1:
  %2 = icmp eq i64 0, 0
  br i1 %2, label %trap41, label %3

3:
  %4 = sdiv i64 0, 0
  %5 = trunc i64 %4 to i32
  store i32 %5, ptr @global.b, align 4
  br label %b.end1

b.end1:
  br i1 true, label %trap47, label %6

6:
  store i32 -2147483648, ptr @global.b, align 4
  ret void

trap41:
  call void @mica.stop(i32 41)
  unreachable

trap47:
  call void @mica.stop(i32 47)
  unreachable
}

define internal i32 @routine.g(i32 %depth, i32 %p0.d) #0 {
entry:
  %deeper = call i32 @mica.check_stack(i32 %depth)
  %0 = load i32, ptr @global.b, align 4
  %1 = icmp eq i32 0, %0
  br i1 %1, label %b.then1, label %b.return

b.then1:
  %2 = call { i32, i1 } @llvm.ssub.with.overflow.i32(i32 0, i32 %p0.d)
  %3 = extractvalue { i32, i1 } %2, 0
  %4 = extractvalue { i32, i1 } %2, 1
  br i1 %4, label %trap68, label %5

5:
  %6 = call i32 @routine.g(i32 %deeper, i32 %3)
  br label %b.return

b.return:
  %7 = phi i32 [ 0, %entry ], [ %6, %5 ]
  ret i32 %7

trap68:
  call void @mica.stop(i32 68)
  unreachable
}

define void @mica.main(i32 %depth) #0 {
entry:
  %local.copy.1 = alloca [4 x i8], align 4
  %deeper = call i32 @mica.check_stack(i32 %depth)
  call void @llvm.memset.p0.i64(ptr %local.copy.1, i8 0, i64 4, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %local.copy.1, ptr @global.a, i64 4, i1 false)
  call void @routine.f(i32 %deeper, ptr %local.copy.1)
  ret void
}

declare void @mica.stop(i32) #1

declare i32 @mica.check_stack(i32) #2

declare { i32, i1 } @llvm.ssub.with.overflow.i32(i32, i32) #3

declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #4

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #5

attributes #0 = { nounwind }
attributes #1 = { cold noreturn nounwind memory(inaccessiblemem: readwrite) }
attributes #2 = { nounwind memory(inaccessiblemem: readwrite) }
attributes #3 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #5 = { nocallback nofree nounwind willreturn memory(argmem: write) }
