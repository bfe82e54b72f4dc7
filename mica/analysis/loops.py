"""The loop nesting forest, irreducible loops included."""

from __future__ import annotations

from dataclasses import dataclass, field

from mica.analysis.flow import Flow
from mica.ir.model import Block


@dataclass(slots=True, eq=False, repr=False)
class Loop:
    header: Block
    """Its first entry. Cycles that share a header are one loop."""
    latches: list[Block]
    """The blocks with a back edge to the header."""
    entering: list[tuple[Block, Block]] = field(default_factory=list)
    """The edges that lead into it."""
    exits: list[tuple[Block, Block]] = field(default_factory=list)
    """The edges that leave it, also from its inner loops."""
    blocks: list[Block] = field(default_factory=list)
    """Those in no inner loop, in the order of the flow."""
    parent: Loop | None = None
    children: list[Loop] = field(default_factory=list)
    depth: int = 1

    @property
    def entries(self) -> list[Block]:
        return list(dict.fromkeys([self.header, *(target for _, target in self.entering)]))

    @property
    def is_natural(self) -> bool:
        """Whether the header is its only entry, and so dominates all of it."""
        return all(target is self.header for _, target in self.entering)

    @property
    def preheader(self) -> Block | None:
        """The block that runs exactly once before each run of the loop, if there is one."""
        source = self.entering[0][0]
        return source if len(self.entering) == 1 and len(source.successors) == 1 else None


class Loops:
    """Found from the inside out, by walking back from the latches with finished loops collapsed."""

    def __init__(self, flow: Flow) -> None:
        self.inner_first: list[Loop] = []
        self.innermost: dict[Block, Loop] = {}
        """The loop of each block that is in one."""
        self._collapsed: dict[Loop, Loop] = {}
        position = flow.dominators.position
        for header in reversed(flow.dominators.order):
            if len(header.predecessors) > 1:
                own = position[header]
                if latches := [source for source in header.predecessors if position[source] >= own]:
                    self._gather(Loop(header, latches), position)
        for loop in reversed(self.inner_first):
            if loop.parent:
                loop.depth = loop.parent.depth + 1
        for block in flow.order:
            if block in self.innermost:
                self.innermost[block].blocks.append(block)
                for target in block.successors:
                    self._note_exit(block, target)

    def depth(self, block: Block) -> int:
        loop = self.innermost.get(block)
        return loop.depth if loop else 0

    def _gather(self, loop: Loop, position: dict[Block, int]) -> None:
        """In reverse postorder, a block that leads into the loop is part of it unless it comes earlier."""
        header = loop.header
        self.inner_first.append(loop)
        self.innermost[header] = loop
        edges = [(source, header) for source in header.predecessors]
        for edge in edges:
            source = edge[0]
            if position[source] < position[header]:
                loop.entering.append(edge)
            elif source not in self.innermost:
                self.innermost[source] = loop
                for earlier in source.predecessors:
                    edges.append((earlier, source))
            elif (inner := self._outermost(self.innermost[source])) is not loop:
                inner.parent = self._collapsed[inner] = loop
                loop.children.append(inner)
                edges += inner.entering

    def _outermost(self, loop: Loop) -> Loop:
        outer = loop
        while outer in self._collapsed:
            outer = self._collapsed[outer]
        while loop is not outer:
            self._collapsed[loop], loop = outer, self._collapsed[loop]
        return outer

    def _note_exit(self, source: Block, target: Block) -> None:
        left: Loop | None = self.innermost[source]
        reached = self.innermost.get(target)
        while left and left is not reached:
            if reached and reached.depth > left.depth:
                reached = reached.parent
            else:
                left.exits.append((source, target))
                left = left.parent
