"""Passes that inline routines and trim their headings."""

from collections.abc import Iterator
from dataclasses import replace

from fuzz.edit import build
from fuzz.edit.copying import LARGEST_TO_COPY, copy, substituted
from fuzz.edit.edit import Edit, Proposal
from fuzz.shrink.candidates.view import View
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Routine, Statement, Storage, Variable


def remove_parameters(view: View) -> Iterator[Proposal]:
    """Remove the parameters that their routines never use."""
    parameters = [(one, routine) for routine in view.program.routines for one in routine.parameters]
    yield [Edit(homes={one: routine}) for one, routine in parameters if not view.mentions[one]]


def simplify_signatures(view: View) -> Iterator[Proposal]:
    """Turn a function into a procedure, a parameter into a variable, or a `var` parameter into a value."""
    for routine, calls in view.calls.items():
        if routine.result:
            yield Edit(homes={routine.result: routine})
            yield from _as_procedure(view, routine, routine.result)
        for position, parameter in enumerate(routine.parameters):
            for call in calls[:2]:
                argument = call.arguments[position]
                if view.scope_of(call) is not routine and view.sizes[argument] <= LARGEST_TO_COPY:
                    value = copy(argument)
                    yield Edit(homes={parameter: routine}, substitutions={parameter: value})
            yield Edit(homes={parameter: None})
            if parameter.storage is Storage.VAR_PARAMETER:
                yield Edit(redeclared={parameter: replace(parameter, storage=Storage.VALUE_PARAMETER)})


def promote_locals(view: View) -> Iterator[Proposal]:
    """Turn locals into parameters, in a routine that nothing calls.

    A parameter takes fewer tokens than any other value that an optimizer cannot know.
    """
    for routine, calls in view.calls.items():
        if calls:
            continue
        stores: dict[Variable, Statement] = {}
        for statement in walk.statements(routine.body):
            match statement:
                case nodes.Assign(nodes.Name(variable=local)) | nodes.Read([nodes.Name(variable=local)]):
                    if local.storage is Storage.LOCAL:
                        stores.setdefault(local, statement)
        yield [Edit(statements={store: ()}, promoted={local: None}) for local, store in stores.items()]


def inline(view: View) -> Iterator[Proposal]:
    for routine, calls in view.calls.items():
        if not calls or any(view.scope_of(call) is routine for call in calls):
            continue
        expression, called = _sole_expression(routine), set(calls)
        if expression and view.sizes[expression] <= LARGEST_TO_COPY:
            yield Edit(
                expressions={
                    call: substituted(expression, dict(zip(routine.parameters, call.arguments, strict=True)))
                    for call in calls
                    # In `f(f(f(x)))` each level could double the text.
                    if called.isdisjoint(walk.expressions(call.arguments))
                },
                homes=dict.fromkeys(routine.declarations),
            )
        yield _spliced(view, routine, calls)


def own_declarations(routine: Routine) -> list[nodes.Declaration]:
    """Return the declarations that must move to another scope when the routine's body does."""
    return [*routine.parameters, *routine.declarations, *([routine.result] if routine.result else [])]


def _sole_expression(routine: Routine) -> Expression | None:
    """Return the expression that a function returns, if its body does nothing else."""
    match routine.body:
        case [nodes.Exit(value)]:
            return value
        case [nodes.Assign(nodes.Name(variable=variable), value)] if variable is routine.result:
            return value
    return None


def _spliced(view: View, routine: Routine, calls: list[nodes.Call]) -> Edit:
    """Inline a routine by putting its body before each statement that calls it."""
    callers = {view.scope_of(call) for call in calls}
    edit = Edit(homes=dict.fromkeys(own_declarations(routine), callers.pop() if len(callers) == 1 else None))
    end = nodes.Label("inlined")
    for leave in walk.statements(routine.body):
        if isinstance(leave, nodes.Exit):
            result = [build.assign(routine.result, leave.value)] if routine.result and leave.value else []
            edit.statements[leave] = result if leave is routine.body[-1] else [*result, nodes.Goto(end)]
    for call in calls:
        entry: list[Statement] = []
        for parameter, argument in zip(routine.parameters, call.arguments, strict=True):
            if parameter.storage is Storage.VAR_PARAMETER:
                edit.substitutions[parameter] = argument
            elif view.mentions[parameter]:
                entry.append(build.assign(parameter, argument))
        caller = view.statement_of[call]
        if view.is_invoked(call):
            rest = []
        else:
            assert routine.result is not None
            edit.expressions[call] = rules.name(routine.result)
            rest = list(edit.statements.get(caller, [caller]))
        edit.statements[caller] = [*entry, *routine.body, nodes.Mark(end), *rest]
    return edit


def _as_procedure(view: View, routine: Routine, result: Variable) -> Iterator[Edit]:
    """Make a function write its result, and replace each statement that used it by a plain call."""
    edit = Edit(homes={result: routine})
    for call in view.calls[routine]:
        edit.statements[view.statement_of[call]] = [nodes.Invoke(call)]
    for name in view.mentions[result]:
        store = view.statement_of[name]
        if isinstance(store, nodes.Assign) and store.target is name:
            edit.statements[store] = [build.write(store.value)]
    yield edit
