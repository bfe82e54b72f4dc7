"""Mutations that bring in code from the generator or from another program."""

from collections.abc import Iterator
from contextlib import contextmanager

from fuzz.edit import build
from fuzz.edit.edit import Edit
from fuzz.generate.grammar import resume
from fuzz.mutate.draft import Declined, Draft, Point, is_small
from fuzz.mutate.parents import flatten_declarations, names_in, stores_of, tree_of, variables_in
from fuzz.mutate.registry import mutation
from mica.tree import nodes, walk
from mica.tree.operators import Sort
from mica.tree.types import Record, Scalar, contained_types

_LONGEST_DONOR = 3_000
"""In characters."""
_MOST_SPLICED = 8
"""In statements."""


@contextmanager
def _builder(draft: Draft, point: Point) -> Iterator[resume.Resumed]:
    gap = resume.Point(point.scope, point.body, point.body.index(point.statement))
    builder = resume.Resumed(draft.choices, draft.profile, draft.program, gap)
    builder.taken_names |= draft.names
    yield builder
    builder.finish(())
    draft.usual |= {
        each.name: [[value] for value in values] for each, values in builder.inputs.values.items()
    }
    flatten_declarations(draft.program)
    draft.names |= names_in(draft.program)


@mutation(1)
def generate_statement(draft: Draft) -> None:
    point = draft.point()
    with _builder(draft, point) as builder:
        point.put(*builder.statement(), after=draft.chance(50))


@mutation(1)
def generate_expression(draft: Draft) -> None:
    site = draft.value_site()
    with _builder(draft, site.point) as builder, builder.shallow(1):
        site.replace(builder.value(site.type))


@mutation(3)
def splice(draft: Draft) -> None:
    """A statement or an expression of another program comes in, and works on this program's variables."""
    donor = tree_of(draft.pick(draft.donors).text, _LONGEST_DONOR)
    statement = draft.pick(list(walk.program_statements(donor)) if donor else ())
    inside = list(walk.statements([statement]))
    parts = list(walk.expressions_in([statement]))
    types = {inner for part in parts for inner in contained_types(part.type)}
    if (
        len(inside) > _MOST_SPLICED
        or not all(map(is_small, walk.own_expressions(statement)))
        or any(
            isinstance(each, nodes.Call | nodes.Goto | nodes.Mark | nodes.Exit | Record)
            for each in (*inside, *parts, *types)
        )
        or any(type.size > 4096 for type in types)
    ):
        raise Declined
    site = draft.value_site()
    point = site.point
    alike = [
        each
        for each in parts
        if isinstance(each, nodes.Binary | nodes.Unary) and Sort.of(each.type) is Sort.of(site.type)
    ]
    counters = {each.target.variable for each in inside if isinstance(each, nodes.For)}
    stored = {variable for each in inside for variable in stores_of(each)}
    is_expression = alike and draft.chance(50)
    edit = Edit()
    for variable in variables_in([statement]):
        if variable in counters:
            edit.substitutions[variable] = build.expression(draft.declare(variable.type, point.scope))
        elif (variable in stored and not is_expression) or not isinstance(variable.type, Scalar):
            edit.substitutions[variable] = draft.place(point, variable.type)
        else:
            edit.substitutions[variable] = build.to(variable.type, draft.value(point, variable.type))
    if is_expression:
        edit.expressions[site.node] = build.to(site.type, draft.pick(alike))
    else:
        edit.statements[point.statement] = draft.pick(
            ([statement, point.statement], [point.statement, statement])
        )
    draft.apply(edit)
