"""Follows expressions in the order of evaluation, and enters each twin, reload and needless check.

Forwarding and numbering first run before any branch is resolved or dead code removed. So what they owe
does not depend on whether the code can run or its result is used.
"""

from collections.abc import Hashable
from typing import NamedTuple

from fuzz.targets.mica.minimums.footprints import Footprint, Footprints
from fuzz.targets.mica.minimums.knowledge import Knowledge
from fuzz.targets.mica.minimums.observations import Observations
from fuzz.targets.mica.minimums.operators import (
    COMMUTATIVE,
    MIRRORS,
    conversion_can_trap,
    is_always_reused,
    short_circuits,
)
from fuzz.targets.mica.minimums.owed import GLOBAL, LOCAL, OwedChanges
from fuzz.targets.mica.minimums.regions import Region, may_overlap, region_of
from fuzz.targets.mica.minimums.spans import fitted, span_of_result
from fuzz.targets.mica.minimums.values import Value, either, fresh, literal, survives_folding
from mica.tree import nodes
from mica.tree.nodes import COMPARISONS, Expression, Function, Operator, Ordering, Storage
from mica.tree.types import BOOLEAN, Array, Field, Scalar, Type

_BARRIER = Footprint(barrier=True)


class Address(NamedTuple):
    number: Hashable
    region: Region

    @property
    def cell(self) -> Hashable:
        """The same for all the elements of an array."""
        root, steps = self.region
        return (root, *[step for step in steps if isinstance(step, Field)]) if steps else root


class Expressions:
    def __init__(
        self, routine: nodes.Routine, footprints: Footprints, observations: Observations, owed: OwedChanges
    ) -> None:
        self.known = Knowledge()
        self.pioneers: set[Expression] = set()
        """The loads and the operations that are the first of their kind, and that folding leaves alone."""
        self.kinds: set[Hashable] = set()
        """Each operator so far, with its type, and each cell accessed."""
        self._calls = footprints.of_call
        self._passed = footprints.of_routine[routine].passed
        self._observations = observations
        self._owed = owed
        self._in_block: dict[Hashable, Hashable] = {}
        self._has_room = True
        """Whether so few values are live on entry to this block that even the cheapest twin is reused."""

    def start_block(self, *, has_room: bool = False) -> None:
        self._in_block = {}
        self._has_room = has_room

    def value(self, node: Expression) -> Value:
        type = node.type
        assert isinstance(type, Scalar)
        match node:
            case nodes.Name() | nodes.Index() | nodes.Member():
                address = self.address(node)
                if address.region.is_in_memory and address.cell not in self.kinds:
                    self.pioneers.add(node)
                return self.load(address, type, node.line)
            case nodes.Literal():
                return literal(type, node.value)
            case nodes.Binary():
                return self._binary(node)
            case nodes.Convert():
                operand = self.value(node.operand)
                return self.convert(operand, node.operand.type, type, node.style is nodes.Conversion.CAST)
            case nodes.Unary():
                return self._unary(node)
            case nodes.Call():
                return self._call(node)

    def address(self, place: Expression) -> Address:
        return Address(self._address_number(place), region_of(place))

    def load(self, address: Address, type: Scalar, line: int) -> Value:
        known, root = self.known, address.region.root
        if root.ordering:
            self._ordered_access(root)
            return fresh(type, frozenset([root]))
        if held := known.contents.get(address.number):
            if address.region.is_in_memory:
                reason = f"nothing can have changed what was last seen in '{root.name}'"
                self._owed.owe(LOCAL + GLOBAL, "loads_forwarded", line, reason)
            return held[1]
        cell = address.cell
        self.kinds.add(cell)
        value = fresh(type, either(known.stored.get(cell, frozenset()), cell))
        known.contents[address.number] = address.region, value
        return value

    def store(self, address: Address, value: Value) -> None:
        known, region = self.known, address.region
        if region.root.ordering:
            self._ordered_access(region.root)
            return
        cell, sources = address.cell, value.sources
        self.kinds.add(cell)
        if region.steps:
            # Another element may still hold what an earlier store put there.
            earlier = known.stored.get(cell, frozenset())
            sources = None if sources is None or earlier is None else sources | earlier
        known.stored[cell] = sources
        if region.is_in_memory or region.root in self._passed:
            self.overwrite(region)
            if value.sources is None:
                # As an index, a literal that comes through memory is not yet known for a constant one.
                number = object()
                value = value._replace(number=number, local=number)
        known.contents[address.number] = region, value

    def overwrite(self, region: Region) -> None:
        contents = self.known.contents
        for number in [number for number, held in contents.items() if may_overlap(held[0], region)]:
            del contents[number]

    def convert(self, value: Value, source: Type, target: Scalar, wraps: bool = False) -> Value:
        if source is target:
            return value
        assert isinstance(source, Scalar)
        checked = conversion_can_trap(source, target, wraps)
        return self._transformed((target, checked), target, value)._replace(span=fitted(value.span, target))

    def operate(self, operator: Operator, type: Scalar, left: Value, right: Value, line: int) -> Value:
        """`type` is that of the operands."""
        self.kinds.add((operator, type))
        result = BOOLEAN if operator in COMPARISONS else type
        survives = survives_folding(operator, type, left, right)
        span = span_of_result(operator, result, left.span, right.span)
        new = fresh(result, frozenset([object()]) if survives else None, span)
        name = operator
        if operator in MIRRORS:
            operator, left, right = MIRRORS[operator], right, left
        value, levels = self._numbered((operator, type), [left, right], new, operator in COMMUTATIVE)
        if survives and levels:
            if not (self._has_room or is_always_reused(operator, type)):
                levels = tuple(level for level in levels if level in LOCAL)
            reason = f"an equal '{name}' dominates this one"
            self._owed.owe(levels, "redundancies_numbered", line, reason)
        return value

    def _numbered(
        self, kind: Hashable, operands: list[Value], new: Value, commutes: bool = False
    ) -> tuple[Value, tuple[str, ...]]:
        """The value of an operation, and the levels at which it has a twin."""
        gather = frozenset if commutes else tuple
        first = self.known.computed.setdefault((kind, gather([each.number for each in operands])), new)
        unseen = new.local
        local = self._in_block.setdefault((kind, gather([each.local for each in operands])), unseen)
        if first is new:
            return new, ()
        return first._replace(local=local), GLOBAL if local is unseen else LOCAL + GLOBAL

    def _transformed(self, kind: Hashable, type: Scalar, operand: Value) -> Value:
        """Folding may undo a pair of unary operations, so the result may be whatever its operand may."""
        return self._numbered(kind, [operand], fresh(type, either(operand.sources, object())))[0]

    def _binary(self, node: nodes.Binary) -> Value:
        left = self.value(node.left)
        if short_circuits(node):
            self._perhaps(node.right)
            return fresh(BOOLEAN)
        right, type = self.value(node.right), node.left.type
        assert isinstance(type, Scalar)
        is_first = (node.operator, type) not in self.kinds
        value = self.operate(node.operator, type, left, right, node.line)
        # Lowering adds comparisons of its own, so none is known to be the first.
        if is_first and value.sources is not None and node.operator not in COMPARISONS:
            self.pioneers.add(node)
        return value

    def _perhaps(self, node: Expression) -> None:
        """The right side of `and` or `or` serves nothing after it, but a call in it may write."""
        before = self.known.copy()
        self.start_block()
        self.value(node)
        after = self.known.contents
        before.contents = {key: held for key, held in before.contents.items() if after.get(key) is held}
        self.known = before
        self.start_block()

    def _unary(self, node: nodes.Unary) -> Value:
        operand, source = self.value(node.operand), node.operand.type
        assert isinstance(source, Scalar)
        match node.function:
            case Function.PLUS | Function.ORD:
                return self.convert(operand, source, node.type)
            case Function.SQR:
                return self.operate(Operator.MULTIPLY, node.type, operand, operand, node.line)
            case Function.RANDOM:
                return fresh(node.type, frozenset([node]))
            case Function.ODD:
                self.kinds.add((Operator.AND, source))
        return self._transformed(node.function, node.type, operand)

    def _call(self, node: nodes.Call) -> Value:
        arguments = []
        for parameter, argument in zip(node.routine.parameters, node.arguments, strict=True):
            if parameter.storage is Storage.VALUE_PARAMETER and isinstance(parameter.type, Scalar):
                arguments.append(self.value(argument))
            else:
                self._address_number(argument)
        footprint = self._calls[node]
        self.known.forget(footprint)
        new = fresh(node.type, frozenset([node]))
        settled = sum(argument.is_settled for argument in arguments)
        if footprint.impure or settled < len(node.arguments):
            return new
        value, levels = self._numbered(node.routine, arguments, new)
        reason = f"an equal call of the pure '{node.routine.name}' dominates this one"
        self._owed.owe(levels, "redundancies_numbered", node.line, reason)
        return value

    def _address_number(self, place: Expression) -> Hashable:
        if isinstance(place, nodes.Name):
            return place.variable
        if isinstance(place, nodes.Member):
            return self._address_number(place.base), place.field
        assert isinstance(place, nodes.Index)
        base, index = self._address_number(place.base), self.value(place.index)
        self._check(place, index)
        return base, place.index.value if isinstance(place.index, nodes.Literal) else index.number

    def _check(self, node: nodes.Index, index: Value) -> None:
        array, computed = node.base.type, self.known.computed
        assert isinstance(array, Array)
        key = (array.low, array.high, index.number)
        low, high = index.span
        if index.is_settled and key in computed:
            reason = "a check of the same index dominates this one"
            self._owed.owe(GLOBAL, "bounds_checks_removed", node.line, reason)
        elif array.low <= low and high <= array.high and self._observations.saw(node.index):
            reason = f"the index is in {low}..{high}, within {array.low}..{array.high}"
            self._owed.owe(GLOBAL, "bounds_checks_removed", node.line, reason)
        computed[key] = index

    def _ordered_access(self, variable: nodes.Variable) -> None:
        if variable.ordering is Ordering.ATOMIC:
            self.known.forget(_BARRIER)
