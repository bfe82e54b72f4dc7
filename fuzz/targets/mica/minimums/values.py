"""Models a value as the optimizer must see it: its number, its interval, and whether it can fold."""

from collections.abc import Hashable
from typing import NamedTuple, TypeAlias

from mica.tree.nodes import COMPARISONS, Binary, Literal, Name, Number, Operator, Storage
from mica.tree.types import FLOAT64, Scalar

Interval: TypeAlias = tuple[int, int]
"""The least and greatest integer that a value can be anywhere. `guards` narrows it in places."""
Origins: TypeAlias = frozenset[Hashable] | None
"""A marker for each instruction that a value may turn out to be, or None if it may fold to a literal."""

_SLOW = frozenset(map(Operator, ("*", "*%", "/")))
_SUMS = frozenset([Operator.ADD, Operator.SUBTRACT, Operator.WRAPPING_ADD, Operator.WRAPPING_SUBTRACT])
SAFE_WITH_ITSELF = frozenset(
    [Operator.ADD, Operator.MULTIPLY, Operator.WRAPPING_ADD, Operator.WRAPPING_MULTIPLY]
)
"""No identity applies to these merely because both operands are the same."""
_NAMED = {"+": "add", "+%": "add", "-": "sub", "-%": "sub", "*": "mul", "*%": "mul", "/": "fdiv"}
SORTS = {
    operator: "comparison" if operator in COMPARISONS else _NAMED.get(operator.value, operator.value)
    for operator in Operator
}
"""The sort of operation that each operator becomes in the IR."""
_IDENTITIES: dict[Number, tuple[str, ...]] = {
    0: ("add", "sub", "mul", "and", "or", "xor", "shl", "shr"),
    1: ("mul", "div", "mod"),
}
_IDENTITIES_WITH_ITSELF = ("sub", "and", "or", "xor", "comparison")


class Value(NamedTuple):
    number: Hashable
    """Global numbering must find values with equal numbers equal. Unequal numbers say nothing."""
    local: Hashable
    """The same kind of number, for numbering within a block."""
    origins: Origins
    interval: Interval
    instance: Hashable
    """Values with equal instances are one instruction by the time that branches and checks are looked at."""
    subject: Hashable
    """The instance whose range it shares. A conversion that keeps the value has that of its operand."""
    literal: Number | None = None
    folds_alike: bool = True
    """Whether folding treats all its duplicates alike.

    That fails for `a - b` if one duplicate has the same instruction on both sides, and the other has two
    equal ones. The first is folded, and the second then has nothing to be numbered with.
    """


def fresh(type: Scalar, origins: Origins = None, interval: Interval | None = None) -> Value:
    """Return a value that is not known to equal any other."""
    number = object()
    return Value(number, number, origins, interval or full_range(type), number, number)


def literal(type: Scalar, number: Number) -> Value:
    if type is FLOAT64:
        spelling = float(number).hex()
        return Value(spelling, spelling, None, full_range(type), spelling, spelling, number)
    key = type, number
    return Value(key, key, None, (int(number), int(number)), key, key, number)


def with_origin(origins: Origins, token: Hashable) -> Origins:
    return None if origins is None else origins | {token}


def survives_folding(operator: Operator, type: Scalar, left: Value, right: Value) -> bool:
    """Return whether folding certainly leaves an operation alone. `type` is the type of its operands."""
    if left.origins is not None and right.origins is not None:
        return operator in SAFE_WITH_ITSELF or left.origins.isdisjoint(right.origins)
    if left.origins is None:
        left, right = right, left
    number = right.literal
    if left.origins is None or number is None:
        return False
    if operator in COMPARISONS:
        return type.is_integer or type is FLOAT64
    if operator in _SUMS:
        return number != 0
    return number not in (0, 1, -1, type.high)


def is_identity(node: Binary) -> bool:
    """Return whether an operation on integers is written as one that changes nothing, or gives a literal."""
    left, right, operator = node.left, node.right, node.operator
    if isinstance(left, Literal) and operator.commutes:
        left, right = right, left
    if not (isinstance(left.type, Scalar) and left.type.is_integer):
        return False
    if isinstance(right, Literal):
        return SORTS[operator] in _IDENTITIES.get(right.value, ())
    is_local = isinstance(left, Name) and left.variable.storage in (Storage.LOCAL, Storage.VALUE_PARAMETER)
    is_same = isinstance(left, Name) and isinstance(right, Name) and left.variable is right.variable
    return is_local and is_same and SORTS[operator] in _IDENTITIES_WITH_ITSELF


def can_trap(operator: Operator, type: Scalar) -> bool:
    return type.is_integer and bool(operator.traps)


def conversion_can_trap(source: Scalar, target: Scalar, wraps: bool) -> bool:
    return target is not FLOAT64 and not wraps and not target.holds(source)


def is_always_reused(operator: Operator, type: Scalar) -> bool:
    """Return whether global numbering reuses this operation however many values are live."""
    return operator in _SLOW or can_trap(operator, type)


def full_range(type: Scalar) -> Interval:
    return type.low, type.high


def fitted(interval: Interval, type: Scalar) -> Interval:
    """Return the interval if the type holds all of it, and otherwise the type's full range."""
    return interval if type.low <= interval[0] and interval[1] <= type.high else full_range(type)


def interval_of_result(operator: Operator, type: Scalar, left: Interval, right: Interval) -> Interval:
    if not type.is_integer:
        return full_range(type)
    (low, high), (least, most) = left, right
    match operator:
        case Operator.ADD | Operator.WRAPPING_ADD:
            return fitted((low + least, high + most), type)
        case Operator.SUBTRACT | Operator.WRAPPING_SUBTRACT:
            return fitted((low - most, high - least), type)
        case Operator.MULTIPLY | Operator.WRAPPING_MULTIPLY:
            corners = (low * least, low * most, high * least, high * most)
            return fitted((min(corners), max(corners)), type)
        case Operator.AND if low >= 0 or least >= 0:
            return 0, min(top for bottom, top in (left, right) if bottom >= 0)
        case Operator.MOD if least == most != 0:
            largest = abs(most) - 1
            return fitted((0 if low >= 0 else -largest, largest), type)
        case Operator.DIV if low >= 0 and least == most > 0:
            return low // most, high // most
        case Operator.SHR if 0 <= least == most < type.bits:
            return low >> most, high >> most
    return full_range(type)
