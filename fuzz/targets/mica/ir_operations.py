"""What each IR instruction computes, for the IR interpreter. The arithmetic is the reference's."""

import math
from collections.abc import Callable
from typing import Any, NoReturn, TypeAlias

from mica.ir import opcodes as op
from mica.ir.model import Instruction
from mica.outcome import TrapKind
from mica.reference import arithmetic
from mica.reference.evaluator import CODECS, Address
from mica.tree.nodes import COMPARISONS, Operator
from mica.tree.types import BOOLEAN, FLOAT64

Operation: TypeAlias = Callable[[Any, Any], Any]
"""Computes a result from an instruction's first and last operands, which are the same if it has only one."""

_SPELLINGS = {
    op.ADD: "+",
    op.SUB: "-",
    op.MUL: "*",
    op.FDIV: "/",
    **{opcode: opcode.name for opcode in (op.DIV, op.MOD, op.AND, op.OR, op.XOR, op.SHL, op.SHR)},
    **dict(zip(op.COMPARISONS, COMPARISONS, strict=True)),
}
_EXACT: dict[op.Opcode, Operation] = {
    **{opcode: arithmetic.EXACT[Operator(spelling)] for opcode, spelling in _SPELLINGS.items()},
    op.NEG: lambda value, _: -value,
    op.ABS: lambda value, _: abs(value),
    op.SQRT: lambda value, _: arithmetic.square_root(value),
    op.TO_FLOAT: lambda value, _: float(value),
    op.CONSTANT: lambda value, _: float(value),
    op.CONVERT: lambda value, _: int(value),
    op.TRUNC: lambda value, _: math.trunc(value) if math.isfinite(value) else TrapKind.RANGE,
    op.ROUND: lambda value, _: round(value) if math.isfinite(value) else TrapKind.RANGE,
}
"""The result before it is fitted to its type, or the trap if there is none."""
_NOWHERE = bytearray()
"""The memory of an element outside its array. Forming that address is harmless, and using it is not."""


class Trapped(Exception):
    def __init__(self, instruction: Instruction, kind: TrapKind, operands: tuple[Any, ...]) -> None:
        self.instruction, self.kind, self.operands = instruction, kind, operands


class BrokenPromise(Exception):
    """An instruction without a check got operands that the check would have refused."""

    def __init__(self, instruction: Instruction, what: str) -> None:
        self.instruction, self.what = instruction, what


def fail(instruction: Instruction, kind: TrapKind, *operands: Any) -> NoReturn:
    operands = operands[: len(instruction.operands)]
    if instruction.checked:
        raise Trapped(instruction, kind, operands)
    raise BrokenPromise(instruction, f"gets {' and '.join(map(str, operands))}")


def operation(instruction: Instruction) -> Operation:
    """Returns the function that executes an instruction other than a call, a terminator or an observable."""
    detail = instruction.detail

    def inside(address: Address, size: int) -> Address:
        if address[0] is _NOWHERE:
            raise BrokenPromise(instruction, f"uses the index {address[1]}, which is outside its array")
        if not 0 <= address[1] <= len(address[0]) - size:
            raise BrokenPromise(instruction, f"uses byte {address[1]} of a variable of {len(address[0])}")
        return address

    def element(base: Address, index: int) -> Address:
        if not detail.low <= index <= detail.high:
            return _NOWHERE, index
        return (
            base if base[0] is _NOWHERE else (base[0], base[1] + (index - detail.low) * detail.element.size)
        )

    def copy(to: Address, origin: Address) -> None:
        (target, start), (source, offset) = inside(to, detail.size), inside(origin, detail.size)
        target[start : start + detail.size] = source[offset : offset + detail.size]

    def bounds(index: int, _: int) -> None:
        if instruction.checked and not detail.low <= index <= detail.high:
            fail(instruction, TrapKind.BOUNDS, index)

    match instruction.opcode:
        case op.LOAD:
            codec = CODECS[instruction.type]
            return lambda address, _: codec.unpack_from(*inside(address, codec.size))[0]
        case op.STORE:
            codec = CODECS[instruction.operands[1].type]
            return lambda address, value: codec.pack_into(*inside(address, codec.size), value)
        case op.COPY:
            return copy
        case op.ELEMENT:
            return element
        case op.FIELD:
            return lambda base, _: base if base[0] is _NOWHERE else (base[0], base[1] + detail.offset)
        case op.BOUNDS:
            return bounds
    return _arithmetic(instruction)


def _arithmetic(instruction: Instruction) -> Operation:
    opcode, result = instruction.opcode, instruction.type
    low, high = result.low, result.high
    if opcode is op.NOT:
        return lambda value, _: low + high - value
    exact = _EXACT[opcode]
    if result is FLOAT64 or result is BOOLEAN:
        return exact
    misfit = TrapKind.RANGE if opcode in (op.CONVERT, op.TRUNC, op.ROUND) else TrapKind.OVERFLOW

    def shift(value: int, count: int) -> int:
        if instruction.checked and not 0 <= count < result.bits:
            fail(instruction, TrapKind.RANGE, value, count)
        return arithmetic.wrap(exact(value, count % result.bits), result)

    def fitted(first: Any, last: Any) -> Any:
        value = exact(first, last)
        if type(value) is TrapKind:
            fail(instruction, value, first, last)
        if low <= value <= high:
            return value
        if instruction.checked or opcode.needs_guard:
            fail(instruction, misfit, first, last)
        return arithmetic.wrap(value, result)

    return shift if opcode in (op.SHL, op.SHR) else fitted
