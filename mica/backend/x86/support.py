"""The code that every image starts with: the entry from the host, the way out, events, input and `random`."""

from mica.backend.x86.assembler import Assembler
from mica.backend.x86.operands import (
    GLOBALS,
    R12,
    R13,
    R14,
    RAX,
    RBP,
    RBX,
    RDI,
    RDX,
    RSP,
    SCRATCH,
    SECOND_SCRATCH,
    Label,
    Memory,
    signed,
)
from mica.runtime.contract import (
    EVENT,
    NORMAL_END,
    OUT_OF_OUTPUT,
    OUT_OF_STACK,
    SPLITMIX_LAST_SHIFT,
    SPLITMIX_ROUNDS,
    SPLITMIX_STEP,
    TOKEN,
    Context,
)

_HOST_SAVED = (RBX, RBP, R12, R13, R14, GLOBALS)


def context(word: Context) -> Memory:
    return Memory(GLOBALS, word.value)


def emit_support(code: Assembler, main: Label) -> None:
    _entry(code, main)
    _record_event(code)
    _next_token(code)
    _random(code)


def _entry(code: Assembler, main: Label) -> None:
    """`stop` takes the ending in the second scratch, and returns to the host from any depth."""
    code.bind(Label("mica.entry"))
    for register in _HOST_SAVED:
        code.emit("push", 8, register)
    code.move(GLOBALS, RDI)
    code.move(context(Context.HOST_STACK), RSP)
    code.move(RSP, context(Context.STACK_TOP))
    code.branch("call", main)
    code.move(SECOND_SCRATCH, NORMAL_END)
    code.bind(code.stop)
    code.move(context(Context.ENDING), SECOND_SCRATCH)
    code.move(RSP, context(Context.HOST_STACK))
    for register in reversed(_HOST_SAVED):
        code.emit("pop", 8, register)
    code.emit("ret")
    code.bind(code.out_of_stack)
    code.move(SECOND_SCRATCH, OUT_OF_STACK)
    code.branch("jmp", code.stop)


def _record_event(code: Assembler) -> None:
    """Takes the value in the scratch, and the tag in the second."""
    full = Label("mica.out_of_output")
    code.bind(code.record_event)
    code.emit("push", 8, RAX)
    code.move(RAX, context(Context.NEXT_EVENT))
    code.emit("cmp", 8, RAX, context(Context.EVENTS_END))
    code.branch("jae", full)
    code.emit("mov", 4, Memory(RAX), SECOND_SCRATCH)
    code.move(Memory(RAX, 4), SCRATCH)
    code.emit("add", 8, context(Context.NEXT_EVENT), EVENT.size)
    code.emit("pop", 8, RAX)
    code.emit("ret")
    code.bind(full)
    code.move(SECOND_SCRATCH, OUT_OF_OUTPUT)
    code.branch("jmp", code.stop)


def _next_token(code: Assembler) -> None:
    """Gives the token's address in the scratch."""
    code.bind(code.next_token)
    code.move(SCRATCH, context(Context.NEXT_TOKEN))
    code.emit("lea", 8, SECOND_SCRATCH, Memory(SCRATCH, TOKEN.size))
    code.emit("cmp", 8, SCRATCH, context(Context.LAST_TOKEN))
    code.emit("cmove", 8, SECOND_SCRATCH, SCRATCH)
    code.move(context(Context.NEXT_TOKEN), SECOND_SCRATCH)
    code.emit("ret")


def _random(code: Assembler) -> None:
    """Takes a positive bound in the scratch, and gives the result there."""

    def mix(shift: int) -> None:
        code.move(RDX, RAX)
        code.emit("shr", 8, RDX, shift)
        code.emit("xor", 8, RAX, RDX)

    code.bind(code.random)
    code.emit("push", 8, RAX)
    code.emit("push", 8, RDX)
    code.move(RAX, signed(SPLITMIX_STEP, 64))
    code.emit("add", 8, RAX, context(Context.RANDOM_STATE))
    code.move(context(Context.RANDOM_STATE), RAX)
    for shift, multiplier in SPLITMIX_ROUNDS:
        mix(shift)
        code.move(RDX, signed(multiplier, 64))
        code.emit("imul", 8, RAX, RDX)
    mix(SPLITMIX_LAST_SHIFT)
    code.move(RDX, 0)
    code.emit("div", 8, SCRATCH)
    code.move(SCRATCH, RDX)
    code.emit("pop", 8, RDX)
    code.emit("pop", 8, RAX)
    code.emit("ret")
