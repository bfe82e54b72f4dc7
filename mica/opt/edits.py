"""The changes to the IR that several passes make. Each returns what it did, for the owner of the analyses."""

from collections.abc import Mapping
from itertools import count

from mica.analysis.flow import Flow
from mica.analysis.literals import bare, value_key
from mica.analysis.owner import Change
from mica.ir.model import Block, Function, Instruction, Literal, Value
from mica.ir.opcodes import ELEMENT, JUMP, PHI
from mica.tree.types import VOID


def replace(
    function: Function, replacements: dict[Instruction, Value], kind: Change = Change.VALUES
) -> Change:
    """Retire each instruction and redirect its uses, in one sweep. A replacement may be replaced itself."""
    if not replacements:
        return Change.NOTHING
    final: dict[Value, Value] = {}
    for instruction, value in replacements.items():
        instruction.retired = True
        while type(value) is Instruction and value in replacements:
            value = final.get(value) or replacements[value]
        final[instruction] = value
    new_index = False
    for block in function.blocks:
        for user in block.phis + block.instructions if block.phis else block.instructions:
            for operand in user.operands:
                if operand in final:
                    user.operands = [final.get(each, each) for each in user.operands]
                    new_index |= user.opcode is ELEMENT and type(final[operand]) is Literal
                    break
    return kind | Change.PLACES if new_index else kind


def move(flow: Flow, targets: Mapping[Instruction, Block]) -> Change:
    """Move each instruction up to the end of a dominator, or down to the start of a block that it dominates.

    Those that meet in a block keep their order, so definitions still precede uses and traps keep their turn.
    """
    if not targets:
        return Change.NOTHING
    sunk: dict[Block, list[Instruction]] = {}
    hoisted: dict[Block, list[Instruction]] = {}
    for block in sorted({instruction.block for instruction in targets}, key=flow.position.__getitem__):
        staying = []
        for instruction in block.instructions:
            if target := targets.get(instruction):
                arrivals = sunk if flow.position[target] > flow.position[block] else hoisted
                arrivals.setdefault(target, []).append(instruction)
                instruction.block = target
                instruction.operands = [bare(operand) for operand in instruction.operands]
            else:
                staying.append(instruction)
        block.instructions = staying
    for block, instructions in sunk.items():
        block.instructions[:0] = instructions
    for block, instructions in hoisted.items():
        block.instructions[-1:-1] = instructions
    return Change.MOTION


def keep_predecessors(block: Block, kept: list[int]) -> None:
    """Keep the edges at these indices, with their phi inputs."""
    for phi in block.phis:
        if len(phi.operands) == len(block.predecessors):
            phi.operands = [phi.operands[index] for index in kept]
    block.predecessors = [block.predecessors[index] for index in kept]


def join_edges(function: Function, groups: Mapping[Block, list[list[int]]], suffix: str) -> Change:
    """Lead each group of a block's incoming edges, given by their indices, through one new block.

    Where the edges of a group bring different values to a phi, the new block gets a phi for them.
    """
    if not groups:
        return Change.NOTHING
    names = {block.name for block in function.blocks}
    blocks = []
    for block in function.blocks:
        if block in groups:
            old = range(len(block.predecessors))
            numbers = count(1)
            for group in groups[block]:
                name = f"{block.name}.{suffix}"
                while name in names:
                    name = f"{block.name}.{suffix}{next(numbers)}"
                names.add(name)
                blocks.append(_add_predecessor(block, group, name))
            joined = {index for group in groups[block] for index in group}
            added = range(len(old), len(block.predecessors))
            keep_predecessors(block, [*added, *(index for index in old if index not in joined)])
        blocks.append(block)
    function.blocks = blocks
    return Change.GRAPH


def _add_predecessor(block: Block, group: list[int], name: str) -> Block:
    sources = [block.predecessors[index] for index in group]
    joint = Block(name, predecessors=sources, successors=[block])
    joint.instructions.append(Instruction(JUMP, VOID, [], joint, sources[0].instructions[-1].line))
    for source in sources:
        source.successors = [joint if target is block else target for target in source.successors]
    block.predecessors.append(joint)
    for phi in block.phis:
        if phi.retired:
            phi.operands.append(phi)
            continue
        inputs = [bare(phi.operands[index]) for index in group]
        if len({value_key(value) for value in inputs}) > 1:
            joint.phis.append(Instruction(PHI, phi.type, inputs, joint, phi.line))
            phi.operands.append(joint.phis[-1])
        else:
            phi.operands.append(inputs[0])
    return joint
