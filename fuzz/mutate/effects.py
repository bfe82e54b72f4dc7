"""Prints what a variation stores, since the judge sees only the output."""

from fuzz.edit import build
from fuzz.edit.copying import copy_place
from fuzz.edit.edit import Scope
from fuzz.mutate.draft import Draft
from fuzz.mutate.parents import stores_of
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Place, Statement, Storage, Variable
from mica.tree.types import INT64, Array, Record, Vector

_LARGEST = 2048
"""In bytes. Printing a larger variable would take most of a run."""
_UNROLLED = 4


def show_effects(draft: Draft) -> None:
    """Each routine ends by printing the variables that it stores and nothing reads.

    Other stored variables are printed only in some variations, because many optimizations need a value to be
    dead or to have one use.
    """
    stored: dict[Variable, Scope] = {}
    for point in draft.points:
        if not isinstance(point.statement, nodes.Read | nodes.For):
            for variable in stores_of(point.statement):
                stored[variable] = None if variable.storage is Storage.GLOBAL else point.scope
    bodies = [draft.program.body, *(routine.body for routine in draft.program.routines)]
    endings = {each for body in bodies for each in walk.statements(body[-3:])}
    read: set[Variable] = set()
    for site in draft.sites:
        is_copied = isinstance(site.holder, nodes.Assign) and site.node is site.holder.value
        is_operand = isinstance(site.holder, nodes.Intrinsic | nodes.Write)
        if isinstance(site.node, Place) and (site.is_value or site.parameter or is_copied or is_operand):
            read.add(variable := walk.root_variable(site.node))
            is_printed = isinstance(site.holder, nodes.Write) and site.holder in endings
            if is_printed and site.point.scope is stored.get(variable):
                stored.pop(variable, None)
    all_globals, all_locals = draft.chance(50), draft.chance(20)
    shown: dict[Scope, list[Place]] = {}
    for variable, scope in stored.items():
        is_wanted = (
            variable not in read or variable.name in draft.shown or (all_locals if scope else all_globals)
        )
        can_be_shown = (
            variable.storage not in (Storage.RESULT, Storage.VAR_PARAMETER) and not variable.ordering
        )
        if is_wanted and can_be_shown and variable.type.size <= _LARGEST:
            shown.setdefault(scope, []).append(rules.name(variable))
    for scope, places in shown.items():
        (scope or draft.program).body += _printing(draft, scope, places)


def _printing(draft: Draft, scope: Scope, places: list[Place]) -> list[Statement]:
    scalars: list[Expression] = []
    loops: list[Statement] = []
    for place in places:
        type = place.type
        if isinstance(type, Record):
            places += [rules.member(copy_place(place), member.name) for member in type.fields]
        elif not isinstance(type, Array) or isinstance(type, Vector):
            scalars.append(place)
        elif type.length <= _UNROLLED or "loops" in draft.omitted:
            indices = range(type.low, type.high + 1)[: _UNROLLED**2]
            places += [rules.index(copy_place(place), rules.integer(index)) for index in indices]
        else:
            counter = draft.declare(INT64, scope)
            body = _printing(draft, scope, [rules.index(place, rules.name(counter))])
            loops.append(build.for_loop(counter, type.low, type.high, body))
    return [build.write_spaced(scalars), *loops] if scalars else loops
