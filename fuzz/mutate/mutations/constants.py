"""Mutations of constants. A rule that is right for 8 is often wrong for 0, -1 or the end of a type."""

from collections.abc import Callable

from fuzz.edit import build
from fuzz.edit.copying import copy
from fuzz.edit.edit import Edit
from fuzz.mutate.draft import Draft, Site
from fuzz.mutate.registry import mutation
from mica.reference.arithmetic import wrap
from mica.tree import nodes
from mica.tree.nodes import Literal, Number
from mica.tree.operators import COMPARISONS, SHIFTS
from mica.tree.types import BOOLEAN, FLOAT64, Array


def _value(site: Site) -> Number:
    assert isinstance(site.node, Literal)
    return site.node.value


def _literals(draft: Draft) -> list[Site]:
    return [each for each in draft.sites if isinstance(each.node, Literal) and each.type is not BOOLEAN]


def _literal(draft: Draft) -> Site:
    """One that is only printed decides nothing."""
    return draft.site(
        lambda each: isinstance(each.node, Literal) and not isinstance(each.holder, nodes.Write)
    )


def _other_number(draft: Draft, site: Site, old: Number) -> Number:
    """A number that suits the site: a shift's count, an index, a loop's bound or any operand."""
    type, holder = site.type, site.holder
    if type is BOOLEAN:
        return 1 - old
    if isinstance(holder, nodes.Binary) and holder.operator in SHIFTS and holder.right is site.node:
        return draft.numbers().count(holder.type)
    if isinstance(holder, nodes.Index) and isinstance(array := holder.base.type, Array):
        return draft.pick(
            (
                array.low,
                array.high,
                array.low - 1,
                array.high + 1,
                *[draft.between(array.low, array.high)] * 3,
            )
        )
    if draft.chance(85 if isinstance(holder, nodes.For) else 35):
        half = old / 2 if type is FLOAT64 else old // 2
        near = draft.pick(
            (old + 1, old - 1, old + 1, old - 1, -old, -old, old * 2, half, 0, old + draft.between(-4, 4))
        )
        return near if type is FLOAT64 or draft.chance(15) else wrap(int(near), type)
    return draft.number(type)


def _set(site: Site, value: Number) -> None:
    site.replace(build.literal(value, site.type))


def _map_labels(draft: Draft, change: Callable[[int], Number]) -> None:
    for point in draft.points:
        for arm in point.statement.arms if isinstance(point.statement, nodes.Case) else ():
            arm.ranges = [(int(change(low)), int(change(high))) for low, high in arm.ranges]


@mutation(24)
def constant(draft: Draft) -> None:
    site = _literal(draft)
    _set(site, _other_number(draft, site, _value(site)))


@mutation(10)
def constant_everywhere(draft: Draft) -> None:
    """Every copy of a constant changes, and those that seem derived from it follow."""
    site = _literal(draft)
    type, old = site.type, _value(site)
    new = _other_number(draft, site, old)
    changes = {old: new}
    if type.is_integer and abs(old) > 1 and draft.chance(70):
        bits = site.holder.type.bits if isinstance(site.holder, nodes.Binary) else type.bits
        changes = {bits - old: bits - new, old - 1: new - 1, old + 1: new + 1, -old: -new} | changes
    for each in _literals(draft) if type is not BOOLEAN else [site]:
        if each.type.is_integer == type.is_integer and _value(each) in changes:
            value = changes[_value(each)]
            _set(each, wrap(int(value), each.type) if type.is_integer else value)
    if type.is_integer:
        _map_labels(draft, lambda label: changes.get(label, label))


@mutation(7)
def move_to_limit(draft: Draft) -> None:
    """Bounds, first values and `case` labels move together to a limit of their type, or apart to both."""

    def is_position(site: Site) -> bool:
        holder = site.holder
        is_compared = isinstance(holder, nodes.Binary) and holder.operator in COMPARISONS
        return is_compared or isinstance(holder, nodes.Assign | nodes.For)

    positions = dict.fromkeys(filter(is_position, _literals(draft)))
    site = draft.site(
        lambda each: (
            each in positions
            or (isinstance(each.holder, nodes.Case) and each.holder.arms and each.type.is_integer)
        )
    )
    type = site.type
    anchor = (
        draft.pick(draft.pick(site.holder.arms).ranges)[draft.chance(50)]
        if isinstance(site.holder, nodes.Case)
        else _value(site)
    )
    limits = (
        (2**53, -(2**53), 2**31, 2**63)
        if type is FLOAT64
        else (type.high, type.high, type.low, type.high // 2 + 1, 0)
    )
    distance = draft.pick(limits) - anchor + draft.pick((0, 0, 0, 1, -1))
    stretches = type.is_integer and draft.chance(35)
    ends = sorted(_value(each) for each in positions if each.point is site.point) or [anchor]

    def moved(value: Number) -> Number:
        if stretches:
            return type.high if value >= ends[-1] else type.low if value <= ends[0] else value
        return value + distance if type is FLOAT64 else min(max(value + distance, type.low), type.high)

    for each in positions:
        if each.type is type and (
            each.point is site.point if stretches else each.point.scope is site.point.scope
        ):
            value = moved(_value(each))
            is_hidden = stretches and draft.chance(35)
            each.replace(draft.new_input(type, [value]) if is_hidden else build.literal(value, type))
    if isinstance(site.holder, nodes.Case):
        _map_labels(draft, moved)


@mutation(5)
def constant_to_input(draft: Draft) -> None:
    site = _literal(draft)
    new = draft.new_input(site.type, [_value(site)])
    copies = [each for each in _literals(draft) if (each.type, _value(each)) == (site.type, _value(site))]
    for each in copies if copies and draft.chance(30) else [site]:
        each.replace(copy(new))


@mutation(5)
def input_to_constant(draft: Draft) -> None:
    """A variable becomes a constant: in one use, in all of them, or by a store before a use."""
    site = draft.site(lambda each: each.is_value and isinstance(each.node, nodes.Name))
    assert isinstance(site.node, nodes.Name)
    variable, type = site.node.variable, site.type
    usual = draft.familiar(variable)
    value = usual if draft.chance(30) else _other_number(draft, site, usual)
    if draft.chance(50):
        site.point.put(build.assign(variable, build.literal(value, type)))
        return
    uses = [
        each for each in draft.sites if each.is_value and getattr(each.node, "variable", None) is variable
    ]
    for each in uses if draft.chance(40) else [site]:
        new = build.literal(value, type)
        each.replace(build.to(type, new) if type.is_integer and draft.chance(50) else new)


@mutation(10, "arrays")
def resize_array(draft: Draft) -> None:
    """An array gets other bounds. The constants that were its bounds usually follow."""
    old = draft.site(lambda each: type(each.node.type) is Array and each.node.type.size < 4096).node.type
    assert isinstance(old, Array)
    low = draft.pick((0, 1, -1, -old.length // 2, old.low + 1)) if draft.chance(35) else old.low
    lengths = (
        old.length + 1,
        old.length - 1,
        old.length,
        2 * old.length,
        draft.between(1, 17),
        draft.pick((32, 33, 64, 256)),
    )
    new = Array(low, low + max(1, draft.pick(lengths)) - 1, old.element)
    changes: dict[Number, int] = {old.length: new.length, old.high + 1: new.high + 1, old.high: new.high}
    edit = Edit(types={old: new})
    for each in _literals(draft) if draft.chance(70) else ():
        if each.type.is_integer and _value(each) in changes:
            edit.expressions[each.node] = build.literal(changes[_value(each)], each.type)
        elif _value(each) == old.low and isinstance(each.holder, nodes.For | nodes.Index):
            edit.expressions[each.node] = build.literal(new.low, each.type)
    draft.apply(edit)
