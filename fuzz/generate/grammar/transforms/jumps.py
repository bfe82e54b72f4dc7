"""Adds `goto`s between random points of a finished body, into and out of loops and branches."""

from dataclasses import dataclass

from fuzz.edit.build import binary, when
from fuzz.generate.core.builder import Builder
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Operator, Statement
from mica.tree.types import UINT8

_BACKWARD_JUMPS = 2


@dataclass(frozen=True, slots=True)
class _Point:
    body: list[Statement]
    index: int
    fors: tuple[nodes.For, ...]
    """The `for` loops around it, which no jump may enter."""
    in_loop: bool


def add_jumps(b: Builder, body: list[Statement]) -> None:
    for _ in range(b.pick((1, 1, 2))):
        points = _points(b, body, (), False)
        in_loops = [at for at, point in enumerate(points) if point.in_loop]
        to = b.pick(in_loops) if in_loops and b.chance(50) else b.choices.below(len(points))
        label = nodes.Label(b.fresh_name("l") if b.chance(70) else b.fresh_name(""))
        allowed = [
            at
            for at in range(max(0, to - 8), min(len(points), to + 9))
            if points[at].fors[: len(points[to].fors)] == points[to].fors
        ]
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


def _points(b: Builder, body: list[Statement], fors: tuple[nodes.For, ...], in_loop: bool) -> list[_Point]:
    """The gaps between statements, in source order."""
    points = []
    for index, statement in enumerate(body):
        if statement not in b.notes.loop_control:
            points.append(_Point(body, index, fors, in_loop))
        if statement not in b.notes.sealed:
            inner_fors = (*fors, statement) if isinstance(statement, nodes.For) else fors
            looping = in_loop or isinstance(statement, nodes.While | nodes.Repeat)
            for inner in walk.bodies(statement):
                if inner:
                    points += _points(b, inner, inner_fors, looping)
    return [*points, _Point(body, len(body), fors, in_loop)]
