"""Outlined calls that read or write what the code around them uses."""

from fuzz.edit.build import assign, binary, mix, unary, when
from fuzz.edit.copying import copy, copy_place
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.grammar.productions.places import IN_MEMORY
from fuzz.generate.grammar.productions.redundancy import interference
from fuzz.generate.grammar.transforms.outline import outlined
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Operator, Place, Statement
from mica.tree.types import BOOLEAN, FLOAT64, Scalar

STATEMENT = Symbol.STATEMENT


def _stored_place(b: Builder, *, part_only: bool = False) -> Place | None:
    """A scalar that this scope may write, and that lives in memory."""
    candidates = [
        (variable, path)
        for type, found in b.scope.writable.items()
        if isinstance(type, Scalar)
        for variable, path in found
        if not variable.ordering
        if path or (not part_only and variable.storage in IN_MEMORY)
    ]
    with b.shallow(-1):
        return b.reach(b.pick(candidates)) if candidates else None


def _change(b: Builder, place: Place) -> nodes.Assign:
    """Builds a store that is sure to change the place's value."""
    changed: Expression
    if place.type is BOOLEAN:
        changed = unary("not", copy(place))
    elif place.type is FLOAT64:
        changed = binary(1.25, "-", copy(place))
    else:
        changed = binary(copy(place), "xor", b.between(1, 7))
    return assign(b.written(copy_place(place)), changed)


def _between(b: Builder, place: Place) -> list[Statement]:
    if b.chance(30):
        budget = b.budget
        return b.pay_for(interference(b, place), budget)
    if b.chance(25) and (call := _changing_call(b, place)):
        return [nodes.Invoke(call)]
    return [_change(b, place)]


def _changing_call(b: Builder, place: Place) -> nodes.Call | None:
    """A call that changes the place, and gives something of its type."""
    return outlined(b, copy(place), [_change(b, place)]) if "routines" in b.features else None


@production("read_around_a_store", STATEMENT, 26, "duplicates", leaf=True)
def read_around_a_store(b: Builder) -> list[Statement] | None:
    """Reads a place before and after a store, directly or by a call that is given its whole variable."""
    place = _stored_place(b, part_only=b.chance(60))
    if place is None:
        return None
    value = copy(place)
    if "routines" in b.features and b.chance(65):
        value = outlined(b, value, copies=not isinstance(place, nodes.Name) and b.chance(50)) or value
    if isinstance(place, nodes.Name) or b.chance(65):
        return [b.use(value), *_between(b, place), b.use(copy(value))]
    zeros = rules.name(b.declare(place.base.type, hidden=True))
    return [_change(b, place), b.use(value), assign(copy_place(place.base), zeros), b.use(copy(value))]


@production("delayed_use", STATEMENT, 16, leaf=True)
def delayed_use(b: Builder) -> list[Statement] | None:
    """A value is taken before a store, and needed only after it, and only on some paths."""
    place = _stored_place(b)
    if place is None or b.scope.callee is None:
        return None
    value = copy(place)
    if "routines" in b.features and b.chance(60):
        value = outlined(b, value) or value
    held = rules.name(b.declare(place.type, "w", hidden=True))
    b.budget -= 1
    with b.shallow():
        later = when(b.condition(), [b.use(copy(held))])
    return [assign(held, value), *_between(b, place), later]


@production("order_of_evaluation", STATEMENT, 16, "routines", leaf=True)
def order_of_evaluation(b: Builder) -> list[Statement] | None:
    """A call changes a place that the same statement has read, or is about to."""
    place = _stored_place(b)
    call = place and _changing_call(b, place)
    if not place or not call:
        return None
    assert isinstance(place.type, Scalar)
    match b.choices.below(4):
        case 0 | 1 if place.type.is_integer:
            amount = binary(call, "and", 1)
            step = rules.increment(copy_place(place), b.pick((Operator.ADD, Operator.SUBTRACT)), amount)
            return [step, b.use(copy(place))]
        case 2:
            return b.use_all([copy(place), call, copy(place)])
    total = mix(*b.choices.sample([copy(place), call], 2))
    return [b.use((outlined(b, total) if b.chance(50) else None) or total)]


@production("nested_calls", STATEMENT, 5, "routines", leaf=True)
def nested_calls(b: Builder) -> list[Statement] | None:
    """An argument is a call too, and each takes an array or a record of one type by value."""
    first = _stored_place(b, part_only=True)
    if first is None:
        return None
    root = walk.root_variable(first)
    others = [part[0] for part in b.scope.readable.get(root.type, ()) if not part[1] and part[0] is not root]
    second = copy_place(first)
    name = next(node for node in walk.expressions([second]) if isinstance(node, nodes.Name))
    name.variable = b.pick(others) if others else b.declare(root.type, hidden=True)
    change = _change(b, first)
    inner = outlined(b, second, copies=True)
    outer = inner and outlined(b, mix(inner, first), copies=True)
    return [change, b.use(outer)] if outer else None
