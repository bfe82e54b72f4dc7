"""Passes that replace an expression by one of its parts or by a literal."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fuzz.edit import build
from fuzz.edit.edit import Edit, Proposal
from fuzz.shrink.candidates.view import View, is_implicit
from fuzz.subject import FUZZING_STEPS
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Number, Operator
from mica.tree.types import BOOLEAN, FLOAT64, INT64, SCALARS, Scalar, Vector


def replace_duplicates(view: View) -> Iterator[Proposal]:
    """Replace all equal expressions in the same way, since an optimizer's bug often needs two that match."""
    for expression in view.values:
        duplicates = view.duplicates[expression]
        if expression is duplicates[0] and not isinstance(expression, nodes.Literal):
            yield from _replacements(view, duplicates)


def replace_singly(view: View) -> Iterator[Proposal]:
    """Replace one expression at a time by an operand or a literal."""
    for expression in view.values:
        if isinstance(expression, nodes.Literal):
            continue
        if len(view.duplicates[expression]) > 1:
            yield from _replacements(view, [expression])
        if view.sizes[expression] > 1:
            for value in dict.fromkeys((*view.observed(expression)[-1:], 0, 1)):
                yield Edit(expressions={expression: build.literal(value, expression.type)})


def narrow_literals(view: View) -> Iterator[Proposal]:
    """Make literals smaller: first all the equal ones together, then each alone."""
    for expression in view.values:
        duplicates = view.duplicates[expression]
        if isinstance(expression, nodes.Literal) and expression is duplicates[0]:
            plainer = _plainer_literals(expression)
            yield from (Edit(expressions=dict.fromkeys(duplicates, new)) for new in plainer)
            if len(duplicates) > 1:
                yield from (
                    Edit(expressions={duplicate: new}) for duplicate in duplicates for new in plainer[:2]
                )


def plain_operators(view: View) -> Iterator[Proposal]:
    """Replace operators by `+` or `=`, so that any other that remains is one that the failure needs."""
    for value in view.values:
        if isinstance(value, nodes.Binary) and value is view.duplicates[value][0]:
            duplicates = [
                duplicate for duplicate in view.duplicates[value] if isinstance(duplicate, nodes.Binary)
            ]
            sums = (Operator.ADD, Operator.WRAPPING_ADD)
            for plain in (Operator.EQUAL,) if value.type is BOOLEAN else sums:
                yield Edit(
                    expressions={duplicate: replace(duplicate, operator=plain) for duplicate in duplicates}
                )


def regroup(view: View) -> Iterator[Proposal]:
    """Drop the brackets of `a - (b - c)`, by writing `b - c - a` or `a - b - c`."""
    for outer in view.values:
        if isinstance(outer, nodes.Binary) and isinstance(inner := outer.right, nodes.Binary):
            yield Edit(expressions={outer: replace(outer, left=inner, right=outer.left)})
            yield Edit(expressions={outer: replace(inner, left=replace(outer, right=inner.left))})


def shorten_long_runs(view: View) -> Iterator[Proposal]:
    """Cut down large literals, which may bound loops, so that later candidates run quickly."""
    if any(run.steps > FUZZING_STEPS and not run.outcome.limit for run in view.subject.executions):
        large = [
            e for e in view.values if isinstance(e, nodes.Literal) and e.type.is_integer and e.value > 100
        ]
        for value in 2, 100:
            yield [Edit(expressions={old: build.literal(value, old.type)}) for old in large]


def smaller_numbers(value: Number) -> list[Number]:
    """Return numbers to try in place of this one, simplest first. Any integer is simpler than a float."""
    if isinstance(value, float):
        if not math.isfinite(value):
            return [0, 1]
        whole = [int(value)] if abs(value) < 2**63 else []
        return list(dict.fromkeys([0, 1, *whole, float(f"{value:.0e}") if abs(value) < 1e308 else 1e308]))
    sign, bits = -1 if value < 0 else 1, abs(value).bit_length()
    boundaries = [sign << width for width in (8, 16, 32) if width < bits - 1][-1:]
    simpler = [0, 1, -1 if value < 0 else 2, *boundaries, sign << bits // 2, sign << max(0, bits - 1)]
    return [new for new in dict.fromkeys(simpler) if (abs(new), new < 0) < (abs(value), value < 0)]


def _plainer_literals(old: nodes.Literal) -> list[Expression]:
    """Return smaller literals, and for a hexadecimal one also the same value in decimal."""
    values = smaller_numbers(old.value)
    if old.hexadecimal:
        values.append(old.value)
    return [
        build.literal(value, INT64 if old.type is FLOAT64 and isinstance(value, int) else old.type)
        for value in values
    ]


def _replacements(view: View, group: Sequence[Expression]) -> Iterator[Edit]:
    """Yield edits that replace every expression of a group in the same way."""
    seen = [view.observed(duplicate) or [0] for duplicate in group]
    yield Edit(
        expressions={
            duplicate: build.literal(had[0], duplicate.type)
            for duplicate, had in zip(group, seen, strict=True)
        }
    )
    parts = [_parts(view, duplicate) for duplicate in group]
    for position in range(min(map(len, parts))):
        yield Edit(
            expressions={duplicate: own[position] for duplicate, own in zip(group, parts, strict=True)}
        )


def _parts(view: View, whole: Expression) -> list[Expression]:
    """Return the subexpressions that could replace `whole`: one halfway down if it is large, then the
    nearest.
    """
    distant = view.halfway.get(whole)
    parts = [distant] if distant and _fits(distant, whole) else []
    pending = list(reversed(walk.operands(whole)))
    while pending:
        part = pending.pop()
        if is_implicit(part) or not _fits(part, whole):
            pending += reversed(walk.operands(part))
        elif not isinstance(part, nodes.Literal):
            parts.append(part)
    return parts


def _fits(part: Expression, whole: Expression) -> bool:
    return part.type in SCALARS and (part.type is BOOLEAN) == (whole.type is BOOLEAN)


def hoist_into_output(view: View) -> Iterator[Edit]:
    """Replace an item of a `write` by an operand. The type may differ, since a `write` takes any."""
    for statement in view.statements:
        if isinstance(statement, nodes.Write):
            for item in walk.own_expressions(statement):
                for operand in walk.operands(item):
                    if isinstance(operand.type, Scalar | Vector) and not isinstance(operand, nodes.Literal):
                        yield Edit(expressions={item: operand})
