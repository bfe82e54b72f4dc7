"""Runs a new program to choose its inputs and to see that its code runs.

The grammar writes checked operations freely, so a raw program would trap within a few statements. The dry
run rewrites just the operations that trap before the program's ending, and leaves every other check in
place. It also negates conditions that keep code from running.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from fuzz.generate.core.builder import Builder
from fuzz.generate.grammar.structure.ending import Ending
from fuzz.generate.repair.rewrites import negate_conditions, prevent_trap, replace_increments
from fuzz.subject import FUZZING_STEPS
from mica.outcome import TrapKind
from mica.reference.evaluator import TrapSite
from mica.reference.interpreter import Interpreter
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Function, Statement
from mica.tree.types import Scalar

_BOUNDARY_PERCENTS = ((5, 25, 45, 75), (0, 5, 10, 30))
"""How often each input of a program takes a boundary value. With few of them, more checks stay live."""
_MOST_ROUNDS = 5


@dataclass(slots=True)
class _Input:
    boundary_percent: int
    drawn: dict[nodes.Place, list[str]] = field(default_factory=dict)
    """The tokens of each `read` target, which it keeps when a repair changes the order of the reads."""
    run: _Run | None = None
    """The latest run on this input."""


def dry_run(b: Builder, program: nodes.Program, count: int, ending: Ending | None) -> tuple[str, ...]:
    """Returns `count` inputs, and up to as many again if some trap statements are still unreached."""
    percents = b.pick(_BOUNDARY_PERCENTS)
    inputs = [_Input(percents[index % len(percents)]) for index in range(count)]
    session = _DryRun(b, program, ending)
    for round in range(_MOST_ROUNDS):
        repairs = session.repairs
        runs = session.run_all(inputs, count)
        if round == 0 and negate_conditions(b, program, set().union(*(run.executed for run in runs))):
            session.repairs += 1
        if session.repairs == repairs:
            break
    return tuple(" ".join(run.taken) for run in runs)


@dataclass(slots=True)
class _DryRun:
    b: Builder
    program: nodes.Program
    ending: Ending | None
    kept: dict[TrapSite, bool] = field(default_factory=dict)
    """For each operation that trapped in the ending, whether it is left to trap."""
    repairs: int = 0
    """How many repairs have changed values that some run had already used, and so outdated that run."""

    def run_all(self, inputs: list[_Input], count: int) -> list[_Run]:
        """Each run skips the trap statements up to the one that stopped the run before it."""
        trap_statements = self.ending.trap_statements if self.ending else []
        runs: list[_Run] = []
        first = 0
        while len(runs) < count or (0 < first < len(trap_statements) and len(runs) < 2 * count):
            if len(runs) == len(inputs):
                model = inputs[len(runs) - count]
                inputs.append(_Input(model.boundary_percent, dict(model.drawn)))
            input = inputs[len(runs)]
            run = input.run
            if run is None or (run.repairs, run.first_trap) != (self.repairs, first):
                run = input.run = _Run(self, input, first)
                run.run()
                replace_increments(self.program, run.overflowing)
            runs.append(run)
            begun = [at for at, guard in enumerate(trap_statements) if guard in run.executed]
            first = begun[-1] + 1 if run.stopped and begun else 0
        return runs


class _Run(Interpreter):
    def __init__(self, session: _DryRun, input: _Input, first_trap: int) -> None:
        super().__init__(session.program, "", FUZZING_STEPS)
        self.b, self.session, self.input = session.b, session, input
        self.first_trap, self.repairs = first_trap, session.repairs
        self.taken: list[str] = []
        self.overflowing: set[Statement] = set()
        self.stopped = False
        self._occurrences: Counter[nodes.Place] = Counter()

    @property
    def _is_in_ending(self) -> bool:
        return self.session.ending is not None and self.session.ending.statements[0] in self.executed

    def next_token(self, target: nodes.Place, node: nodes.Read) -> str:
        drawn, at = self.input.drawn.setdefault(target, []), self._occurrences[target]
        self._occurrences[target] += 1
        if at == len(drawn):
            drawn.append(self._draw(target, node))
        ending = self.session.ending
        is_selector = ending is not None and walk.root_variable(target) is ending.selector
        self.taken.append(str(self.first_trap) if is_selector else drawn[at])
        return self.taken[-1]

    def _draw(self, target: nodes.Place, node: nodes.Read) -> str:
        b, type = self.b, target.type
        assert isinstance(type, Scalar)
        if values := b.inputs.values.get(walk.root_variable(target)):
            return repr(b.pick(values))
        if node in b.notes.meant_to_trap and self._is_in_ending:
            return b.numbers.bad_token(type)
        return b.numbers.input_token(type, self.input.boundary_percent)

    def _keeps(self, node: TrapSite) -> bool:
        kept = self.session.kept
        if self._is_in_ending and node not in kept:
            kept[node] = node in self.b.notes.meant_to_trap or self.b.chance(30)
        return self._is_in_ending and kept[node]

    def trap(self, kind: TrapKind, node: TrapSite) -> Any:
        if isinstance(node, nodes.Read) or self._keeps(node):
            self.stopped = True
            return super().trap(kind, node)
        if isinstance(node, nodes.Increment):
            self.overflowing.add(node)
            self.session.repairs += 1
            return 0
        same_values = prevent_trap(node, kind)
        if not same_values or node in self.session.kept or any(map(_has_effect, walk.expressions([node]))):
            self.session.repairs += 1
        return self.locate(node) if isinstance(node, nodes.Index) else self.evaluate(node)


def _has_effect(node: Expression) -> bool:
    return isinstance(node, nodes.Call) or (
        isinstance(node, nodes.Unary) and node.function is Function.RANDOM
    )
