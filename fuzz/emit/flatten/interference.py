"""Finds which expressions interfere with each other, so that their order of evaluation must be fixed."""

from collections.abc import Sequence

from fuzz.emit.flat import BUILT_INS
from fuzz.emit.flatten.observations import Observations
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Function, Routine, Statement, Storage, Variable

# The effects that an evaluation may have. They are plain bits, as a `Flag` is twenty times slower to join.
ACTS = 1
"""It may print, trap, draw a number, take input, touch a volatile variable or store."""
WRITES = 2
"""It may store where its caller can see."""
READS = 4
"""It reads what a call may store to."""
MAY_BE_UNDEFINED = 8
"""It may be undefined in a run that traps before it, so it must not be evaluated early."""

_SHARED = (Storage.GLOBAL, Storage.VAR_PARAMETER)


def conflict(earlier: int, later: int) -> bool:
    """Whether two evaluations with these effects must keep their order."""
    return bool(
        (earlier & ACTS and later & (ACTS | MAY_BE_UNDEFINED))
        or (earlier & WRITES and later & READS)
        or (earlier & READS and later & WRITES)
    )


class Interference:
    """Gives the effects of an expression of the source, or of a flat one that was made from it."""

    def __init__(self, routines: Sequence[Routine], observations: Observations) -> None:
        self._traps = observations.traps
        self._passed_by_reference: set[Variable] = set()
        self._known: dict[Expression, int] = {}
        self._routines = dict.fromkeys(BUILT_INS, ACTS)
        callers: dict[Routine, set[Routine]] = {}
        for routine in routines:
            self._routines[routine] = 0
            for statement in walk.statements(routine.body):
                self._routines[routine] |= self._of_statement(statement)
                for part in walk.expressions(walk.own_expressions(statement)):
                    self._routines[routine] |= self._seen_by_callers(part)
                    if isinstance(part, nodes.Call):
                        callers.setdefault(part.routine, set()).add(routine)
                        self._passed_by_reference.update(map(walk.root_variable, walk.var_arguments(part)))
        pending = list(callers)
        while pending:
            callee = pending.pop()
            for caller in callers.get(callee, ()):
                if self._routines[callee] & ~self._routines[caller]:
                    self._routines[caller] |= self._routines[callee]
                    pending.append(caller)

    def of(self, node: Expression) -> int:
        if isinstance(node, nodes.Literal):
            return 0
        if isinstance(node, nodes.Name):
            return self._seen_by_callers(node) | (READS if node.variable in self._passed_by_reference else 0)
        if node not in self._known:
            found = self._seen_by_callers(node) | MAY_BE_UNDEFINED
            if isinstance(node, nodes.Call):
                found |= self._routines[node.routine]
            for operand in walk.operands(node):
                found |= self.of(operand)
            self._known[node] = found
        return self._known[node]

    def _seen_by_callers(self, node: Expression) -> int:
        """The effects of the node itself, without those of its parts or of a routine that it calls."""
        if isinstance(node, nodes.Name):
            variable = node.variable
            return (READS if variable.storage in _SHARED else 0) | (ACTS if variable.ordering else 0)
        draws = isinstance(node, nodes.Unary) and node.function is Function.RANDOM
        return ACTS if draws or node in self._traps else 0

    def _of_statement(self, statement: Statement) -> int:
        match statement:
            case nodes.Write():
                return ACTS
            case nodes.Read():
                return ACTS | WRITES
            case nodes.Assign() | nodes.Increment() | nodes.For():
                if walk.root_variable(statement.target).storage in _SHARED:
                    return ACTS | WRITES
        return ACTS if statement in self._traps else 0
