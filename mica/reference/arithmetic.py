"""The language's arithmetic on unbounded integers and Python floats.

These give the exact result, or the kind of trap. Whether a result fits its type is the caller's question.
"""

import math
import operator
import re
from collections.abc import Callable
from typing import Any

from mica.outcome import TrapKind
from mica.tree.nodes import Number, Operator
from mica.tree.types import BOOLEAN, FLOAT64, Scalar

_INTEGER = re.compile(r"([+-]?)0*([0-9]{1,20})")
_FLOAT = re.compile(r"[+-]?([0-9]+(\.[0-9]+)?(e[+-]?[0-9]+)?|inf|nan)", re.IGNORECASE | re.ASCII)


def wrap(value: int, type: Scalar) -> int:
    return (value - type.low) % (type.high - type.low + 1) + type.low


def _quotient(dividend: int, divisor: int) -> int | TrapKind:
    if divisor == 0:
        return TrapKind.DIVIDE
    size = abs(dividend) // abs(divisor)
    return size if (dividend < 0) == (divisor < 0) else -size


def _remainder(dividend: int, divisor: int) -> int | TrapKind:
    if divisor == 0:
        return TrapKind.DIVIDE
    size = abs(dividend) % abs(divisor)
    return -size if dividend < 0 else size


def _ratio(dividend: float, divisor: float) -> float:
    if divisor != 0:
        return dividend / divisor
    if dividend == 0 or math.isnan(dividend):
        return math.nan
    return math.copysign(math.inf, dividend) * math.copysign(1.0, divisor)


EXACT: dict[Operator, Callable[[Any, Any], Any]] = {
    Operator.ADD: operator.add,
    Operator.SUBTRACT: operator.sub,
    Operator.MULTIPLY: operator.mul,
    Operator.WRAPPING_ADD: operator.add,
    Operator.WRAPPING_SUBTRACT: operator.sub,
    Operator.WRAPPING_MULTIPLY: operator.mul,
    Operator.DIVIDE: _ratio,
    Operator.DIV: _quotient,
    Operator.MOD: _remainder,
    Operator.AND: operator.and_,
    Operator.OR: operator.or_,
    Operator.XOR: operator.xor,
    Operator.SHL: operator.lshift,
    Operator.SHR: operator.rshift,
    Operator.EQUAL: operator.eq,
    Operator.NOT_EQUAL: operator.ne,
    Operator.LESS: operator.lt,
    Operator.LESS_EQUAL: operator.le,
    Operator.GREATER: operator.gt,
    Operator.GREATER_EQUAL: operator.ge,
}
WRAPPING = frozenset(
    {Operator.WRAPPING_ADD, Operator.WRAPPING_SUBTRACT, Operator.WRAPPING_MULTIPLY, Operator.SHL}
)


def square_root(value: float) -> float:
    return math.nan if value < 0 else math.sqrt(value)


def split_mix(state: int) -> tuple[int, int]:
    """The next state of SplitMix64, and its value."""
    state = mixed = (state + 0x9E3779B97F4A7C15) % 2**64
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB % 2**64
    return state, mixed ^ mixed >> 31


def parse_number(token: str, type: Scalar) -> Number | None:
    """Return the number that `read` takes from a token, or None if it is no number of that type."""
    if type is FLOAT64:
        return float(token) if _FLOAT.fullmatch(token) else None
    found = _INTEGER.fullmatch(token)
    if found is None:
        return None
    value = int(found[1] + found[2])
    return value if type.low <= value <= type.high else None


def show(value: Number, type: Scalar) -> str:
    if type is BOOLEAN:
        return "TRUE" if value else "FALSE"
    return repr(value)
