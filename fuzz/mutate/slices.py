"""Cuts a parent down to a few statements and those that they depend on.

A regression test is often many small tests in one file. A slice of it is cheaper to compile, and its
mutations fall on one construct.
"""

from functools import lru_cache

from fuzz.edit.edit import Edit, Scope
from fuzz.generate.core.choices import Choices
from fuzz.mutate.parents import Parent, stores_of
from mica.tree import nodes, walk
from mica.tree.nodes import Statement

_MOST_KEPT = 14


class _Footprint:
    """The variables and routines that some statements use and write, also through their calls."""

    def __init__(self, body: list[Statement], routines: dict[Scope, "_Footprint"]) -> None:
        statements = list(walk.statements(body))
        self.size = len(statements)
        self.writes: set[object] = {variable for each in statements for variable in stores_of(each)}
        self.uses: set[object] = set()
        for part in walk.expressions_in(body):
            if isinstance(part, nodes.Name):
                self.uses.add(part.variable)
            elif isinstance(part, nodes.Call):
                self.uses.add(part.routine)
                if callee := routines.get(part.routine):
                    self.uses |= callee.uses
                    self.writes |= {each for each in callee.writes if each not in callee.own}
        self.own: set[object] = set()


@lru_cache(maxsize=64)
def _footprints(parent: Parent) -> dict[Scope, list[_Footprint]]:
    routines: dict[Scope, _Footprint] = {}
    for routine in parent.program.routines:
        routines[routine] = whole = _Footprint(routine.body, routines)
        whole.own = {*routine.parameters, *routine.declarations, routine.result}
    return {
        scope: [_Footprint([each], routines) for each in (scope or parent.program).body]
        for scope in (None, *reversed(parent.program.routines))
    }


def draw_slice(parent: Parent, choices: Choices) -> Edit:
    """The larger a body is, the more often it is cut. The edit is empty if none is."""
    edit = Edit()
    for scope, footprints in _footprints(parent).items():
        size = sum(each.size for each in footprints)
        calls = sum(any(isinstance(used, nodes.Routine) for used in each.uses) for each in footprints)
        percent = min(85, 6 * (size - 3) + 25 * (calls - 1) * (calls > 1)) if size < 200 else 100
        if len(footprints) > 1 and choices.chance(percent):
            body = (scope or parent.program).body
            kept = _kept(body, footprints, choices)
            if len(kept) < len(body):
                edit.bodies[scope] = [body[at] for at in sorted(kept)]
    return edit


def _kept(body: list[Statement], footprints: list[_Footprint], choices: Choices) -> set[int]:
    starts = [at for at, each in enumerate(body) if not isinstance(each, nodes.Read)] or [0]
    # The larger of two is more often the point of the test than its preparation.
    start = max(
        choices.sample(starts, choices.between(1, 2)),
        key=lambda at: footprints[at].size + len(footprints[at].uses),
    )
    kept = set(range(start, min(len(body), start + choices.pick((1, 1, 1, 2, 2, 3, 5)))))
    written = set().union(*(footprints[at].writes for at in kept))
    for at in range(max(kept) + 1, len(body)):
        if len(kept) < _MOST_KEPT // 2 and written & footprints[at].uses and choices.chance(50):
            kept.add(at)
    needed = set().union(*(footprints[at].uses for at in kept))
    for at in reversed(range(start)):
        is_input = isinstance(body[at], nodes.Read)
        if len(kept) < _MOST_KEPT and needed & footprints[at].writes and (is_input or choices.chance(85)):
            kept.add(at)
            needed |= footprints[at].uses
    return kept
