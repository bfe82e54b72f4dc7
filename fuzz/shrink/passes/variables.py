"""Passes that remove, merge, move and rename variables and other declarations."""

from collections.abc import Iterator
from dataclasses import replace

from fuzz.edit.copying import LARGEST_TO_COPY, copy
from fuzz.edit.edit import Edit, Proposal
from fuzz.edit.naming import canonical_names
from fuzz.shrink.candidates.view import View
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Storage, Variable
from mica.tree.types import Scalar

_MOST_PARTNERS = 3
_PLAIN = (Storage.GLOBAL, Storage.LOCAL)


def remove_unused(view: View) -> Iterator[Proposal]:
    yield Edit(names={view.program: ""})
    yield [Edit(removed={unused}) for unused in view.unused if not isinstance(unused, nodes.Label)]
    yield [Edit(removed={ahead}) for ahead in view.program.declarations if isinstance(ahead, nodes.Forward)]


def substitute(view: View) -> Iterator[Proposal]:
    """Remove an assignment, and put its value in place of the loads up to the next assignment."""
    for scope in (None, *view.program.routines):
        order = list(walk.statements(view.body(scope)))
        for position in reversed(range(len(order))):
            store = order[position]
            if not isinstance(store, nodes.Assign) or view.sizes[store.value] > LARGEST_TO_COPY:
                continue
            loads = _loads_after(view, store, order[position + 1 :])
            if not loads:
                continue
            value, type = copy(store.value), store.target.type
            yield Edit(statements={store: ()}, expressions=dict.fromkeys(loads, value))
            if isinstance(type, Scalar) and type.is_integer and rules.as_written(value).type is not type:
                cast = nodes.Convert(type, nodes.Conversion.CAST, value)
                yield Edit(statements={store: ()}, expressions=dict.fromkeys(loads, cast))


def merge(view: View) -> Iterator[Proposal]:
    """Replace a variable by another of a similar type."""
    for gone in reversed(view.variables):
        if gone.storage in _PLAIN and view.mentions[gone]:
            users = {view.scope_of(name) for name in view.mentions[gone]}
            partners = [
                other
                for other, scope in view.variables.items()
                if other is not gone and _alike(gone, other) and (scope is None or users == {scope})
            ]
            partners.sort(key=lambda other: other.type != gone.type)
            for staying in partners[:_MOST_PARTNERS]:
                yield Edit(substitutions={gone: rules.name(staying)})


def move(view: View) -> Iterator[Proposal]:
    """Turn locals into globals, or the reverse, where that saves a `var` or a type."""
    yield Edit(regrouped={None, *view.program.routines})
    for routine in view.program.routines:
        if routine.declarations:
            yield Edit(homes=dict.fromkeys(routine.declarations))
        own = [
            variable
            for variable, names in view.mentions.items()
            if variable.storage is Storage.GLOBAL
            and not variable.ordering
            and all(view.scope_of(name) is routine for name in names)
        ]
        if own:
            yield Edit(homes=dict.fromkeys(own, routine))
    for variable, scope in view.variables.items():
        if scope and variable.storage is Storage.LOCAL:
            yield Edit(homes={variable: None})


def drop_orderings(view: View) -> Iterator[Proposal]:
    ordered = [variable for variable in view.variables if variable.ordering]
    yield [Edit(redeclared={variable: replace(variable, ordering=None)}) for variable in ordered]
    for variable in ordered:
        yield Edit(redeclared={variable: replace(variable, ordering=nodes.Ordering.VOLATILE)})


def rename(view: View) -> Iterator[Proposal]:
    names = canonical_names(view.program)
    yield [Edit(names={named: name}) for named, name in names.items() if named.name != name]


def _loads_after(view: View, store: nodes.Assign, later: list[nodes.Statement]) -> list[nodes.Expression]:
    place = view.fingerprints.of_expression(store.target)
    loads: list[nodes.Expression] = []
    for statement in later:
        parts = walk.expressions(walk.own_expressions(statement))
        same = [part for part in parts if view.fingerprints.of_expression(part) == place]
        loads += [part for part in same if isinstance(part, nodes.Place) and part not in view.stored]
        if not view.stored.isdisjoint(same):
            break
    return loads


def _alike(one: Variable, other: Variable) -> bool:
    if isinstance(one.type, Scalar) and isinstance(other.type, Scalar):
        return one.type is other.type or (one.type.is_integer and other.type.is_integer)
    return type(one.type) is type(other.type)
