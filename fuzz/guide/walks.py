"""Varies a parent again and again, and screens each variation, while staying near one branch of the compiler.

The hole in an optimization is a check that is missing, so no branch shows it. It is found by many different
programs in which the optimization still fires. So a variation that still reaches the branch may be varied in
its turn, and one that has lost it is dropped.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from fuzz.failure import Kind
from fuzz.generate import Sample
from fuzz.generate.core.choices import Choices, SeededChoices
from fuzz.generate.core.profile import Profile
from fuzz.guide.choice import Guide
from fuzz.guide.parents import Parent
from fuzz.guide.survey import guiding_target, signal_of
from fuzz.guide.trimming import trimmed
from fuzz.judge.judge import Judge, Verdict
from fuzz.mutate import vary
from fuzz.results.tally import Tally
from fuzz.subject import Source, Subject
from fuzz.targets.base import Target

_TRIES = 8
_BROOD = 10
"""So many variations are made and then screened in a row, which keeps the processor's caches warm."""
_KEPT_OF_BROOD = 3
"""So many of them may become parents. A parent must be parsed and run before its first variation."""
_USUAL_COST = 120
"""What a small variation costs by `_cost`. A walk's length is counted in these, and never in seconds."""
_LONGEST_TO_TRIM = 12_000
_NOVEL_SHARE = 0.2
"""If more of a program's branches are new, the corpus is too small for a new branch to mean anything."""


@dataclass(frozen=True, slots=True)
class Variation:
    sample: Sample
    ancestor: str
    """The path of the case that it descends from, or words that name a generated program."""


def whole_variation(
    guide: Guide, seed: int, judge: Judge, profile: Profile, tally: Tally
) -> Variation | None:
    """Returns the variation that takes the place of a campaign's generated program, if one does."""
    choices, targets = SeededChoices(f"variation {seed}"), judge.targets.values()
    percent = min((target.varied_percent for target in targets if not target.branches()), default=0)
    if not (guide.is_chosen or (profile.variations and choices.chance(percent))):
        return None
    if not (parent := guide.pick_parent(choices)):
        return None
    donors = [each.parent.source for each in guide.candidates]
    for _ in range(_TRIES):
        sample = vary(parent.source, choices.below(1 << 48), profile, donors)
        tally.variations_tried += 1
        if sample and any(target.cells(sample) for target in targets):
            _count(sample, sample.text != parent.source.text, tally)
            return Variation(sample, parent.name)
    if not guide.is_chosen:
        return None
    # `--from` allows no generated program, so the case stands in for its variation.
    itself = Subject.parse(parent.source)
    return Variation(Sample(itself.source, itself.program), parent.name)


class Walker:
    """Makes the walks that go with one program of a campaign."""

    def __init__(self, guide: Guide, seed: int, judge: Judge, profile: Profile, tally: Tally) -> None:
        self._guide, self._judge, self._profile, self._tally = guide, judge, profile, tally
        self._choices = SeededChoices(f"walks {seed}")
        self._donors = [each.parent.source for each in guide.candidates]
        self.reached: list[frozenset[int]] = []
        """The branches that each variation reached."""
        self.latest = Verdict()
        """The verdict of screening on the latest variation."""

    def first_failure(self, tested: Sequence[tuple[Subject, Verdict]]) -> Variation | None:
        """Walks until a variation fails. `tested` holds the program and those that were screened with it."""
        guide, target = self._guide, guiding_target(self._judge)
        if not target or not self._profile.variations:
            return None
        aims = guide.pick_aims(self._choices)
        if not guide.is_chosen and (novel := self._novel_aim(target, tested)):
            aims += [novel] * (2 if guide.explored and novel[1] not in guide.explored else 1)
        for parent, branch in aims:
            if sample := self._walk(target, parent.source, branch):
                return Variation(sample, parent.name)
        return None

    def _novel_aim(
        self, target: Target, tested: Sequence[tuple[Subject, Verdict]]
    ) -> tuple[Parent, int] | None:
        """Makes a parent of a generated program that reaches a branch which no case does."""
        guide, signal = self._guide, signal_of(target, self._guide.is_focused)
        novel: dict[Subject, frozenset[int]] = {}
        for subject, verdict in tested:
            branches = (verdict.reached - guide.known).intersection(signal)
            is_telling = guide.is_focused or len(branches) < _NOVEL_SHARE * len(verdict.reached)
            if branches and is_telling and len(subject.text) <= _LONGEST_TO_TRIM:
                novel[subject] = branches
        if guide.explored and any(branches - guide.explored for branches in novel.values()):
            novel = {each: new for each in novel if (new := novel[each] - guide.explored)}
        if not novel:
            return None
        counts = Counter(branch for branches in novel.values() for branch in branches)
        alone = [each for each in novel for branch in novel[each] if counts[branch] == 1]
        subject = self._choices.pick(alone or list(novel))
        # A whole build also takes branches that a survey never does, such as those of the self-checks.
        if not (aims := sorted(novel[subject] & target.reach(subject.source))):
            return None
        aim = min(self._choices.sample(aims, len(aims)), key=counts.__getitem__)
        source = trimmed(subject, lambda candidate: aim in target.reach(candidate))
        return Parent(f"the generated program with the seed {subject.source.seed}", source), aim

    def _walk(self, target: Target, start: Source, aim: int) -> Sample | None:
        """Returns the first variation that fails."""
        branch, tally = target.branches()[aim], self._tally
        parents, texts = [(0, start)], {start.text}
        budget, most_tokens = self._profile.variations * _USUAL_COST, 2 * start.tokens + 40
        while budget > 0:
            brood: list[tuple[Sample | None, int, int]] = []
            while budget > 0 and len(brood) < _BROOD:
                parent = _pick(self._choices, parents)
                sample = vary(
                    parent, self._choices.below(1 << 48), self._profile, self._donors, observe=False
                )
                tokens = (sample.source if sample else parent).tokens
                budget -= (cost := _cost(sample, tokens))
                brood.append((sample, tokens, cost))
            most_parents = len(parents) + _KEPT_OF_BROOD
            for sample, tokens, cost in brood:
                tally.variations_tried += 1
                if sample is None or not target.cells(sample):
                    continue
                is_new = sample.text not in texts
                texts.add(sample.text)
                _count(sample, is_new, tally)
                verdict = self.latest = self._judge.screen(sample, branch)
                tally.screened_variations += 1
                tally.claims += verdict.further_checks["claims"]
                self.reached.append(reached := verdict.reached)
                if any(each.kind is not Kind.BETTER_CODE for each in verdict.mismatches):
                    return sample
                if is_new and aim in reached and tokens <= most_tokens and len(parents) < most_parents:
                    parents.append((cost, sample.source))
        return None


def _pick(choices: Choices, parents: Sequence[tuple[int, Source]]) -> Source:
    """Takes the cheaper of two, which keeps the walk from drifting towards large and slow programs."""
    return min(choices.pick(parents), choices.pick(parents), key=lambda parent: parent[0])[1]


def _cost(sample: Sample | None, tokens: int) -> int:
    """Estimates the time that a variation takes, as a number of tokens to compile."""
    steps = sum(run.steps for run in sample.executions) if sample else 0
    return 40 + tokens + steps // 4


def _count(sample: Sample, is_new: bool, tally: Tally) -> None:
    tally.variations += 1
    tally.new_variations += is_new
    tally.variation_runs += len(sample.conclusive)
    tally.variation_traps += sum(run.outcome.trap is not None for run in sample.executions)
