target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@global.a = external global [4 x i8], align 4

define internal void @routine.f(i32 %depth, i32 %p0.b, ptr %p1.c) #0 {
entry:
  %local.b = alloca i32, align 4
  %deeper = call i32 @mica.check_stack(i32 %depth)
  store i32 0, ptr %local.b, align 4
  store i32 %p0.b, ptr %local.b, align 4
  %0 = load i32, ptr %p1.c, align 4
  %1 = sext i32 %0 to i64
  call void @mica.record(i32 967796107, i64 %1)
  %2 = icmp eq i32 %p0.b, 0
  br i1 %2, label %b.return, label %b.end1

b.end1:
  store i32 0, ptr @global.a, align 4
  call void @routine.f(i32 %deeper, i32 0, ptr %local.b)
  %3 = call { i32, i1 } @llvm.ssub.with.overflow.i32(i32 %p0.b, i32 1)
  %4 = extractvalue { i32, i1 } %3, 0
  %5 = extractvalue { i32, i1 } %3, 1
  br i1 %5, label %trap44, label %6

6:
  call void @routine.f(i32 %deeper, i32 %4, ptr %p1.c)
  br label %b.return

b.return:
  ret void

trap44:
  call void @mica.stop(i32 44)
  unreachable
}

define void @mica.main(i32 %depth) #0 {
entry:
  %deeper = call i32 @mica.check_stack(i32 %depth)
  %0 = call ptr @mica.next_token(i64 16, i32 63)
  %1 = getelementptr i8, ptr %0, i64 8
  %2 = load i32, ptr %1, align 4
  store i32 %2, ptr @global.a, align 4
  call void @routine.f(i32 %deeper, i32 2, ptr @global.a)
  ret void
}

declare void @mica.stop(i32) #1

declare i32 @mica.check_stack(i32) #2

declare void @mica.record(i32, i64) #2

declare ptr @mica.next_token(i64, i32) #2

declare { i32, i1 } @llvm.ssub.with.overflow.i32(i32, i32) #3

attributes #0 = { nounwind }
attributes #1 = { cold noreturn nounwind memory(inaccessiblemem: readwrite) }
attributes #2 = { nounwind memory(inaccessiblemem: readwrite) }
attributes #3 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
