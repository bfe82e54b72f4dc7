"""The shape of a function's control flow, arranged for walks down the dominator tree."""

from functools import cached_property
from operator import attrgetter
from typing import TypeVar

from mica.graph.dominators import Dominators
from mica.ir.model import Block, Function

Key = TypeVar("Key")
Entry = TypeVar("Entry")


class Flow:
    """Blocks in preorder of the dominator tree, with siblings in reverse postorder.

    As in a reverse postorder, only an edge that closes a cycle leads to an earlier position. In addition,
    the blocks that a block dominates are the run of positions from its own up to its entry in `ends`.
    """

    def __init__(self, function: Function) -> None:
        self.dominators: Dominators[Block] = Dominators(function.blocks[0], attrgetter("successors"))
        children = self.dominators.children
        self.order: list[Block] = []
        pending = [function.blocks[0]]
        while pending:
            block = pending.pop()
            self.order.append(block)
            pending += children[block][::-1]
        self.position = position = {block: index for index, block in enumerate(self.order)}
        parent = self.dominators.parent
        self.parents = [0] + [position[parent[block]] for block in self.order[1:]]
        self.ends = ends = list(range(1, len(self.order) + 1))
        for index in range(len(ends) - 1, 0, -1):
            above = self.parents[index]
            if ends[above] < ends[index]:
                ends[above] = ends[index]

    def dominates(self, upper: Block, lower: Block) -> bool:
        start = self.position[upper]
        return start <= self.position[lower] < self.ends[start]

    def common(self, first: int, second: int) -> int:
        """The position of the deepest block that dominates the blocks at both positions."""
        if second < first:
            first, second = second, first
        ends = self.ends
        while second >= ends[first]:
            leap = self._leaps[first]
            first = leap if second >= ends[leap] else self.parents[first]
        return first

    @cached_property
    def _leaps(self) -> list[int]:
        """An ancestor of each block, at skew-binary distances, so that any climb takes logarithmic time."""
        leaps, depths = [0], [0]
        for parent in self.parents[1:]:
            near = leaps[parent]
            far = leaps[near]
            leaps.append(far if depths[parent] - depths[near] == depths[near] - depths[far] else parent)
            depths.append(depths[parent] + 1)
        return leaps

    def is_header(self, block: Block) -> bool:
        """Whether an edge that closes a cycle leads here."""
        position = self.position
        own = position[block]
        return any(position[source] >= own for source in block.predecessors)

    def sole_entry(self, block: Block) -> Block | None:
        """The predecessor whose edge is the only way into the part of the graph that `block` dominates."""
        sources = block.predecessors
        if len(sources) > 1:
            sources = [source for source in sources if not self.dominates(block, source)]
        return sources[0] if len(sources) == 1 else None

    def merged(self, written: list[int]) -> list[int]:
        """For each block, what may be written on the way to it from the end of its immediate dominator.

        Sets are the bits of an integer, listed by position. For one bit, the blocks that get it are the
        iterated dominance frontier of those that write it.
        """
        merged = [0] * len(written)
        changed = True
        while changed:
            changed = False
            for join, between in self._joins:
                bits = 0
                for position in between:
                    bits |= written[position] | merged[position]
                if bits != merged[join]:
                    merged[join] = bits
                    changed = True
        return merged

    @cached_property
    def _joins(self) -> list[tuple[int, list[int]]]:
        """Each join with the blocks that have it in their dominance frontier.

        Inner joins come first, so that `merged` settles in one round unless the graph is irreducible.
        """
        joins = []
        parents, position = self.parents, self.position
        visitor = [0] * len(parents)
        for join, block in enumerate(self.order):
            if len(block.predecessors) > 1:
                between = []
                visitor[parents[join]] = join
                for source in block.predecessors:
                    runner = position[source]
                    while visitor[runner] != join:
                        visitor[runner] = join
                        between.append(runner)
                        runner = parents[runner]
                joins.append((join, between))
        joins.sort(key=lambda entry: -parents[entry[0]])
        return joins


class ScopedTable(dict[Key, Entry]):
    """A table for a walk in `Flow.order`: a binding holds in the blocks that its own block dominates."""

    def __init__(self, flow: Flow) -> None:
        self._ends = flow.ends
        self._end = 0
        self._shadowed: list[tuple[int, Key, Entry | None]] = []

    def enter(self, position: int) -> None:
        shadowed = self._shadowed
        while shadowed and shadowed[-1][0] <= position:
            _, key, entry = shadowed.pop()
            if entry is None:
                del self[key]
            else:
                self[key] = entry
        self._end = self._ends[position]

    def bind(self, key: Key, entry: Entry) -> None:
        self._shadowed.append((self._end, key, self.get(key)))
        self[key] = entry
