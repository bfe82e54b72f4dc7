"""Finds the phi inputs that the optimizer must merge.

These are edges that bring the same literal to a block whose only phi is live and has another input too.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from fuzz.targets.mica.minimums.footprints import Footprints, Region
from fuzz.targets.mica.minimums.observations import Observations
from fuzz.targets.mica.minimums.required import OwedMerge, RequiredChanges
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Statement, Variable
from mica.tree.types import FLOAT64


def require_merged_inputs(
    routine: nodes.Routine,
    position: int,
    footprints: Footprints,
    observations: Observations,
    required: RequiredChanges,
) -> None:
    statements = list(walk.statements(routine.body))
    passed = footprints.of_routine[routine].passed

    def require(
        variable: Variable, edges: Sequence[nodes.Exit | nodes.Assign], uses: list[Expression]
    ) -> None:
        if Region(variable).is_in_memory or variable in passed or variable.type is FLOAT64:
            return
        lines: dict[nodes.Number, list[int]] = {}
        for edge in edges:
            if isinstance(edge.value, nodes.Literal) and observations.saw(edge.value):
                lines.setdefault(edge.value.value, []).append(edge.line)
        for literal, equal in lines.items():
            if len(equal) > 1 and len(observations.values(uses) | lines.keys()) > 1:
                reason = f"{len(equal)} edges bring '{variable.name}' the same literal"
                required.merges.append(
                    OwedMerge(position, literal, tuple(sorted(set(equal))), len(equal), reason)
                )

    if routine.result:
        exits = [statement for statement in statements if isinstance(statement, nodes.Exit)]
        require(routine.result, exits, [call for call in footprints.of_call if call.routine is routine])
    for body in (routine.body, *(body for statement in statements for body in walk.bodies(statement))):
        for use, arms in _lookups(body):
            require(use.variable, arms, [use])


def _lookups(body: list[Statement]) -> Iterator[tuple[nodes.Name, list[nodes.Assign]]]:
    """Yield the use and the assignments for each `case` that only sets a variable, which is printed next."""
    for case, following in pairwise(body):
        if isinstance(case, nodes.Case) and isinstance(following, nodes.Write):
            match following.items:
                case [nodes.Name() as use, *_]:
                    bodies = walk.bodies(case)
                    arms = [arm for inner in bodies if (arm := _sole_assignment(inner, use.variable))]
                    if len(arms) == len(bodies):
                        yield use, arms


def _sole_assignment(body: list[Statement], variable: Variable) -> nodes.Assign | None:
    match body:
        case [nodes.Assign(target=nodes.Name() as target) as assignment] if target.variable is variable:
            return assignment
    return None
