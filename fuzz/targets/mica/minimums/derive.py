"""Derives the changes that the optimizer's rules guarantee, without running or importing the optimizer."""

from fuzz.subject import Subject
from fuzz.targets.mica.minimums.expressions import ExpressionWalker
from fuzz.targets.mica.minimums.footprints import Footprints
from fuzz.targets.mica.minimums.invariants import require_hoisting
from fuzz.targets.mica.minimums.observations import Observations
from fuzz.targets.mica.minimums.phis import require_merged_inputs
from fuzz.targets.mica.minimums.required import RequiredChanges
from fuzz.targets.mica.minimums.statements import StatementWalker
from mica.limits import deep_recursion
from mica.tree import nodes

LONGEST_TEXT = 50_000
"""A longer program gets no minimums: facts are copied at each branch, which takes quadratic time."""
MOST_VARIABLES = 256
"""With this many globals and parameters, the optimizer may assume that a call touches all of memory."""


def derive_minimums(subject: Subject) -> RequiredChanges:
    program = subject.program
    if program is None or len(subject.text) > LONGEST_TEXT or _shared_variables(program) >= MOST_VARIABLES:
        return RequiredChanges()
    routines = [*program.routines, nodes.Routine(program.name, [], None, [], program.body)]
    observations, required = Observations(subject.executions), RequiredChanges()
    with deep_recursion():
        footprints = Footprints(routines)
        for position, routine in enumerate(routines):
            expressions = ExpressionWalker(routine, footprints, observations, required)
            StatementWalker(expressions, footprints).follow(routine)
            require_hoisting(routine, expressions.values, footprints, required)
            require_merged_inputs(routine, position, footprints, observations, required)
    return required


def _shared_variables(program: nodes.Program) -> int:
    parameters = max((len(routine.parameters) for routine in program.routines), default=0)
    return parameters + sum(isinstance(declared, nodes.Variable) for declared in program.declarations)
