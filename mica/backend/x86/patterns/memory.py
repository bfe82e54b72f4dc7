"""Moves, loads and stores.

An address is an operation's last inputs, a base and maybe an index. The detail is its displacement and scale.
"""

from collections.abc import Sequence

from mica.backend.x86.assembler import Assembler
from mica.backend.x86.machine import Operand, Operation
from mica.backend.x86.operands import (
    FLOAT_SCRATCH,
    RAX,
    RCX,
    RDI,
    RSP,
    SCRATCH,
    SECOND_SCRATCH,
    Memory,
    Register,
    signed,
)

LONGEST_UNROLLED_CLEAR = 256
CLEAR_STEP = 16


def _address(code: Assembler, parts: Sequence[Operand], detail: tuple[int, int]) -> Memory:
    """Leaves the second scratch free."""
    displacement, scale = detail
    base = code.in_register(parts[0].location)
    if len(parts) == 1:
        return Memory(base, displacement)
    index = code.in_register(parts[1].location, SECOND_SCRATCH if base is SCRATCH else SCRATCH)
    if index is SECOND_SCRATCH:
        code.emit("lea", 8, SCRATCH, Memory(base, 0, index, scale))
        return Memory(SCRATCH, displacement)
    return Memory(base, displacement, index, scale)


def move(code: Assembler, operation: Operation) -> None:
    code.move(operation.target, operation.inputs[0].location)


def load(code: Assembler, operation: Operation) -> None:
    code.extend(operation.target, _address(code, operation.inputs, operation.detail), operation.type)


def store(code: Assembler, operation: Operation) -> None:
    """The first input is the value."""
    place = _address(code, operation.inputs[1:], operation.detail)
    value, size = operation.inputs[0].location, operation.type.size
    if size == 8:
        code.move(place, value)
    elif isinstance(value, int):
        code.emit("mov", size, place, signed(value, 8 * size))
    else:
        code.emit("mov", size, place, code.in_register(value, SECOND_SCRATCH))


def load_address(code: Assembler, operation: Operation) -> None:
    target = operation.target
    work = target if isinstance(target, Register) else SCRATCH
    code.emit("lea", 8, work, _address(code, operation.inputs, operation.detail))
    code.move(target, work)


def copy_bytes(code: Assembler, operation: Operation) -> None:
    """Its copies have filled RDI, RSI and RCX, which it clobbers."""
    code.emit("rep movsb")


def clear_variables(code: Assembler, operation: Operation) -> None:
    """The detail is a range of the frame. A long one clobbers RAX, RCX and RDI."""
    span: range = operation.detail
    if len(span) <= LONGEST_UNROLLED_CLEAR:
        code.emit("xorps", 8, FLOAT_SCRATCH, FLOAT_SCRATCH)
        for offset in span[::CLEAR_STEP]:
            code.emit("movups", 8, Memory(RSP, offset), FLOAT_SCRATCH)
    else:
        code.emit("lea", 8, RDI, Memory(RSP, span.start))
        code.move(RCX, len(span))
        code.move(RAX, 0)
        code.emit("rep stosb")
