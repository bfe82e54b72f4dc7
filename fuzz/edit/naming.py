"""Gives canonical names (`a`, `b`, `f`, `T`), so that programs with one bug tend to shrink to one text."""

from collections.abc import Iterator
from itertools import count
from typing import TypeAlias

from mica.tree import nodes, walk
from mica.tree.types import Array, Field, Record, Type

Named: TypeAlias = (
    nodes.Program | nodes.Variable | nodes.Constant | nodes.TypeName | nodes.Routine | nodes.Label | Field
)

# No letter serves two kinds, whatever its case, so no name hides another.
_LETTERS: dict[type, str] = {
    nodes.Variable: "abcdeijmn",
    nodes.Constant: "K",
    nodes.TypeName: "TUV",
    nodes.Routine: "fgh",
    nodes.Label: "L",
    Field: "xyzw",
}


def canonical_names(program: nodes.Program) -> dict[Named, str]:
    unused_names = {kind: _names_from(letters) for kind, letters in _LETTERS.items()}
    return {named: next(unused_names[type(named)]) for named in dict.fromkeys(everything_named(program))}


def misnamed(program: nodes.Program) -> int:
    """Count the things that do not have their canonical name."""
    return sum(named.name != name for named, name in canonical_names(program).items())


def everything_named(program: nodes.Program) -> Iterator[Named]:
    """Yield all that has a name, in order of declaration. A record's fields may be yielded repeatedly."""
    yield from _declared(program.declarations)
    for statement in walk.program_statements(program):
        if isinstance(statement, nodes.Mark):
            yield statement.label


def _declared(declarations: list[nodes.Declaration]) -> Iterator[Named]:
    for declared in declarations:
        if isinstance(declared, nodes.Forward):
            continue
        yield declared
        if isinstance(declared, nodes.Routine):
            yield from _declared([*declared.parameters, *declared.declarations])
        elif isinstance(declared, nodes.TypeName):
            yield from _fields(declared.type, declared.name)
        elif isinstance(declared, nodes.Variable):
            yield from _fields(declared.type)


def _fields(type: Type, own_name: str | None = None) -> Iterator[Field]:
    """Yield the fields inside a type. Those of another named type are yielded at its declaration."""
    if isinstance(type, Array) and type.name in (None, own_name):
        yield from _fields(type.element)
    elif isinstance(type, Record) and type.name in (None, own_name):
        for member in type.fields:
            yield member
            yield from _fields(member.type)


def _names_from(letters: str) -> Iterator[str]:
    yield from letters
    for number in count(2):
        yield f"{letters[0]}{number}"
