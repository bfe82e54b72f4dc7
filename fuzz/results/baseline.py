"""What a campaign needs to know of its baseline, an earlier campaign: the findings and the counters."""

from dataclasses import dataclass
from math import sqrt

from fuzz.failure import Signature
from fuzz.results.cause import Cause
from fuzz.results.identity import Identity
from fuzz.results.tally import Tally

NOISE = 3.5
"""A drop of more standard errors than this is flagged. By chance that happens on one night in about 250."""
_FEWEST_PROGRAMS = 10


@dataclass(frozen=True, slots=True)
class Rate:
    counter: str
    share_before: float
    share: float
    """The share of programs in which the counter fired."""
    mean_before: float
    mean: float
    """The counter's mean per program. It shows the loss of one rule even if others still fire everywhere."""
    dropped: bool

    def __str__(self) -> str:
        return (
            f"{self.counter} dropped: it fired in {self.share:.1%} of programs"
            f" (baseline {self.share_before:.1%}), {self.mean:.2f} times per program"
            f" (baseline {self.mean_before:.2f})"
        )


@dataclass(frozen=True, slots=True)
class EarlierFinding:
    name: str
    title: str
    signature: Signature
    causes: tuple[Cause, ...]
    """The causes of its program and of its variants. There are none if it was flaky, or was not examined."""
    cases: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Earlier:
    """A campaign's folder keeps this much of its baseline, so that the comparison outlives the baseline."""

    folder: str
    identity: Identity
    tally: Tally
    findings: tuple[EarlierFinding, ...]


@dataclass(frozen=True, slots=True)
class Gone:
    """A finding of the baseline that tonight's campaign does not have."""

    finding: EarlierFinding
    passes: bool
    """Whether its cases were checked tonight, and passed. If not, the bug may well still be there."""

    @property
    def fate(self) -> str:
        return "its case now passes" if self.passes else "not met tonight"


@dataclass(frozen=True, slots=True)
class Baseline:
    """The result of the comparison."""

    folder: str
    programs: int
    rates: tuple[Rate, ...]
    same_generator: bool
    """Whether both had one generator and profile. If not, a counter may have dropped because of that."""
    seen_before: frozenset[str] = frozenset()
    """The names of tonight's findings that the baseline has too."""
    gone: tuple[Gone, ...] = ()


def compare(before: Tally, now: Tally) -> tuple[Rate, ...]:
    if not before.counted_programs or not now.counted_programs:
        return ()
    names = dict.fromkeys((*now.counter_programs, *before.counter_programs))
    return tuple(_rate(name, before, now) for name in names)


def _rate(name: str, before: Tally, now: Tally) -> Rate:
    enough = min(before.counted_programs, now.counted_programs) >= _FEWEST_PROGRAMS

    def means(sums: tuple[int, int], squares: int) -> tuple[float, float, bool]:
        # The variance is pooled, as it is the same on both nights if nothing changed.
        old, new = before.counted_programs, now.counted_programs
        variance = max(0.0, squares / (old + new) - (sum(sums) / (old + new)) ** 2)
        first, second = sums[0] / old, sums[1] / new
        return first, second, enough and first - second > NOISE * sqrt(variance * (1 / old + 1 / new))

    fired = before.counter_programs[name], now.counter_programs[name]
    share_before, share, rarer = means(fired, sum(fired))
    squares = before.counter_squares[name] + now.counter_squares[name]
    mean_before, mean, lower = means((before.counter_sums[name], now.counter_sums[name]), squares)
    return Rate(name, share_before, share, mean_before, mean, rarer or lower)
