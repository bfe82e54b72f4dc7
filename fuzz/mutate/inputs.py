"""Chooses a variation's inputs while the reference runs it, and repairs traps that would hide its code."""

from collections import Counter

from fuzz.generate.core.dry_run import DryRun, OnTrap, Trial
from fuzz.generate.core.numbers import edges, telling_values
from fuzz.mutate.draft import Draft, as_type
from mica.reference.evaluator import TrapSite
from mica.reference.interpreter import Execution
from mica.tree import nodes, walk
from mica.tree.nodes import Conversion, Number, Place
from mica.tree.types import FLOAT64, Scalar, lane_of

_MOST_RUNS = 12
_SPARE_STEPS = 1000
"""The first run may take this many steps more than a few times the parent's, so that a byte can wrap."""
_STEPS_FOR_INPUTS = 300
"""No further run starts once those after the first have taken this many steps."""


def choose_inputs(
    draft: Draft, literals: list[Number], keeps_traps: bool, observe: bool
) -> dict[str, Execution]:
    """The parent's numbers come first, and then mixtures of those with telling ones."""
    parent = draft.parent
    tokens, traps = _Tokens(draft, literals), _Traps(draft, keeps_traps)
    runs = DryRun(draft.program, traps.decide, observe=observe)
    most_steps = min(parent.most_steps, 4 * parent.steps + _SPARE_STEPS)
    trials: list[Trial] = []
    spent, boldness, limit = 0, 100, most_steps
    for number in range(_MOST_RUNS):
        tokens.start(number, 0 if number < parent.runs else draft.pick((boldness, boldness, boldness // 2)))
        traps.is_first = not trials and number < 2
        trial = runs.trial("", tokens.next, limit)
        steps = trial.execution.steps
        spent += steps if number else 0
        if trial.is_kept and traps.admits(trial.execution):
            trials.append(trial)
        elif len(tokens.drawn) > 3 or not trial.is_kept:
            boldness = boldness * 2 // 3
        if number == 0:
            limit = min(most_steps, 3 * (steps if trial.is_kept else 0) + _SPARE_STEPS // 10)
        if not tokens.drawn or spent > _STEPS_FOR_INPUTS:
            break
    traps.stop_repairing()
    again = (
        each if each.version == runs.version else runs.trial(each.input, None, most_steps) for each in trials
    )
    return {
        each.input: each.execution
        for each in again
        if each.is_kept and (keeps_traps or not each.execution.outcome.trap)
    }


class _Tokens:
    """Numbers are matched to the parent's by the variable that takes them, so a `read` may come or go."""

    def __init__(self, draft: Draft, literals: list[Number]) -> None:
        self._draft, self._literals = draft, literals
        self._telling_values: dict[Scalar, list[Number]] = {}
        self._limits: dict[str, list[Number]] = {}
        self.start(0, 0)

    def start(self, run: int, percent: int) -> None:
        """Begins a run in which this share of the numbers differs from the parent's."""
        self._run, self._percent = run, percent
        self._counts: dict[str, int] = {}
        self.drawn: list[Number] = []

    def next(self, target: Place, given: str) -> str:
        type, name = lane_of(target.type), walk.root_variable(target).name
        at = self._counts[name] = self._counts.get(name, -1) + 1
        if self._draft.chance(self._percent):
            value = self._telling(type, name)
        elif usual := self._draft.usual.get(name):
            numbers = usual[self._run % len(usual)]
            value = numbers[at % len(numbers)]
        else:
            value = self._draft.between(1, 7)
        self.drawn.append(value)
        return repr(as_type(value, type))

    def _telling(self, type: Scalar, name: str) -> Number:
        choices = self._draft.choices
        kind = choices.below(100)
        if kind >= 62:
            # Drawing without putting back lets a dozen runs meet most limits of each variable.
            if not self._limits.get(name):
                self._limits[name] = [*edges(type)[:5]]
            return self._limits[name].pop(choices.below(len(self._limits[name])))
        if kind < 14 and self.drawn:
            other = choices.pick(self.drawn)
            return choices.pick((other, other, other + 1, other - 1, -other))
        if kind < 30 and self._literals and type is not FLOAT64:
            # A constant's negation cancels it in a sum, and may be all that gets past an overflow check.
            return choices.pick(self._literals) * choices.pick((1, 1, -1)) + choices.pick((0, 0, 1, -1))
        if kind < 40 and type is not FLOAT64:
            return choices.between(-2, 6)
        if type not in self._telling_values:
            self._telling_values[type] = telling_values(choices, type, self._literals)
        return choices.pick(self._telling_values[type])


class _Traps:
    """A trap hides the code after it, but a check that an optimizer loses shows only in a run that traps."""

    def __init__(self, draft: Draft, keeps_traps: bool) -> None:
        self._draft, self._keeps = draft, keeps_traps
        self._decided: dict[TrapSite, OnTrap] = {}
        self._kept: Counter[object] = Counter()
        self.is_first = self._repairs = True

    def decide(self, node: TrapSite) -> OnTrap:
        """Only the first run has all its traps repaired. Later ones may pass a number to a narrower type."""
        is_conversion = isinstance(node, nodes.Convert) and node.style is Conversion.IMPLICIT
        if node not in self._decided:
            percent = (50 if self._keeps else 100) if self.is_first else 60 * is_conversion
            self._decided[node] = OnTrap.REWRITE if self._draft.chance(percent) else OnTrap.KEEP
        return self._decided[node] if self._repairs and (self.is_first or is_conversion) else OnTrap.KEEP

    def stop_repairing(self) -> None:
        self._repairs = False

    def admits(self, run: Execution) -> bool:
        if not run.outcome.trap:
            return True
        way = run.trap_site, run.outcome.trap.kind
        is_admitted = self._keeps and self._kept[way] < 2 and self._kept.total() < 4
        self._kept[way] += is_admitted
        return is_admitted
