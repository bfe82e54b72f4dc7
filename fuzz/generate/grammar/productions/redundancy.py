"""Duplicates that an optimizer must merge, and near duplicates that it must leave alone."""

from fuzz.edit.build import assign, binary, unary, when
from fuzz.edit.copying import copy, copy_place
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.scope import Purity
from fuzz.generate.grammar.productions import calls
from fuzz.generate.grammar.productions.integers import operand
from fuzz.generate.grammar.productions.places import IN_MEMORY
from fuzz.generate.grammar.productions.statements import ordered_access, whole_copy
from fuzz.generate.grammar.transforms.duplicates import duplicate
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Place, Statement, Storage
from mica.tree.types import BOOLEAN, FLOAT64, INTEGERS, Scalar

STATEMENT = Symbol.STATEMENT


def _recent_duplicate(b: Builder, types: tuple[Scalar, ...]) -> Expression | None:
    """A copy of a recent expression, which may be on another arm, in an ended loop, or before some stores."""
    scope = b.scope
    recent = [(node, cost) for node, cost in scope.recent if node.type in types and cost * scope.rounds < 60]
    if not recent:
        return None
    node, cost = b.pick(recent)
    if scope.cycle and any(isinstance(part, nodes.Call) for part in walk.expressions([node])):
        return None
    scope.cost += cost * scope.rounds
    return duplicate(b, node)


@production("integer_duplicate", Symbol.INTEGER, 14, "duplicates")
def integer_duplicate(b: Builder, type: Scalar) -> Expression | None:
    return _recent_duplicate(b, INTEGERS)


@production("float_duplicate", Symbol.FLOAT, 16, "duplicates")
def float_duplicate(b: Builder) -> Expression | None:
    return _recent_duplicate(b, (FLOAT64,))


@production("boolean_duplicate", Symbol.BOOLEAN, 18, "duplicates")
def boolean_duplicate(b: Builder) -> Expression | None:
    return _recent_duplicate(b, (BOOLEAN,))


def interference(b: Builder, value: Expression) -> list[Statement]:
    """Statements that change what the expression reads, or only look as if they might."""
    places = [
        part
        for part in walk.expressions([value])
        if isinstance(part, Place) and isinstance(part.type, Scalar)
    ]
    if not places:
        return b.body(1)
    place = b.pick(places)
    built: list[Statement] | None = None
    match b.choices.below(8):
        case 0 if b.scope.can_write(walk.root_variable(place)):
            built = [assign(b.written(copy_place(place)), b.value(place.type))]
        case 1 | 2 if callee := calls.choose_callee(b):
            built = [calls.call_statement(b, callee, place if calls.can_pass(b, place) else None)]
        case 3:
            built = ordered_access(b) or whole_copy(b)
        case 4:
            return b.body(1)
    if built is None:
        # Another name, field or index of the same type: the store may or may not hit the place.
        root = walk.root_variable(place)
        candidates = b.scope.writable.get(place.type, [])
        near = [part for part in candidates if part[0] is root or _may_alias(part[0], root)]
        target = b.written(b.reach(b.pick(near))) if near else b.target(place.type)
        with b.shallow(1):
            built = [assign(target, b.value(place.type))]
    b.budget -= len(built)
    if b.chance(20):
        built = [when(b.condition(), built)]
    return built


def _may_alias(first: nodes.Variable, second: nodes.Variable) -> bool:
    storages = {first.storage, second.storage}
    return Storage.VAR_PARAMETER in storages and storages.issubset(IN_MEMORY)


def _around(b: Builder, value: Expression, second: Expression, percent: int) -> list[Statement]:
    """Uses the value and then its duplicate, and with this chance puts interference between them."""
    first = b.use(value)
    middle = interference(b, value) if b.chance(percent) else []
    b.budget += len(middle)
    last = b.use(second)
    if b.chance(15):
        b.budget -= 1
        last = when(b.condition(), [last])
    return [first, *middle, last]


@production("duplicate_pair", STATEMENT, 8, "duplicates")
def duplicate_pair(b: Builder) -> list[Statement]:
    type = b.scalar_type()
    with b.shallow(1):
        if type.is_integer and b.chance(70):
            value: Expression = binary(operand(b, type), b.pick(b.operators(type)), b.integer(type))
        else:
            value = b.value(type)
    return _around(b, value, duplicate(b, value), 40)


@production("repeated_random", STATEMENT, 14, "duplicates", "random", leaf=True)
def repeated_random(b: Builder) -> list[Statement] | None:
    """Two calls of `random` that are written alike, and must not be merged."""
    if b.scope.effects is not Purity.ANY:
        return None
    with b.shallow():
        value = unary("random", b.ranged(50, 100))
    return b.use_all([value, copy(value)]) if b.chance(60) else _around(b, value, copy(value), 20)
