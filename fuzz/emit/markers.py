"""Puts a call to an undefined procedure, a marker, at the start of each block of a program.

A compiler can remove a marker only by proving that its block never runs. So the markers that are left in
its output measure the optimizer, and need nothing from the compiler. With its inputs hidden a program
leaves little to prove, so the marked program makes one run, and has that run's inputs as constants.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from fuzz.edit.build import literal
from fuzz.emit.flat import FlatProgram
from fuzz.emit.flatten import flatten
from fuzz.subject import FUZZING_STEPS, Subject
from mica.reference.arithmetic import parse_number
from mica.reference.hooks import HookedRun
from mica.reference.interpreter import interpret
from mica.semantics import rules
from mica.semantics.intrinsic_rules import construct
from mica.syntax.parser import parse
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Place, Routine, Statement, Storage, Variable
from mica.tree.types import Scalar, Type, Vector

MARKER = re.compile(r"(?:p(\d+)_)?(marker_\d+_)")
"""Matches a marker's name in a compiler's output, after the prefix that a batch gives its program."""


@dataclass(frozen=True, slots=True)
class MarkedProgram:
    flat: FlatProgram
    live: frozenset[str]
    """The markers that the run calls."""
    dead: frozenset[str]


def with_markers(subject: Subject) -> MarkedProgram:
    """The subject must have a conclusive input. Call it under `deep_recursion`."""
    busiest = max(subject.conclusive, key=lambda index: len(subject.executions[index].executed))
    program = parse(subject.text)
    left_to_read = _fix_inputs(program, subject.inputs[busiest])
    calls = _add_markers(program)
    _localize(program)
    marked = Subject(replace(subject.source, inputs=(left_to_read,)), program)
    run = interpret(program, left_to_read, observe=subject.executions[busiest].steps <= FUZZING_STEPS)
    marked.executions = (run,)
    flat = flatten(marked)
    # Flattening leaves out the routines that nothing calls, and the markers in them.
    markers = [each.heading for each in flat.routines if each.heading in calls]
    routines = [each for each in flat.routines if each.heading not in calls]
    live = frozenset(marker.name for marker in markers if calls[marker] in run.executed)
    dead = frozenset(marker.name for marker in markers) - live
    return MarkedProgram(replace(flat, routines=routines, undefined=markers), live, dead)


def _fix_inputs(program: nodes.Program, text: str) -> str:
    """Turns each `read` that always gives one value into an assignment. Returns the input of the others."""
    reading = HookedRun(program, text)
    reading.run()
    tokens: defaultdict[Place, list[str]] = defaultdict(list)
    for target, token in reading.taken:
        tokens[target].append(token)
    fixed: dict[Place, Statement] = {}
    for target, taken in tokens.items():
        if (value := _constant(target.type, taken)) is not None:
            fixed[target] = rules.assign(target, value)

    def replacements(statement: Statement) -> list[Statement]:
        if not isinstance(statement, nodes.Read):
            return [statement]
        return [fixed.get(each) or replace(statement, targets=[each]) for each in statement.targets]

    for body in (*_blocks(program), *(routine.body for routine in program.routines)):
        body[:] = [new for statement in body for new in replacements(statement)]
    return " ".join(token for target, token in reading.taken if target not in fixed)


def _constant(type: Type, tokens: list[str]) -> Expression | None:
    """The scalar or the vector that the tokens give, if they give the same each time."""
    lane, length = (type.element, type.length) if isinstance(type, Vector) else (type, 1)
    assert isinstance(lane, Scalar)
    numbers = [parse_number(each, lane) for each in tokens[:length]]
    lanes = [literal(each, lane) for each in numbers if each is not None]
    if len(lanes) < length or tokens != tokens[:length] * (len(tokens) // length):
        return None
    return construct(type, lanes) if isinstance(type, Vector) else lanes[0]


def _add_markers(program: nodes.Program) -> dict[Routine, Statement]:
    """Returns the call of each marker. In the tree, a marker is a procedure that does nothing."""
    calls: dict[Routine, Statement] = {}
    for body in _blocks(program):
        marker = Routine(f"marker_{len(calls)}_", [], None)
        calls[marker] = nodes.Invoke(rules.call(marker, []))
        body.insert(0, calls[marker])
    program.declarations[:0] = calls
    return calls


def _localize(program: nodes.Program) -> None:
    """Moves the main program into a procedure, with the variables that no routine names as its locals.

    For all that a compiler knows a marker changes every global, which would hide the constant inputs again.
    """
    parts = (part for routine in program.routines for part in walk.expressions_in(routine.body))
    shared = {part.variable for part in parts if isinstance(part, nodes.Name)}
    variables = [each for each in program.declarations if isinstance(each, Variable)]
    if private := [each for each in variables if each not in shared and not each.ordering]:
        for variable in private:
            variable.storage = Storage.LOCAL
        whole = Routine("whole", [], None, declarations=[*private], body=program.body)
        program.declarations[:] = [*(each for each in program.declarations if each not in private), whole]
        program.body = [nodes.Invoke(rules.call(whole, []))]


def _blocks(program: nodes.Program) -> list[list[Statement]]:
    """The main program, and each body of a branch or a loop that is not empty."""
    inner = (body for statement in walk.program_statements(program) for body in walk.bodies(statement))
    return [program.body, *filter(None, inner)]
