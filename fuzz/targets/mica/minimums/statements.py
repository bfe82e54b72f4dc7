"""Walks a routine's statements, carrying the facts at each point to the code that the point dominates."""

from typing import assert_never

from fuzz.targets.mica.minimums.expressions import ExpressionWalker
from fuzz.targets.mica.minimums.footprints import Footprint, Footprints
from fuzz.targets.mica.minimums.knowledge import Knowledge
from fuzz.targets.mica.minimums.values import fresh, with_origin
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Statement
from mica.tree.types import Scalar

_LABEL = Footprint(labels=True)
_REGISTER_BUDGET = 24
"""With this many values live, global numbering may decline to reuse a one-cycle operation."""
_VALUES_PER_NODE = 3
"""The most values that one expression node keeps live: its address, its duplicate, and what it folds to."""


class StatementWalker:
    """Walks a routine. Each method returns the facts after its code, or None if it may not finish."""

    def __init__(self, expressions: ExpressionWalker, footprints: Footprints) -> None:
        self._expressions = expressions
        self._footprints = footprints.of_statement
        self._final_arms: list[list[Statement]] = []
        """The arms of a routine's closing `if` in which few values are live."""

    def follow(self, routine: nodes.Routine) -> None:
        known = Knowledge()
        for declared in (*routine.declarations, routine.result):
            if isinstance(declared, nodes.Variable) and isinstance(declared.type, Scalar):
                # It starts as the literal zero.
                known.stored[declared] = None
        if routine.body and isinstance(last := routine.body[-1], nodes.If):
            self._final_arms = [arm for arm in (last.then, last.otherwise) if _needs_few_values(arm)]
        self._sequence(routine.body, known)

    def _sequence(self, body: list[Statement], start: Knowledge) -> Knowledge | None:
        known: Knowledge | None = start
        for statement in body:
            if known is None:
                break
            self._expressions.known = known
            known = self._statement(statement)
        return known

    def _block(
        self, body: list[Statement], known: Knowledge, guard: tuple[Expression, bool] | None = None
    ) -> Knowledge | None:
        """`guard` is the condition that selects the block, and the result for which it does."""
        known = known.copy()
        if guard and body:
            known.guards.assume(*guard, self._expressions.values)
        self._expressions.start_block(low_pressure=any(body is arm for arm in self._final_arms))
        end = self._sequence(body, known)
        self._expressions.start_block()
        return end

    def _statement(self, node: Statement) -> Knowledge | None:
        expressions = self._expressions
        match node:
            case nodes.Assign():
                self._assign(node)
            case nodes.Write() | nodes.Invoke():
                for item in walk.own_expressions(node):
                    expressions.operand(item)
            case nodes.If():
                return self._if(node)
            case nodes.Case():
                expressions.value(node.selector)
                expressions.imply(node.line, *["comparison"] * sum(2 * len(arm.ranges) for arm in node.arms))
                known = expressions.known
                ends = [self._block(body, known) for body in walk.bodies(node)]
                return known.move_past(self._footprints[node], ends)
            case nodes.For():
                return self._for(node)
            case nodes.While():
                return self._while(node)
            case nodes.Repeat():
                return self._repeat(node)
            case nodes.Increment():
                self._increment(node)
            case nodes.Read():
                for target in node.targets:
                    address = expressions.address(target)
                    if isinstance(target.type, Scalar):
                        expressions.store(address, fresh(target.type, frozenset([target])))
                    else:
                        expressions.overwrite(address.region)
            case nodes.Mark():
                expressions.known.forget(_LABEL)
                expressions.start_block()
            case nodes.Break() | nodes.Continue() | nodes.Exit() | nodes.Goto():
                for item in walk.own_expressions(node):
                    expressions.value(item)
                return None
            case _:
                assert_never(node)
        return expressions.known

    def _if(self, node: nodes.If) -> Knowledge | None:
        expressions, footprint = self._expressions, self._footprints[node]
        arms = {True: node.then, False: node.otherwise}
        # If both arms only jump, they may lead to one place, and there is no branch.
        if any(arm and not isinstance(arm[0], nodes.JUMPS) for arm in arms.values()):
            expressions.condition(node.condition)
        else:
            expressions.value(node.condition)
        known = expressions.known
        ends = [self._block(arm, known, (node.condition, truth)) for truth, arm in arms.items()]
        after = known.move_past(footprint, ends)
        leaving = [truth for truth, arm in arms.items() if arm and isinstance(arm[-1], nodes.JUMPS)]
        if after and leaving and not footprint.labels:
            after.guards.assume(node.condition, not leaving[0], expressions.values)
        return after

    def _assign(self, node: nodes.Assign) -> None:
        expressions = self._expressions
        address = expressions.address(node.target)
        if isinstance(node.target.type, Scalar):
            expressions.store(address, expressions.value(node.value))
        else:
            expressions.operand(node.value)
            expressions.overwrite(address.region)

    def _increment(self, node: nodes.Increment) -> None:
        expressions, narrow, wide = self._expressions, node.target.type, node.amount.type
        assert isinstance(narrow, Scalar) and isinstance(wide, Scalar)
        address = expressions.address(node.target)
        before = expressions.convert(expressions.load(address, narrow, node.line), narrow, wide)
        after = expressions.operate(node.operator, wide, before, expressions.value(node.amount), node.line)
        expressions.store(address, expressions.convert(after, wide, narrow))

    def _head(self, loop: Statement) -> Knowledge:
        """Return the facts that hold at the start of every round of a loop. The walk goes on with a copy."""
        expressions = self._expressions
        head = expressions.known
        head.forget(self._footprints[loop])
        expressions.known = head.copy()
        expressions.start_block()
        return head

    def _while(self, node: nodes.While) -> Knowledge:
        head = self._head(node)
        self._expressions.value(node.condition)
        tested = self._expressions.known
        self._block(node.body, tested, (node.condition, True))
        return tested if self._footprints[node].is_structured else head

    def _repeat(self, node: nodes.Repeat) -> Knowledge | None:
        expressions, footprint = self._expressions, self._footprints[node]
        head = self._head(node)
        end = self._block(node.body, head)
        if end is None:
            return None
        if not footprint.is_structured:
            head.move_past(footprint, [end])
            end = head.copy()
        expressions.known = end
        expressions.value(node.condition)
        expressions.start_block()
        return expressions.known if footprint.is_structured else head

    def _for(self, node: nodes.For) -> Knowledge | None:
        expressions, footprint, type = self._expressions, self._footprints[node], node.target.type
        assert isinstance(type, Scalar)
        first, last = expressions.value(node.first), expressions.value(node.last)
        expressions.imply(node.line, "sub" if node.downward else "add", "comparison", "comparison")
        head = self._head(node)
        if footprint.is_structured:
            ends = (*head.guards.range_of(first), *head.guards.range_of(last))
            counter = fresh(type, with_origin(first.origins or frozenset(), node), (min(ends), max(ends)))
        else:
            # A body that always jumps away leaves the counter at its first value.
            counter = fresh(type, with_origin(first.origins, node))
        expressions.store(expressions.address(node.target), counter)
        end = self._block(node.body, expressions.known)
        return head.move_past(footprint, [end])


def _needs_few_values(body: list[Statement]) -> bool:
    """Return whether statements at the very end of a routine certainly stay under the register budget."""
    if not all(isinstance(statement, nodes.Write | nodes.Assign) for statement in body):
        return False
    return _VALUES_PER_NODE * sum(1 for _ in walk.expressions_in(body)) + 1 < _REGISTER_BUDGET
