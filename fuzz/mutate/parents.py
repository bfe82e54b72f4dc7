"""Prepares a parent once, so that each of its variations starts from a tree that is easy to change."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from typing import TypeAlias

from fuzz.edit.declarations import scopes
from fuzz.edit.edit import Edit
from fuzz.edit.naming import everything_named
from fuzz.edit.rewrite import Rewriter
from fuzz.subject import FUZZING_STEPS, Source, Subject
from fuzz.targets.features import features_of
from mica.reference.hooks import HookedRun
from mica.semantics.scopes import RESULT, Scope
from mica.syntax.errors import CompileError
from mica.syntax.parser import parse
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Number, Statement, Variable
from mica.tree.types import Array, Field, Record, Type, Vector

LONGEST_PARENT = 100_000
"""In characters. One variation of a longer program would cost as much as hundreds of others."""
_RUNS = 2
_SEEN = 8
_NODES_PER_STEP = 20
"""The reference counts statements. A parent with a longer one than this gets fewer steps."""
_BUILT_IN = frozenset({*Scope().visible, RESULT})

Usual: TypeAlias = dict[str, list[list[Number]]]
"""For a variable's name, the numbers that each run reads into it."""


@dataclass(slots=True, eq=False)
class Parent:
    """Nobody changes its tree. In that tree all names differ, and globals come before the routines."""

    program: nodes.Program
    unused: frozenset[str]
    """The names of the declarations that nothing uses. A failure may depend on them, so they stay."""
    most_steps: int
    """The most steps that a run of a variation may take."""
    is_delicate: bool
    """Whether it is so deep or so large that a mutation could pass one of the language's limits."""
    names: set[str]
    features: set[str] = field(default_factory=set)
    usual: Usual = field(default_factory=dict)
    seen: dict[str, list[Number]] = field(default_factory=dict)
    """For a scalar variable's name, a few of the values that the runs found in it."""
    runs: int = 0
    steps: int = 0
    """Those of its longest run."""


@lru_cache(maxsize=64)
def prepared(text: str, inputs: tuple[str, ...]) -> Parent | None:
    """None if the text is no valid program, or is too long."""
    if not (program := tree_of(text, LONGEST_PARENT)):
        return None
    _make_names_differ(program)
    statements = list(walk.program_statements(program))
    longest = max((len(list(walk.expressions(walk.own_expressions(each)))) for each in statements), default=0)
    size = sum(each.type.size for each in everything_named(program) if isinstance(each, Variable))
    parent = Parent(
        program,
        frozenset(
            each.name
            for each in Rewriter(program, Edit()).find_unused()
            if not isinstance(each, nodes.Forward)
        ),
        FUZZING_STEPS * _NODES_PER_STEP // max(longest, _NODES_PER_STEP),
        is_delicate=longest > 60 or size > 1 << 20 or _depth(program) > 60,
        names=names_in(program),
    )
    _learn_from_runs(parent, Source(text, inputs[:: -(-len(inputs) // _RUNS) or 1] or ("",)))
    return parent


def tree_of(text: str, longest: int) -> nodes.Program | None:
    try:
        program = parse(text) if len(text) <= longest else None
    except CompileError:
        return None
    if program:
        flatten_declarations(program)
    return program


def _learn_from_runs(parent: Parent, source: Source) -> None:
    executions = []
    seen: dict[str, dict[Number, None]] = {}
    for text in source.inputs:
        run = HookedRun(parent.program, text, parent.most_steps)
        values = run.observe()
        executions.append(execution := run.run())
        numbers: dict[str, list[Number]] = {}
        for (target, _), number in zip(run.taken, execution.reads, strict=False):
            numbers.setdefault(walk.root_variable(target).name, []).append(number)
        for name, read in numbers.items():
            parent.usual.setdefault(name, []).append(read)
        for node, found in values.items():
            if isinstance(node, nodes.Name):
                seen.setdefault(node.variable.name, {}).update(dict.fromkeys(found))
    parent.seen = {name: [*found][:: -(-len(found) // _SEEN)] for name, found in seen.items()}
    parent.runs, parent.steps = len(executions), max(each.steps for each in executions)
    subject = Subject(source, parent.program)
    subject.executions = tuple(executions)
    parent.features = features_of(subject)


def flatten_declarations(program: nodes.Program) -> None:
    """Leaves the records' names, the variables and the routines, in this order, so that code can move."""
    records: dict[Record, None] = {}

    def note(type: Type) -> None:
        if isinstance(type, Array) and not isinstance(type, Vector):
            type.name = None
            note(type.element)
        elif isinstance(type, Record) and type not in records:
            for member in type.fields:
                note(member.type)
            type.name = type.name or "T"
            records[type] = None

    for scope, declarations in scopes(program):
        declarations[:] = [
            each for each in declarations if isinstance(each, Variable | nodes.Routine | nodes.Forward)
        ]
        declarations.sort(key=lambda each: not isinstance(each, Variable))
        for each in (*(scope.parameters if scope else ()), *declarations):
            if isinstance(each, Variable):
                note(each.type)
        for node in walk.expressions_in((scope or program).body):
            if isinstance(node, nodes.Literal):
                node.constant = None
    program.declarations[:0] = [nodes.TypeName(record.name or "", record) for record in records]


def _make_names_differ(program: nodes.Program) -> None:
    """Afterwards no name hides another, or a built-in one."""
    everything = [each for each in everything_named(program) if not isinstance(each, Field)]
    taken, given = {*_BUILT_IN, *(each.name.lower() for each in everything)}, set(_BUILT_IN)
    numbers = count(2)
    for named in everything:
        if named.name.lower() in given:
            named.name = next(name for n in numbers if (name := f"{named.name}{n}").lower() not in taken)
            taken.add(named.name.lower())
        given.add(named.name.lower())
        if isinstance(named, nodes.TypeName) and isinstance(named.type, Record):
            named.type.name = named.name


def _depth(program: nodes.Program) -> int:
    level = [statement for scope, _ in scopes(program) for statement in (scope or program).body]
    depth = 0
    while level := [inner for each in level for body in walk.bodies(each) for inner in body]:
        depth += 1
    return depth


def names_in(program: nodes.Program) -> set[str]:
    return {each.name.lower() for each in everything_named(program)}


def variables_in(body: Iterable[Statement]) -> list[Variable]:
    """The variables that the statements name, each once and in order."""
    parts = walk.expressions_in(list(body))
    return list(dict.fromkeys(part.variable for part in parts if isinstance(part, nodes.Name)))


def stores_of(statement: Statement) -> list[Variable]:
    """The variables that a statement may write itself or hands to `var` parameters, without its bodies."""
    places: list[Expression] = []
    if isinstance(statement, nodes.Assign | nodes.Increment | nodes.For):
        places.append(statement.target)
    elif isinstance(statement, nodes.Read):
        places += statement.targets
    for part in walk.expressions(walk.own_expressions(statement)):
        if isinstance(part, nodes.Call):
            places += walk.var_arguments(part)
    return [walk.root_variable(place) for place in places if isinstance(place, nodes.Place)]
