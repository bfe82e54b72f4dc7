"""Global code motion, by Click's algorithm.

Requires the effects of callees. Keeps the graph. Breaks ranges and liveness.

A value may stand anywhere on the dominator path from the earliest block, where its operands are available,
down to the latest, which dominates all its uses. It goes to the shallowest loop depth on that path, and
there as late as it can. What can trap, touches memory or has an effect is pinned.
"""

from collections.abc import Mapping

from mica.analysis.effects import Effects
from mica.analysis.flow import Flow
from mica.analysis.owner import Change, FunctionAnalyses
from mica.ir.model import ADDRESS, Block, Function, Instruction, Value
from mica.ir.opcodes import CALL, CONSTANT, LOAD
from mica.opt.counters import Counter, Log
from mica.opt.edits import move
from mica.opt.legality import NEVER_MOVED, is_impure_call, may_speculate, may_stop, unguarded_span


def run(function: Function, analyses: FunctionAnalyses, log: Log) -> Change:
    flow = analyses.flow
    if len(flow.order) == 1:
        return Change.NOTHING
    earliest = _schedule_early(flow, analyses.effects)
    targets = _schedule_late(flow, [analyses.loops.depth(block) for block in flow.order], earliest)
    for instruction in reversed(targets):
        is_sunk = flow.position[targets[instruction]] > flow.position[instruction.block]
        action = "moves down towards its uses" if is_sunk else "moves up out of a loop"
        log.count(Counter.VALUES_MOVED, instruction, action)
    return move(flow, targets)


def is_pinned(instruction: Instruction, effects: Mapping[Function, Effects]) -> bool:
    opcode = instruction.opcode
    if opcode is CALL:
        return (
            may_stop(instruction, effects)
            or is_impure_call(instruction, effects)
            or bool(effects[instruction.detail].reads)
            or any(argument.type is ADDRESS for argument in instruction.operands)
        )
    return instruction.checked or opcode is LOAD or opcode in NEVER_MOVED


def _schedule_early(flow: Flow, effects: Mapping[Function, Effects]) -> dict[Value, int]:
    """The position of the earliest block for each value that is free to move."""
    earliest: dict[Value, int] = {}
    position = flow.position
    for own, block in enumerate(flow.order):
        for instruction in block.instructions:
            if instruction.retired or is_pinned(instruction, effects):
                continue
            # What is safe only under its guard may sink, where the guard still holds, but not rise.
            early = 0 if may_speculate(instruction, effects, unguarded_span) else own
            for operand in instruction.operands:
                if type(operand) is Instruction and operand.opcode is not CONSTANT:
                    # All of these dominate the instruction, so the greatest position is the deepest.
                    early = max(early, earliest[operand] if operand in earliest else position[operand.block])
            earliest[instruction] = early
    return earliest


def _schedule_late(flow: Flow, depths: list[int], earliest: dict[Value, int]) -> dict[Instruction, Block]:
    """Users are placed before their operands. A phi uses each input in the predecessor that brings it."""
    latest: dict[Value, int] = {}

    def use(value: Value, position: int) -> None:
        latest[value] = flow.common(latest.get(value, position), position)

    for block in flow.order:
        for phi in block.phis:
            if not phi.retired:
                for source, operand in zip(block.predecessors, phi.operands, strict=True):
                    if operand in earliest:
                        use(operand, flow.position[source])

    shallower = _shallower_dominators(flow, depths)
    targets = {}
    for own in range(len(flow.order) - 1, -1, -1):
        for instruction in reversed(flow.order[own].instructions):
            if instruction.retired:
                continue
            best = latest.get(instruction, own)
            if instruction in latest:
                while shallower[best] >= earliest[instruction]:
                    best = shallower[best]
                if best != own:
                    targets[instruction] = flow.order[best]
            for operand in instruction.operands:
                if operand in earliest:
                    use(operand, best)
    return targets


def _shallower_dominators(flow: Flow, depths: list[int]) -> list[int]:
    """For each block the nearest dominator that is in fewer loops, or -1."""
    shallower = [-1]
    for position in range(1, len(depths)):
        above = flow.parents[position]
        while above >= 0 and depths[above] >= depths[position]:
            above = shallower[above]
        shallower.append(above)
    return shallower
