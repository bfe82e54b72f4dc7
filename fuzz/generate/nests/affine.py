"""Nests of signed scalar arithmetic that comes close to overflow, in any flow graph.

The procedure grows a step at a time. The reference tells the states in which the runs reach some point, a
production writes statements for those states, and they stay if every run still ends without a trap.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from fuzz.edit.build import expression, invoke, to, write_spaced
from fuzz.generate.core.dry_run import DryRun, OnTrap
from fuzz.generate.core.grammar import Symbol
from fuzz.generate.nests.builder import Nest
from fuzz.generate.nests.data import DataArray
from fuzz.generate.nests.terms import State, Terms, signed_type
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Statement, Variable
from mica.tree.types import UINT32, UINT64

_MOST_STEPS = 400
"""The reference's budget for one run. It is small, since each addition runs the procedure again."""


@dataclass(frozen=True, slots=True)
class _Block:
    """A list of statements that may grow."""

    body: list[Statement]
    depth: int = 0
    """How many loops are around it."""
    can_break: bool = False
    counted_by: nodes.For | None = None
    """The innermost `for` around it. No jump may enter one."""
    ends: tuple[Statement, Statement] | None = None
    """The label and the jump of a loop of `goto`, whose body is only the stretch of the list between them."""


class Affine:
    def __init__(self, nest: Nest) -> None:
        self.nest = nest
        self.type = signed_type(nest.choices, nest.integer_types)
        self.checksum = nest.local(UINT64 if self.type.bits == 64 else UINT32, "sum")
        self.variables: list[Variable] = []
        self.counters: set[Variable] = set()
        """The variables that end loops. Nothing else assigns to them."""
        self.first_values: list[Statement] = []
        self.arrays: list[DataArray] = []
        self._blocks = [_Block([])]
        self.block = self._blocks[0]
        """The block in which the growing point lies, where statements are now being added."""
        self._labels: list[tuple[nodes.Label, _Block]] = []
        self._states: list[list[State]] = []
        """For each run, the values of the variables each time that it reaches the growing point."""
        values = [
            self._add_parameter(spread) for spread in (6, self.nest.pick((3, 100, self.type.high // 4)))
        ]
        self._arguments = [*dict.fromkeys(zip(*values, strict=True))]

    def _add_parameter(self, spread: int) -> list[int]:
        """Adds a parameter, and returns its value in each run. At times it is a constant."""
        type, data = self.type, self.nest.data
        low = self.nest.pick((1, 1, -spread // 2, type.high - spread, type.low))
        values = [low + data.choices.below(spread) for _ in range(data.runs)]
        if self.nest.chance(20):
            values = values[:1] * data.runs
            argument = to(type, values[0])
        else:
            argument = rules.name(data.input(type, values))
        self.variables.append(self.nest.parameter(argument))
        return values

    # For productions

    @property
    def most_visits(self) -> int:
        """The most times that one run reaches the growing point."""
        return max(map(len, self._states))

    def by_run(self, values: Sequence[int]) -> list[list[int]]:
        """Splits a term's values at the growing point into a list for each run."""
        rest = iter(values)
        return [[*islice(rest, len(run))] for run in self._states]

    def variable(self, prefix: str = "v") -> Variable:
        self.variables.append(self.nest.local(self.type, prefix))
        return self.variables[-1]

    def mark(self, mark: nodes.Mark) -> nodes.Mark:
        """Lets later jumps go to the mark, which stands at the growing point."""
        self._labels.append((mark.label, self.block))
        return mark

    def jumps(self) -> list[Statement]:
        """The `goto`s and the `break` that would be valid at the growing point."""
        here = self.block
        labels = [label for label, block in self._labels if block.counted_by in (None, here.counted_by)]
        return [*map(nodes.Goto, labels), *([nodes.Break()] if here.can_break else [])]

    def add_block(self, body: list[Statement], owner: Statement) -> None:
        """Lets a body of a new statement grow."""
        outer, loops = self.block, not isinstance(owner, nodes.If)
        counted_by = owner if isinstance(owner, nodes.For) else outer.counted_by
        self._blocks.append(_Block(body, outer.depth + loops, outer.can_break or loops, counted_by))

    def add_stretch(self, label: Statement, jump: Statement) -> None:
        self._blocks.append(replace(self.block, depth=self.block.depth + 1, ends=(label, jump)))

    # Growth

    def grow(self, step: Callable[[Nest, Affine, Terms], list[Statement] | None] | None = None) -> None:
        """Adds statements at a random point, by the given production or a drawn one, if no run fails."""
        block = self.block = self.nest.pick(
            [each for each in self._blocks for _ in range(1 + 3 * each.depth)]
        )
        body = block.body
        after, before = map(body.index, block.ends) if block.ends else (-1, len(body))
        at = self.nest.between(after + 1, before)
        body.insert(at, write_spaced([rules.name(each) for each in self.variables]))
        self._states = self._try(2 * _MOST_STEPS)
        del body[at]
        # Code that no run reaches is fitted to states that never occur, and may overflow in the real ones.
        states = [state for run in self._states for state in run] or [
            {each: self.nest.between(-2, 9) for each in self.variables} for _ in range(2)
        ]
        terms = Terms(self.nest.choices, states, self.nest.features)
        lists: list[list[Any]] = [self._blocks, self._labels, self.variables, self.first_values]
        lengths = [len(each) for each in lists]
        built = (step and step(self.nest, self, terms)) or self.nest.expand(
            Symbol.AFFINE_STEP, False, self, terms
        )
        body[at:at] = built
        if not self._try(_MOST_STEPS):
            del body[at : at + len(built)]
            for each, length in zip(lists, lengths, strict=True):
                del each[length:]

    def _try(self, max_steps: int) -> list[list[State]]:
        """For each run, the states printed at the growing point. Empty if a run traps or is too long."""
        routine = self.nest.routine
        routine.body = [*self.first_values, *self._blocks[0].body]
        declarations: list[nodes.Declaration] = [*(each.variable for each in self.arrays), routine]
        runs = []
        for arguments in self._arguments:
            call = invoke(routine, [*map(expression, arguments)])
            program = nodes.Program("Trial", declarations, [call])
            trial = DryRun(program, OnTrap.DROP, observe=False).trial(max_steps=max_steps)
            if not trial.is_kept:
                return []
            lines = trial.execution.outcome.output.splitlines()
            runs.append([dict(zip(self.variables, map(int, line.split()), strict=True)) for line in lines])
        return runs

    def complete(self) -> list[Statement]:
        """The body, without the variables of steps that were taken back and the labels that no jump uses."""
        nest, body = self.nest, self._blocks[0].body
        own = [each for each in self.variables if each not in nest.routine.parameters]
        nest.routine.declarations[:] = self.checksum, *own
        nest.results += self.checksum, *(each for each in own if self.nest.chance(60))
        nest.data.steps += _MOST_STEPS
        targets = {each.label for each in walk.statements(body) if isinstance(each, nodes.Goto)}
        for block in self._blocks:
            block.body[:] = [
                each for each in block.body if not isinstance(each, nodes.Mark) or each.label in targets
            ]
        return [*self.first_values, *body]
