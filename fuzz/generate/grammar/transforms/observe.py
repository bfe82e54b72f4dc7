"""Writes the statements that print variables, so that the judge sees what was computed."""

from collections.abc import Iterable

from fuzz.edit.build import assign, binary, for_loop, mix, to, unary, write_spaced
from fuzz.edit.copying import copy_place
from fuzz.generate.core.builder import Builder
from mica.semantics import rules
from mica.tree.nodes import Expression, Place, Statement, Variable
from mica.tree.types import BOOLEAN, FLOAT64, INT32, Array, Record, Scalar

_PER_LINE = 8


def print_variables(b: Builder, variables: Iterable[Variable]) -> list[Statement]:
    places: list[Place] = []
    for variable in list(variables):
        b.scope.unobserved.pop(variable, None)
        places.append(rules.name(variable))
    return _print(b, places)


def _print(b: Builder, places: list[Place]) -> list[Statement]:
    scalars: list[Place] = []
    arrays: dict[tuple[int, int], list[Place]] = {}
    pending = places[::-1]
    while pending:
        place = pending.pop()
        type = place.type
        if isinstance(type, Scalar):
            scalars.append(place)
        elif isinstance(type, Array) and "loops" in b.features and type.length > 2:
            arrays.setdefault((type.low, type.high), []).append(place)
        else:
            pending += reversed(_inside(place))
    loops: list[Statement] = []
    for (low, high), alike in arrays.items():
        with b.counter(INT32) as counter:
            body = _print(b, [rules.index(place, rules.name(counter)) for place in alike])
        loops.append(for_loop(counter, low, high, body))
    lines = [write_spaced(scalars[at : at + _PER_LINE]) for at in range(0, len(scalars), _PER_LINE)]
    return [*lines, *loops]


def _inside(place: Place) -> list[Place]:
    if isinstance(place.type, Record):
        return [rules.member(copy_place(place), field.name) for field in place.type.fields]
    assert isinstance(place.type, Array)
    indices = range(place.type.low, place.type.high + 1)
    return [rules.index(copy_place(place), rules.integer(index)) for index in indices]


def fold_into(b: Builder, target: Place, variables: Iterable[Variable]) -> list[Statement]:
    """Mixes the variables into one place that the caller can see. It is for routines that may not print."""
    assert isinstance(target.type, Scalar)
    total: Expression = copy_place(target)
    for variable in variables:
        place: Place = rules.name(variable)
        while not isinstance(place.type, Scalar):
            place = b.pick(_inside(place))
        total = mix(total, _as_type(place, target.type))
    return [] if isinstance(total, Place) else [assign(b.written(target), total)]


def _as_type(value: Expression, type: Scalar) -> Expression:
    if value.type is type:
        return value
    if value.type is FLOAT64:
        value = binary(value, ">", 0.0)
    if type is BOOLEAN:
        return value if value.type is BOOLEAN else unary("odd", value)
    return to(type, unary("ord", value) if value.type is BOOLEAN else value)
