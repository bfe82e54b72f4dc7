"""Computes the page's plots, which the templates draw.

Positions are percentages of a plot's width and height. So a plot stretches to fit any screen, while its
labels keep their size.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import floor, log10

from fuzz.generate.all_productions import PRODUCTION_NAMES
from fuzz.results.overview import Overview
from fuzz.results.timeline import Moment, side_by_side
from fuzz.text.quantities import ratio

_STEPS = 60
_PROGRAMS_PER_STEP = 20
"""With fewer programs in a step, the curve would show when batches ended and not the speed."""


@dataclass(frozen=True, slots=True)
class Tick:
    place: float
    label: str


@dataclass(frozen=True, slots=True)
class Curve:
    points: str
    """The `points` attribute of an SVG polyline."""
    across: list[Tick]
    up: list[Tick]
    time_unit: str


@dataclass(frozen=True, slots=True)
class Bar:
    label: str
    share: float
    value: str
    baseline: float | None = None
    alarming: bool = False


def throughput(overview: Overview) -> Curve:
    steps = max(1, min(_STEPS, overview.tally.programs // _PROGRAMS_PER_STEP))
    points = []
    for before, after in pairwise([Moment(0, 0, 0), *side_by_side([overview.timeline], steps)]):
        rate = (after.programs - before.programs) / (after.seconds - before.seconds)
        points += [(before.seconds, rate), (after.seconds, rate)]
    return _curve(points, overview.usage.seconds)


def findings_over_time(overview: Overview) -> Curve:
    points: list[tuple[float, float]] = [(0, 0)]
    for count, seconds in enumerate(sorted(finding.seconds for finding in overview.new_findings)):
        points += [(seconds, count), (seconds, count + 1)]
    return _curve([*points, (overview.usage.seconds, points[-1][1])], overview.usage.seconds)


def counter_bars(overview: Overview) -> list[Bar]:
    rates = {rate.counter: rate for rate in overview.baseline.rates} if overview.baseline else {}
    bars = []
    for name, share in overview.tally.counter_shares.items():
        rate = rates.get(name)
        before = rate.share_before if rate else None
        bars.append(Bar(name, share, f"{share:.0%}", before, bool(rate and rate.dropped)))
    return bars


def trap_bars(overview: Overview) -> list[Bar]:
    kinds = overview.tally.trap_kinds
    return [Bar(kind, count / kinds.total(), f"{count:,}") for kind, count in kinds.most_common()]


def grammar_bars(overview: Overview) -> list[Bar]:
    """Return the share of programs that use each production, the most used first."""
    tally = overview.tally
    shares = {name: ratio(tally.productions[name], tally.programs) for name in sorted(PRODUCTION_NAMES)}
    ordered = sorted(shares.items(), key=lambda item: -item[1])
    return [Bar(name, share, f"{share:.1%}", alarming=not share) for name, share in ordered]


def _curve(points: Sequence[tuple[float, float]], seconds: float) -> Curve:
    seconds = max(seconds, 1)
    highest = max([1.0, *(value for _, value in points)])
    step = max(1, _round_step(highest))
    top = (highest // step + 1) * step
    up = [Tick(100 * (1 - value / top), f"{value:,.0f}") for value in _multiples(step, top)]
    size, unit = (3600, "hours") if seconds >= 7200 else (60, "minutes") if seconds >= 180 else (1, "seconds")
    times = _multiples(_round_step(seconds / size), seconds / size)
    across = [Tick(100 * time * size / seconds, f"{time:g}") for time in times]
    listed = " ".join(f"{100 * time / seconds:.2f},{100 * (1 - value / top):.2f}" for time, value in points)
    return Curve(listed, across, up, unit)


def _round_step(span: float) -> float:
    """Return a step of 1, 2 or 5 times a power of ten that cuts the span into two to five parts."""
    power: float = 10 ** floor(log10(span / 5))
    return next(factor * power for factor in (1, 2, 5, 10, 20) if span / (factor * power) <= 5)


def _multiples(step: float, limit: float) -> list[float]:
    return [index * step for index in range(int(limit / step) + 1)]
