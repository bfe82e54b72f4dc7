"""Finds the loads and operations that the optimizer must take out of a loop.

A statement counts only if it stands directly in a loop without jumps.
"""

from collections.abc import Container

from fuzz.targets.mica.minimums.footprints import Footprint, Footprints, region_of
from fuzz.targets.mica.minimums.required import GLOBAL_LEVELS, HOISTED, Owed, RequiredChanges
from fuzz.targets.mica.minimums.values import SORTS, can_trap, conversion_can_trap
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Statement
from mica.tree.types import Scalar


def require_hoisting(
    routine: nodes.Routine,
    evaluated: Container[Expression],
    footprints: Footprints,
    required: RequiredChanges,
) -> None:
    """Record what must leave each loop. `evaluated` omits the places of which only the address is used."""
    # With a label, loops may overlap or have several entries, and their depths change as branches go.
    if footprints.of_routine[routine].labels:
        return
    for loop in walk.statements(routine.body):
        if not isinstance(loop, nodes.For | nodes.Repeat | nodes.While):
            continue
        footprint, tests_first = footprints.of_statement[loop], isinstance(loop, nodes.While)
        if footprint.jumps or (tests_first and footprint.calls):
            continue
        finder = _InvariantFinder(footprint, may_hoist_traps=not tests_first)
        for statement in loop.body:
            finder.statement(statement)
        reason = f"it is the same in every round of the loop at line {loop.line}"
        for node in finder.movable:
            if node in evaluated:
                sort = SORTS[node.operator] if isinstance(node, nodes.Binary) else "load"
                required.add(GLOBAL_LEVELS, Owed(HOISTED, (sort, node.line), reason))


class _InvariantFinder:
    """Walks one loop's body, and collects in `movable` the expressions that can be hoisted."""

    def __init__(self, footprint: Footprint, may_hoist_traps: bool) -> None:
        self.movable: list[Expression] = []
        self._footprint = footprint
        self._may_hoist_traps = may_hoist_traps
        """True until the walk passes something that stays in the loop and may trap, branch or be observed."""

    def statement(self, node: Statement) -> None:
        match node:
            case nodes.Write():
                for item in node.items:
                    if not isinstance(item, str):
                        self._moves(item)
                    self._may_hoist_traps = False
            case nodes.Assign(target=nodes.Name()):
                self._moves(node.value)
            case nodes.If():
                self._moves(node.condition)
            case nodes.Assign() | nodes.Increment() | nodes.Invoke() | nodes.Case():
                self._may_hoist_traps = False
                for expression in walk.own_expressions(node):
                    self._moves(expression)
        self._may_hoist_traps = False

    def _moves(self, node: Expression) -> bool:
        """Return whether the value is sure to be available before the loop, once invariants have moved."""
        match node:
            case nodes.Literal():
                return True
            case nodes.Name() | nodes.Member() if _is_plain(node):
                if self._footprint.may_write(region := region_of(node)):
                    return False
                if region.is_in_memory:
                    self.movable.append(node)
                return True
            case nodes.Binary() if node.short_circuits:
                self._moves(node.left)
            case nodes.Binary():
                left, right = self._moves(node.left), self._moves(node.right)
                if left and right and (self._may_hoist_traps or not can_trap(node.operator, node.type)):
                    self.movable.append(node)
                    return True
            case nodes.Convert():
                if self._moves(node.operand) and (self._may_hoist_traps or _is_safe(node)):
                    return True
            case _:
                # An index is checked, and an argument copied, between one part and the next.
                self._may_hoist_traps = False
                for operand in walk.operands(node):
                    self._moves(operand)
        self._may_hoist_traps = False
        return False


def _is_plain(place: nodes.Place) -> bool:
    """Return whether a load of the place needs no bounds check and is neither volatile nor atomic."""
    while isinstance(place, nodes.Member):
        place = place.base
    return isinstance(place, nodes.Name) and not place.variable.ordering


def _is_safe(node: nodes.Convert) -> bool:
    source = node.operand.type
    assert isinstance(source, Scalar)
    return not conversion_can_trap(source, node.type, node.style is nodes.Conversion.CAST)
