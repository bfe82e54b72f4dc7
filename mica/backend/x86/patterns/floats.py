"""Float arithmetic and conversions, in SSE2."""

from mica.backend.x86.assembler import Assembler
from mica.backend.x86.machine import Operation
from mica.backend.x86.operands import FLOAT_SCRATCH, SCRATCH, SECOND_SCRATCH, Label, Register
from mica.tree.types import INT64, UINT64

_SIGN_BIT = 63


def _work_register(operation: Operation) -> Register:
    target = operation.target
    return target if isinstance(target, Register) else FLOAT_SCRATCH


def arithmetic(code: Assembler, operation: Operation) -> None:
    """The detail is the mnemonic."""
    left, right = operation.inputs[0].location, operation.inputs[1].location
    work = _work_register(operation)
    if right is work and left is not work:
        work = FLOAT_SCRATCH
    code.move(work, left)
    code.emit(operation.detail, 8, work, right)
    code.move(operation.target, work)


def square_root(code: Assembler, operation: Operation) -> None:
    work = _work_register(operation)
    code.emit("sqrtsd", 8, work, operation.inputs[0].location)
    code.move(operation.target, work)


def change_sign(code: Assembler, operation: Operation) -> None:
    """The detail is the mnemonic that flips or clears a bit."""
    code.move(SCRATCH, operation.inputs[0].location)
    code.emit(operation.detail, 8, SCRATCH, _SIGN_BIT)
    code.move(operation.target, SCRATCH)


def from_integer(code: Assembler, operation: Operation) -> None:
    """The operation's type is the integer's."""
    value = code.in_register(operation.inputs[0].location)
    work = _work_register(operation)
    code.emit("xorps", 8, work, work)  # The conversion would otherwise wait for the register's old value.
    code.emit("cvtsi2sd", 8, work, value)
    if operation.type is UINT64:
        done = Label("")
        code.emit("test", 8, value, value)
        code.branch("jns", done)
        # Convert half of it and double that. The lost bit is kept, since it can decide the rounding.
        code.move(SECOND_SCRATCH, value)
        code.move(SCRATCH, value)
        code.emit("shr", 8, SCRATCH, 1)
        code.emit("and", 4, SECOND_SCRATCH, 1)
        code.emit("or", 8, SCRATCH, SECOND_SCRATCH)
        code.emit("cvtsi2sd", 8, work, SCRATCH)
        code.emit("addsd", 8, work, work)
        code.bind(done)
    code.move(operation.target, work)


def to_integer(code: Assembler, operation: Operation) -> None:
    """The detail is the mnemonic. The processor reports failure as MIN, which is also a right answer."""
    assert operation.trap is not None
    value = code.in_float_register(operation.inputs[0].location)
    done = Label("")
    code.emit(operation.detail, 8, SCRATCH, value)
    code.emit("cmp", 8, SCRATCH, 1)
    code.branch("jno", done)
    code.emit("ucomisd", 8, value, code.float_literal(float(INT64.low)))
    code.branch("jne", operation.trap)
    code.branch("jp", operation.trap)
    code.bind(done)
    code.move(operation.target, SCRATCH)
