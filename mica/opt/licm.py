"""Loop-invariant code motion: inner loops first, move to the preheader what is the same in every round.

Requires the effects of callees. Gives each loop with one entry a preheader, and otherwise keeps the graph.
Breaks memory versions, ranges and liveness. A loop with several entries is skipped.

An invariant moves if it is harmless in the preheader, or if it is sure to run in the first round before
anything that can be observed or can stop the program. An instruction counts once, however far it goes.
"""

from functools import reduce

from mica.analysis.intervals import Span
from mica.analysis.loops import Loop
from mica.analysis.owner import Change, FunctionAnalyses
from mica.ir.model import Block, Function, Instruction, Literal, Value
from mica.ir.opcodes import CALL, CONSTANT, LOAD
from mica.opt.counters import Counter, Log
from mica.opt.edits import join_edges, move
from mica.opt.legality import (
    NEVER_MOVED,
    is_impure_call,
    is_observable,
    may_speculate,
    may_stop,
    unguarded_span,
)


def run(function: Function, analyses: FunctionAnalyses, log: Log) -> Change:
    if not analyses.loops.inner_first:
        return Change.NOTHING
    added = _add_preheaders(function, analyses)
    analyses.drop(added)
    plan = _Plan(analyses)
    for loop in analyses.loops.inner_first:
        plan.visit(loop)
    for instruction in plan.targets:
        log.count(Counter.INVARIANTS_HOISTED, instruction, "moves out of its loop")
    return added | move(analyses.flow, plan.targets)


def _add_preheaders(function: Function, analyses: FunctionAnalyses) -> Change:
    groups = {}
    for loop in analyses.loops.inner_first:
        if loop.is_natural and not loop.preheader:
            latches = set(loop.latches)
            sources = enumerate(loop.header.predecessors)
            groups[loop.header] = [[index for index, source in sources if source not in latches]]
    return join_edges(function, groups, "entry")


class _Plan:
    """Chooses every move before any is made, so that the analyses describe the function throughout."""

    def __init__(self, analyses: FunctionAnalyses) -> None:
        self.targets: dict[Instruction, Block] = {}
        self._analyses = analyses
        self._flow = analyses.flow
        self._arrivals: dict[Block, list[Instruction]] = {}
        self._clobbers: dict[Loop, int] = {}
        self._unknown_to_ranges: list[tuple[Instruction, Block]] = []

    def visit(self, loop: Loop) -> None:
        self._note_clobbers(loop)
        preheader = loop.preheader
        if preheader is None:
            return
        flow, effects = self._flow, self._analyses.effects
        ways_out = [*loop.latches, *(source for source, _ in loop.exits)]
        anchor = flow.order[reduce(flow.common, [flow.position[block] for block in ways_out])]
        # The blocks to whose end no path from the header does anything observable, stops, or loops.
        quiet: set[Block] = set()
        for block in loop.blocks:
            is_quiet = block is loop.header or quiet.issuperset(block.predecessors)
            always_runs = flow.dominates(block, anchor)
            for instruction in block.instructions + self._arrivals.get(block, []):
                if instruction.retired:
                    continue
                if self._is_invariant(instruction, loop) and (
                    (is_quiet and always_runs) or self._is_harmless(instruction, preheader)
                ):
                    self.targets[instruction] = preheader
                    self._arrivals.setdefault(preheader, []).append(instruction)
                    self._unknown_to_ranges.append((instruction, preheader))
                elif is_quiet and (may_stop(instruction, effects) or is_observable(instruction, effects)):
                    is_quiet = False
            if is_quiet:
                quiet.add(block)

    def _note_clobbers(self, loop: Loop) -> None:
        accesses = self._analyses.accesses
        clobbers = 0
        for inner in loop.children:
            clobbers |= self._clobbers[inner]
        for block in loop.blocks:
            for instruction in block.instructions:
                if instruction in accesses and not instruction.retired:
                    clobbers |= accesses[instruction].clobbers
        self._clobbers[loop] = clobbers

    def _is_invariant(self, instruction: Instruction, loop: Loop) -> bool:
        opcode = instruction.opcode
        if opcode in NEVER_MOVED:
            return False
        position = self._flow.position
        start = position[loop.header]
        for operand in instruction.operands:
            # An operand dominates its use, so it is outside the loop exactly if it comes before the header.
            if (
                type(operand) is Instruction
                and position[self.targets.get(operand, operand.block)] >= start
                and operand.opcode is not CONSTANT
            ):
                return False
        if opcode is LOAD or opcode is CALL:
            clobbers = self._clobbers[loop]
            if any(clobbers >> place & 1 for place in self._analyses.accesses[instruction].reads):
                return False
        return not is_impure_call(instruction, self._analyses.effects)

    def _is_harmless(self, instruction: Instruction, preheader: Block) -> bool:
        def span_of(value: Value) -> Span:
            if type(value) is Literal:
                return unguarded_span(value)
            ranges = self._analyses.ranges
            for moved, block in self._unknown_to_ranges:
                ranges.move(moved, block)
            self._unknown_to_ranges.clear()
            return ranges.at_end(value, preheader)

        return may_speculate(instruction, self._analyses.effects, span_of)
