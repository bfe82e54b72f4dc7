"""Chooses which parent to vary, and which of its branches to stay near.

The choice depends only on the survey and a seed. A campaign's programs therefore do not depend on each other,
and stay the same however the work is divided or interrupted.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from operator import itemgetter

from fuzz.errors import SetupError
from fuzz.generate.core.choices import Choices
from fuzz.guide.parents import Parent
from fuzz.guide.survey import Reach

_AIMS_PER_PARENT = 40
_AIMED_WALKS = 4
"""A program brings so many walks if a new test reaches new code, and with `--from` or `--focus`."""
_FOUND_WEIGHT = 8.0
_WRITTEN_WEIGHT = 5.0
"""A person's test uses a rule on purpose and prints its result. A shrunk case often meets it by chance."""
_MARKED_PERCENT = 2
"""The share of choices that go to marked cases.

Most variations of such a case meet its bug again, and each must then be shrunk to show that it is known.
"""


@dataclass(frozen=True, slots=True)
class Candidate:
    parent: Parent
    aims: dict[int, float]
    """The rarest branches that it reaches, each with its weight."""
    new_aims: dict[int, float]
    """The same among the branches that earlier campaigns have not searched."""
    is_new: bool = False
    """Whether earlier campaigns have not searched the case itself."""


@dataclass(frozen=True, slots=True)
class Guide:
    candidates: tuple[Candidate, ...] = ()
    known: frozenset[int] = frozenset()
    """The branches that some parent reaches."""
    explored: frozenset[int] = frozenset()
    """The branches and cases that earlier campaigns have searched. If there are none, nothing is new."""
    is_chosen: bool = False
    """Whether the parents come from `--from`, so that no programs are generated."""
    is_focused: bool = False

    @staticmethod
    def of(
        parents: Sequence[Parent],
        reaches: Sequence[Reach],
        explored: frozenset[int] = frozenset(),
        *,
        is_chosen: bool = False,
        is_focused: bool = False,
    ) -> "Guide":
        """Raises `SetupError` if `--from` names a file, or only folders, that no target can build."""
        counts = Counter(branch for reach in reaches for branch in reach.branches)
        ranks = {
            branch: rank for rank, (branch, _) in enumerate(sorted(counts.items(), key=itemgetter(1, 0)))
        }

        def weighed(branches: Iterable[int], power: int) -> dict[int, float]:
            rarest = sorted(branches, key=ranks.__getitem__)[:_AIMS_PER_PARENT]
            return {branch: counts[branch] ** -power for branch in rarest}

        candidates = []
        for parent, reach in zip(parents, reaches, strict=True):
            if not reach.obstacle:
                new = reach.branches - explored if explored else ()
                is_new = bool(explored) and parent.number not in explored and not parent.is_marked
                # Any branch of new code may hold its hole, so rarity counts for less there.
                candidates.append(Candidate(parent, weighed(reach.branches, 2), weighed(new, 1), is_new))
            elif parent.is_required or (is_chosen and all(each.obstacle for each in reaches)):
                raise SetupError(f"--from cannot vary {parent.name}: {reach.obstacle}")
        return Guide(tuple(candidates), frozenset(counts), explored, is_chosen, is_focused)

    def pick_parent(self, choices: Choices) -> Parent | None:
        """Picks a parent without a signal from the compiler. Cases of real bugs are favoured."""
        parents = [each.parent for each in self._eligible(choices)]
        weights = [_FOUND_WEIGHT if parent.is_found else 1.0 for parent in parents]
        return parents[_weighted(choices, weights)] if parents else None

    def pick_aims(self, choices: Choices) -> list[tuple[Parent, int]]:
        """Picks the walks that go with one program. New code and the test that came with it get the most."""
        eligible, tests = self._eligible(choices), [each for each in self.candidates if each.is_new]
        has_new_code = any(each.new_aims for each in eligible)
        walks = _AIMED_WALKS if self.is_chosen or self.is_focused else 1
        aims = [self.pick_aim(choices, eligible, new=has_new_code) for _ in range(walks)]
        if any(each.new_aims for each in tests):
            aims[:0] = (self.pick_aim(choices, tests, new=True) for _ in range(_AIMED_WALKS))
        else:
            aims.append(self.pick_aim(choices, tests))
        return list(filter(None, aims))

    @staticmethod
    def pick_aim(
        choices: Choices, among: Sequence[Candidate], *, new: bool = False
    ) -> tuple[Parent, int] | None:
        """Picks a parent and one of its branches, or of its `new` ones. A rarer branch weighs more.

        A parent's weight is the square of its branches' sum, since one that alone reaches many branches is
        the only test of a whole rule.
        """
        every = ((each.parent, each.new_aims if new else each.aims) for each in among)
        if not (options := [(parent, aims) for parent, aims in every if aims]):
            return None
        weights = [
            sum(aims.values()) ** 2 * (_WRITTEN_WEIGHT if parent.is_written else 1)
            for parent, aims in options
        ]
        parent, aims = options[_weighted(choices, weights)]
        return parent, list(aims)[_weighted(choices, aims.values())]

    def _eligible(self, choices: Choices) -> list[Candidate]:
        marked = [each for each in self.candidates if each.parent.is_marked]
        if choices.chance(_MARKED_PERCENT) and marked:
            return marked
        return [each for each in self.candidates if not each.parent.is_marked]


def _weighted(choices: Choices, weights: Iterable[float]) -> int:
    ends = list(accumulate(weights))
    return bisect_right(ends, ends[-1] * choices.below(1 << 32) / (1 << 32))
