"""Constant branches: resolve those whose condition is a literal or is decided by a dominating test.

Requires nothing. Breaks the graph, and so every analysis. It removes the blocks that become unreachable
with their phi inputs, and then tidies the graph, which is not counted.

    branch %c, yes, no                 branch %c, yes, no
  yes:                          ->   yes:
    branch %c, again, never            ...the code of `again`...
"""

from collections.abc import Hashable

from mica.analysis.conditions import (
    ANY_OUTCOME,
    EQUAL,
    GREATER,
    LESS,
    ORDERED,
    TRUE_FOR,
    comparisons,
    mirrored,
    tests,
)
from mica.analysis.flow import Flow, ScopedTable
from mica.analysis.intervals import Span, related
from mica.analysis.literals import value_key
from mica.analysis.owner import Change, FunctionAnalyses
from mica.ir.model import Block, Function, Instruction, Literal, Value
from mica.ir.opcodes import NOT
from mica.opt.counters import Counter, Log
from mica.opt.edits import keep_predecessors
from mica.opt.tidy import become_jump, tidy
from mica.tree.types import FLOAT64


def run(function: Function, analyses: FunctionAnalyses, log: Log) -> Change:
    flow = analyses.flow
    change = Change.NOTHING
    if taken := _decide(flow):
        reached = _reached(function.blocks[0], taken)
        for block, target in taken.items():
            if block in reached:
                log.count(Counter.BRANCHES_RESOLVED, block.instructions[-1], "always goes the same way")
                become_jump(block, target)
        function.blocks = [block for block in function.blocks if block in reached]
        for block in function.blocks:
            sources = enumerate(block.predecessors)
            kept = [index for index, source in sources if source in reached and block in source.successors]
            if len(kept) < len(block.predecessors):
                keep_predecessors(block, kept)
        change = Change.GRAPH | Change.VALUES
    return change | tidy(function, flow)


def _decide(flow: Flow) -> dict[Block, Block]:
    """The blocks whose branch can go only one way, each with that successor."""
    taken = {}
    facts = _Facts(flow)
    for position, block in enumerate(flow.order):
        # What is learnt in a block that ends no branch and dominates no other would never be asked for.
        if len(block.successors) < 2 and flow.ends[position] == position + 1:
            continue
        facts.enter(position)
        if (source := flow.sole_entry(block)) and len(source.successors) > 1:
            facts.learn(source, block)
        if len(block.successors) > 1:
            truth = facts.truth(block.instructions[-1].operands[0])
            if truth is not None:
                taken[block] = block.successors[0 if truth else 1]
    return taken


def _reached(entry: Block, taken: dict[Block, Block]) -> set[Block]:
    reached = {entry}
    pending = [entry]
    while pending:
        block = pending.pop()
        for target in [taken[block]] if block in taken else block.successors:
            if target not in reached:
                reached.add(target)
                pending.append(target)
    return reached


class _Facts:
    """What the dominating tests say: of a boolean, of two values compared, of an integer against literals."""

    def __init__(self, flow: Flow) -> None:
        self._truths: ScopedTable[Value, bool] = ScopedTable(flow)
        self._relations: ScopedTable[Hashable, int] = ScopedTable(flow)
        self._spans: ScopedTable[Value, Span] = ScopedTable(flow)

    def enter(self, position: int) -> None:
        self._truths.enter(position)
        self._relations.enter(position)
        self._spans.enter(position)

    def learn(self, source: Block, target: Block) -> None:
        for value, truth in tests(source, target):
            self._truths.bind(value, truth)
        for left, relation, right in comparisons(source, target):
            if type(left) is Literal:
                left, relation, right = right, mirrored(relation), left
            pair = (value_key(left), value_key(right))
            self._relations.bind(pair, relation & self._relations.get(pair, ANY_OUTCOME))
            if type(right) is Literal and left.type.is_integer:
                self._spans.bind(left, related(self._span(left), relation, self._span(right)))

    def truth(self, condition: Value) -> bool | None:
        negated = False
        while condition not in self._truths and type(condition) is Instruction and condition.opcode is NOT:
            condition, negated = condition.operands[0], not negated
        if type(condition) is Literal:
            return bool(condition.value) != negated
        if condition in self._truths:
            return self._truths[condition] != negated
        if type(condition) is Instruction and condition.opcode in TRUE_FOR:
            possible = self._possible(*condition.operands)
            if not possible & TRUE_FOR[condition.opcode]:
                return negated
            if not possible & ~TRUE_FOR[condition.opcode]:
                return not negated
        return None

    def _possible(self, left: Value, right: Value) -> int:
        """The outcomes that comparing the two can still have."""
        first, second = value_key(left), value_key(right)
        possible = self._relations.get((first, second), ANY_OUTCOME)
        possible &= mirrored(self._relations.get((second, first), ANY_OUTCOME))
        if left.type is not FLOAT64:
            possible &= ORDERED
        if left in self._spans or right in self._spans:
            (low, high), (other_low, other_high) = self._span(left), self._span(right)
            if low >= other_high:
                possible &= ~LESS
            if high <= other_low:
                possible &= ~GREATER
            if low > other_high or high < other_low:
                possible &= ~EQUAL
        return possible

    def _span(self, value: Value) -> Span:
        if type(value) is Literal:
            return int(value.value), int(value.value)
        return self._spans.get(value) or (value.type.low, value.type.high)
