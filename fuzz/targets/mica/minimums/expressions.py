"""Walks expressions in evaluation order, and records each redundant operation, load and bounds check.

Forwarding and numbering first run before any branch is resolved or dead code removed. So they must make these
changes even in code that cannot run, or whose result is not used.
"""

from collections.abc import Hashable
from typing import NamedTuple, assert_never

from fuzz.targets.mica.minimums.footprints import Footprint, Footprints, Region, may_overlap, region_of
from fuzz.targets.mica.minimums.knowledge import Knowledge
from fuzz.targets.mica.minimums.observations import Observations
from fuzz.targets.mica.minimums.required import GLOBAL_LEVELS, LOCAL_LEVELS, RequiredChanges
from fuzz.targets.mica.minimums.values import (
    COMMUTATIVE,
    MIRRORS,
    Value,
    conversion_can_trap,
    fitted,
    fresh,
    interval_of_result,
    is_always_reused,
    literal,
    short_circuits,
    survives_folding,
    with_origin,
)
from mica.tree import nodes
from mica.tree.nodes import COMPARISONS, Expression, Function, Operator, Ordering, Storage
from mica.tree.types import BOOLEAN, Array, Field, Scalar, Type

_BARRIER = Footprint(barrier=True)


class Address(NamedTuple):
    """A place in memory. Two addresses with equal value numbers are certainly the same place."""

    number: Hashable
    region: Region

    @property
    def location(self) -> Hashable:
        """The variable and the fields that lead here. All elements of an array share one location."""
        root, steps = self.region
        return (root, *[step for step in steps if isinstance(step, Field)]) if steps else root


class ExpressionWalker:
    """Numbers the values of one routine as the optimizer must. `StatementWalker` drives it."""

    def __init__(
        self,
        routine: nodes.Routine,
        footprints: Footprints,
        observations: Observations,
        required: RequiredChanges,
    ) -> None:
        self.known = Knowledge()
        self.first_occurrences: set[Expression] = set()
        """The loads and operations that nothing earlier in the routine can equal, and that folding leaves
        alone.
        """
        self.seen: set[Hashable] = set()
        """Each pair of an operator and a type, and each location, that the walk has met so far."""
        self._calls = footprints.of_call
        self._passed = footprints.of_routine[routine].passed
        self._observations = observations
        self._required = required
        self._in_block: dict[Hashable, Hashable] = {}
        self._low_pressure = True
        """Whether so few values are live in this block that even a one-cycle operation is reused."""

    def start_block(self, *, low_pressure: bool = False) -> None:
        self._in_block = {}
        self._low_pressure = low_pressure

    def value(self, node: Expression) -> Value:
        type = node.type
        assert isinstance(type, Scalar)
        match node:
            case nodes.Name() | nodes.Index() | nodes.Member():
                address = self.address(node)
                if address.region.is_in_memory and address.location not in self.seen:
                    self.first_occurrences.add(node)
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
            case _:
                assert_never(node)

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
                self._required.add(LOCAL_LEVELS + GLOBAL_LEVELS, "loads_forwarded", line, reason)
            return held[1]
        location = address.location
        self.seen.add(location)
        value = fresh(type, with_origin(known.stored.get(location, frozenset()), location))
        known.contents[address.number] = address.region, value
        return value

    def store(self, address: Address, value: Value) -> None:
        known, region = self.known, address.region
        if region.root.ordering:
            self._ordered_access(region.root)
            return
        location, origins = address.location, value.origins
        self.seen.add(location)
        if region.steps:
            # Another element may still hold what an earlier store put there.
            earlier = known.stored.get(location, frozenset())
            origins = None if origins is None or earlier is None else origins | earlier
        known.stored[location] = origins
        if region.is_in_memory or region.root in self._passed:
            self.overwrite(region)
            if value.origins is None:
                # Numbering does not yet see a literal that comes through memory as a constant index.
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
        return self._transformed((target, checked), target, value)._replace(
            interval=fitted(value.interval, target)
        )

    def operate(self, operator: Operator, type: Scalar, left: Value, right: Value, line: int) -> Value:
        """Return the value of a binary operation on operands of `type`, and record it if it is redundant."""
        self.seen.add((operator, type))
        result = BOOLEAN if operator in COMPARISONS else type
        survives = survives_folding(operator, type, left, right)
        interval = interval_of_result(operator, result, left.interval, right.interval)
        new = fresh(result, frozenset([object()]) if survives else None, interval)
        name = operator
        if operator in MIRRORS:
            operator, left, right = MIRRORS[operator], right, left
        value, levels = self._numbered((operator, type), [left, right], new, operator in COMMUTATIVE)
        if survives and levels:
            if not (self._low_pressure or is_always_reused(operator, type)):
                levels = tuple(level for level in levels if level in LOCAL_LEVELS)
            reason = f"an equal '{name}' dominates this one"
            self._required.add(levels, "redundancies_numbered", line, reason)
        return value

    def _numbered(
        self, kind: Hashable, operands: list[Value], new: Value, commutes: bool = False
    ) -> tuple[Value, tuple[str, ...]]:
        """Return the value of an operation, and the levels at which the optimizer must find it redundant."""
        gather = frozenset if commutes else tuple
        first = self.known.computed.setdefault((kind, gather([each.number for each in operands])), new)
        unseen = new.local
        local = self._in_block.setdefault((kind, gather([each.local for each in operands])), unseen)
        if first is new:
            return new, ()
        return first._replace(local=local), GLOBAL_LEVELS if local is unseen else LOCAL_LEVELS + GLOBAL_LEVELS

    def _transformed(self, kind: Hashable, type: Scalar, operand: Value) -> Value:
        """Return a unary operation's value. Folding may cancel two, so it keeps its operand's origins."""
        return self._numbered(kind, [operand], fresh(type, with_origin(operand.origins, object())))[0]

    def _binary(self, node: nodes.Binary) -> Value:
        left = self.value(node.left)
        if short_circuits(node):
            self._conditional_operand(node.right)
            return fresh(BOOLEAN)
        right, type = self.value(node.right), node.left.type
        assert isinstance(type, Scalar)
        is_first = (node.operator, type) not in self.seen
        value = self.operate(node.operator, type, left, right, node.line)
        # Lowering adds comparisons of its own, so no comparison is known to be a first occurrence.
        if is_first and value.origins is not None and node.operator not in COMPARISONS:
            self.first_occurrences.add(node)
        return value

    def _conditional_operand(self, node: Expression) -> None:
        """Walk the right side of `and` or `or`. It may not run, so only its writes affect what follows."""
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
                self.seen.add((Operator.AND, source))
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
        known_count = sum(argument.constness_is_known for argument in arguments)
        if footprint.impure or known_count < len(node.arguments):
            return new
        value, levels = self._numbered(node.routine, arguments, new)
        reason = f"an equal call of the pure '{node.routine.name}' dominates this one"
        self._required.add(levels, "redundancies_numbered", node.line, reason)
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
        low, high = index.interval
        if index.constness_is_known and key in computed:
            reason = "a check of the same index dominates this one"
            self._required.add(GLOBAL_LEVELS, "bounds_checks_removed", node.line, reason)
        elif array.low <= low and high <= array.high and self._observations.saw(node.index):
            reason = f"the index is in {low}..{high}, within {array.low}..{array.high}"
            self._required.add(GLOBAL_LEVELS, "bounds_checks_removed", node.line, reason)
        computed[key] = index

    def _ordered_access(self, variable: nodes.Variable) -> None:
        if variable.ordering is Ordering.ATOMIC:
            self.known.forget(_BARRIER)
