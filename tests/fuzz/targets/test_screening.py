"""A target file's extra programs, which are built at one drawn level."""

from collections import Counter

from fuzz.campaign.tasks import JudgeBatch
from fuzz.campaign.workers.judging import judge_batch
from fuzz.generate.core.profile import Profile
from fuzz.judge.judge import Judge
from fuzz.results.shard import Shard
from fuzz.subject import Source, Subject

LEVELS = """\
batch = 2
[levels]
plain = ["plain"]
fast = { arguments = ["fast"], screening = 1 }
best = { arguments = ["best"], screening = 3 }
"""
SMALL = Profile(size=3, inputs=1, never=("kernels", "nests", "damage"))


def programs(*operators):
    text = "var a: int32; begin read(a); write(a {} 3) end."
    return [Subject.parse(Source(text.format(each), ("6",), seed=n)) for n, each in enumerate(operators)]


def test_each_build_draws_one_level_by_its_weight(wrapped):
    with Judge([wrapped("", LEVELS)]) as judge:
        verdicts = judge.screen_batch(programs(*"+" * 40))
    levels = Counter(result.cell.level for verdict in verdicts for result in verdict.results)
    assert levels.total() == 40 and levels["best"] > levels["fast"] > levels["plain"] == 0
    assert not any(verdict.mismatches or verdict.cut_short for verdict in verdicts)


def test_a_program_that_fails_gets_every_level(wrapped):
    with Judge([wrapped('sed -i "s/ ^ / | /g" "$1"', LEVELS)]) as judge:
        right, wrong = judge.screen_batch(subjects := programs("+", "xor"))
        (failure,) = judge.judge_screened(subjects[1], wrong).failures
    assert (len(right.results), [cell.level for cell in failure.cells]) == (1, ["plain", "fast", "best"])


def test_a_campaign_reports_a_failure_of_the_screened_programs_shared_build(wrapped):
    with Judge([wrapped('grep -q p1_main "$1" && kill -SEGV $$', LEVELS)]) as judge:
        batch = judge_batch(JudgeBatch(Shard(1), range(1)), judge, SMALL)
    (hit,) = batch.hits
    assert (batch.tally.programs, batch.tally.screened_programs, len(hit.source.neighbours)) == (1, 2, 1)


def test_nothing_is_screened_without_weights_or_under_a_comparison(wrapped):
    with Judge([wrapped("")]) as judge:
        assert not judge.targets["mine"].can_screen
    target = wrapped("", LEVELS + "[counters]\npatterns = ['(x)']\ncompared = ['x']")
    with Judge([target], against=target) as judge:
        assert judge.screen_batch(programs("+"))[0].results == []
