"""Removes jumps into statements, before `structure` runs, and jumps out of several loops, after it."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace

from fuzz.edit import build
from fuzz.emit import usage
from fuzz.emit.flat import Again, Block, FlatProgram, FlatRoutine, Leave, Loop
from fuzz.emit.lower.control import TRUE
from fuzz.emit.lower.rewriter import Rewriter
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Goto, Label, Literal, Mark, Name, Statement
from mica.tree.types import INT32


def open_entered_statements(program: FlatProgram) -> FlatProgram:
    """A statement that a `goto` enters is spelt out in labels and jumps. The flow graph stays as it is."""
    if not any(usage.labels(routine) for routine in program.routines):
        return program
    entered = usage.entered_statements(program)
    return _UsedMarks().program(_Opener(entered).program(program)) if entered else program


def _jump_unless(condition: Expression, label: Label) -> Statement:
    return nodes.If(build.negation(condition), [Goto(label)], [])


class _Opener(Rewriter):
    def __init__(self, entered: Set[Statement]) -> None:
        super().__init__()
        self._entered = entered

    def statement(self, node: Statement) -> list[Statement]:
        if node not in self._entered:
            return super().statement(node)
        top, test, other, end = Label("top"), Label("test"), Label("other"), Label("done")
        match node:
            case nodes.If() if not node.otherwise:
                return [_jump_unless(node.condition, end), *self.body(node.then), Mark(end)]
            case nodes.If():
                then = [_jump_unless(node.condition, other), *self.body(node.then), Goto(end)]
                return [*then, Mark(other), *self.body(node.otherwise), Mark(end)]
            case nodes.While():
                body = self.loop_body(node.body, end, top)
                return [Mark(top), _jump_unless(node.condition, end), *body, Goto(top), Mark(end)]
            case nodes.Repeat():
                body = self.loop_body(node.body, end, test)
                return [Mark(top), *body, Mark(test), _jump_unless(node.condition, top), Mark(end)]
        assert isinstance(node, nodes.Case), "no jump may enter a `for`"
        jumps, arms = [], list[Statement]()
        for arm in node.arms:
            label = Label("arm")
            jumps.append(nodes.Arm(arm.ranges, [Goto(label)]))
            arms += Mark(label), *self.body(arm.body), Goto(end)
        return [nodes.Case(node.selector, jumps, []), *self.body(node.otherwise), Goto(end), *arms, Mark(end)]


class _UsedMarks(Rewriter):
    def routine(self, routine: FlatRoutine) -> FlatRoutine:
        self._used = {each.label for each in walk.statements(routine.body) if isinstance(each, Goto)}
        return super().routine(routine)

    def statement(self, node: Statement) -> list[Statement]:
        return [] if isinstance(node, Mark) and node.label not in self._used else super().statement(node)


def labeled_breaks_to_flag(program: FlatProgram) -> FlatProgram:
    """Each `Block` and `Loop` becomes a `while`. A jump out of several notes its goal, and breaks each."""
    return _Flag().program(program)


@dataclass(slots=True)
class _OpenLoop:
    label: Label | None
    is_block: bool
    passing: dict[Label, None] = field(default_factory=dict)
    """The goals of the jumps that lead out of it, in order."""


class _Flag(Rewriter):
    def routine(self, routine: FlatRoutine) -> FlatRoutine:
        self._numbers = {label: number for number, label in enumerate(usage.labels(routine), 1)}
        self._open: list[_OpenLoop] = []
        self._goal: Name | None = None
        return super().routine(routine) if self._numbers else routine

    def statement(self, node: Statement) -> list[Statement]:
        if isinstance(node, Leave | Again):
            loop = self._open[-1]
            if node.label is loop.label:
                return [nodes.Break() if loop.is_block else nodes.Continue()]
            loop.passing[node.label] = None
            self._goal = self._goal or self.temporary(INT32, "goal")
            return [nodes.Assign(self._goal, Literal(INT32, self._numbers[node.label])), nodes.Break()]
        if not isinstance(node, nodes.While | nodes.Repeat | nodes.For):
            return super().statement(node)
        self._open.append(
            _OpenLoop(node.label if isinstance(node, Block | Loop) else None, isinstance(node, Block))
        )
        body = self.body(node.body)
        onward = self._onward(list(self._open.pop().passing))
        if isinstance(node, Block | Loop):
            return [nodes.While(TRUE, [*body, nodes.Break()] if isinstance(node, Block) else body), *onward]
        return [replace(node, body=body), *onward]

    def _onward(self, goals: Sequence[Label]) -> list[Statement]:
        """The statements after a loop that carry each of these jumps on towards its goal."""
        if not goals:
            return []
        assert self._goal
        loop, steps = self._open[-1], list[Statement]()
        if loop.label and loop.label in goals:
            arrive: list[Statement] = [nodes.Assign(self._goal, build.zero(INT32))]
            arrive.append(nodes.Break() if loop.is_block else nodes.Continue())
            steps.append(nodes.If(build.binary(self._goal, "=", self._numbers[loop.label]), arrive, []))
        if further := [goal for goal in goals if goal is not loop.label]:
            loop.passing.update(dict.fromkeys(further))
            steps.append(nodes.If(build.binary(self._goal, "<>", 0), [nodes.Break()], []))
        return steps
