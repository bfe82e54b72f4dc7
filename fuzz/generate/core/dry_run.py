"""Runs a new or changed program in the reference, to see which inputs suit it and to repair what traps.

Generators and mutations write checked operations freely, so a raw program mostly traps within a few
statements. A dry run rewrites only the operations that do trap, and every other check stays in the program.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, TypeAlias

from fuzz.generate.core.repair import prevent_trap, replace_increments
from fuzz.subject import FUZZING_STEPS
from mica.outcome import Trap, TrapKind
from mica.reference.arithmetic import EXACT, wrap
from mica.reference.evaluator import TrapSite
from mica.reference.hooks import HookedRun
from mica.reference.interpreter import Execution
from mica.tree import nodes, walk


class OnTrap(Enum):
    REWRITE = auto()
    """Change the operation so that it does not trap, and go on. A `read` cannot be changed, and is kept."""
    KEEP = auto()
    """Let the run end in the trap."""
    DROP = auto()
    """Leave the program as it is, and give up the input."""


Policy: TypeAlias = OnTrap | Callable[[TrapSite], OnTrap]
Redraw: TypeAlias = Callable[[nodes.Place, str], str]
"""Gets the target of a `read` and the input's next token, and returns the token that the target takes."""


@dataclass(slots=True)
class Trial:
    """One run of the program on one input."""

    input: str
    """The tokens that it read."""
    execution: Execution
    is_kept: bool
    """False if it ran out of steps, or ended in a trap that was to be dropped."""
    version: int
    """The program's version when it began. A trial of an earlier version must be run again."""


class DryRun:
    """The runs of one program, which the repairs change in place."""

    def __init__(self, program: nodes.Program, on_trap: Policy, *, observe: bool = True) -> None:
        """With `observe`, executions have the values of all expressions, and fewer runs are repeated."""
        self.program, self._on_trap, self._observe = program, on_trap, observe
        self.version = 0
        """It rises with each repair that may change what an earlier run did."""
        self.run: HookedRun
        """The current run, which `begin` makes."""
        self._ended_runs: set[TrapSite] = set()
        self._overflowing: set[nodes.Statement] = set()
        self._is_dropped = False

    def begin(self, input: str = "", redraw: Redraw | None = None, max_steps: int = FUZZING_STEPS) -> None:
        on_token = (lambda target, _, token: redraw(target, token)) if redraw else None
        self.run = HookedRun(self.program, input, max_steps, on_token=on_token, on_trap=self._trap)
        self._values = self.run.observe() if self._observe else {}

    def trial(self, input: str = "", redraw: Redraw | None = None, max_steps: int = FUZZING_STEPS) -> Trial:
        """Runs the whole program."""
        self.begin(input, redraw, max_steps)
        version, self._is_dropped = self.version, False
        execution = self.run.run()
        execution.values = self._values
        replace_increments(self.program, self._overflowing)
        self._overflowing.clear()
        return Trial(
            " ".join(token for _, token in self.run.taken), execution, self._keeps(execution), version
        )

    def execute(self, body: list[nodes.Statement], max_steps: int) -> Execution | None:
        """Runs some statements on the current run's memory as it stands. None if that is not to be kept."""
        self._is_dropped = False
        execution = self.run.execute(body, max_steps)
        return execution if self._keeps(execution) else None

    def _keeps(self, execution: Execution) -> bool:
        return not self._is_dropped and execution.outcome.limit is None

    def _trap(self, kind: TrapKind, node: TrapSite) -> Any:
        action = self._on_trap if isinstance(self._on_trap, OnTrap) else self._on_trap(node)
        if action is not OnTrap.REWRITE or isinstance(node, nodes.Read):
            self._ended_runs.add(node)
            self._is_dropped = action is OnTrap.DROP
            return None
        if isinstance(node, nodes.Increment):
            self._overflowing.add(node)
            self.version += 1
            return 0
        if prevent_trap(node, kind) and self._observe and node not in self._ended_runs:
            # The operation now wraps, which changes none of its earlier values. So the runs so far stay true.
            if isinstance(node, nodes.Convert):
                return wrap(int(self._values[node.operand][-1]), node.type)
            assert isinstance(node, nodes.Binary)
            # A recursive call on the right would have hidden the left operand's value behind later ones.
            if not any(isinstance(each, nodes.Call) for each in walk.expressions([node.right])):
                left, right = self._values[node.left][-1], self._values[node.right][-1]
                return wrap(EXACT[node.operator](left, right), node.type)
        self.version += 1
        return self.run.locate(node) if isinstance(node, nodes.Index) else self.run.evaluate(node)


def dry_run(
    program: nodes.Program, inputs: Sequence[str], on_trap: Policy, max_steps: int = FUZZING_STEPS
) -> dict[str, Execution]:
    """Returns the inputs that are kept, each with the reference's run of the program as it is afterwards."""
    runs, trials = DryRun(program, on_trap), dict[str, Trial]()
    while outdated := [each for each in inputs if each not in trials or trials[each].version != runs.version]:
        trials |= {each: runs.trial(each, max_steps=max_steps) for each in outdated}
    return {input: trial.execution for input, trial in trials.items() if trial.is_kept}


def with_lines(executions: Iterable[Execution]) -> tuple[Execution, ...]:
    """Gives the traps of dry runs their lines. Call it after the program is printed, which sets the lines."""
    return tuple(
        replace(run, outcome=replace(run.outcome, trap=Trap(run.outcome.trap.kind, run.trap_site.line)))
        if run.outcome.trap and run.trap_site
        else run
        for run in executions
    )
