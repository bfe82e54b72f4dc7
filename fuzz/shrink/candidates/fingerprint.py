"""Hashes expressions and edits by how they are written, so that they are recognized after a new parse."""

from collections.abc import Hashable
from dataclasses import fields
from typing import assert_never

from fuzz.edit.edit import Edit
from fuzz.edit.naming import Named
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Statement
from mica.tree.types import Array, Record


class Fingerprints:
    def __init__(self) -> None:
        self._known: dict[Expression, int] = {}

    def of_expression(self, root: Expression) -> int:
        known = self._known
        unknown, pending = [], [root]
        while pending:
            if (expression := pending.pop()) not in known:
                unknown.append(expression)
                pending += walk.operands(expression)
        for expression in reversed(unknown):
            parts = [known[operand] for operand in walk.operands(expression)]
            label = _label(expression)
            known[expression] = parts[0] if label is None else hash((label, *parts))
        return known[root]

    def of_edit(self, edit: Edit) -> int:
        """Hash an edit. The hash of a compound statement leaves out the statements inside it."""
        return hash(tuple(self._of(getattr(edit, part.name)) for part in fields(edit)))

    def _of(self, part: object) -> object:
        if isinstance(part, dict):
            return frozenset((self._of(key), self._of(value)) for key, value in part.items())
        if isinstance(part, set):
            return frozenset(map(self._of, part))
        if isinstance(part, list | tuple):
            return tuple(map(self._of, part))
        if isinstance(part, Expression):
            return self.of_expression(part)
        if isinstance(part, nodes.Goto | nodes.Mark):
            return type(part), part.label.name
        if isinstance(part, Statement):
            return type(part), *map(self.of_expression, walk.own_expressions(part))
        if isinstance(part, Array):
            return type(part), part.low, part.high, self._of(part.element)
        if isinstance(part, Record):
            return tuple((member.name, self._of(member.type)) for member in part.fields)
        if isinstance(part, nodes.Variable):
            return part.name, self._of(part.type), part.storage, part.ordering
        if isinstance(part, nodes.Forward):
            return type(part), part.routine.name
        if isinstance(part, Named):
            return type(part), part.name
        return part


def _label(expression: Expression) -> Hashable:
    """Return what identifies a node apart from its operands, or None for an implicit conversion."""
    match expression:
        case nodes.Name():
            return "name", expression.variable.name
        case nodes.Literal():
            return "literal", repr(expression.value), expression.type.is_integer
        case nodes.Binary():
            return "binary", expression.operator
        case nodes.Unary():
            return "unary", expression.function
        case nodes.Convert():
            implicit = expression.style is nodes.Conversion.IMPLICIT
            return None if implicit else (expression.style, expression.type)
        case nodes.Index():
            return "index"
        case nodes.Member():
            return "member", expression.field.name
        case nodes.Call():
            return "call", expression.routine.name
        case nodes.Intrinsic():
            return "intrinsic", expression.operation, expression.type, expression.numbers
        case _:
            assert_never(expression)
