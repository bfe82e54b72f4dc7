"""Lets a test read and check vectors without loops, and proposes the edits that only vectors need.

An input becomes one constant vector. A result is stored whole in a volatile vector, whose lanes are then
compared. So the compiler must still compute every lane when only the wrong one's comparison is left.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from fuzz.edit.build import cast
from fuzz.emit import usage
from fuzz.emit.flat import READ_FLOAT, READ_INTEGER, FlatProgram
from fuzz.emit.lower.rewriter import Rewriter, name_of
from fuzz.emit.selfcheck.edits import Edit, statements_of, uses
from mica import library
from mica.tree import nodes, walk
from mica.tree.nodes import (
    Expression,
    Intrinsic,
    Literal,
    Name,
    Operation,
    Ordering,
    Place,
    Statement,
    Storage,
    Variable,
)
from mica.tree.types import FLOAT64, INT32, INT64, Vector


def with_whole_vectors(program: FlatProgram) -> FlatProgram:
    """Replaces each call of the routines that read and write a vector."""
    rewriter = _WholeVectors()
    routines = [rewriter.routine(each) for each in program.routines]
    routines = [each for each in routines if each.heading not in rewriter.replaced]
    return replace(program, globals=[*program.globals, *rewriter.results], routines=routines)


class _WholeVectors(Rewriter):
    def __init__(self) -> None:
        super().__init__()
        self.results: list[Variable] = []
        self.replaced: set[nodes.Routine] = set()

    def statement(self, node: Statement) -> list[Statement]:
        match node:
            case nodes.Invoke(call=nodes.Call(routine=routine, arguments=[place])) if isinstance(
                type := place.type, Vector
            ) and routine in (library.reader(type), library.writer(type)):
                assert isinstance(place, Place)
                self.replaced.add(routine)
                return _read(place, type) if routine is library.reader(type) else self._write(place, type)
        return super().statement(node)

    def _write(self, value: Place, type: Vector) -> list[Statement]:
        self.results.append(Variable(f"out{len(self.results) + 1}", type, Storage.GLOBAL, Ordering.VOLATILE))
        result = name_of(self.results[-1])
        lanes = (nodes.Index(type.element, result, Literal(INT32, at)) for at in range(type.length))
        return [nodes.Assign(result, value), nodes.Write([*lanes], newline=False)]


def _read(target: Place, type: Vector) -> list[Statement]:
    """The lanes would be read in any order, but `checks` replaces them all by one variable."""
    if type.element is FLOAT64:
        lane: Expression = nodes.Call(FLOAT64, READ_FLOAT, [])
    else:
        lane = cast(nodes.Call(INT64, READ_INTEGER, []), type.element)
    return [nodes.Assign(target, Intrinsic(type, Operation.BUILD, [lane] * type.length))]


def _checked_vector(statement: Statement) -> Variable | None:
    if isinstance(statement, nodes.If):
        for part in walk.expressions([statement.condition]):
            if isinstance(part, Name) and isinstance(part.type, Vector) and part.variable.ordering:
                return part.variable
    return None


def _bodies(test: FlatProgram) -> list[list[Statement]]:
    inner = (body for each in statements_of(test) for body in walk.bodies(each))
    return [*(each.body for each in test.routines), *inner]


def one_lane(test: FlatProgram) -> Iterator[Edit]:
    """Keeps the comparison of one lane of a result."""
    for body in _bodies(test):
        for result, group in groupby(body, _checked_vector):
            if result and len(checks := list(group)) > 1:
                yield from (Edit({each: [] for each in checks if each is not kept}) for kept in checks)


def fewer_copies(test: FlatProgram) -> Iterator[Edit]:
    """Puts a vector's value in place of its variable, if the variable is assigned only once."""
    targets = [each.target for each in statements_of(test) if isinstance(each, nodes.Assign)]
    stores = Counter(map(walk.root_variable, (*targets, *usage.referenced_places(test))))
    for body in _bodies(test):
        for at, copy in enumerate(body):
            match copy:
                case nodes.Assign(target=Name(type=Vector(), variable=variable)) if stores[variable] == 1:
                    names = uses(test, variable)
                    if _may_stand_for(copy.value, names, body[at : at + 2], body[at:]):
                        yield Edit({copy: []}, dict.fromkeys(names, copy.value))


def _may_stand_for(
    value: Expression, names: list[Name], neighbours: list[Statement], scope: list[Statement]
) -> bool:
    """`names` are all the uses of a variable, the target that gets the value among them."""
    if isinstance(value, Name):
        return value.variable.storage is Storage.GLOBAL or set(names) <= set(walk.expressions_in(scope))
    # An operation may only move into the next assignment. A call would make the order of evaluation matter.
    parts = list(walk.expressions_in(neighbours))
    if len(names) != 2 or not isinstance(following := neighbours[-1], nodes.Assign):
        return False
    operands = (each for part in parts if isinstance(part, Intrinsic) for each in part.arguments)
    return names[1] in (following.value, *operands) and not any(
        isinstance(each, nodes.Call) for each in parts
    )
