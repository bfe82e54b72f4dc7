"""Passes that remove or join statements."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from fuzz.edit import build
from fuzz.edit.edit import Edit, Proposal
from fuzz.search import without_chunks
from fuzz.shrink.candidates.tracing import run_from_queues
from fuzz.shrink.candidates.view import View
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Statement
from mica.tree.types import SCALARS

_MOST_CHUNKS = 128
_STEPS_FOR_TRIAL_RUNS = 100_000
_STEPS_TO_START_A_RUN = 30


def remove_unexecuted(view: View) -> Iterator[Proposal]:
    yield Edit.removing(statement for statement in view.statements if statement not in view.executed)
    # A failure at compile time may need no call at all.
    if view.program.routines:
        yield Edit(bodies={None: ()}, kept=set(view.program.routines))


def remove_output(view: View) -> Iterator[Proposal]:
    """Remove `write` statements. `remove_needless` can then remove the code that computed their items."""
    writes = [s for s in walk.program_statements(view.program) if isinstance(s, nodes.Write)]
    yield [Edit.removing([write]) for write in reversed(writes)]


def remove_needless(view: View) -> Iterator[Proposal]:
    """Remove the statements without which the reference still gives the same outcomes."""
    runs = view.subject.executions
    cost = sum(run.steps + _STEPS_TO_START_A_RUN for run in runs)
    if cost * len(view.block_of) > _STEPS_FOR_TRIAL_RUNS:
        return
    needless: dict[Statement, None] = {}

    def outcomes_stay() -> bool:
        for index, run in enumerate(runs):
            queues = {target: by_input[index] for target, by_input in view.read_tokens.items()}
            traced = run_from_queues(view.program, queues, run.steps)
            traced.around_statements(lambda each, proceed: None if each in needless else proceed(each))
            if traced.run().outcome != run.outcome:
                return False
        return True

    for scope in (None, *reversed(view.program.routines)):
        pending = list(view.body(scope))
        while pending:
            statement = pending.pop()
            needless[statement] = None
            inside = list(walk.statements([statement]))
            entered = any(isinstance(inner, nodes.Mark) and inner in view.executed for inner in inside)
            if entered or (statement in view.executed and not outcomes_stay()):
                del needless[statement]
                pending += [inner for body in walk.bodies(statement) for inner in body]
    yield [Edit.removing([statement]) for statement in needless]


def remove_statements(view: View) -> Iterator[Proposal]:
    for block in view.blocks:
        edits = [Edit.removing([statement]) for statement in reversed(block.statements)]
        if block.parent is None and block.scope is None:
            yield from (edits[: len(edits) // 2], edits[len(edits) // 2 :])
        else:
            yield edits


def remove_calls(view: View) -> Iterator[Proposal]:
    """Remove a statement but keep the routines that it calls, or keep only one of its calls.

    A failure at compile time may need a routine that is never called.
    """
    for statement in view.statements:
        if not walk.bodies(statement):
            calls = [part for part in walk.expressions_in([statement]) if isinstance(part, nodes.Call)]
            if calls:
                yield Edit(statements={statement: ()}, kept={call.routine for call in calls})
            if not isinstance(statement, nodes.Invoke):
                yield from (Edit(statements={statement: [nodes.Invoke(call)]}) for call in calls)


def remove_items(view: View) -> Iterator[Proposal]:
    """Remove items from a `write`, and targets from a `read`."""
    for statement in view.statements:
        if isinstance(statement, nodes.Write):
            for items in map(list, without_chunks(statement.items, _MOST_CHUNKS)):
                yield Edit(statements={statement: [replace(statement, items=items)]})
        elif isinstance(statement, nodes.Read):
            for targets in map(list, without_chunks(statement.targets, _MOST_CHUNKS)):
                yield Edit(statements={statement: [replace(statement, targets=targets)]})


def write_directly(view: View) -> Iterator[Proposal]:
    """Write a value where it is computed, in place of what stores it or branches on it."""
    writes = [statement for statement in view.statements if isinstance(statement, nodes.Write)]
    for statement in view.statements:
        if isinstance(statement, nodes.Write):
            continue
        shown = (
            statement.call.arguments
            if isinstance(statement, nodes.Invoke)
            else walk.own_expressions(statement)
        )
        for value in *shown, *(place.index for place in shown if isinstance(place, nodes.Index)):
            if value.type in SCALARS and value not in view.stored and not isinstance(value, nodes.Literal):
                written = Edit(statements={statement: [build.write(value)]})
                yield Edit.merged([written, Edit.removing(writes)])


def write_operands(view: View) -> Iterator[Proposal]:
    """Write the operands of an expression as a list, which keeps as many values live in half the tokens."""
    for statement in view.statements:
        if isinstance(statement, nodes.Write):
            for position, item in enumerate(statement.items):
                before, after = statement.items[:position], statement.items[position + 1 :]
                if isinstance(item, nodes.Binary):
                    for parts in _leaves(item), [item.left, item.right]:
                        items = [*before, *parts, *after]
                        yield Edit(statements={statement: [replace(statement, items=items)]})
        elif isinstance(statement, nodes.Assign) and isinstance(statement.value, nodes.Binary):
            yield Edit(statements={statement: [build.write(*_leaves(statement.value))]})


def join_neighbours(view: View) -> Iterator[Proposal]:
    for block in view.blocks:
        for first, second in pairwise(block.statements):
            if isinstance(first, nodes.Read) and isinstance(second, nodes.Read):
                yield Edit(statements={first: (), second: [nodes.Read([*first.targets, *second.targets])]})
            elif isinstance(first, nodes.Write) and isinstance(second, nodes.Write):
                items = [*first.items, *second.items]
                yield Edit(statements={first: (), second: [replace(second, items=items)]})
    reads = [statement for statement in view.statements if isinstance(statement, nodes.Read)]
    if len(reads) > 1:
        joined = nodes.Read([target for read in reversed(reads) for target in read.targets])
        yield Edit(statements=dict.fromkeys(reads, ()), bodies={None: [joined, *view.program.body]})


def plain_spelling(view: View) -> Iterator[Proposal]:
    """Replace `writeln` by `write`, `readln` by `read`, `downto` by `to`, and strings by 0."""
    yield [
        Edit(statements={statement: [replace(statement, newline=False)]})
        for statement in view.statements
        if isinstance(statement, nodes.Write | nodes.Read) and statement.newline
    ]
    for statement in view.statements:
        if isinstance(statement, nodes.For) and statement.downward:
            upward = replace(statement, first=statement.last, last=statement.first, downward=False)
            yield Edit(statements={statement: [upward]})
        elif isinstance(statement, nodes.Write) and any(isinstance(item, str) for item in statement.items):
            items: list[nodes.Expression | str] = [
                rules.integer(0) if isinstance(item, str) else item for item in statement.items
            ]
            yield Edit(statements={statement: [replace(statement, items=items)]})


def _leaves(whole: nodes.Expression) -> list[nodes.Expression]:
    """Return the operands at the bottom of a nest of binary operators, apart from literals."""
    leaves: list[nodes.Expression] = []
    pending = [whole]
    while pending:
        part = rules.as_written(pending.pop())
        if isinstance(part, nodes.Binary):
            pending += part.right, part.left
        elif not isinstance(part, nodes.Literal):
            leaves.append(part)
    return leaves
