"""Lets the reference interpreter run a flat program."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from fuzz.emit.flat import BAD_TOKEN, RANDOM, READ_FLOAT, READ_INTEGER, Count, FlatProgram, Trap
from mica.reference.arithmetic import split_mix
from mica.reference.evaluator import Trapped
from mica.reference.hooks import HookedRun, Proceed
from mica.tree import nodes, walk
from mica.tree.nodes import Number, Place


def flat_run(
    program: FlatProgram,
    number: int,
    max_steps: int | None = None,
    on_store: Callable[[Place, Number], Number] | None = None,
) -> HookedRun:
    """Prepares the run with this number, to which the caller may add hooks. The run prints nothing."""
    routines = {
        each.heading: replace(each.heading, declarations=[*each.variables], body=each.body)
        for each in program.routines
    }
    *others, main = routines.values()
    tree = nodes.Program("", [*program.globals, *main.declarations, *others], main.body)
    run, inputs, position = HookedRun(tree, "", max_steps, on_store=on_store), program.inputs, 0

    def call(node: nodes.Call, proceed: Proceed) -> Any:
        nonlocal position
        routine = node.routine
        if routine in routines:
            return proceed(nodes.Call(node.type, routines[routine], node.arguments))
        if routine is RANDOM:
            bound = run.evaluate(node.arguments[0])
            run.random_state, drawn = split_mix(run.random_state)
            return drawn % bound
        if routine is BAD_TOKEN:
            return position == inputs.bad_tokens[number]
        if routine in (READ_INTEGER, READ_FLOAT):
            row = (inputs.floats if routine is READ_FLOAT else inputs.integers)[number]
            position += 1
            return row[position - 1] if position <= len(row) else 0
        return None

    def evaluate_only(node: nodes.Write | nodes.Invoke, _: Proceed) -> None:
        for item in walk.own_expressions(node):
            run.evaluate(item)

    def stop(node: Any, _: Proceed) -> None:
        raise Trapped(node.kind, node)

    run.admit({Count, Trap})
    run.around({nodes.Call: call, nodes.Write: evaluate_only, nodes.Invoke: evaluate_only, Trap: stop})
    run.admit({type(each) for routine in program.routines for each in walk.statements(routine.body)})
    return run
