"""What the comparisons and checks that dominate a point say about the integers that they tested."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field

from fuzz.targets.mica.minimums.values import Interval, Value, full_range, interval_of_result
from mica.tree import nodes
from mica.tree.nodes import Expression, Operator
from mica.tree.types import Scalar

_LESS, _EQUAL, _GREATER = "<", "=", ">"
_ANY = frozenset("<=>")
_TRUE_FOR = {
    Operator.EQUAL: frozenset("="),
    Operator.NOT_EQUAL: frozenset("<>"),
    Operator.LESS: frozenset("<"),
    Operator.LESS_EQUAL: frozenset("<="),
    Operator.GREATER: frozenset(">"),
    Operator.GREATER_EQUAL: frozenset(">="),
}
"""The outcomes of comparing two integers for which each operator is true."""
_EXPRESSION_DEPTH = 3
"""How deep into an index the optimizer is sure to look for operands that a guard has narrowed."""


@dataclass(slots=True)
class Guards:
    ranges: dict[Hashable, Interval] = field(default_factory=dict)
    """The range of each value, by its `subject`. These prove that indices are within bounds."""
    tested: dict[Hashable, Interval] = field(default_factory=dict)
    """The range that comparisons with literals alone give each `instance`. These decide branches."""
    outcomes: dict[tuple[Hashable, Hashable], frozenset[str]] = field(default_factory=dict)
    """For each pair of instances that were compared, which of `<`, `=` and `>` are still possible."""

    def copy(self) -> Guards:
        return Guards(self.ranges.copy(), self.tested.copy(), self.outcomes.copy())

    def assume(self, condition: Expression, truth: bool, values: Mapping[Expression, Value]) -> None:
        for node, holds in _comparisons(condition, truth):
            left, right = values[node.left], values[node.right]
            outcomes = _TRUE_FOR[node.operator] if holds else _ANY - _TRUE_FOR[node.operator]
            ranges = self.range_of(left), self.range_of(right)
            for value, other, other_node, possible, other_range in (
                (left, right, node.right, outcomes, ranges[1]),
                (right, left, node.left, _mirrored(outcomes), ranges[0]),
            ):
                pair = value.instance, other.instance
                self.outcomes[pair] = possible & self.outcomes.get(pair, _ANY)
                if value.literal is None:
                    self.narrow(value, _related(self.range_of(value), possible, other_range))
                    if isinstance(other_node, nodes.Literal):
                        known = self._tested(value, other_node.type)
                        self.tested[value.instance] = _related(known, possible, other.interval)

    def narrow(self, value: Value, interval: Interval) -> None:
        self.ranges[value.subject] = _meet(self.range_of(value), interval)

    def range_of(self, value: Value) -> Interval:
        return _meet(value.interval, self.ranges.get(value.subject, value.interval))

    def range_of_index(
        self, node: Expression, values: Mapping[Expression, Value], depth: int = _EXPRESSION_DEPTH
    ) -> Interval:
        interval = self.range_of(values[node])
        if depth and isinstance(node, nodes.Binary):
            assert isinstance(node.type, Scalar)
            left, right = (self.range_of_index(each, values, depth - 1) for each in (node.left, node.right))
            return _meet(interval, interval_of_result(node.operator, node.type, left, right))
        return interval

    def decides(self, node: nodes.Binary, values: Mapping[Expression, Value]) -> bool:
        """Return whether earlier comparisons leave only one result for this one."""
        if not _compares_integers(node):
            return False
        left, right = values[node.left], values[node.right]
        possible = self.outcomes.get((left.instance, right.instance), _ANY)
        if isinstance(node.right, nodes.Literal) and left.instance in self.tested:
            possible &= _outcomes(self.tested[left.instance], right.interval[0])
        elif isinstance(node.left, nodes.Literal) and right.instance in self.tested:
            possible &= _mirrored(_outcomes(self.tested[right.instance], left.interval[0]))
        return possible <= _TRUE_FOR[node.operator] or possible.isdisjoint(_TRUE_FOR[node.operator])

    def _tested(self, value: Value, type: object) -> Interval:
        assert isinstance(type, Scalar)
        return self.tested.get(value.instance, full_range(type))


def _compares_integers(node: nodes.Binary) -> bool:
    return node.operator in _TRUE_FOR and isinstance(node.left.type, Scalar) and node.left.type.is_integer


def _comparisons(condition: Expression, truth: bool) -> Iterator[tuple[nodes.Binary, bool]]:
    """The comparisons of integers whose results follow from that of the condition, in their order."""
    match condition:
        case nodes.Unary(function=nodes.Function.NOT):
            yield from _comparisons(condition.operand, not truth)
        case nodes.Binary() if condition.short_circuits:
            if truth == (condition.operator is Operator.AND):
                yield from _comparisons(condition.left, truth)
                yield from _comparisons(condition.right, truth)
        case nodes.Binary() if _compares_integers(condition):
            yield condition, truth


def _mirrored(outcomes: frozenset[str]) -> frozenset[str]:
    return frozenset({_LESS: _GREATER, _GREATER: _LESS}.get(each, each) for each in outcomes)


def _outcomes(interval: Interval, number: int) -> frozenset[str]:
    low, high = interval
    possible = {_LESS: low < number, _EQUAL: low <= number <= high, _GREATER: high > number}
    return frozenset(outcome for outcome, can_be in possible.items() if can_be)


def _related(interval: Interval, outcomes: frozenset[str], other: Interval) -> Interval:
    """Return the part of the interval that can have one of the outcomes with some value of the other."""
    low, high = interval
    gap = int(_EQUAL not in outcomes)
    if _LESS not in outcomes:
        low = max(low, other[0] + gap)
    if _GREATER not in outcomes:
        high = min(high, other[1] - gap)
    return (low, high) if low <= high else interval


def _meet(first: Interval, second: Interval) -> Interval:
    """Two intervals are disjoint only in code that never runs, where the first is as good as any."""
    low, high = max(first[0], second[0]), min(first[1], second[1])
    return (low, high) if low <= high else first
