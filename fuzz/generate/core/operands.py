"""Converts and combines expressions without adding an operation that can trap."""

from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import Conversion, Expression, Literal
from mica.tree.types import BOOLEAN, FLOAT64, INTEGERS, Scalar


def fits(value: Expression, type: Scalar) -> bool:
    if isinstance(value, Literal):
        return type.low <= value.value <= type.high
    assert isinstance(value.type, Scalar)
    return type.holds(value.type)


def with_sign(type: Scalar, signed: bool) -> Scalar:
    """The integer type of the same width."""
    return next(other for other in INTEGERS if (other.size, other.signed) == (type.size, signed))


def cast(value: Expression, type: Scalar) -> Expression:
    return rules.convert(Conversion.CAST, value, type)


def typed(value: Expression, type: Scalar) -> Expression:
    """The value with exactly this type. A literal is cast, or it would take its neighbour's type."""
    return value if value.type is type and not isinstance(value, Literal) else cast(value, type)


def mix(total: Expression, value: Expression) -> Expression:
    """Combines two values so that a change in either shows in the result."""
    if total.type is FLOAT64:
        return rules.binary(nodes.Operator.SUBTRACT, value, total)
    if total.type is BOOLEAN:
        return rules.binary(nodes.Operator.XOR, total, value)
    return rules.binary(nodes.Operator.WRAPPING_SUBTRACT, value, total)
