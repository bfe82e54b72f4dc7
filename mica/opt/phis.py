"""Duplicate phi inputs: edges that bring the same values to all of a block's phis get one new predecessor.

Requires nothing. Breaks the graph. The copies for those edges are then made once, and `gcm` can sink the
value into the new block. Of n joined edges, n - 1 count as merged.

    %r = phi boolean [a: false], [b: false], [c: true]   ->   %r = phi boolean [end.join: false], [c: true]
"""

from collections.abc import Hashable

from mica.analysis.literals import value_key
from mica.analysis.owner import Change, FunctionAnalyses
from mica.ir.model import Block, Function
from mica.opt.counters import Counter, Log
from mica.opt.edits import join_edges


def run(function: Function, analyses: FunctionAnalyses, log: Log) -> Change:
    joins = {}
    for block in function.blocks:
        if len(block.predecessors) > 2 and (groups := _duplicates(block, analyses.flow.position)):
            joins[block] = groups
            for group in groups:
                for index in group[1:]:
                    edge = block.predecessors[index].instructions[-1]
                    log.count(Counter.PHI_INPUTS_MERGED, edge, "joins another edge with the same phi inputs")
    return join_edges(function, joins, "join")


def _duplicates(block: Block, position: dict[Block, int]) -> list[list[int]]:
    """A back edge never joins an edge from outside its loop, which would move the loop's header."""
    phis = [phi for phi in block.phis if not phi.retired]
    if not phis:
        return []
    groups: dict[Hashable, list[int]] = {}
    for index, source in enumerate(block.predecessors):
        inputs = [value_key(phi.operands[index]) for phi in phis]
        groups.setdefault((position[source] >= position[block], *inputs), []).append(index)
    return [group for group in groups.values() if 1 < len(group) < len(block.predecessors)]
