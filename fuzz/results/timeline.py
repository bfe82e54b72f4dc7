"""A campaign's progress over time."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple


class Moment(NamedTuple):
    """The totals after this many seconds of running. The time until a campaign is resumed does not count."""

    seconds: float
    programs: float
    failing: float


def moment_at(timeline: Sequence[Moment], seconds: float) -> Moment:
    """Interpolates the totals. Everything is zero at the start, and nothing changes after the end."""
    index = bisect_left(timeline, seconds, key=lambda moment: moment.seconds)
    before = timeline[index - 1] if index else Moment(0, 0, 0)
    if index == len(timeline) or seconds == before.seconds:
        return before._replace(seconds=seconds)
    after = timeline[index]
    share = (seconds - before.seconds) / (after.seconds - before.seconds)
    return Moment(*(first + share * (second - first) for first, second in zip(before, after, strict=True)))


def side_by_side(timelines: Sequence[Sequence[Moment]], steps: int) -> list[Moment]:
    """Adds up the timelines of campaigns that started together, at the ends of equal steps."""
    end = max((timeline[-1].seconds for timeline in timelines if timeline), default=0)
    summed = []
    for step in range(1, steps + 1) if end else ():
        seconds = end * step / steps
        moments = [moment_at(timeline, seconds) for timeline in timelines]
        programs, failing = sum(each.programs for each in moments), sum(each.failing for each in moments)
        summed.append(Moment(seconds, programs, failing))
    return summed
