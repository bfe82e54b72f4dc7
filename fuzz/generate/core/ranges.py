"""Builds integer expressions that stay between two bounds, without an operation that can trap."""

from fuzz.edit.build import binary, scalar_type, to
from mica.tree.nodes import Expression
from mica.tree.types import INT32, INT64, UINT64


def confined(value: Expression, low: int, high: int) -> Expression:
    """Forces any integer into the range, with a mask and an offset."""
    mask = (1 << whole_bits(min(high - low, 127))) - 1
    return moved(binary(value, "and", mask), 0, mask, low)


def moved(value: Expression, low: int, high: int, new_low: int) -> Expression:
    """Adds a constant to a value of the range `low..high`, so that its range begins at `new_low`."""
    distance = new_low - low
    if distance == 0:
        return value
    sign, amount = ("-", -distance) if -(2**62) < distance < 0 else ("+", distance)
    return binary(widened(value, low, high, new_low, high + distance, amount), sign, amount)


def widened(value: Expression, *numbers: int) -> Expression:
    """Casts the value to a type that holds the numbers, which must include the ends of its own range."""
    low, high, own = min(numbers), max(numbers), scalar_type(value)
    type = next(type for type in (own, INT32, INT64, UINT64) if type.low <= low and high <= type.high)
    return value if type is own else to(type, value)


def whole_bits(span: int) -> int:
    """How many bits may take any value, if the number that they make must not pass `span`."""
    return (span + 1).bit_length() - 1
