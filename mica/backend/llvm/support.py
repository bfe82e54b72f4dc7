"""The routines that compiled modules call. A process compiles them once."""

from mica.limits import CALL_DEPTH
from mica.runtime.contract import (
    EVENT,
    OUT_OF_OUTPUT,
    OUT_OF_STACK,
    SPLITMIX_LAST_SHIFT,
    SPLITMIX_ROUNDS,
    SPLITMIX_STEP,
    TOKEN,
    Context,
)

# None of them can see the program's variables, and none is `willreturn`, since most can end the run.
DECLARATIONS = """\
declare void @mica.stop(i32) cold noreturn #0
declare i32 @mica.check_stack(i32) #0
declare void @mica.record(i32, i64) #0
declare void @mica.record_float(i32, double) #0
declare ptr @mica.next_token(i64, i32) #0
declare i64 @mica.random(i64) #0
attributes #0 = { nounwind memory(inaccessiblemem: readwrite) }
"""

# `mica.enter(main, stack top, where to keep the host's stack pointer)` calls main on the runtime's stack.
# `mica.leave(the host's stack pointer)` returns from that at any depth.
_STACK_SWITCHES = {
    "x86_64": """
        .globl mica.enter, mica.leave
        mica.enter:
          push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15
          mov %rsp, (%rdx)
          mov %rsp, %rbx
          mov %rsi, %rsp
          mov %rdi, %rax
          xor %edi, %edi
          call *%rax
          mov %rbx, %rdi
        mica.leave:
          mov %rdi, %rsp
          pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx
          ret
    """,
    "aarch64": """
        .globl mica.enter, mica.leave
        .p2align 2
        mica.enter:
          stp x29, x30, [sp, #-160]!
          stp x19, x20, [sp, #16]; stp x21, x22, [sp, #32]; stp x23, x24, [sp, #48]
          stp x25, x26, [sp, #64]; stp x27, x28, [sp, #80]
          stp d8, d9, [sp, #96]; stp d10, d11, [sp, #112]; stp d12, d13, [sp, #128]; stp d14, d15, [sp, #144]
          mov x19, sp
          str x19, [x2]
          mov sp, x1
          mov x1, x0
          mov w0, #0
          blr x1
          mov x0, x19
        mica.leave:
          mov sp, x0
          ldp x19, x20, [sp, #16]; ldp x21, x22, [sp, #32]; ldp x23, x24, [sp, #48]
          ldp x25, x26, [sp, #64]; ldp x27, x28, [sp, #80]
          ldp d8, d9, [sp, #96]; ldp d10, d11, [sp, #112]; ldp d12, d13, [sp, #128]; ldp d14, d15, [sp, #144]
          ldp x29, x30, [sp], #160
          ret
    """,
}


def support_text(architecture: str, globals_address: int) -> str:
    """`mica.run(main)` runs a program in the workspace that has its globals at that address."""

    def context(word: Context) -> str:
        return f"ptr inttoptr (i64 {globals_address + word} to ptr)"

    switch = "\n".join(f'module asm "{line.strip()}"' for line in _STACK_SWITCHES[architecture].splitlines())
    (first_shift, first_factor), (second_shift, second_factor) = SPLITMIX_ROUNDS
    return f"""{switch}
declare void @mica.enter(ptr, ptr, ptr)
declare void @mica.leave(ptr) noreturn
declare ptr @llvm.stacksave.p0()

define void @mica.run(ptr %main) nounwind {{
  %top = load ptr, {context(Context.STACK_TOP)}
  call void @mica.enter(ptr %main, ptr %top, {context(Context.HOST_STACK)})
  ret void
}}

define void @mica.stop(i32 %ending) nounwind {{
  %word = zext i32 %ending to i64
  store i64 %word, {context(Context.ENDING)}
  %host = load ptr, {context(Context.HOST_STACK)}
  call void @mica.leave(ptr %host)
  unreachable
}}

define void @mica.stop_if(i1 %failed, i32 %ending) nounwind {{
  br i1 %failed, label %stop, label %go
stop:
  call void @mica.stop(i32 %ending)
  unreachable
go:
  ret void
}}

define i32 @mica.check_stack(i32 %depth) nounwind {{
  %here = call ptr @llvm.stacksave.p0()
  %limit = load ptr, {context(Context.STACK_LIMIT)}
  %too_large = icmp ult ptr %here, %limit
  %too_deep = icmp ugt i32 %depth, {CALL_DEPTH}
  %failed = or i1 %too_large, %too_deep
  call void @mica.stop_if(i1 %failed, i32 {OUT_OF_STACK})
  %deeper = add i32 %depth, 1
  ret i32 %deeper
}}

define void @mica.record(i32 %tag, i64 %bits) nounwind {{
  %event = load ptr, {context(Context.NEXT_EVENT)}
  %end = load ptr, {context(Context.EVENTS_END)}
  %full = icmp uge ptr %event, %end
  call void @mica.stop_if(i1 %full, i32 {OUT_OF_OUTPUT})
  store i32 %tag, ptr %event
  %value = getelementptr i8, ptr %event, i64 4
  store i64 %bits, ptr %value, align 4
  %next = getelementptr i8, ptr %event, i64 {EVENT.size}
  store atomic ptr %next, {context(Context.NEXT_EVENT)} release, align 8
  ret void
}}

define void @mica.record_float(i32 %tag, double %value) nounwind {{
  %bits = bitcast double %value to i64
  call void @mica.record(i32 %tag, i64 %bits)
  ret void
}}

define ptr @mica.next_token(i64 %type, i32 %ending) nounwind {{
  %token = load ptr, {context(Context.NEXT_TOKEN)}
  %last = load ptr, {context(Context.LAST_TOKEN)}
  %ended = icmp eq ptr %token, %last
  %after = getelementptr i8, ptr %token, i64 {TOKEN.size}
  %next = select i1 %ended, ptr %token, ptr %after
  store ptr %next, {context(Context.NEXT_TOKEN)}
  %types = load i64, ptr %token
  %match = and i64 %types, %type
  %failed = icmp eq i64 %match, 0
  call void @mica.stop_if(i1 %failed, i32 %ending)
  ret ptr %token
}}

define i64 @mica.random(i64 %bound) nounwind {{
  %old = load i64, {context(Context.RANDOM_STATE)}
  %state = add i64 %old, {SPLITMIX_STEP}
  store i64 %state, {context(Context.RANDOM_STATE)}
  %high1 = lshr i64 %state, {first_shift}
  %mixed1 = xor i64 %state, %high1
  %round1 = mul i64 %mixed1, {first_factor}
  %high2 = lshr i64 %round1, {second_shift}
  %mixed2 = xor i64 %round1, %high2
  %round2 = mul i64 %mixed2, {second_factor}
  %high3 = lshr i64 %round2, {SPLITMIX_LAST_SHIFT}
  %value = xor i64 %round2, %high3
  %result = urem i64 %value, %bound
  ret i64 %result
}}
"""
