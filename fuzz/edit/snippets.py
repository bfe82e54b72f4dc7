"""Builds the small expressions and statements that edits often insert."""

import math
from dataclasses import replace

from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import Expression, Function, Number, Operator, Variable
from mica.tree.types import BOOLEAN, FLOAT64, Type

LARGEST_TO_COPY = 60
"""The most nodes that an expression may have for a pass to copy it, since copying is recursive."""
_OPPOSITES = {
    Operator(one): Operator(other)
    for pair in (("=", "<>"), ("<", ">="), (">", "<="))
    for one, other in (pair, pair[::-1])
}


def literal(value: Number, type: Type) -> Expression:
    """Return an expression for the value. An infinity or a NaN has no literal, and becomes a division."""
    if type is BOOLEAN:
        return nodes.Literal(BOOLEAN, int(value))
    if type is not FLOAT64:
        return rules.integer(int(value))
    if math.isfinite(value):
        return nodes.Literal(FLOAT64, float(value))
    dividend = 0 if math.isnan(value) else int(math.copysign(1, value))
    return rules.binary(Operator.DIVIDE, rules.integer(dividend), rules.integer(0))


def token(value: Number) -> str:
    """Return the value as it is written in a program's input."""
    return "0" if repr(value) == "0.0" else repr(value)


def write(*items: Expression) -> nodes.Write:
    return nodes.Write(list(items), newline=False)


def assign(variable: Variable, value: Expression) -> nodes.Assign:
    return nodes.Assign(rules.name(variable), value)


def negation(condition: Expression) -> Expression:
    if isinstance(condition, nodes.Unary) and condition.function is Function.NOT:
        return condition.operand
    if isinstance(condition, nodes.Binary) and condition.operator in _OPPOSITES:
        return replace(condition, operator=_OPPOSITES[condition.operator])
    return nodes.Unary(BOOLEAN, Function.NOT, condition)
