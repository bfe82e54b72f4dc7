"""Arithmetic on intervals of integers. A span is its least and its greatest value."""

from collections.abc import Callable
from typing import TypeAlias

from mica.analysis.conditions import EQUAL, GREATER, LESS
from mica.ir.opcodes import ABS, ADD, AND, CONVERT, DIV, MOD, MUL, NEG, NOT, OR, SHL, SHR, SUB, XOR, Opcode
from mica.tree.types import Scalar

Span: TypeAlias = tuple[int, int]


def join(first: Span, second: Span) -> Span:
    return min(first[0], second[0]), max(first[1], second[1])


def meet(first: Span, second: Span) -> Span:
    """Empty, with its ends reversed, if the two have no value in common."""
    return max(first[0], second[0]), min(first[1], second[1])


def within(inner: Span, low: int, high: int) -> bool:
    return low <= inner[0] and inner[1] <= high


def related(span: Span, relation: int, other: Span) -> Span:
    """The values of `span` that can stand in the relation to some value of `other`. It may be empty."""
    low, high = span
    strict = not relation & EQUAL
    if not relation & LESS:
        low = max(low, other[0] + strict)
    if not relation & GREATER:
        high = min(high, other[1] - strict)
    if strict and other[0] == other[1]:
        low += low == other[0]
        high -= high == other[0]
    return low, high


def _add(left: Span, right: Span, type: Scalar) -> Span:
    return left[0] + right[0], left[1] + right[1]


def _subtract(left: Span, right: Span, type: Scalar) -> Span:
    return left[0] - right[1], left[1] - right[0]


def _multiply(left: Span, right: Span, type: Scalar) -> Span:
    corners = (left[0] * right[0], left[0] * right[1], left[1] * right[0], left[1] * right[1])
    return min(corners), max(corners)


def _negate(value: Span, _: Span, type: Scalar) -> Span:
    return -value[1], -value[0]


def magnitude(value: Span) -> Span:
    return max(value[0], -value[1], 0), max(-value[0], value[1])


def _divide(left: Span, right: Span, type: Scalar) -> Span:
    low, high = right
    divisors = [divisor for divisor in (low, -1, 1, high) if divisor and low <= divisor <= high] or [1]
    quotients = [
        dividend // divisor if (dividend < 0) == (divisor < 0) else -(-dividend // divisor)
        for dividend in left
        for divisor in divisors
    ]
    return min(quotients), max(quotients)


def _remainder(left: Span, right: Span, type: Scalar) -> Span:
    largest = max(magnitude(right)[1] - 1, 0)
    return max(min(left[0], 0), -largest), min(max(left[1], 0), largest)


def _bitwise(left: Span, right: Span, type: Scalar) -> Span:
    """Any bitwise result has no more significant bits than its operands."""
    low, high = join(left, right)
    limit = 1 << max(high, ~low).bit_length()
    return 0 if low >= 0 else -limit, limit - 1


def _and(left: Span, right: Span, type: Scalar) -> Span:
    if masks := [high for low, high in (left, right) if low >= 0]:
        return 0, min(masks)
    return _bitwise(left, right, type)


def _or(left: Span, right: Span, type: Scalar) -> Span:
    low, high = _bitwise(left, right, type)
    return (max(left[0], right[0]), min(high, left[1] + right[1])) if low == 0 else (low, high)


def _complement(value: Span, _: Span, type: Scalar) -> Span:
    ones = -1 if type.signed else type.high
    return ones - value[1], ones - value[0]


def _counts(count: Span, type: Scalar) -> Span:
    """A count outside the width either traps or is reduced to one inside it."""
    return count if within(count, 0, type.bits - 1) else (0, type.bits - 1)


def _shift_left(value: Span, count: Span, type: Scalar) -> Span:
    least, most = _counts(count, type)
    shifted = _multiply(value, (1 << least, 1 << most), type)
    # The bits shifted out are dropped even when the shift is checked.
    return shifted if within(shifted, type.low, type.high) else (type.low, type.high)


def _shift_right(value: Span, count: Span, type: Scalar) -> Span:
    least, most = _counts(count, type)
    return min(value[0] >> least, value[0] >> most), max(value[1] >> least, value[1] >> most)


EXACT_RESULT: dict[Opcode, Callable[[Span, Span, Scalar], Span]] = {
    ADD: _add,
    SUB: _subtract,
    MUL: _multiply,
    NEG: _negate,
    ABS: lambda value, _, type: magnitude(value),
    DIV: _divide,
    MOD: _remainder,
    AND: _and,
    OR: _or,
    XOR: _bitwise,
    NOT: _complement,
    SHL: _shift_left,
    SHR: _shift_right,
    CONVERT: lambda value, _, type: value,
}
"""The span of each operation's result before it overflows or wraps, from its first and last operands'."""
