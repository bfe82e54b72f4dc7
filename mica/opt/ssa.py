"""SSA construction: promote the local scalars whose address is only ever loaded from and stored to.

Requires nothing. Keeps the graph. Breaks every fact about values and memory. It counts nothing, so it takes
out the loads, stores and slots that it replaces and leaves none of them to `dce`.

Phis go at the iterated dominance frontier of a variable's stores, and only where the variable is live.
"""

from mica.analysis.flow import Flow, ScopedTable
from mica.analysis.literals import bare
from mica.analysis.owner import Change, FunctionAnalyses
from mica.graph.liveness import solve_liveness
from mica.ir.model import Block, Function, Instruction, Literal, Slot, Value
from mica.ir.opcodes import LOAD, PHI, STORE
from mica.opt.counters import Log
from mica.tree.types import FLOAT64, SCALARS


def run(function: Function, analyses: FunctionAnalyses, log: Log) -> Change:
    zeros = _promotable(function)
    if not zeros:
        return Change.NOTHING
    _rename(analyses.flow, zeros, _place_phis(analyses.flow, zeros))
    function.slots = [slot for slot in function.slots if slot not in zeros]
    return Change.VALUES | Change.PLACES


def _promotable(function: Function) -> dict[Value, Literal]:
    """Each slot that can be promoted, with the value that it starts with."""
    zeros: dict[Value, Literal] = {
        slot: Literal(scalar, 0.0 if scalar is FLOAT64 else 0)
        for slot in function.slots
        for scalar in SCALARS
        if slot.shape is scalar
    }
    if zeros:
        for block in function.blocks:
            for instruction in block.phis + block.instructions:
                if instruction.opcode is not LOAD and instruction.opcode is not STORE:
                    for operand in instruction.operands:
                        if type(operand) is Slot:
                            zeros.pop(operand, None)
    return zeros


def _place_phis(flow: Flow, zeros: dict[Value, Literal]) -> dict[Block, list[tuple[Value, Instruction]]]:
    slots = list(zeros)
    numbers = {slot: number for number, slot in enumerate(slots)}
    exposed, stored = [], []
    for block in flow.order:
        reads = writes = 0
        for instruction in block.instructions:
            opcode = instruction.opcode
            if (opcode is LOAD or opcode is STORE) and not instruction.retired:
                if (number := numbers.get(instruction.operands[0])) is None:
                    continue
                bit = 1 << number
                if opcode is STORE:
                    writes |= bit
                elif not writes & bit:
                    reads |= bit
        exposed.append(reads)
        stored.append(writes)
    successors = [[flow.position[target] for target in block.successors] for block in flow.order]
    live_in, _ = solve_liveness(successors, exposed, stored)

    placed: dict[Block, list[tuple[Value, Instruction]]] = {}
    for block, merged, live in zip(flow.order, flow.merged(stored), live_in, strict=True):
        needed = merged & live
        while needed:
            slot = slots[(needed & -needed).bit_length() - 1]
            needed &= needed - 1
            zero = zeros[slot]
            phi = Instruction(
                PHI, zero.type, [zero] * len(block.predecessors), block, block.instructions[0].line
            )
            block.phis.append(phi)
            placed.setdefault(block, []).append((slot, phi))
    return placed


def _rename(
    flow: Flow, zeros: dict[Value, Literal], placed: dict[Block, list[tuple[Value, Instruction]]]
) -> None:
    edges = {
        (source, block): index
        for block in flow.order
        if block.phis
        for index, source in enumerate(block.predecessors)
    }
    current: ScopedTable[Value, Value] = ScopedTable(flow)
    current.update(zeros)
    loaded: dict[Value, Value] = {}
    for position, block in enumerate(flow.order):
        current.enter(position)
        for slot, phi in placed.get(block, ()):
            current.bind(slot, phi)
        kept = []
        for instruction in block.instructions:
            opcode, operands = instruction.opcode, instruction.operands
            if opcode is LOAD and operands and operands[0] in zeros:
                loaded[instruction] = current[operands[0]]
            elif opcode is STORE and operands and operands[0] in zeros:
                if not instruction.retired:
                    current.bind(operands[0], loaded.get(operands[1]) or bare(operands[1]))
            else:
                for operand in operands:
                    if operand in loaded:
                        instruction.operands = [loaded.get(each, each) for each in operands]
                        break
                kept.append(instruction)
        block.instructions = kept
        for target in block.successors:
            if target.phis:
                index = edges[block, target]
                for phi in target.phis:
                    if not phi.retired and phi.operands[index] in loaded:
                        phi.operands[index] = loaded[phi.operands[index]]
                for slot, phi in placed.get(target, ()):
                    phi.operands[index] = current[slot]
