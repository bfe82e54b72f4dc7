"""Turns a subject into a flat program, guided by what the reference saw on the subject's inputs."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from fuzz.emit.flat import BUILT_INS, FlatProgram, FlatRoutine, Inputs, Trap
from fuzz.emit.flatten.interference import Interference
from fuzz.emit.flatten.observations import Observations
from fuzz.emit.flatten.statements import StatementFlattener
from fuzz.subject import Subject
from mica.reference.arithmetic import wrap
from mica.reference.interpreter import Execution
from mica.tree import nodes, walk
from mica.tree.nodes import Number, Routine, Variable
from mica.tree.types import INT64

# The result is cached, because each target asks for the same subject at each level.
_FLATTENED: WeakKeyDictionary[Subject, FlatProgram] = WeakKeyDictionary()


def flatten(subject: Subject) -> FlatProgram:
    """Call it under `deep_recursion`."""
    if subject.program is None:
        raise ValueError("only a valid program can be emitted")
    if subject not in _FLATTENED:
        runs = [subject.executions[index] for index in subject.conclusive]
        _FLATTENED[subject] = _flatten(subject.program, runs, subject.source.spelling)
    return _FLATTENED[subject]


def _flatten(program: nodes.Program, runs: list[Execution], spelling: tuple[str, ...]) -> FlatProgram:
    observations = Observations(runs)
    # If the reference ended on no input, no part of the program is known to be safe, so it is left empty.
    main = Routine("body", [], None, body=program.body if runs else [])
    interference = Interference([*program.routines, main], observations)
    flat: dict[Routine, FlatRoutine] = {}
    callees: dict[Routine, list[Routine]] = {}
    used: set[Variable] = set()
    origins: dict[nodes.Expression, nodes.Expression] = {}
    traps = False
    pending = [main]
    while pending:
        routine = pending.pop()
        if routine in flat or routine in BUILT_INS:
            continue
        flattener = StatementFlattener(routine, observations, interference)
        body = flattener.routine_body()
        origins |= flattener.origins
        parts = list(walk.expressions_in(body))
        used.update(part.variable for part in parts if isinstance(part, nodes.Name))
        traps = traps or any(isinstance(each, Trap) for each in walk.statements(body))
        flat[routine] = FlatRoutine(routine, body, _locals(routine, used), flattener.temporaries)
        callees[routine] = [part.routine for part in parts if isinstance(part, nodes.Call)]
        pending += callees[routine]

    own = dict.fromkeys((*program.routines, main))
    # The routines that read and write vectors come from the library, and go first.
    in_order = (*(routine for routine in flat if routine not in own), *own)
    order = {routine: place for place, routine in enumerate(in_order) if routine in flat}
    called = {callee for each in callees.values() for callee in each}
    early = {callee for caller in order for callee in callees[caller] if order.get(callee, 0) > order[caller]}
    variables = [each for each in program.declarations if isinstance(each, Variable) and each in used]
    return FlatProgram(
        variables,
        [flat[routine] for routine in order],
        [routine for routine in order if routine in early],
        [routine for routine in BUILT_INS if routine in called],
        traps,
        _inputs(runs),
        runs,
        spelling,
        origins,
    )


def flatten_routines(routines: Sequence[Routine]) -> list[FlatRoutine]:
    """Flattens routines in which nothing ever traps, and no loop counts to the end of its type."""
    observations = Observations([])
    interference = Interference(routines, observations)
    flat = []
    for routine in routines:
        flattener = StatementFlattener(routine, observations, interference)
        body = flattener.routine_body()
        used = {part.variable for part in walk.expressions_in(body) if isinstance(part, nodes.Name)}
        flat.append(FlatRoutine(routine, body, _locals(routine, used), flattener.temporaries))
    return flat


def _locals(routine: Routine, used: set[Variable]) -> list[Variable]:
    return [
        each
        for each in (*routine.declarations, routine.result)
        if isinstance(each, Variable) and each in used
    ]


def _without_last_zeros(numbers: Sequence[Number]) -> Sequence[Number]:
    """One number always stays, since a table cannot be empty. Comparing the text keeps -0.0."""
    last = max((at for at, number in enumerate(numbers) if str(number) not in ("0", "0.0")), default=0)
    return numbers[: last + 1] or [0]


def _inputs(runs: list[Execution]) -> Inputs:
    rows = [_without_last_zeros(run.reads) for run in runs]
    return Inputs(
        len(runs),
        [[wrap(number, INT64) if isinstance(number, int) else 0 for number in row] for row in rows],
        [[number if isinstance(number, float) else 0.0 for number in row] for row in rows],
        [len(run.reads) if isinstance(run.trap_site, nodes.Read) else -1 for run in runs],
    )
