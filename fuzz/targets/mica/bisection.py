"""Runs inside the sandbox: finds the stage at which a failure first appears."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from operator import eq

from fuzz.failure import Cell, Culprit
from fuzz.processes.sandbox.watchdog import Watchdog
from fuzz.search import first_failing
from fuzz.subject import Subject
from fuzz.targets.mica.ir_interpreter import interpret_ir
from fuzz.targets.mica.jobs import FRONT_END, OPTIMIZER, Request, backend_stage, optimizers
from mica import driver
from mica.ir.lower import lower
from mica.ir.model import Module
from mica.opt.pipeline import LEVELS, Optimizer
from mica.outcome import Outcome
from mica.syntax.parser import parse
from mica.tree import nodes, walk
from mica.tree.types import BOOLEAN

_BLOCKS_PER_STEP = 50
_BLOCKS_PER_DETOUR = 4
_SECONDS_PER_BLOCK = 2e-5


@dataclass(frozen=True, slots=True)
class Expectation:
    input: str
    outcome: Outcome
    max_blocks: int
    """IR that executes more blocks than this is taken to run for ever."""

    @staticmethod
    def of(subject: Subject, index: int) -> Expectation:
        execution = subject.executions[index]
        detours = max(map(_detours, execution.executed), default=0)
        per_step = max(_BLOCKS_PER_STEP, _BLOCKS_PER_DETOUR * detours)
        return Expectation(subject.inputs[index], execution.outcome, 1000 + per_step * execution.steps)

    def is_met(self, module: Module) -> bool:
        return interpret_ir(module, self.input, self.max_blocks) == self.outcome


def _detours(statement: nodes.Statement) -> int:
    """Counts a statement's calls, boolean operators and `case` ranges, which add blocks but no steps."""
    ranges = sum(len(arm.ranges) for arm in statement.arms) if isinstance(statement, nodes.Case) else 0
    return ranges + sum(
        isinstance(node, nodes.Call) or (isinstance(node, nodes.Binary) and node.left.type is BOOLEAN)
        for node in walk.expressions(walk.own_expressions(statement))
    )


def allow_replays(watchdog: Watchdog, request: Request, blocks: int = 0) -> None:
    """Allows the job time to optimize pass by pass, and to interpret so many blocks after each pass."""
    watchdog.compiling(OPTIMIZER, 20 * request.compile_seconds + _SECONDS_PER_BLOCK * blocks)


def find_culprit(
    watchdog: Watchdog, request: Request, cell: Cell, expected: Expectation
) -> Iterator[Culprit]:
    allow_replays(watchdog, request, expected.max_blocks)
    yield bisect(lower(parse(request.text)), request, cell, expected)[0]


def bisect(module: Module, request: Request, cell: Cell, expected: Expectation) -> tuple[Culprit, list[str]]:
    """Returns the stage that makes the run wrong, and the passes that have run when that stage ends."""
    finished = next(optimizers(module, replace(request, self_checks=False), cell.backend, [cell.level]))
    history = finished.history
    if expected.is_met(finished.module):
        return Culprit(backend_stage(cell.backend)), history
    right = Optimizer(module)
    done = 0

    def fails_after(count: int) -> bool:
        # The search never goes back behind a state that was right, so each trial starts from the latest one.
        nonlocal right, done
        trial = right.fork()
        trial.run(history[done:count])
        if not expected.is_met(trial.module):
            return True
        right, done = trial, count
        return False

    count = first_failing(len(history), fails_after)
    return (Culprit(history[count - 1], is_pass=True) if count else Culprit(FRONT_END)), history[:count]


def find_parting(watchdog: Watchdog, request: Request, cell: Cell) -> Iterator[Culprit]:
    """Yields the first pass that runs for only one of the backends, or does something different for each."""
    allow_replays(watchdog, request)
    module = lower(parse(request.text))
    one, other = for_both_backends(module, request, cell)
    agreed = sum(1 for _ in takewhile(bool, map(eq, one.remarks, other.remarks)))
    replay = Optimizer(module)
    for name in LEVELS[cell.level]:
        position = len(replay.history)
        due = [each.history[position : position + 1] == [name] for each in (one, other)]
        if all(due):
            replay.run([name])
        if due[0] != due[1] or len(replay.remarks) > agreed:
            yield Culprit(name, is_pass=True)
            return
    yield Culprit(OPTIMIZER)


def for_both_backends(module: Module, request: Request, cell: Cell) -> list[Optimizer]:
    """Optimizes the module for the first backend, with which the others are compared, and for the cell's."""
    backends = driver.BACKENDS[0], cell.backend
    return [next(optimizers(module, request, backend, [cell.level])) for backend in backends]
