"""The final order of an allocated function's blocks, chosen so that loops take few jumps.

top:  test; branch to out               jump to top
      body; jump to top        ->       more: body
out:                                    top:  test; branch to more
"""

from mica.backend.x86.machine import MachineBlock, MachineFunction


def arrange(function: MachineFunction) -> list[MachineBlock]:
    """Leaves out the blocks that only jump, and redirects the edges that led to them."""
    return _rotate_loops(_move_exits_aside(_thread_jumps(function.blocks)))


def _thread_jumps(blocks: list[MachineBlock]) -> list[MachineBlock]:
    idle = {
        block
        for block in blocks
        if len(block.operations) == len(block.successors) == 1 and not block.operations[0].moves
    }
    # An endless loop of idle blocks must keep one, and every cycle has a block that a jump goes back to.
    idle -= {block.successors[0] for block in idle if block.successors[0].index <= block.index}
    destinations: dict[MachineBlock, MachineBlock] = {}
    for block in reversed(blocks):
        if block in idle:
            destinations[block] = destinations.get(block.successors[0], block.successors[0])
    kept = [block for block in blocks if block not in idle]
    for block in kept if idle else ():
        block.successors = [destinations.get(following, following) for following in block.successors]
    return kept


def _move_exits_aside(blocks: list[MachineBlock]) -> list[MachineBlock]:
    """The moves on an edge out of a loop go to the end of the function."""
    inside = blocks[:1]
    aside: list[MachineBlock] = []
    for block, following in zip(blocks[1:], [*blocks[2:], None], strict=False):
        interrupts = block.is_edge and following and block.loop_depth < following.loop_depth
        (aside if interrupts and block.successors[0] is not following else inside).append(block)
    return inside + aside


def _rotate_loops(blocks: list[MachineBlock]) -> list[MachineBlock]:
    """A last block that follows the loop's test and only goes back moves to just before the header."""
    latches: dict[MachineBlock, MachineBlock] = {}
    for test, latch, after in zip(blocks, blocks[1:], blocks[2:], strict=False):
        if len(latch.successors) == 1 and latch in test.successors and after in test.successors:
            header = latch.successors[0]
            if header.index <= test.index and header.loop_depth == latch.loop_depth:
                latches[header] = latch
    moved = set(latches.values())
    order = []
    for block in blocks:
        if block in latches:
            order.append(latches[block])
        if block not in moved:
            order.append(block)
    return order
