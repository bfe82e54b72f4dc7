"""Duplicates that an optimizer must merge, and near duplicates that it must leave alone."""

from fuzz.edit.build import assign, binary, unary, when
from fuzz.edit.copying import copy, copy_place
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.scope import Purity, parts
from fuzz.generate.grammar.productions import calls
from fuzz.generate.grammar.productions.integers import operand
from fuzz.generate.grammar.productions.places import IN_MEMORY
from fuzz.generate.grammar.productions.statements import ordered_access, whole_copy
from fuzz.generate.grammar.transforms.duplicates import duplicate
from mica.semantics import rules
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
        pool = b.scope.writable.get(place.type, [])
        near = [part for part in pool if part[0] is root or _may_alias(part[0], root)]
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


def _around(
    b: Builder, first: Statement, value: Expression, second: Expression, percent: int
) -> list[Statement]:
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
    return _around(b, b.use(value), value, duplicate(b, value), 40)


@production("repeated_call", STATEMENT, 5, "duplicates", "routines")
def repeated_call(b: Builder) -> list[Statement] | None:
    """Two equal calls, often with a store between them to something that the callee reads."""
    callee = calls.choose_callee(b, (*b.integer_types, FLOAT64, BOOLEAN))
    if callee is None or callee in b.scope.cycle:
        return None
    with b.shallow():
        value = calls.call(b, callee)
    inside = [
        node for statement in walk.statements(callee.routine.body) for node in walk.own_expressions(statement)
    ]
    seen = [
        rules.name(node.variable)
        for node in walk.expressions(inside)
        if isinstance(node, nodes.Name) and node.variable.storage is Storage.GLOBAL
        if b.scope.can_write(node.variable)
    ]
    read: Expression = value
    if seen and b.chance(70):
        whole = b.pick(seen)
        read = b.follow(whole, b.pick([path for type, path in parts(whole.type) if isinstance(type, Scalar)]))
    return _around(b, b.use(value), read, duplicate(b, value), 65)


@production("repeated_random", STATEMENT, 14, "duplicates", "random", leaf=True)
def repeated_random(b: Builder) -> list[Statement] | None:
    """Two calls of `random` that are written alike, and must not be merged."""
    if b.scope.effects is not Purity.ANY:
        return None
    with b.shallow():
        value = unary("random", b.ranged(50, 100))
    return (
        b.use_all([value, copy(value)]) if b.chance(60) else _around(b, b.use(value), value, copy(value), 20)
    )


@production("reload", STATEMENT, 8, "duplicates")
def reload(b: Builder) -> list[Statement] | None:
    """A load or a store, something in between, and a load of the same place."""
    type = b.scalar_type()
    pool = [part for part in b.scope.readable.get(type, ()) if part[1] or part[0].storage in IN_MEMORY]
    if not pool:
        return None
    with b.shallow():
        place = b.reach(b.pick(pool))
    if b.scope.can_write(walk.root_variable(place)) and b.chance(50):
        first: Statement = assign(b.written(place), b.value(type))
    else:
        first = b.use(place)
    return _around(b, first, place, copy(place), 90)


@production("duplicates_on_arms", STATEMENT, 5, "duplicates")
def duplicates_on_arms(b: Builder) -> list[Statement]:
    """The same expression on both arms and after them. None dominates another, so none may be reused."""
    with b.shallow(1):
        value = b.value(b.scalar_type())
    otherwise = [b.use(duplicate(b, value))] if b.chance(50) else []
    b.budget -= 1 + len(otherwise)
    return [nodes.If(b.condition(), [b.use(value)], otherwise), b.use(duplicate(b, value))]


@production("repeated_test", STATEMENT, 6, "duplicates")
def repeated_test(b: Builder) -> list[Statement]:
    """A test that an earlier one decides, or nearly: inside either of its arms, or after them."""
    with b.shallow(1):
        condition = b.condition()
    outer = when(condition, b.body(1))
    inner = nodes.If(duplicate(b, condition), b.body(1), b.body(1) if b.chance(40) else [])
    built: list[Statement] = [outer]
    b.pick((outer.then, outer.then, outer.otherwise, built)).append(inner)
    return built
