"""The folder's arithmetic: what an instruction gives for constant operands, exactly as at run time."""

import math
import operator
from collections.abc import Callable
from typing import Any

from mica.ir import opcodes
from mica.ir.model import Instruction
from mica.ir.opcodes import Opcode
from mica.tree.nodes import Number
from mica.tree.types import BOOLEAN, FLOAT64, Scalar


def wrap(value: int, type: Scalar) -> int:
    return (value - type.low) % (type.high - type.low + 1) + type.low


def _quotient(dividend: int, divisor: int) -> int:
    magnitude = abs(dividend) // abs(divisor)
    return magnitude if (dividend < 0) == (divisor < 0) else -magnitude


def _float_quotient(dividend: float, divisor: float) -> float:
    # Multiplying by infinity gives IEEE 754's answers for a zero divisor, where Python raises.
    return dividend / divisor if divisor else dividend * math.copysign(math.inf, divisor)


_EXACT: dict[Opcode, Callable[..., Any]] = {
    opcodes.ADD: operator.add,
    opcodes.SUB: operator.sub,
    opcodes.MUL: operator.mul,
    opcodes.NEG: operator.neg,
    opcodes.ABS: abs,
    opcodes.DIV: _quotient,
    opcodes.MOD: lambda dividend, divisor: dividend - divisor * _quotient(dividend, divisor),
    opcodes.AND: operator.and_,
    opcodes.OR: operator.or_,
    opcodes.XOR: operator.xor,
    opcodes.NOT: operator.invert,
    opcodes.SHL: operator.lshift,
    opcodes.SHR: operator.rshift,
    opcodes.FDIV: _float_quotient,
    opcodes.SQRT: lambda value: math.sqrt(value) if value >= 0 else math.nan,
    opcodes.EQ: operator.eq,
    opcodes.NE: operator.ne,
    opcodes.LT: operator.lt,
    opcodes.LE: operator.le,
    opcodes.GT: operator.gt,
    opcodes.GE: operator.ge,
    opcodes.CONVERT: int,
    opcodes.TO_FLOAT: float,
    opcodes.TRUNC: math.trunc,
    opcodes.ROUND: round,
}
FOLDABLE = frozenset(_EXACT)


def evaluate(instruction: Instruction, operands: list[Any]) -> Number | None:
    """None if it would trap, or if it stands under a guard that these operands cannot have passed."""
    opcode, type = instruction.opcode, instruction.type
    if opcode is opcodes.SHL or opcode is opcodes.SHR:
        value, count = operands
        if instruction.checked and not 0 <= count < type.bits:
            return None
        return wrap(_EXACT[opcode](value, count % type.bits), type)
    if opcode.needs_guard and operands[1] == 0:
        return None
    if (opcode is opcodes.TRUNC or opcode is opcodes.ROUND) and not math.isfinite(operands[0]):
        return None
    exact = _EXACT[opcode](*operands)
    if type is FLOAT64:
        return math.nan if math.isnan(exact) else float(exact)
    if type is BOOLEAN:
        return int(exact) & 1
    if type.low <= exact <= type.high:
        return int(exact)
    return None if instruction.checked or opcode.needs_guard else wrap(exact, type)
