"""Chooses the inputs of a program from the grammar, in a dry run that also makes most of its code run.

Each `read` draws its number as it runs. An operation that traps before the program's ending is rewritten.
"""

from collections import Counter
from dataclasses import dataclass, field

from fuzz.edit.build import scalar_type, unary
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.dry_run import DryRun, OnTrap, Trial
from fuzz.generate.grammar.structure.ending import Ending
from mica.reference.evaluator import TrapSite
from mica.reference.interpreter import Execution
from mica.tree import nodes, walk
from mica.tree.nodes import Statement

_LARGE_PERCENTS = ((5, 25, 45, 75), (0, 5, 10, 30))
"""How often each input of a program takes a large number. With few of those, fewer checks are rewritten."""


@dataclass(slots=True)
class _Input:
    large_percent: int
    drawn: dict[nodes.Place, list[str]] = field(default_factory=dict)
    """The tokens of each `read` target, which it keeps when a repair changes the order of the reads."""
    skipped: int = 0
    """How many of the ending's trap statements it skips."""
    trial: Trial | None = None


def choose_inputs(
    b: Builder, program: nodes.Program, count: int, ending: Ending | None
) -> dict[str, Execution]:
    """Returns `count` inputs with their runs, and up to as many again for unreached trap statements."""
    chooser = _Chooser(b, program, count, ending)
    trials = chooser.run_all()
    chooser.runs.version += _negate_conditions(
        b, program, set().union(*(each.execution.executed for each in trials))
    )
    while any(each.version != chooser.runs.version for each in trials):
        trials = chooser.run_all()
    return {each.input: each.execution for each in trials}


class _Chooser:
    def __init__(self, b: Builder, program: nodes.Program, count: int, ending: Ending | None) -> None:
        self._b, self._count, self._ending = b, count, ending
        self.runs = DryRun(program, self._on_trap)
        percents = b.pick(_LARGE_PERCENTS)
        self._inputs = [_Input(percents[index % len(percents)]) for index in range(count)]
        self._kept: dict[TrapSite, bool] = {}
        """For each operation that has trapped in the ending, whether it is left to trap."""
        reads = (each for each in b.notes.meant_to_trap if isinstance(each, nodes.Read))
        self._get_bad_tokens = {target for read in reads for target in read.targets}

    def run_all(self) -> list[Trial]:
        """Each run skips the trap statements up to the one that stopped the run before it."""
        trap_statements, count = self._ending.trap_statements if self._ending else [], self._count
        trials: list[Trial] = []
        skipped = 0
        while len(trials) < count or (0 < skipped < len(trap_statements) and len(trials) < 2 * count):
            if len(trials) == len(self._inputs):
                model = self._inputs[len(trials) - count]
                self._inputs.append(_Input(model.large_percent, dict(model.drawn)))
            input = self._inputs[len(trials)]
            if input.trial is None or (input.trial.version, input.skipped) != (self.runs.version, skipped):
                input.skipped = skipped
                input.trial = self._try(input)
            trials.append(input.trial)
            run = input.trial.execution
            begun = [at for at, guard in enumerate(trap_statements) if guard in run.executed]
            skipped = begun[-1] + 1 if run.trap_site and begun else 0
        return trials

    def _try(self, input: _Input) -> Trial:
        occurrences: Counter[nodes.Place] = Counter()

        def next_token(target: nodes.Place, _: str) -> str:
            if self._ending and walk.root_variable(target) is self._ending.selector:
                return str(input.skipped)
            drawn = input.drawn.setdefault(target, [])
            occurrences[target] += 1
            if occurrences[target] > len(drawn):
                drawn.append(self._draw(target, input.large_percent))
            return drawn[occurrences[target] - 1]

        return self.runs.trial("", next_token)

    def _draw(self, target: nodes.Place, large_percent: int) -> str:
        b, type = self._b, scalar_type(target)
        if values := b.inputs.values.get(walk.root_variable(target)):
            return repr(b.pick(values))
        if target in self._get_bad_tokens and self._is_in_ending():
            return b.numbers.bad_token(type)
        return b.numbers.input_token(type, large_percent)

    def _is_in_ending(self) -> bool:
        return self._ending is not None and self._ending.statements[0] in self.runs.run.executed

    def _on_trap(self, node: TrapSite) -> OnTrap:
        if not self._is_in_ending():
            return OnTrap.REWRITE
        if node not in self._kept:
            self._kept[node] = node in self._b.notes.meant_to_trap or self._b.chance(30)
        return OnTrap.KEEP if self._kept[node] else OnTrap.REWRITE


def _negate_conditions(b: Builder, program: nodes.Program, executed: set[Statement]) -> bool:
    """Negates most conditions that keep code from running. Some dead code stays, to test speculation."""
    negated = False
    for body in walk.statement_lists(program):
        for index, node in enumerate(body):
            if isinstance(node, nodes.If) and node.then and node in executed and node not in b.notes.sealed:
                if node in b.notes.skipping:
                    stuck = index + 1 < len(body) and body[index + 1] not in executed
                else:
                    stuck = node.then[0] not in executed and len(node.then) > len(node.otherwise)
                if stuck and b.chance(85):
                    node.condition, negated = unary("not", node.condition), True
    return negated
