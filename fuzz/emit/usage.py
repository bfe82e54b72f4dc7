"""Finds what a flat program uses, so that a printer adds only the support that it needs."""

from collections.abc import Iterator

from fuzz.emit.flat import Block, FlatProgram, FlatRoutine, Loop
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Label, Operator, Statement, Storage, Variable
from mica.tree.types import FLOAT64, Array, Record, Type, Vector


def labels(routine: FlatRoutine) -> list[Label]:
    placed = (each for each in walk.statements(routine.body) if isinstance(each, nodes.Mark | Block | Loop))
    return list(dict.fromkeys(each.label for each in placed))


def variables(program: FlatProgram) -> list[Variable]:
    found = [*program.tables, *program.globals]
    for routine in program.routines:
        found += *routine.heading.parameters, *routine.variables
    return found


def records(program: FlatProgram) -> list[Record]:
    types = dict.fromkeys(each.type for each in variables(program))
    inner = dict.fromkeys(part for type in types for part in nested_types(type))
    return [type for type in inner if isinstance(type, Record)]


def intrinsics(program: FlatProgram) -> list[nodes.Intrinsic]:
    return [part for part in _expressions(program) if isinstance(part, nodes.Intrinsic)]


def vectors(program: FlatProgram) -> list[Vector]:
    """The vector types of its variables, at any depth. An operation may give others."""
    types = dict.fromkeys(each.type for each in variables(program))
    inner = dict.fromkeys(part for type in types for part in nested_types(type))
    return [type for type in inner if isinstance(type, Vector)]


def referenced_places(program: FlatProgram) -> list[nodes.Place]:
    """Every argument of a `var` parameter."""
    if not any(each.storage is Storage.VAR_PARAMETER for each in variables(program)):
        return []
    calls = (part for part in _expressions(program) if isinstance(part, nodes.Call))
    return [argument for call in calls for argument in walk.var_arguments(call)]


def uses_floats(program: FlatProgram) -> bool:
    return any(part.type is FLOAT64 for part in _expressions(program))


def uses_records(program: FlatProgram) -> bool:
    types = {part.type for part in _expressions(program)}
    return any(isinstance(part, Record) for type in types for part in nested_types(type))


def nested_types(type: Type) -> Iterator[Type]:
    """Yields the type, and those of its elements and fields at any depth."""
    pending, seen = [type], set[Type]()
    while pending:
        if (each := pending.pop()) not in seen:
            seen.add(each)
            yield each
            if isinstance(each, Array):
                pending.append(each.element)
            elif isinstance(each, Record):
                pending += (field.type for field in each.fields)


def multiplies_floats(program: FlatProgram) -> bool:
    return any(
        (isinstance(each, nodes.Binary) and each.type is FLOAT64 and each.operator is Operator.MULTIPLY)
        or (isinstance(each, nodes.Intrinsic) and each.operation is nodes.Operation.MULTIPLY)
        for each in _expressions(program)
    )


def writes_floats(program: FlatProgram) -> bool:
    writes = (each for each in _statements(program) if isinstance(each, nodes.Write))
    return any(item.type is FLOAT64 for each in writes for item in walk.own_expressions(each))


def entered_statements(program: FlatProgram) -> set[Statement]:
    """The statements with a label in one of their bodies that a `goto` from outside that body names."""
    order = list(_statements(program))
    starts = {statement: position for position, statement in enumerate(order)}
    ends: dict[Statement, int] = {}
    spans: dict[Label, tuple[int, int]] = {}
    for position, statement in enumerate(order):
        if isinstance(statement, nodes.Goto):
            spans[statement.label] = spans.get(statement.label, (position,))[0], position
    # For each statement, the first and the last position of a jump to any label in it.
    jumps: dict[Statement, tuple[int, int]] = {}
    entered: set[Statement] = set()
    for statement in reversed(order):
        ends[statement] = starts[statement]
        reaching = list(spans.get(statement.label, ())) if isinstance(statement, nodes.Mark) else []
        for body in filter(None, walk.bodies(statement)):
            ends[statement] = ends[body[-1]]
            found = [at for each in body for at in jumps.get(each, ())]
            if found and (min(found) < starts[body[0]] or max(found) > ends[body[-1]]):
                entered.add(statement)
            reaching += found
        if reaching:
            jumps[statement] = min(reaching), max(reaching)
    return entered


def _statements(program: FlatProgram) -> Iterator[Statement]:
    for routine in program.routines:
        yield from walk.statements(routine.body)


def _expressions(program: FlatProgram) -> Iterator[Expression]:
    for routine in program.routines:
        yield from walk.expressions_in(routine.body)
