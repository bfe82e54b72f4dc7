"""Tidying the graph after `branches`: fewer blocks make every later pass and both backends cheaper."""

from mica.analysis.flow import Flow
from mica.analysis.literals import bare
from mica.analysis.owner import Change
from mica.ir.model import Block, Function, Instruction, Value
from mica.ir.opcodes import JUMP
from mica.opt.edits import replace


def tidy(function: Function, flow: Flow) -> Change:
    """`flow` may date from before edges were removed."""
    change = _drop_lone_phis(function)
    skipped = _skip_empty_blocks(function, flow)
    merged = _merge_straight_lines(function)
    return change | Change.GRAPH if skipped or merged else change


def become_jump(block: Block, target: Block) -> None:
    last = block.instructions[-1]
    last.opcode, last.operands = JUMP, []
    block.successors = [target]


def _drop_lone_phis(function: Function) -> Change:
    """A block with one predecessor has nothing to choose."""
    inputs: dict[Instruction, Value] = {}
    for block in function.blocks:
        if block.phis and len(block.predecessors) == 1:
            inputs.update((phi, bare(phi.operands[0])) for phi in block.phis if not phi.retired)
            block.phis = []
    return replace(function, inputs)


def _skip_empty_blocks(function: Function, flow: Flow) -> bool:
    """An empty block stays before a phi, where its edge's copies go, and before a loop, as its preheader.

    Every cycle has a header, so an endless loop of empty blocks stays too.
    """
    empty = [
        block
        for block in function.blocks[1:]
        if len(block.instructions) == 1 and block.instructions[0].opcode is JUMP and not block.phis
    ]
    headers = {target: flow.is_header(target) for target in {block.successors[0] for block in empty}}
    destinations: dict[Block, Block] = {}
    for block in sorted(empty, key=flow.position.__getitem__, reverse=True):
        target = block.successors[0]
        if not target.phis and not headers[target]:
            destinations[block] = destinations.get(target, target)
    if not destinations:
        return False
    function.blocks = [block for block in function.blocks if block not in destinations]
    reached = set(destinations.values())
    for target in reached:
        target.predecessors = []
    for block in function.blocks:
        block.successors = targets = [destinations.get(target, target) for target in block.successors]
        if len(targets) == 2 and targets[0] is targets[1]:
            become_jump(block, targets[0])
        for target in block.successors:
            if target in reached:
                target.predecessors.append(block)
    return True


def _merge_straight_lines(function: Function) -> bool:
    absorbed: dict[Block, Block] = {}
    for block in function.blocks:
        sources = block.predecessors
        if len(sources) == 1 and len(sources[0].successors) == 1:
            absorbed[block] = sources[0]
    if not absorbed:
        return False
    function.blocks = [block for block in function.blocks if block not in absorbed]
    for block in function.blocks:
        while len(block.successors) == 1 and (following := block.successors[0]) in absorbed:
            for instruction in following.instructions:
                instruction.block = block
            block.instructions[-1:] = following.instructions
            block.successors = following.successors
            absorbed[following] = block
    for block in function.blocks:
        block.predecessors = [absorbed.get(source, source) for source in block.predecessors]
    return True
