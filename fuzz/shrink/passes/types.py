"""Passes that simplify types."""

import math
from collections.abc import Iterator
from dataclasses import replace

from fuzz.edit import build
from fuzz.edit.declarations import scopes
from fuzz.edit.edit import Edit, Proposal
from fuzz.shrink.candidates.view import View
from fuzz.shrink.order import PLAIN_TYPES
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Storage, Variable
from mica.tree.types import BOOLEAN, INT32, INT64, SCALARS, Array, Record, Scalar, Type, Vector

_PLAINEST_FIRST = [type for name in PLAIN_TYPES for type in SCALARS if type.name == name]


def collapse(view: View) -> Iterator[Proposal]:
    """Replace an array by its element, a record by one field, or each part that is used by a variable."""
    for type in _types_in(view):
        if isinstance(type, Array):
            yield Edit(collapsed={type: type.element})
        elif isinstance(type, Record):
            used = [
                e.field.type for e in view.expressions if isinstance(e, nodes.Member) and e.base.type is type
            ]
            for kept in dict.fromkeys(used or [INT32]):
                yield Edit(collapsed={type: kept})
    for variable, scope in view.variables.items():
        if not isinstance(variable.type, Scalar) and variable.storage in (Storage.GLOBAL, Storage.LOCAL):
            edit = Edit()
            scalars: dict[int, Variable] = {}
            for part in view.expressions:
                scalar_part = isinstance(part, nodes.Index | nodes.Member) and isinstance(part.type, Scalar)
                if scalar_part and walk.root_variable(rules.place(part)) is variable:
                    fresh = Variable(variable.name, part.type, variable.storage)
                    scalar = scalars.setdefault(view.fingerprints.of_expression(part), fresh)
                    edit.expressions[part], edit.homes[scalar] = rules.name(scalar), scope
            yield edit


def remove_fields(view: View) -> Iterator[Proposal]:
    used = {expression.field for expression in view.expressions if isinstance(expression, nodes.Member)}
    records = [type for type in _types_in(view) if isinstance(type, Record)]
    yield [Edit(removed={member}) for record in records for member in record.fields if member not in used]


def write_out_names(view: View) -> Iterator[Proposal]:
    """Replace named constants and named types by their definitions."""
    declared = [one for _, declarations in scopes(view.program) for one in declarations]
    yield [
        Edit(removed={one})
        for one in declared
        if isinstance(one, nodes.Constant) and math.isfinite(one.value)
    ]
    yield from (Edit(removed={one}) for one in declared if isinstance(one, nodes.TypeName))


def unify(view: View) -> Iterator[Proposal]:
    """Give integer variables one type, so that they share a declaration and need no casts."""
    present = [type for type in _PLAINEST_FIRST if type.is_integer and type in _types_in(view)]
    if len(present) > 1:
        for kept in present:
            yield Edit(types=dict.fromkeys(present, kept), regrouped={None, *view.program.routines})
    for variable, scope in view.variables.items():
        for kept in present if variable.type in present else ():
            if kept is not variable.type:
                yield Edit(redeclared={variable: replace(variable, type=kept)}, regrouped={scope})


def simplify(view: View) -> Iterator[Proposal]:
    for type in _types_in(view):
        if isinstance(type, Array) and not isinstance(type, Vector):
            yield from _smaller_arrays(view, type)
        elif isinstance(type, Scalar) and type is not BOOLEAN:
            for plainer in INT32, INT64:
                if _PLAINEST_FIRST.index(plainer) < _PLAINEST_FIRST.index(type):
                    yield Edit(types={type: plainer})


def _smaller_arrays(view: View, array: Array) -> Iterator[Edit]:
    """Give an array smaller bounds, and adjust its literal indices to match."""
    indices = [e.index for e in view.expressions if isinstance(e, nodes.Index) and e.base.type == array]
    fixed = [index for index in indices if isinstance(index, nodes.Literal)]
    values = sorted({int(index.value) for index in fixed})
    packed: dict[Expression, Expression] = {
        index: build.literal(values.index(int(index.value)), INT64) for index in fixed
    }
    shifted: dict[Expression, Expression] = {
        index: build.literal(offset, INT64)
        for index in fixed
        if INT64.low <= (offset := index.value - array.low) <= INT64.high
    }
    for high, moved in (max(0, len(values) - 1), packed), (1, {}), (array.length - 1, shifted):
        yield Edit(types={array: Array(0, high, array.element)}, expressions=moved)
    if array.length > 1:
        yield Edit(types={array: Array(array.low, array.low + array.length // 2 - 1, array.element)})


def _types_in(view: View) -> list[Type]:
    """Return the types that the program uses, each before the types of its parts."""
    found: dict[Type, None] = {}
    pending = [variable.type for variable in view.variables]
    pending += [e.type for e in view.values if isinstance(e, nodes.Convert)]
    for type in pending:
        if type not in found:
            found[type] = None
            if isinstance(type, Array):
                pending.append(type.element)
            elif isinstance(type, Record):
                pending += [member.type for member in type.fields]
    return list(found)
