import random
from collections import Counter

import pytest

from fuzz.report.plots import throughput
from fuzz.results.baseline import compare
from fuzz.results.tally import Tally
from fuzz.results.timeline import Moment, side_by_side


def night(values):
    return Tally(
        counted_programs=len(values),
        counter_programs=Counter(hoisted=sum(map(bool, values))),
        counter_sums=Counter(hoisted=sum(values)),
        counter_squares=Counter(hoisted=sum(value * value for value in values)),
    )


@pytest.mark.parametrize(
    ("before", "now", "dropped"),
    [
        ([0, 1] * 500, [0, 0, 1] * 300, True),
        ([0, 0, 1] * 300, [0, 1] * 500, False),
        ([0, 1] * 10, [0, 0, 1] * 7, False),
        ([3, 5] * 100, [2, 4] * 100, True),
        ([1] * 20, [0] * 20, True),
        ([1] * 20, [0] * 2, False),
        ([0] * 20, [0] * 20, False),
    ],
)
def test_only_a_drop_beyond_noise_is_flagged(before, now, dropped):
    (rate,) = compare(night(before), night(now))
    assert rate.dropped is dropped


def test_equal_nights_are_hardly_ever_flagged():
    chance = random.Random(1)
    nights = [night([int(chance.expovariate(0.7)) for _ in range(300)]) for _ in range(400)]
    assert (
        sum(compare(before, now)[0].dropped for before, now in zip(nights[::2], nights[1::2], strict=True))
        <= 1
    )


def test_timelines_add_up_and_a_short_one_stays_at_its_end():
    summed = side_by_side([[Moment(10, 100, 0)], [Moment(5, 10, 0), Moment(20, 40, 3)], []], 4)
    assert summed == [pytest.approx(each) for each in [(5, 60, 0), (10, 120, 1), (15, 130, 2), (20, 140, 3)]]


def test_the_throughput_curve_is_to_scale(overview):
    curve = throughput(overview)
    points = [tuple(map(float, point.split(","))) for point in curve.points.split()]
    heights = {mark.label: mark.place for mark in curve.up}
    assert heights["0"] == 100
    assert points[0] == pytest.approx((0, 100 + (heights["10"] - 100) * 0.8), abs=0.1)
    assert points[-1] == pytest.approx((100, heights["10"]), abs=0.1)
