"""Evaluates constant expressions. C and Pascal compilers do so too, and refuse one that traps."""

from dataclasses import replace

from fuzz.edit.build import scalar_type
from mica.outcome import TrapKind
from mica.reference.evaluator import Trapped, evaluate_constant
from mica.tree import nodes
from mica.tree.nodes import Expression, Literal, Number


class Constants:
    """Evaluates each node of a flat program at most once, so that a long chain takes linear time."""

    def __init__(self) -> None:
        self._known: dict[Expression, Number | TrapKind | None] = {}

    def value(self, node: Expression) -> Number | None:
        found = self.outcome(node)
        return None if isinstance(found, TrapKind) else found

    def outcome(self, node: Expression) -> Number | TrapKind | None:
        """None if the expression is not constant."""
        if isinstance(node, Literal):
            return node.value
        if not isinstance(node, nodes.Binary | nodes.Unary | nodes.Convert):
            return None
        if node not in self._known:
            self._known[node] = self._evaluate(node)
        return self._known[node]

    def _evaluate(self, node: nodes.Binary | nodes.Unary | nodes.Convert) -> Number | TrapKind | None:
        if isinstance(node, nodes.Binary):
            if not (right := self._literal(node.right)) or not (left := self._literal(node.left)):
                return None
            node = replace(node, left=left, right=right)
        elif operand := self._literal(node.operand):
            node = replace(node, operand=operand)
        else:
            return None
        try:
            return evaluate_constant(node)
        except Trapped as trapped:
            return trapped.kind

    def _literal(self, node: Expression) -> Literal | None:
        value = self.value(node)
        return None if value is None else Literal(scalar_type(node), value)
