"""What is certain about a value, and which operations folding certainly leaves alone."""

from collections.abc import Hashable
from typing import NamedTuple, TypeAlias

from fuzz.targets.mica.minimums.spans import Span, whole
from mica.tree.nodes import COMPARISONS, Number, Operator
from mica.tree.types import FLOAT64, Scalar

Sources: TypeAlias = frozenset[Hashable] | None
"""Tokens for all the instructions that a value may turn out to be. None if it may be a literal."""

_SUMS = frozenset([Operator.ADD, Operator.SUBTRACT, Operator.WRAPPING_ADD, Operator.WRAPPING_SUBTRACT])
_SAFE_WITH_ITSELF = frozenset(
    [Operator.ADD, Operator.MULTIPLY, Operator.WRAPPING_ADD, Operator.WRAPPING_MULTIPLY]
)


class Value(NamedTuple):
    number: Hashable
    """Values with equal numbers are equal to global numbering. Unequal numbers say nothing."""
    local: Hashable
    """The same for numbering within blocks."""
    sources: Sources
    span: Span
    literal: Number | None = None

    @property
    def is_settled(self) -> bool:
        """Whether it is certainly a literal or certainly none, so that folding treats its twins alike."""
        return self.sources is not None or self.literal is not None


def fresh(type: Scalar, sources: Sources = None, span: Span | None = None) -> Value:
    """A value that is not known to equal any other."""
    number = object()
    return Value(number, number, sources, span or whole(type))


def literal(type: Scalar, number: Number) -> Value:
    if type is FLOAT64:
        spelling = float(number).hex()
        return Value(spelling, spelling, None, whole(type), number)
    return Value((type, number), (type, number), None, (int(number), int(number)), number)


def either(sources: Sources, token: Hashable) -> Sources:
    return None if sources is None else sources | {token}


def survives_folding(operator: Operator, type: Scalar, left: Value, right: Value) -> bool:
    """`type` is that of the operands."""
    if left.sources is not None and right.sources is not None:
        return operator in _SAFE_WITH_ITSELF or left.sources.isdisjoint(right.sources)
    if left.sources is None:
        left, right = right, left
    number = right.literal
    if left.sources is None or number is None:
        return False
    if operator in COMPARISONS:
        return type.is_integer or type is FLOAT64
    if operator in _SUMS:
        return number != 0
    return number not in (0, 1, -1, type.high)
