"""Finds the loops that a vectorizer may take, so that the spellings that would stop it can stay away."""

from collections.abc import Iterator

from fuzz.emit.flat import Count, FlatProgram
from mica.tree import nodes, walk
from mica.tree.nodes import Statement
from mica.tree.types import Array

_SHORTEST = 16
"""A loop over fewer elements is unrolled instead."""
_LOOPS = (Count, nodes.While, nodes.Repeat)


def parts_of_long_loops(program: FlatProgram) -> set[object]:
    """The statements and expressions of such loops, their routines, and the variables and fields they use."""
    parts: set[object] = set()
    for routine in program.routines:
        for loop in filter(_is_long, _innermost_loops(routine.body)):
            parts.update((routine.heading, *walk.statements([loop])))
            for part in walk.expressions_in([loop]):
                parts.add(part)
                if isinstance(part, nodes.Name | nodes.Member):
                    parts.add(part.variable if isinstance(part, nodes.Name) else part.field)
    return parts


def _innermost_loops(body: list[Statement]) -> Iterator[Statement]:
    for loop in walk.statements(body):
        if isinstance(loop, _LOOPS) and not any(
            isinstance(each, _LOOPS) for each in walk.statements(loop.body)
        ):
            yield loop


def _is_long(loop: Statement) -> bool:
    types = (part.type for part in walk.expressions_in([loop]))
    return any(isinstance(type, Array) and type.length >= _SHORTEST for type in types)
