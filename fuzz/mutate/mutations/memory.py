"""Mutations of stores and of where variables live. A rule must notice what happens between two statements."""

from fuzz.edit import build
from fuzz.edit.copying import copy, copy_place
from fuzz.edit.edit import Edit
from fuzz.mutate.draft import Draft, Point, Site, is_small
from fuzz.mutate.mutations.routines import outlined
from fuzz.mutate.registry import mutation
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Literal, Ordering, Place, Statement, Storage
from mica.tree.types import BOOLEAN, FLOAT64, Array, Scalar


def _is_place(site: Site) -> bool:
    return isinstance(site.node, Place) and not isinstance(site.holder, nodes.Read) and is_small(site.node)


def _is_in_memory(site: Site) -> bool:
    if isinstance(site.node, nodes.Name) and isinstance(site.node.type, Scalar):
        return not site.point.is_driver and site.node.variable.storage in (
            Storage.GLOBAL,
            Storage.VAR_PARAMETER,
        )
    return isinstance(site.node, Place) and not site.point.is_driver


def _overlapping(draft: Draft, point: Point, place: Place) -> Place:
    """The place itself, another part of its variable, or a place that could be another name for it."""
    match draft.choices.below(8):
        case 0 if not isinstance(place, nodes.Name):
            return copy_place(place.base)
        case 1 | 2:
            return draft.part(point, rules.name(walk.root_variable(place)), place.type)
        case 3:
            return draft.place(point, place.type)
    return copy_place(place)


def _store_to(draft: Draft, point: Point, place: Place) -> Statement:
    if not isinstance(place.type, Scalar):
        if draft.chance(40):
            return build.assign(place, draft.place(point, place.type))
        place = draft.part(point, place)
    type = build.scalar_type(place)
    if draft.chance(45):
        changed = (
            build.unary("not", copy(place))
            if type is BOOLEAN
            else build.binary(
                copy(place), "+" if type is FLOAT64 else draft.pick(("+%", "-%")), draft.between(1, 3)
            )
        )
        return build.assign(place, changed)
    return build.assign(place, draft.value(point, type))


def _load_of(draft: Draft, point: Point, place: Place) -> Statement:
    """It seldom prints, since output is a barrier that keeps many rules from firing."""
    if not isinstance(place.type, Scalar):
        return build.assign(draft.declare(place.type, point.scope), place)
    if draft.chance(30):
        return nodes.Write([place])
    value = (
        outlined(draft, point, [], place) if "routines" not in draft.omitted and draft.chance(50) else place
    )
    total = draft.declare(place.type, point.scope)
    draft.shown.add(total.name)
    return build.assign(total, build.mix(rules.name(total), value) if point.loop else value)


def _disturbance(draft: Draft, point: Point, place: Place) -> Statement:
    """A statement that writes the place or a neighbour, or reads it: directly, under a test or in a call."""
    place = _overlapping(draft, point, place)
    if draft.chance(22):
        return _load_of(draft, point, place)
    statement = _store_to(draft, point, place)
    if draft.chance(12):
        return build.when(draft.condition(point), [statement])
    if "routines" not in draft.omitted and draft.chance(30):
        return nodes.Invoke(outlined(draft, point, [statement]))
    return statement


@mutation(20)
def add_store(draft: Draft) -> None:
    """A store, a load or a call comes between two statements, and concerns a place that one of them uses."""
    in_memory = draft.chance(60) and any(map(_is_in_memory, draft.sites))
    site = draft.site(lambda each: _is_place(each) and (_is_in_memory(each) or not in_memory))
    point = site.point
    if draft.chance(35):
        point = draft.pick(
            [
                each
                for each in draft.points
                if each.scope is point.scope and abs(each.number - point.number) <= 3
            ]
        )
    point.put(_disturbance(draft, point, rules.place(site.node)), after=draft.chance(55))


@mutation(7)
def name_subexpression(draft: Draft) -> None:
    """A value is computed earlier into a variable. Its operands may be overwritten before it is used."""
    site = draft.site(lambda each: each.is_value and not isinstance(each.node, Literal))
    point = site.point.outer if site.point.outer and draft.chance(20) else site.point
    places = [each for each in walk.expressions([site.node]) if isinstance(each, Place) and is_small(each)]
    between = [_disturbance(draft, point, draft.pick(places))] if places and draft.chance(65) else []
    variable = draft.declare(site.type, point.scope)
    site.replace(rules.name(variable))
    point.put(build.assign(variable, site.node), *between)
    if not between:
        point.put(nodes.Write([rules.name(variable)]), after=True)


@mutation(4, "routines")
def operand_with_effect(draft: Draft) -> None:
    """An operand comes from a function that also prints or stores, so its place in the order matters."""
    site = draft.value_site()
    places = draft.near(site.point, _is_place)
    effect = (
        _store_to(draft, site.point, copy_place(rules.place(places[0].node)))
        if places and draft.chance(55)
        else nodes.Write(["!"])
    )
    site.replace(outlined(draft, site.point, [effect], site.node))


@mutation(9)
def other_place(draft: Draft) -> None:
    """A store, a copy or an argument takes another variable or element. Or two variables become one."""
    site = draft.site(
        lambda each: (
            _is_place(each)
            and not isinstance(each.holder, nodes.For)
            and not (each.is_value and isinstance(each.node, nodes.Name))
        )
    )
    place = rules.place(site.node)
    if isinstance(place, nodes.Name) and draft.chance(35):
        same = (
            each.node
            for each in draft.sites
            if each.point.scope is site.point.scope and getattr(each.node, "variable", None) is place.variable
        )
        draft.apply(Edit(expressions=dict.fromkeys(same, draft.place(site.point, place.type))))
        return
    other = draft.part(site.point, rules.name(walk.root_variable(place)), place.type)
    site.replace(
        other
        if other.type == place.type and not isinstance(place, nodes.Name) and draft.chance(60)
        else draft.place(site.point, place.type)
    )


@mutation(4)
def other_storage(draft: Draft) -> None:
    """A local becomes a global, a global becomes volatile or atomic, or a scalar becomes an element."""
    site = draft.site(
        lambda each: isinstance(each.node, nodes.Name) and each.node.variable.storage is not Storage.RESULT
    )
    variable, scope = walk.root_variable(rules.place(site.node)), site.point.scope
    is_parameter = scope is not None and variable in scope.parameters
    new = draft.declare(
        variable.type, None if variable.storage is Storage.GLOBAL or draft.chance(70) else scope
    )
    place: Place = rules.name(new)
    if isinstance(variable.type, Scalar) and new.storage is Storage.GLOBAL and draft.chance(35):
        new.ordering = draft.pick([each for each in Ordering if each not in draft.omitted])
    elif "arrays" not in draft.omitted and (variable.storage is new.storage or draft.chance(25)):
        new.type = Array(0, draft.between(1, 3), variable.type)
        place = rules.index(rules.name(new), rules.integer(draft.between(0, 1)))
    draft.usual[new.name] = draft.usual.get(variable.name, [])
    if scope and is_parameter:
        uses = (each.node for each in draft.sites if getattr(each.node, "variable", None) is variable)
        draft.apply(
            Edit(
                expressions=dict.fromkeys(uses, place),
                bodies={scope: [build.assign(place, variable), *scope.body]},
            )
        )
    else:
        draft.apply(Edit(substitutions={variable: place}))


@mutation(2)
def register_pressure(draft: Draft) -> None:
    """Many values stay alive across some statements, so that their own values are spilled."""
    point = draft.point(lambda each: each.scope and not each.outer)
    values = draft.near(
        point, lambda each: each.is_value and each.type is not BOOLEAN and isinstance(each.node, nodes.Name)
    )
    value = draft.pick(values)
    variables = [draft.declare(value.type, point.scope) for _ in range(draft.pick((5, 6, 9, 13)))]
    point.body[:0] = [
        build.assign(each, build.binary(copy(value.node), "+" if value.type is FLOAT64 else "xor", at + 1))
        for at, each in enumerate(variables)
    ]
    point.body.append(build.write_spaced([rules.name(each) for each in variables]))
    if "routines" not in draft.omitted and draft.chance(60):
        point.put(nodes.Invoke(outlined(draft, point, [nodes.Write(["!"])])), after=draft.chance(50))
