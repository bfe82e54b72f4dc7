"""Copies expressions. A node may stand in only one place in a tree, so a second use needs a copy."""

from collections.abc import Callable, Mapping, Sequence
from typing import assert_never

from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import Expression, Literal, Place, Variable

LARGEST_TO_COPY = 60
"""The most nodes that an expression may have for an edit to copy it, since copying is recursive."""


def copy(node: Expression) -> Expression:
    return _rebuilt(node, copy)


def copy_place(place: Place) -> Place:
    return rules.place(copy(place))


def substituted(node: Expression, values: Mapping[Variable, Expression]) -> Expression:
    """Return a copy in which the given variables are replaced. The replacements are not copied."""
    if isinstance(node, nodes.Name) and node.variable in values:
        return values[node.variable]
    return _rebuilt(node, lambda operand: substituted(operand, values))


def with_operands(node: Expression, operands: Sequence[Expression]) -> Expression:
    """Return a new node like this one, on the same line, with these operands of the same types."""
    given = iter(operands)
    new = _rebuilt(node, lambda _: next(given))
    new.line = node.line
    return new


def replace_operands(node: Expression, replacement: Callable[[Expression], Expression]) -> None:
    """Replace each operand by `replacement(operand)`, which must have the same type.

    The node changes in place, so tables that have it as a key stay valid.
    """
    rebuilt = _rebuilt(node, replacement)
    for name in node.__slots__:
        setattr(node, name, getattr(rebuilt, name))


def _rebuilt(node: Expression, operand: Callable[[Expression], Expression]) -> Expression:
    """Return a new node like this one, with `operand` applied to each operand from left to right."""
    match node:
        case nodes.Name():
            return nodes.Name(node.type, node.variable)
        case Literal():
            return Literal(node.type, node.value, node.constant, node.hexadecimal)
        case nodes.Binary():
            return nodes.Binary(node.type, node.operator, operand(node.left), operand(node.right))
        case nodes.Unary():
            return nodes.Unary(node.type, node.function, operand(node.operand))
        case nodes.Convert():
            return nodes.Convert(node.type, node.style, operand(node.operand))
        case nodes.Index():
            return nodes.Index(node.type, rules.place(operand(node.base)), operand(node.index))
        case nodes.Member():
            return nodes.Member(node.type, rules.place(operand(node.base)), node.field)
        case nodes.Call():
            return nodes.Call(node.type, node.routine, [operand(argument) for argument in node.arguments])
        case nodes.Intrinsic():
            arguments = [operand(argument) for argument in node.arguments]
            return nodes.Intrinsic(node.type, node.operation, arguments, node.numbers)
        case _:
            assert_never(node)
