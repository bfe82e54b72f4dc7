"""Compares how often each counter fired with an earlier campaign."""

from dataclasses import dataclass
from math import sqrt
from pathlib import Path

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
    """Its value per program. An optimization that loses one rule of several may still fire everywhere."""
    dropped: bool

    def __str__(self) -> str:
        return (
            f"{self.counter} dropped: it fired in {self.share:.1%} of programs"
            f" (baseline {self.share_before:.1%}), {self.mean:.2f} times per program"
            f" (baseline {self.mean_before:.2f})"
        )


@dataclass(frozen=True, slots=True)
class Baseline:
    folder: Path
    rates: tuple[Rate, ...]
    same_generator: bool
    """If false, a drop may be the generator's doing."""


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
