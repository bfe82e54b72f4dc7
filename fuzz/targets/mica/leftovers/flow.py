"""Finds how many loops are around each block of a function, and which blocks lie on every path."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mica.ir.model import Block, Function


def loops_of(function: Function) -> Iterator[set[Block]]:
    """A loop is a strongly connected set of blocks. Without its entries, it holds the loops inside it.

    So the loops do not depend on the order of the blocks, even where one has several entries.
    """
    regions = [set(function.blocks)]
    while regions:
        for loop in _cycles(regions.pop()):
            yield loop
            regions.append({block for block in loop if loop.issuperset(block.predecessors)})


def loop_depths(loops: Iterable[set[Block]]) -> Counter[Block]:
    """Counts the loops around each block."""
    return Counter(block for loop in loops for block in loop)


def _cycles(region: set[Block]) -> Iterator[set[Block]]:
    """The strongly connected components that have an edge, by Kosaraju's algorithm."""
    unplaced = set(region)
    for root in reversed(_postorder(region)):
        if root in unplaced:
            unplaced.remove(root)
            members = [root]
            for block in members:
                sources = unplaced.intersection(block.predecessors)
                unplaced -= sources
                members += sources
            if len(members) > 1 or root in root.successors:
                yield set(members)


def _postorder(region: set[Block]) -> list[Block]:
    unvisited, order = set(region), []
    while unvisited:
        root = unvisited.pop()
        path = [(root, iter(root.successors))]
        while path:
            if target := next((each for each in path[-1][1] if each in unvisited), None):
                unvisited.remove(target)
                path.append((target, iter(target.successors)))
            else:
                order.append(path.pop()[0])
    return order


def on_every_path(function: Function) -> set[Block]:
    """The blocks that dominate every return."""
    bits = {block: 1 << index for index, block in enumerate(function.blocks)}
    entry, *others = function.blocks
    dominators = dict.fromkeys(others, -1) | {entry: 1}
    changed = True
    while changed:
        changed = False
        for block in others:
            common = -1
            for source in block.predecessors:
                common &= dominators[source]
            if common | bits[block] != dominators[block]:
                dominators[block], changed = common | bits[block], True
    common = -1
    for block in function.blocks:
        if not block.successors:
            common &= dominators[block]
    return {block for block in function.blocks if common & bits[block]}
