"""Adds `goto`s between random points of a finished body, into and out of loops and branches."""

from types import UnionType

from fuzz.edit.build import binary, when
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.points import Point, points_in
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import Operator, Statement
from mica.tree.types import UINT8

_BACKWARD_JUMPS = 2


def add_jumps(b: Builder, body: list[Statement]) -> None:
    for _ in range(b.pick((1, 1, 2))):
        points = [each for each in points_in(None, body) if _is_open(b, each)]
        in_loops = [at for at, point in enumerate(points) if _loops(point, nodes.While | nodes.Repeat)]
        to = b.pick(in_loops) if in_loops and b.chance(50) else b.choices.below(len(points))
        label = nodes.Label(b.fresh_name("l") if b.chance(70) else b.fresh_name(""))
        # No jump may enter a `for`.
        fors, nearby = set(_loops(points[to], nodes.For)), range(max(0, to - 8), min(len(points), to + 9))
        allowed = [at for at in nearby if fors.issubset(points[at].around)]
        # Jumps to one label from both sides make a cycle with two entries.
        sources = b.choices.sample(allowed, b.pick((1, 2)))
        added = [(to, 0, [nodes.Mark(label)])] + [(at, 1, [jump_to(b, label, at >= to)]) for at in sources]
        for at, _, statements in sorted(added, key=lambda entry: entry[:2], reverse=True):
            points[at].body[points[at].index : points[at].index] = statements


def jump_to(b: Builder, label: nodes.Label, backward: bool) -> Statement:
    with b.shallow(1):
        condition = b.condition()
    if not backward:
        jump = when(condition, [nodes.Goto(label)])
        b.notes.skipping.add(jump)
        return jump
    taken = b.declare(UINT8, "n", hidden=True)
    allowed = binary(taken, "<", b.between(1, _BACKWARD_JUMPS))
    step = rules.increment(rules.name(taken), Operator.ADD, rules.integer(1))
    jump = when(binary(allowed, "and", condition) if b.chance(50) else allowed, [step, nodes.Goto(label)])
    b.notes.sealed.add(jump)
    b.scope.cost += b.scope.cost // 2
    return jump


def _is_open(b: Builder, point: Point) -> bool:
    """Whether a label or a jump may go there without making some loop endless."""
    follows = point.body[point.index : point.index + 1]
    return b.notes.sealed.isdisjoint(point.around) and b.notes.loop_control.isdisjoint(follows)


def _loops(point: Point, kinds: type | UnionType) -> list[Statement]:
    return [each for each in point.around if isinstance(each, kinds)]
