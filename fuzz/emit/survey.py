"""Which parts of the language a flat program uses, so that a printer adds only the support that it needs."""

from collections.abc import Iterator

from fuzz.emit.flat import FlatProgram, FlatRoutine
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Label, Statement
from mica.tree.types import FLOAT64


def statements(program: FlatProgram) -> Iterator[Statement]:
    for routine in program.routines:
        yield from walk.statements(routine.body)


def expressions(program: FlatProgram) -> Iterator[Expression]:
    return walk.expressions(root for each in statements(program) for root in walk.own_expressions(each))


def labels(routine: FlatRoutine) -> list[Label]:
    return [each.label for each in walk.statements(routine.body) if isinstance(each, nodes.Mark)]


def writes_floats(program: FlatProgram) -> bool:
    writes = (each for each in statements(program) if isinstance(each, nodes.Write))
    return any(item.type is FLOAT64 for each in writes for item in walk.own_expressions(each))


def entered_statements(program: FlatProgram) -> set[Statement]:
    """The statements with a label inside that a `goto` from outside them names."""
    order = list(statements(program))
    ends: dict[Statement, int] = {}
    spans: dict[Label, tuple[int, int]] = {}
    for position, statement in enumerate(order):
        if isinstance(statement, nodes.Goto):
            spans[statement.label] = spans.get(statement.label, (position,))[0], position
    # For each statement, the first and the last position of a jump to any label in it.
    jumps: dict[Statement, tuple[int, int]] = {}
    entered: set[Statement] = set()
    for position, statement in reversed(list(enumerate(order))):
        inner = [each for body in walk.bodies(statement) for each in body]
        ends[statement] = ends[inner[-1]] if inner else position
        if isinstance(statement, nodes.Mark):
            jumps[statement] = spans[statement.label]
        elif found := [at for each in inner for at in jumps.get(each, ())]:
            jumps[statement] = min(found), max(found)
            if min(found) < position or max(found) > ends[statement]:
                entered.add(statement)
    return entered
