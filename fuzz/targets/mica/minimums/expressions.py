"""Walks expressions in evaluation order, and records each operation, load and check that has to go."""

from collections.abc import Hashable
from typing import NamedTuple, assert_never

from fuzz.targets.mica.minimums.footprints import Footprint, Footprints, Region, may_overlap, region_of
from fuzz.targets.mica.minimums.knowledge import Content, Knowledge
from fuzz.targets.mica.minimums.observations import Observations
from fuzz.targets.mica.minimums.required import (
    ALL_LEVELS,
    FOLDED,
    FORWARDED,
    GLOBAL_LEVELS,
    LOCAL_LEVELS,
    NUMBERED,
    PROVED,
    RESOLVED,
    Owed,
    RequiredChanges,
    Site,
)
from fuzz.targets.mica.minimums.values import (
    SAFE_WITH_ITSELF,
    SORTS,
    Value,
    conversion_can_trap,
    fitted,
    fresh,
    interval_of_result,
    is_always_reused,
    is_identity,
    literal,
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
        self.values: dict[Expression, Value] = {}
        self._constants: set[Expression] = set()
        """The operations that are built from literals alone, and that a run saw give a result."""
        self._calls = footprints.of_call
        self._passed = footprints.of_routine[routine].passed
        self._observations = observations
        self._required = required
        self._in_block: dict[Hashable, tuple[Hashable, int]] = {}
        self._low_pressure = True
        """Whether so few values are live in this block that even a one-cycle operation is reused."""

    def start_block(self, *, low_pressure: bool = False) -> None:
        self._in_block = {}
        self._low_pressure = low_pressure

    def imply(self, line: int, *sorts: str) -> None:
        """Note operations that the front end may make on this line, though the source has no operator."""
        self._required.written.update((sort, line) for sort in sorts)

    def value(self, node: Expression) -> Value:
        value = self.values[node] = self._value(node)
        return value

    def operand(self, node: Expression) -> None:
        """Walk an expression of any type, whose value goes where nothing is known of it."""
        if isinstance(node.type, Scalar):
            self.value(node)
        else:
            self._address_number(node)

    def _arguments_of(self, node: nodes.Intrinsic) -> None:
        """It is a call of a routine that changes nothing that the program can name."""
        for argument in node.arguments:
            self.operand(argument)

    def condition(self, node: Expression) -> None:
        """Walk the condition of a branch whose arms differ."""
        self.value(node)
        if isinstance(node, nodes.Binary) and self.known.guards.decides(node, self.values):
            owed = Owed(RESOLVED, ("branch", node.line), "comparisons that dominate it decide it")
            self._required.add(GLOBAL_LEVELS, owed)

    def _value(self, node: Expression) -> Value:
        type = node.type
        assert isinstance(type, Scalar)
        match node:
            case nodes.Name() | nodes.Index() | nodes.Member():
                return self.load(self.address(node), type, node.line)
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
            case nodes.Intrinsic():
                self._arguments_of(node)
                return fresh(type, frozenset([node]))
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
                self._required.add(ALL_LEVELS, Owed(FORWARDED, ("load", line), reason, held.load))
            return held.value
        location = address.location
        value = fresh(type, with_origin(known.stored.get(location, frozenset()), location))
        known.contents[address.number] = Content(address.region, value, ("load", line))
        return value

    def store(self, address: Address, value: Value) -> None:
        known, region = self.known, address.region
        if region.root.ordering:
            self._ordered_access(region.root)
            return
        location, origins = address.location, value.origins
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
        known.contents[address.number] = Content(region, value)

    def overwrite(self, region: Region) -> None:
        contents = self.known.contents
        for number in [number for number, held in contents.items() if may_overlap(held.region, region)]:
            del contents[number]

    def convert(self, value: Value, source: Type, target: Scalar, wraps: bool = False) -> Value:
        if source is target:
            return value
        assert isinstance(source, Scalar)
        checked = conversion_can_trap(source, target, wraps)
        result = self._transformed((target, checked), target, value)
        keeps_value = target.is_integer and source.is_integer and (checked or target.holds(source))
        subject = value.subject if keeps_value else result.subject
        return result._replace(interval=fitted(value.interval, target), subject=subject)

    def operate(
        self,
        operator: Operator,
        type: Scalar,
        left: Value,
        right: Value,
        line: int,
        node: nodes.Binary | None = None,
    ) -> Value:
        """Return the value of a binary operation on operands of `type`, and record it if it has to go."""
        result, site = BOOLEAN if operator in COMPARISONS else type, (SORTS[operator], line)
        self._required.written[site] += 1
        survives = survives_folding(operator, type, left, right)
        interval = interval_of_result(operator, result, left.interval, right.interval)
        new = fresh(result, frozenset([object()]) if survives else None, interval)
        are_two = survives or operator in SAFE_WITH_ITSELF or (left.literal, right.literal) != (None, None)
        are_two = are_two or (node is not None and self._observations.saw_differ(node))
        new = new._replace(folds_alike=are_two and left.folds_alike and right.folds_alike)
        name = operator
        if operator in (Operator.GREATER, Operator.GREATER_EQUAL) and operator.swapped:
            operator, left, right = operator.swapped, right, left
        value, lines = self._numbered((operator, type), [left, right], new, line, operator.commutes)
        if not (self._low_pressure or is_always_reused(operator, type)):
            lines = {level: lines[level] for level in LOCAL_LEVELS if level in lines}
            value = value._replace(instance=new.instance, subject=new.subject)
        if node and (reason := self._why_folded(node)):
            self._required.add(ALL_LEVELS, Owed(FOLDED, site, reason))
        elif value.folds_alike:
            self._require_reuse(site, lines, f"an equal '{name}' dominates it")
        return value

    def _why_folded(self, node: nodes.Binary) -> str | None:
        are_constant = all(
            type(each) is nodes.Literal or each in self._constants for each in (node.left, node.right)
        )
        if are_constant and self._observations.saw(node):
            self._constants.add(node)
            return "its operands are constant"
        return f"this '{node.operator}' is an identity" if is_identity(node) else None

    def _require_reuse(self, site: Site, lines: dict[str, int], reason: str) -> None:
        for level, line in lines.items():
            self._required.add((level,), Owed(NUMBERED, site, reason, (site[0], line)))

    def _numbered(
        self, kind: Hashable, operands: list[Value], new: Value, line: int, commutes: bool = False
    ) -> tuple[Value, dict[str, int]]:
        """Return an operation's value, and its original's line for each level that must reuse that."""
        gather = frozenset if commutes else tuple
        key, local_key = (
            (kind, gather([each.number for each in operands])),
            (kind, gather([each.local for each in operands])),
        )
        first, first_line = self.known.computed.setdefault(key, (new, line))
        local, local_line = self._in_block.setdefault(local_key, (new.local, line))
        if first is new:
            return new, {}
        lines = dict.fromkeys(GLOBAL_LEVELS, first_line)
        if local is not new.local:
            lines |= dict.fromkeys(LOCAL_LEVELS, local_line)
        if not first.folds_alike:
            first = first._replace(instance=new.instance, subject=new.subject)
        return first._replace(local=local), lines

    def _transformed(self, kind: Hashable, type: Scalar, operand: Value) -> Value:
        """Return a unary operation's value. Folding may cancel two, so it keeps its operand's origins."""
        new = fresh(type, with_origin(operand.origins, object()))._replace(folds_alike=operand.folds_alike)
        return self._numbered(kind, [operand], new, 0)[0]._replace(instance=new.instance, subject=new.subject)

    def _binary(self, node: nodes.Binary) -> Value:
        left = self.value(node.left)
        if node.short_circuits:
            self._conditional_operand(node.right)
            return fresh(BOOLEAN)
        right, type = self.value(node.right), node.left.type
        assert isinstance(type, Scalar)
        return self.operate(node.operator, type, left, right, node.line, node)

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
            case Function.ODD:
                self.imply(node.line, "and", "comparison")
            case Function.RANDOM:
                return fresh(node.type, frozenset([node]))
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
        if footprint.impure or sum(argument.folds_alike for argument in arguments) < len(node.arguments):
            return new
        value, lines = self._numbered(node.routine, arguments, new, node.line)
        self._require_reuse(
            ("call", node.line), lines, f"an equal call of the pure '{node.routine.name}' dominates it"
        )
        return value

    def _address_number(self, place: Expression) -> Hashable:
        if isinstance(place, nodes.Name):
            return place.variable
        if isinstance(place, nodes.Member):
            return self._address_number(place.base), place.field
        if isinstance(place, nodes.Intrinsic):
            self._arguments_of(place)
            return place
        assert isinstance(place, nodes.Index)
        base, index = self._address_number(place.base), self.value(place.index)
        self._check(place, index)
        return base, place.index.value if isinstance(place.index, nodes.Literal) else index.number

    def _check(self, node: nodes.Index, index: Value) -> None:
        array, known, site = node.base.type, self.known, ("bounds", node.line)
        assert isinstance(array, Array)
        key = (array.low, array.high, index.number)
        low, high = known.guards.range_of_index(node.index, self.values)
        if index.folds_alike and key in known.computed:
            self._required.add(GLOBAL_LEVELS, Owed(PROVED, site, "a check of the same index dominates it"))
        # In code that never runs, guards may contradict each other, and the optimizer may believe either.
        elif array.low <= low and high <= array.high and self._observations.saw(node.index):
            reason = f"the index is in {low}..{high}, within {array.low}..{array.high}"
            self._required.add(GLOBAL_LEVELS, Owed(PROVED, site, reason))
        known.computed[key] = index, node.line
        known.guards.narrow(index, (array.low, array.high))

    def _ordered_access(self, variable: nodes.Variable) -> None:
        if variable.ordering is Ordering.ATOMIC:
            self.known.forget(_BARRIER)
