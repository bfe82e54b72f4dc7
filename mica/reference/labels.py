"""Finding the way to a label from any list of statements."""

from bisect import bisect_right

from mica.tree import nodes, walk
from mica.tree.nodes import Label, Statement


class LabelIndex:
    """Numbers the statements in source order, so that each one's insides are a range of numbers."""

    def __init__(self, program: nodes.Program) -> None:
        ordered = list(walk.program_statements(program))
        self._first = {statement: number for number, statement in enumerate(ordered)}
        self._marks = {mark.label: self._first[mark] for mark in ordered if isinstance(mark, nodes.Mark)}
        self._last: dict[Statement, int] = {}
        for statement in reversed(ordered):
            self._last[statement] = self._first[statement]
            for body in walk.bodies(statement):
                if body:
                    self._last[statement] = self._last[body[-1]]

    def holder(self, body: list[Statement], label: Label) -> int | None:
        """The index of the statement that is the label's mark, or has it inside."""
        mark = self._marks[label]
        index = bisect_right(body, mark, key=self._first.__getitem__) - 1
        return index if index >= 0 and mark <= self._last[body[index]] else None
