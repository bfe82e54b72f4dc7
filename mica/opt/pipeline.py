"""The table of passes and levels, the rules for their order, and the optimizer that runs them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import takewhile

from mica.analysis.effects import Effects
from mica.analysis.owner import Analyses, Change, FunctionAnalyses
from mica.collector import collector_paused
from mica.ir.clone import clone
from mica.ir.model import Function, Module
from mica.ir.verify import verify
from mica.opt import bounds, branches, dce, fold, forward, gcm, gvn, licm, lvn, phis, ssa
from mica.opt.counters import Counter, Log, Remark, totals


@dataclass(frozen=True, slots=True)
class Pass:
    run: Callable[[Function, FunctionAnalyses, Log], Change]
    woken_by: Change
    """Once it has run on a function, only a change of these kinds can give it new work there."""
    needs_effects: bool = False


_USES = Change.REUSED | Change.VALUES
_KEYS = Change.VALUES | Change.PLACES | Change.CHECKS | Change.MOTION
_SHAPE = Change.GRAPH | Change.MOTION | Change.SWEPT | Change.UNUSED

PASSES = {
    "ssa": Pass(ssa.run, Change.VALUES | Change.SWEPT | Change.UNUSED),
    "forward": Pass(forward.run, _KEYS, needs_effects=True),
    "fold": Pass(fold.run, _USES),
    "lvn": Pass(lvn.run, _KEYS | Change.GRAPH, needs_effects=True),
    "gvn": Pass(gvn.run, _KEYS, needs_effects=True),
    "branches": Pass(branches.run, _USES | _SHAPE),
    "bounds": Pass(bounds.run, _USES | Change.MOTION),
    "licm": Pass(licm.run, _USES | Change.CHECKS, needs_effects=True),
    "phis": Pass(phis.run, _USES | _SHAPE),
    "gcm": Pass(gcm.run, _USES | _SHAPE | Change.CHECKS, needs_effects=True),
    "dce": Pass(dce.run, _USES | Change.CHECKS | Change.MOTION | Change.GRAPH, needs_effects=True),
}

_ROUND = ("forward", "fold", "gvn", "branches", "bounds", "licm", "dce")
MOST_ROUNDS = 6

LEVELS: dict[str, tuple[str, ...]] = {
    "O0": (),
    "O1": ("ssa", "forward", "fold", "lvn", "dce"),
    "O2": ("ssa", *_ROUND),
    # A pass is skipped once it has nothing new to look at, so the rounds end when one changes nothing.
    "O3": ("ssa", *_ROUND * MOST_ROUNDS, "phis", "gcm", "dce"),
}


@dataclass(frozen=True, slots=True)
class Rule:
    """Where a sequence holds both passes, `first` starts before `second` does."""

    first: str
    second: str
    directly: bool = False


RULES = (
    *(Rule(earlier, numbering) for numbering in ("lvn", "gvn") for earlier in ("forward", "fold")),
    *(Rule(numbering, "branches") for numbering in ("lvn", "gvn")),
    Rule("phis", "gcm", directly=True),
)


def check_order(names: Sequence[str]) -> None:
    """Raise ValueError for an unknown pass, or for an order that breaks a rule."""
    for name in names:
        if name not in PASSES:
            raise ValueError(f"there is no pass '{name}': choose from {', '.join(PASSES)}")
    for rule in RULES:
        if rule.first in names and rule.second in names:
            distance = names.index(rule.second) - names.index(rule.first)
            if distance < 1 or (rule.directly and distance > 1):
                when = "just before" if rule.directly else "before"
                raise ValueError(f"'{rule.first}' must run {when} '{rule.second}'")


for _passes in LEVELS.values():
    check_order(_passes)


@cache
def _woken(change: Change) -> list[str]:
    return [name for name, entry in PASSES.items() if change & entry.woken_by]


class PassFailed(Exception):
    """A pass crashed or left invalid IR. The cause says which."""

    def __init__(self, pass_name: str) -> None:
        super().__init__(pass_name)
        self.pass_name = pass_name

    def __str__(self) -> str:
        return f"the pass '{self.pass_name}' failed: {self.__cause__}"


class Optimizer:
    """Owns a module, which it changes in place, the analyses cached for it, and the remarks so far."""

    def __init__(
        self,
        module: Module,
        *,
        verify_each: bool = False,
        after_pass: Callable[[str, Module], None] | None = None,
    ) -> None:
        self.module = module
        self.remarks: list[Remark] = []
        self.history: list[str] = []
        """The passes that were not skipped. Running just these gives the same IR."""
        self._verify_each = verify_each
        self._after_pass = after_pass
        self._analyses = Analyses(module)
        self._settled: list[set[str]] = [set() for _ in module.functions]
        """For each function, the passes that have run on it and that no change has woken since."""
        self._effects: list[Effects] = []
        """What the settled passes knew of each routine."""

    @property
    def counters(self) -> dict[Counter, int]:
        return totals(self.remarks)

    @collector_paused()
    def run(self, passes: Sequence[str]) -> None:
        for name in passes:
            try:
                ran = self._run_pass(name, PASSES[name])
                if ran and self._verify_each:
                    verify(self.module)
            except Exception as error:
                raise PassFailed(name) from error
            if ran and self._after_pass:
                self._after_pass(name, self.module)

    def fork(self) -> Optimizer:
        """An optimizer that goes on from here with a copy of the module."""
        other = Optimizer(clone(self.module), verify_each=self._verify_each, after_pass=self._after_pass)
        other.remarks, other.history = self.remarks[:], self.history[:]
        other._settled = [set(settled) for settled in self._settled]
        other._effects = self._effects
        return other

    def _run_pass(self, name: str, entry: Pass) -> bool:
        if entry.needs_effects:
            self._update_effects()
        if all(name in settled for settled in self._settled):
            return False
        self.history.append(name)
        for function, settled in zip(self.module.functions, self._settled, strict=True):
            if name not in settled:
                analyses = self._analyses.of(function)
                change = entry.run(function, analyses, Log(function.name, self.remarks))
                settled.add(name)
                if change:
                    analyses.drop(change)
                    settled.difference_update(_woken(change))
        return True

    def _update_effects(self) -> None:
        self._analyses.update_effects()
        effects = [self._analyses.effects[routine] for routine in self.module.functions[:-1]]
        if effects != self._effects:
            self._effects = effects
            for settled in self._settled:
                settled.difference_update([name for name in settled if PASSES[name].needs_effects])


def optimize_levels(
    module: Module, levels: Sequence[str], *, verify_each: bool = False
) -> Iterator[tuple[str, Optimizer]]:
    """Optimize for each level in turn, running the passes that levels begin with only once.

    The module is changed in place, and what is yielded is valid until the next is asked for.
    """
    trunk = Optimizer(module, verify_each=verify_each)
    done = 0
    for index, level in enumerate(levels):
        steps = zip(*(LEVELS[later] for later in levels[index:]), strict=False)
        shared = len(list(takewhile(lambda names: len(set(names)) == 1, steps)))
        passes = LEVELS[level]
        trunk.run(passes[done:shared])
        done = shared
        optimizer = trunk if shared == len(passes) else trunk.fork()
        optimizer.run(passes[shared:])
        yield level, optimizer
