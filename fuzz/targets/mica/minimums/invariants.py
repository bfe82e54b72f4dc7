"""The loads and operations that must leave a loop.

Only a statement that stands directly in a loop without jumps is looked at, and only if the reference saw
that loop repeat: otherwise resolving branches may leave no loop around it.
"""

from collections.abc import Set

from fuzz.targets.mica.minimums.footprints import Footprint, Footprints
from fuzz.targets.mica.minimums.observations import Observations
from fuzz.targets.mica.minimums.operators import can_trap, conversion_can_trap, short_circuits
from fuzz.targets.mica.minimums.owed import GLOBAL, OwedChanges
from fuzz.targets.mica.minimums.regions import region_of
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Statement
from mica.tree.types import Scalar


def owe_invariants(
    routine: nodes.Routine,
    pioneers: Set[Expression],
    footprints: Footprints,
    observations: Observations,
    owed: OwedChanges,
) -> None:
    # With a label, an operation further down in the text may dominate a pioneer.
    if not pioneers or footprints.of_routine[routine].labels:
        return
    for loop in walk.statements(routine.body):
        if not isinstance(loop, nodes.For | nodes.Repeat | nodes.While):
            continue
        footprint, tests_first = footprints.of_statement[loop], isinstance(loop, nodes.While)
        if footprint.jumps or (tests_first and footprint.calls):
            continue
        search = _Search(footprint, quiet=not tests_first)
        for statement in loop.body:
            search.statement(statement)
        for node in search.movable:
            if node in pioneers and observations.saw_repeat(loop, node):
                what = f"'{node.operator}'" if isinstance(node, nodes.Binary) else "load"
                reason = f"this {what} is the same in every round of the loop at line {loop.line}"
                owed.owe(GLOBAL, "invariants_hoisted", node.line, reason)


class _Search:
    def __init__(self, footprint: Footprint, quiet: bool) -> None:
        self.movable: list[Expression] = []
        self._footprint = footprint
        self._quiet = quiet
        """Whether nothing that stays in the loop can yet have trapped, branched or been observed."""

    def statement(self, node: Statement) -> None:
        match node:
            case nodes.Write():
                for item in node.items:
                    if not isinstance(item, str):
                        self._moves(item)
                    self._quiet = False
            case nodes.Assign(target=nodes.Name()):
                self._moves(node.value)
            case nodes.If():
                self._moves(node.condition)
            case nodes.Assign() | nodes.Increment() | nodes.Invoke() | nodes.Case():
                self._quiet = False
                for expression in walk.own_expressions(node):
                    self._moves(expression)
        self._quiet = False

    def _moves(self, node: Expression) -> bool:
        """Whether the value is sure to be available before the loop, once invariants have moved."""
        match node:
            case nodes.Literal():
                return True
            case nodes.Name() | nodes.Member() if _is_plain(node):
                if self._footprint.may_write(region_of(node)):
                    return False
                self.movable.append(node)
                return True
            case nodes.Binary() if short_circuits(node):
                self._moves(node.left)
            case nodes.Binary():
                left, right = self._moves(node.left), self._moves(node.right)
                if left and right and (self._quiet or not can_trap(node.operator, node.type)):
                    self.movable.append(node)
                    return True
            case nodes.Convert():
                if self._moves(node.operand) and (self._quiet or _is_safe(node)):
                    return True
            case _:
                # An index is checked, and an argument copied, between one part and the next.
                self._quiet = False
                for operand in walk.operands(node):
                    self._moves(operand)
        self._quiet = False
        return False


def _is_plain(place: nodes.Place) -> bool:
    """Whether a load needs no check and cannot be observed."""
    while isinstance(place, nodes.Member):
        place = place.base
    return isinstance(place, nodes.Name) and not place.variable.ordering


def _is_safe(node: nodes.Convert) -> bool:
    source = node.operand.type
    assert isinstance(source, Scalar)
    return not conversion_can_trap(source, node.type, node.style is nodes.Conversion.CAST)
