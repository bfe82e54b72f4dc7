"""What the optimizer's rules guarantee for a program. Nothing here runs or imports the optimizer."""

from fuzz.subject import Subject
from fuzz.targets.mica.minimums.expressions import Expressions
from fuzz.targets.mica.minimums.footprints import Footprints
from fuzz.targets.mica.minimums.invariants import owe_invariants
from fuzz.targets.mica.minimums.observations import Observations
from fuzz.targets.mica.minimums.owed import Minimum, OwedChanges
from fuzz.targets.mica.minimums.phis import owe_merged_inputs
from fuzz.targets.mica.minimums.statements import Statements
from mica.limits import deep_recursion
from mica.tree import nodes

__all__ = ["Minimum", "derive_minimums"]

LONGEST_TEXT = 50_000
"""What is known is copied at each branch, which is quadratic in a long routine."""
MOST_VARIABLES = 256
"""Past this many globals and parameters, a call's effects may name all of memory."""


def derive_minimums(subject: Subject) -> dict[str, list[Minimum]]:
    """By level. Two minimums of one counter and level share no line, so their counts add up."""
    program = subject.program
    if program is None or len(subject.text) > LONGEST_TEXT or _shared_variables(program) >= MOST_VARIABLES:
        return {}
    routines = [*program.routines, nodes.Routine(program.name, [], None, [], program.body)]
    observations, owed = Observations(subject.executions), OwedChanges()
    with deep_recursion():
        footprints = Footprints(routines)
        for routine in routines:
            expressions = Expressions(routine, footprints, observations, owed)
            Statements(expressions, footprints).follow(routine)
            owe_invariants(routine, expressions.pioneers, footprints, observations, owed)
            owe_merged_inputs(routine, footprints, observations, owed)
    return owed.by_level()


def _shared_variables(program: nodes.Program) -> int:
    parameters = max((len(routine.parameters) for routine in program.routines), default=0)
    return parameters + sum(isinstance(declared, nodes.Variable) for declared in program.declarations)
