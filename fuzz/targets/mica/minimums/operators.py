"""What the rules say of each binary operator and conversion."""

from mica.tree.nodes import Binary, Operator
from mica.tree.types import BOOLEAN, FLOAT64, Scalar

COMMUTATIVE = frozenset(map(Operator, ("+", "*", "+%", "*%", "and", "or", "xor", "=", "<>")))
MIRRORS = {Operator.GREATER: Operator.LESS, Operator.GREATER_EQUAL: Operator.LESS_EQUAL}
_CHECKED = frozenset(map(Operator, ("+", "-", "*", "div", "mod", "shl", "shr")))
_SLOW = frozenset(map(Operator, ("*", "*%", "/")))


def short_circuits(node: Binary) -> bool:
    return node.type is BOOLEAN and node.operator in (Operator.AND, Operator.OR)


def can_trap(operator: Operator, type: Scalar) -> bool:
    return type.is_integer and operator in _CHECKED


def conversion_can_trap(source: Scalar, target: Scalar, wraps: bool) -> bool:
    return target is not FLOAT64 and not wraps and not target.holds(source)


def is_always_reused(operator: Operator, type: Scalar) -> bool:
    """Global numbering may decline any other, when many values are live."""
    return operator in _SLOW or can_trap(operator, type)
