"""Orders a function's blocks so that each loop is contiguous, which keeps live intervals short."""

from mica.graph.dominators import reverse_postorder
from mica.ir.model import Block, Function


def lay_out(function: Function) -> tuple[list[Block], dict[Block, int]]:
    """A reverse postorder that stays in a loop before it leaves it, and each block's loop depth."""
    entry = function.blocks[0]
    order = reverse_postorder(entry, lambda block: block.successors)
    depth = _loop_depths(order)

    def deeper_first(block: Block) -> list[Block]:
        successors = block.successors
        if len(successors) == 2 and depth[successors[0]] < depth[successors[1]]:
            return successors[::-1]
        return successors

    return reverse_postorder(entry, deeper_first) if any(depth.values()) else order, depth


def _loop_depths(order: list[Block]) -> dict[Block, int]:
    """Exact for reducible loops, and a fair guess for the others."""
    position = {block: index for index, block in enumerate(order)}
    headers = set()
    enclosing: dict[Block, Block] = {}
    outermost: dict[Block, Block] = {}
    """Leads from a block towards the header of the largest loop found around it so far."""
    for header in reversed(order):
        start = position[header]
        pending = [block for block in header.predecessors if position[block] >= start]
        if pending:
            headers.add(header)
        while pending:
            block = pending.pop()
            while block in outermost:
                above = outermost[block]
                outermost[block] = outermost.get(above, above)
                block = above
            if position[block] > start:
                enclosing[block] = outermost[block] = header
                pending += block.predecessors
    depth: dict[Block, int] = {}
    for block in order:
        depth[block] = (depth[enclosing[block]] if block in enclosing else 0) + (block in headers)
    return depth
