"""The points of a program at which a statement can be inserted."""

from collections.abc import Iterator
from dataclasses import dataclass

from mica.tree import nodes, walk
from mica.tree.nodes import Statement


@dataclass(frozen=True, slots=True, eq=False)
class Point:
    """The gap before the statement `body[index]`, or at the end of the list."""

    routine: nodes.Routine | None
    """None in the main program."""
    body: list[Statement]
    index: int
    around: tuple[Statement, ...] = ()
    """The statements that enclose it, the outermost first."""


def points_in(
    routine: nodes.Routine | None, body: list[Statement], around: tuple[Statement, ...] = ()
) -> Iterator[Point]:
    """Every gap in the list and in the lists inside it, in source order."""
    for index, statement in enumerate(body):
        yield Point(routine, body, index, around)
        for inner in walk.bodies(statement):
            yield from points_in(routine, inner, (*around, statement))
    yield Point(routine, body, len(body), around)
