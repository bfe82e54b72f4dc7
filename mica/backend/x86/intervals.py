"""Live intervals: for each virtual register, one range of positions that covers all its life.

An operation reads its inputs and clobbers at an even position, and writes its result at the next one.
"""

from collections import defaultdict
from dataclasses import dataclass

from mica.backend.x86.machine import MachineBlock, MachineFunction, Virtual
from mica.graph.liveness import solve_liveness

_ROUNDS_PER_LOOP = 8
_DEEPEST_LOOP = 6


@dataclass(frozen=True, slots=True)
class Intervals:
    virtuals: list[Virtual]
    """By their starts."""
    clobbers: dict[int, list[int]]
    """For each set of registers, the ascending positions that destroy it."""


def build_intervals(function: MachineFunction) -> Intervals:
    virtuals: list[Virtual] = []
    clobbers: defaultdict[int, list[int]] = defaultdict(list)
    crossing: list[Virtual] = []
    """Those that are used outside their blocks. Only they take part in the liveness problem."""
    exposed, killed, block_ends = [], [0] * len(function.blocks), []
    position = 0
    for block in function.blocks:
        weight = _ROUNDS_PER_LOOP ** min(block.loop_depth, _DEEPEST_LOOP)
        used = 0
        for phi in block.phis:
            phi.start = phi.end = position + 1
            virtuals.append(phi)
        position += 2
        for operation in block.operations:
            inputs = operation.inputs
            if operation.copies:
                inputs = [source for _, source in operation.copies]
                for target, _ in operation.copies:
                    if type(target) is Virtual:
                        target.weight += weight
            late = operation.late
            for value in inputs if late is None else (*inputs, late):
                if type(value) is Virtual:
                    value.end = position + 1 if value is late else position
                    value.weight += weight
                    if value.block is not block:
                        if not value.bit:
                            value.bit = 1 << len(crossing)
                            crossing.append(value)
                            killed[value.block.index] |= value.bit
                        used |= value.bit
            if operation.clobbers:
                clobbers[operation.clobbers].append(position)
            result = operation.result
            if result is not None:
                result.start = result.end = position + 1
                result.weight = weight
                virtuals.append(result)
            position += 2
        if block.operations[-1].copies:
            _lend_phis(block)
        exposed.append(used)
        block_ends.append(position - 1)
    if crossing:
        successors = [[following.index for following in block.successors] for block in function.blocks]
        _extend_over_blocks(crossing, solve_liveness(successors, exposed, killed)[1], block_ends)
    return Intervals(virtuals, clobbers)


def _lend_phis(block: MachineBlock) -> None:
    """A loop's phi may be needed after the loop, yet be dead where a latch computes its next value."""
    if block.successors[0].index > block.index:
        return
    for phi, value in block.operations[-1].copies:
        assert isinstance(phi, Virtual)
        if type(value) is Virtual and value.block is block and not value.host and phi.end < value.start:
            value.host = phi
            phi.end = value.end
            phi.weight += value.weight


def _extend_over_blocks(crossing: list[Virtual], live_out: list[int], block_ends: list[int]) -> None:
    """To the end of the last block that each value outlives. Its definition precedes all such blocks."""
    extended = 0
    for live, end in zip(reversed(live_out), reversed(block_ends), strict=True):
        fresh = live & ~extended
        extended |= fresh
        while fresh:
            virtual = crossing[fresh.bit_length() - 1]
            virtual.end = max(virtual.end, end)
            fresh ^= virtual.bit
