"""Passes that replace a computation by its results.

Where possible the program reads those results from its input. The optimizer would fold literals, and the
failure would often vanish.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TypeGuard

from fuzz.edit import build
from fuzz.edit.edit import Edit, Proposal, ReadTokens
from fuzz.shrink.candidates.tracing import Snapshot
from fuzz.shrink.candidates.view import View
from fuzz.shrink.passes.routines import own_declarations
from fuzz.subject import FUZZING_STEPS
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Place, Statement, Storage, Variable
from mica.tree.types import BOOLEAN, VOID, Array, Record, Scalar, Vector

_LARGEST_TO_RESTORE = 2048
_MOST_BLOCKS_TO_ENTER = 8


def read_instead(view: View) -> Iterator[Proposal]:
    """Replace an assignment by a `read` of the values that it stored."""
    for store in view.statements:
        if isinstance(store, nodes.Assign) and _readable(store.value):
            by_input = _tokens_of(view, store.value)
            yield Edit(statements={store: [nodes.Read([store.target])]}, read_tokens={store.target: by_input})


def read_together(view: View) -> Iterator[Proposal]:
    """Replace consecutive assignments by one `read`, which can save tokens where single reads do not."""
    for block in view.blocks:
        for _, group in groupby(block.statements, _is_readable_store):
            stores = [store for store in group if _is_readable_store(store)]
            while len(stores) > 1:
                edit = Edit.removing(stores)
                edit.statements[stores[0]] = [nodes.Read([store.target for store in stores])]
                edit.read_tokens = {store.target: _tokens_of(view, store.value) for store in stores}
                yield edit
                stores = stores[(len(stores) + 2) // 3 :]


def read_subexpressions(view: View) -> Iterator[Proposal]:
    """Replace equal expressions by one new variable, which is read before the first of them."""
    for expression in (*view.vectors, *view.values):
        duplicates = view.duplicates[expression]
        if expression is not duplicates[0] or not _readable(expression):
            continue
        variable = Variable("v", expression.type, Storage.GLOBAL)
        target = rules.name(variable)
        first = min(duplicates, key=lambda duplicate: (not view.observed(duplicate), duplicate.line))
        holder = view.statement_of[first]
        bare = Edit(expressions=dict.fromkeys(duplicates, rules.name(variable)), homes={variable: None})
        yield replace(
            bare,
            statements={holder: [nodes.Read([target]), holder]},
            read_tokens={target: _tokens_of(view, first)},
        )
        # Inside a routine, a global is unknown even without a `read`.
        if view.scope_of(expression):
            yield bare


def cut_prefix(view: View) -> Iterator[Proposal]:
    """Drop the start of the main program, and read the state that it would have produced."""
    body = view.program.body
    count = len(body) - 1
    while count > 0:
        if not all(isinstance(statement, nodes.Read) for statement in body[:count]):
            yield from _start_at(view, body[count], body[count:])
        count = count - 1 if len(body) - count < 3 else count // 2


def enter_routine(view: View) -> Iterator[Proposal]:
    """Make a routine's body the main program, and write what it computes."""
    for routine in view.program.routines:
        if routine.body:
            names = [part for part in walk.expressions_in(routine.body) if isinstance(part, nodes.Name)]
            stored = [name for name in names if name in view.stored]
            lasting = [name.variable for name in stored if name.variable.storage is not Storage.LOCAL]
            shown = [
                rules.name(one) for one in dict.fromkeys(lasting) if isinstance(one.type, Scalar | Vector)
            ]
            if shown:
                yield from _start_at(view, routine.body[0], [*routine.body, build.write(*shown)])
            yield from _start_at(view, routine.body[0], routine.body)


def enter_block(view: View) -> Iterator[Proposal]:
    """Start the main program inside a loop or a branch, with the state of its first or last execution."""
    inner = [block for block in view.blocks if block.parent and block.statements and not block.scope]
    for block in inner[:_MOST_BLOCKS_TO_ENTER]:
        rest = list(block.statements)
        parent = block.parent
        while parent:
            outer = view.block_of[parent]
            rest += outer.statements[outer.statements.index(parent) + 1 :]
            parent = outer.parent
        for last in False, True:
            yield from _start_at(view, rest[0], rest, last=last)


def _start_at(view: View, point: Statement, body: list[Statement], *, last: bool = False) -> Iterator[Edit]:
    """Make `body` the main program, after a `read` of the state that the old program had at `point`."""
    if view.step_budget > FUZZING_STEPS:
        return
    scope = view.block_of[point].scope
    needed = [variable for variable in _variables_needed(body) if view.variables[variable] in (None, scope)]
    places = [
        place
        for one in needed
        if one.type.size <= _LARGEST_TO_RESTORE
        for place in _scalar_parts(rules.name(one))
    ]
    runs = [Snapshot(view.program, text, view.step_budget) for text in view.subject.inputs]
    for run in runs:
        run.take(point, places, last=last)

    edit = Edit(homes=dict.fromkeys(own_declarations(scope)), removed={scope}) if scope else Edit()
    for target in view.read_tokens:
        edit.read_tokens[target] = [
            [token for taker, token in run.consumed[run.reads_before :] if taker is target] for run in runs
        ]
    targets: list[Place] = []
    entry: list[Statement] = []
    for place in places:
        values = [run.values.get(place, 0) for run in runs]
        # An element or a field is restored only if it is not zero and the run goes on to use it.
        matters = isinstance(place, nodes.Name) or (any(values) and any(place in run.touched for run in runs))
        if not matters:
            continue
        if place.type is not BOOLEAN:
            targets.append(place)
            edit.read_tokens[place] = [build.tokens(value) for value in values]
        elif values[0]:
            entry.append(nodes.Assign(place, build.literal(1, BOOLEAN)))
    edit.bodies[None] = [*([nodes.Read(targets)] if targets else []), *entry, *body]
    yield edit


def _variables_needed(body: list[Statement]) -> list[Variable]:
    """Return the variables that the statements or their callees use before a statement assigns them."""
    needed: dict[Variable, bool] = {}
    called: set[nodes.Routine] = set()
    for statement in body:
        whole = statement.target if isinstance(statement, nodes.Assign) else None
        pending = [[statement]]
        while pending:
            for expression in walk.expressions_in(pending.pop()):
                if isinstance(expression, nodes.Name) and expression is not whole:
                    needed.setdefault(expression.variable, True)
                elif isinstance(expression, nodes.Call) and expression.routine not in called:
                    called.add(expression.routine)
                    pending.append(expression.routine.body)
        if isinstance(whole, nodes.Name):
            needed.setdefault(whole.variable, False)
    return [variable for variable in needed if needed[variable]]


def _scalar_parts(place: Place) -> Sequence[Place]:
    """A vector counts as one, since it is read whole."""
    type = place.type
    parts: list[Place]
    if isinstance(type, Array) and not isinstance(type, Vector):
        parts = [rules.index(place, rules.integer(index)) for index in range(type.low, type.high + 1)]
    elif isinstance(type, Record):
        parts = [nodes.Member(member.type, place, member) for member in type.fields]
    else:
        return [place]
    return [scalar for part in parts for scalar in _scalar_parts(part)]


def _readable(value: Expression) -> bool:
    """Return whether the value is a computed number, so that a `read` can give it and saves tokens."""
    computed = not isinstance(rules.as_written(value), nodes.Name | nodes.Literal)
    return computed and _is_number(value)


def _is_readable_store(statement: Statement) -> TypeGuard[nodes.Assign]:
    return isinstance(statement, nodes.Assign) and _is_number(statement.target)


def _is_number(expression: Expression) -> bool:
    return isinstance(expression.type, Scalar | Vector) and expression.type not in (BOOLEAN, VOID)


def _tokens_of(view: View, value: Expression) -> ReadTokens:
    runs = view.subject.executions
    return [[token for one in run.values.get(value, ()) for token in build.tokens(one)] for run in runs]
