"""Finds the variables whose ranges are worth telling the compiler before a statement."""

from collections.abc import Iterator

from fuzz.emit.c.spelling import Spelling
from fuzz.emit.choices import ChosenSpellings
from fuzz.emit.flat import Count
from mica.tree import nodes, walk
from mica.tree.nodes import Name, Statement
from mica.tree.types import Scalar


def hinted(body: list[Statement], choices: ChosenSpellings) -> Iterator[tuple[Statement, list[Name]]]:
    """Yields statements, each with one variable that it reads."""
    for statement in walk.statements(body):
        if names := _names(statement, choices):
            yield statement, names[:1]


def _names(statement: Statement, choices: ChosenSpellings) -> list[Name]:
    match statement:
        case nodes.Assign(value=nodes.Binary() | nodes.Unary() | nodes.Convert() | nodes.Index()):
            roots = [statement.value]
        case nodes.If() | nodes.While():
            roots = [statement.condition]
        case nodes.Case():
            roots = [statement.selector]
        case Count():
            roots = [statement.last, statement.first]
        case _:
            return []
    return [
        part
        for part in walk.expressions(roots)
        if isinstance(part, Name)
        and isinstance(part.type, Scalar)
        and part.type.is_integer
        and not part.variable.ordering
        and choices.picks(Spelling.UNREACHABLE, part.variable.name.rstrip("0123456789"), part.type)
    ]
