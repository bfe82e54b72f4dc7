"""Small programs that reach the changed lines. A campaign collects them as it goes, and varies them.

What a program may use is fixed for each stretch of positions, so the campaign is the same however its work is
divided or interrupted.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from fuzz.generate import Sample
from fuzz.generate.core.choices import SeededChoices
from fuzz.generate.sample import variation_of
from fuzz.shrink import shrink
from fuzz.subject import Source, Subject

_SHORTEST_STRETCH = 4
_EXAMPLES_PER_LINE = 3
_MOST_EXAMPLES = 200
_VARIED_PERCENT = 80
"""Variations are so much smaller that new programs still get about half of the time."""
_MOST_TESTS = 400
"""For shrinking one example. A limit on time would make the result depend on the machine."""
_LONGEST_EXAMPLE = 4000


@dataclass(frozen=True, slots=True)
class Example:
    position: int
    """The position of the program that it was shrunk from."""
    source: Source
    lines: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Focus:
    """The changed lines, and the examples that one stretch (a run of consecutive programs) may vary."""

    lines: tuple[str, ...]
    examples: tuple[Example, ...]

    @staticmethod
    def at(position: int, lines: tuple[str, ...], examples: Sequence[Example]) -> "Focus":
        known = sorted(
            (each for each in examples if each.position < needed_before(position)),
            key=lambda each: each.position,
        )
        return Focus(lines, tuple(known[:_MOST_EXAMPLES]))

    def variation(self, seed: int) -> Sample | None:
        """None if the seed should give its usual program. A line with few examples is favoured."""
        choices = SeededChoices(seed + 1)
        if not self.examples or not choices.chance(_VARIED_PERCENT):
            return None
        counts = self._counts()
        line = min(choices.sample(sorted(counts), 3), key=counts.__getitem__)
        return variation_of(choices.pick([each for each in self.examples if line in each.lines]).source, seed)

    def new_example(
        self,
        position: int,
        subject: Subject,
        reached: Sequence[str],
        lines_of: Callable[[Subject, Sequence[str]], list[str]],
    ) -> Example | None:
        """The subject, shrunk to whichever of its lines has the fewest examples, if that has too few."""
        counts = self._counts()
        line = min(
            SeededChoices(position).sample(reached, len(reached)), key=counts.__getitem__, default=None
        )
        if line is None or counts[line] >= _EXAMPLES_PER_LINE or len(self.examples) >= _MOST_EXAMPLES:
            return None
        tests = count()

        def still_reaches(candidate: Subject) -> bool:
            if next(tests) >= _MOST_TESTS:
                raise _Enough
            # An example that prints nothing would show no wrong result.
            return any(each.output or each.trap for each in candidate.outcomes) and bool(
                lines_of(candidate, [line])
            )

        best = [subject]
        with suppress(_Enough):
            shrink(subject, [still_reaches], on_improve=best.append)
        if len(best[-1].text) > _LONGEST_EXAMPLE:
            return None
        return Example(position, best[-1].source, tuple(lines_of(best[-1], self.lines)) or (line,))

    def _counts(self) -> Counter[str]:
        return Counter(line for example in self.examples for line in example.lines)


class _Enough(Exception):
    pass


def stretch_of(position: int) -> range:
    """Stretches grow with the campaign, to a quarter of its length so far."""
    length = max(_SHORTEST_STRETCH, 1 << position.bit_length() >> 3)
    start = position - position % length
    return range(start, start + length)


def needed_before(position: int) -> int:
    """Every program before this must be done first. It lags by a stretch, so that workers seldom wait."""
    start = stretch_of(position).start
    return stretch_of(start - 1).start if start else 0
