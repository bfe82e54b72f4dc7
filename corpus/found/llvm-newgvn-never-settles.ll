target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@global.b = external global [4 x i8], align 4
@global.a = external global [3 x i8], align 1

define void @mica.main(i32 %depth) #0 {
entry:
  %deeper = call i32 @mica.check_stack(i32 %depth)
  br label %b.loop1

b.loop1:
  %lsr.iv = phi i64 [ %lsr.iv.next, %b.step1 ], [ 0, %entry ]
  %0 = add i64 %lsr.iv, 1
  %tmp = trunc i64 %0 to i32
  store i32 %tmp, ptr @global.b, align 4
  %scevgep = getelementptr i8, ptr @global.a, i64 %lsr.iv
  %1 = add i64 %0, 1
  %lsr.chain = trunc i64 %1 to i32
  %2 = icmp sgt i32 %lsr.chain, 0
  %3 = zext i1 %2 to i8
  store i8 %3, ptr %scevgep, align 1
  %4 = add i64 %1, -1
  %lsr.chain1 = trunc i64 %4 to i32
  %5 = icmp slt i32 %lsr.chain1, 2
  br i1 %5, label %b.step1, label %b.return

b.step1:
  %lsr.iv.next = add nuw nsw i64 %lsr.iv, 1
  br label %b.loop1

b.return:
  ret void
}

declare i32 @mica.check_stack(i32) #2

attributes #0 = { nounwind }
attributes #2 = { nounwind memory(inaccessiblemem: readwrite) }
