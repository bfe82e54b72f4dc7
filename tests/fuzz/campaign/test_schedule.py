import pytest

from fuzz.campaign.plan import Bounds
from fuzz.campaign.schedule import Schedule
from fuzz.campaign.state import Spans, Totals
from fuzz.results.identity import Identity
from fuzz.results.shard import Shard, program_seed, programs_in


def totals(bounds, *done):
    return Totals(Identity("1", (), {}, (), ""), (Shard(1),), "", bounds, Spans(list(done)))


def drain(schedule):
    return [position for batch in iter(lambda: schedule.take(2), None) for position in batch]


def test_spans_join_and_show_their_gaps():
    spans = Spans()
    for added in (range(8, 10), range(2, 4), range(4, 5)):
        spans.add(added)
    assert (spans.frontier, spans.end, spans.gaps()) == (0, 10, [range(2), range(5, 8)])
    spans.add(range(2))
    assert spans.frontier == 5
    spans.add(range(5, 8))
    assert spans.spans == [(0, 10)]


def test_a_program_cannot_be_counted_twice():
    spans = Spans([(0, 4)])
    with pytest.raises(ValueError, match="program 3"):
        spans.add(range(3, 6))
    assert spans.spans == [(0, 4)]


def test_resuming_fills_the_gaps_first():
    assert drain(Schedule(totals(Bounds(count=12), (0, 2), (7, 9)), 2)) == [2, 3, 4, 5, 6, 9, 10, 11]


def test_gaps_are_filled_even_when_time_is_up():
    spent = totals(Bounds(seconds=1), (0, 2), (4, 9))
    spent.generating_seconds = 2
    assert drain(Schedule(spent, 1)) == [2, 3]


@pytest.mark.parametrize(("fail_fast", "size"), [(False, 70), (True, 10)])
def test_batches_grow_in_multiples_of_the_targets_size(fail_fast, size):
    schedule = Schedule(totals(Bounds(seconds=1, fail_fast=fail_fast)), 10)
    for _ in range(3):
        schedule.learn(10, 0.1)
    assert len(schedule.take(2)) == size


def test_shards_divide_a_campaign_and_neighbouring_seeds_share_nothing():
    def seeds(shard):
        return [program_seed(shard, position) for position in range(programs_in(shard, 100))]

    whole = seeds(Shard(5))
    assert sorted(seed for shard in (1, 2, 3) for seed in seeds(Shard(5, shard, 3))) == sorted(whole)
    assert len({*whole, *seeds(Shard(6))}) == 200
    assert max(whole) < 2**48
