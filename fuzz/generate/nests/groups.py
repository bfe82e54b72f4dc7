"""Groups of similar adjacent statements, which compilers pack into vectors. Each statement is one lane."""

from dataclasses import replace

from fuzz.edit.build import assign, scalar_type
from fuzz.edit.copying import replace_operands
from fuzz.generate.nests.builder import Nest
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Literal, Operator, Statement, Variable
from mica.tree.operators import CHECKED, SHIFTS, WRAPPING

_ALTERNATIVES = {"+": "-", "-": "+", "+%": "-%", "-%": "+%", "or": "xor", "xor": "and"}
"""What every other lane may have instead. An `and` stays, as it may keep a subscript in range."""


def group_of_statements(n: Nest, lanes: int) -> list[Statement]:
    earlier = len(n.results)
    n.lanes = lanes
    with n.shallow(1 if lanes > 4 else 2):
        model = n.statement()
    n.lanes = 1
    group = _Group(n, model, n.results[earlier:])
    order = n.choices.sample(range(lanes), lanes) if n.chance(12) else range(lanes)
    return [each for lane in order for each in group.lane(lane)]


class _Group:
    """Copies a statement for each lane. The copies differ in their elements, and in a few other ways."""

    def __init__(self, n: Nest, model: list[Statement], carried: list[Variable]) -> None:
        self._n, self._model = n, model
        self._carried = carried if n.chance(40) else []
        """The totals of reductions, if each lane is to have a total of its own."""
        operations = [each for each in walk.expressions_in(model) if isinstance(each, nodes.Binary)]
        self._alternating = {each for each in operations if each.operator in _ALTERNATIVES and n.chance(15)}
        self._varying = {each for each in operations if isinstance(each.right, Literal) and n.chance(50)}
        self._lane = 0
        self._renamed: dict[Variable, Variable] = {}

    def lane(self, lane: int) -> list[Statement]:
        n, self._lane = self._n, lane
        self._renamed = {
            each: n.carried(scalar_type(each), n.constant(scalar_type(each)))
            for each in self._carried
            if lane
        }
        return self._body(self._model)

    def _body(self, body: list[Statement]) -> list[Statement]:
        return [self._statement(each) for each in body]

    def _statement(self, node: Statement) -> Statement:
        if isinstance(node, nodes.If):
            return nodes.If(self._copy(node.condition), self._body(node.then), self._body(node.otherwise))
        assert isinstance(node, nodes.Assign)
        return assign(rules.place(self._copy(node.target)), self._copy(node.value))

    def _copy(self, node: Expression) -> Expression:
        if access := self._n.memory.accesses.get(node):
            return access.place(self._lane)
        if isinstance(node, nodes.Name):
            return rules.name(self._renamed.get(node.variable, node.variable))
        copy = replace(node)
        replace_operands(copy, self._copy)
        if isinstance(copy, nodes.Binary):
            self._vary(node, copy)
        return copy

    def _vary(self, model: Expression, node: nodes.Binary) -> None:
        n, type = self._n, scalar_type(node.left)
        if model in self._alternating and self._lane % 2:
            node.operator = Operator(_ALTERNATIVES[node.operator])
        if model in self._varying and node.operator in SHIFTS:
            node.right = rules.integer(n.choices.below(type.bits))
        elif model in self._varying and node.operator in (*CHECKED, *WRAPPING, *_ALTERNATIVES):
            node.right = Literal(type, n.constant(type))
        elif node.operator.commutes and n.chance(10):
            node.left, node.right = node.right, node.left
