"""Gives a mutant to a campaign, with or without `--against`, or to the corpus, as a user would."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from fuzz.campaign.state import Hit
from fuzz.campaign.tasks import JudgeBatch
from fuzz.campaign.workers.judging import judge_batch
from fuzz.checkout.build import ROOT
from fuzz.corpus.check import Status, check_case
from fuzz.faults.mutants import Mutant
from fuzz.generate.core.profile import Profile
from fuzz.judge.judge import Judge
from fuzz.results.shard import Shard


def campaign(mutant: Mutant, seed: int, limit: float, *, against: bool) -> tuple[Hit, float] | None:
    """The first failure among the programs of `mica-fuzz run --seed`, and the CPU seconds until then."""
    with Judge(faults=[str(mutant)], against=str(ROOT) if against else None) as judge:
        start = judge.cpu_seconds
        for position in count():
            hits = judge_batch(JudgeBatch(Shard(seed), range(position, position + 1)), judge, Profile()).hits
            if (seconds := judge.cpu_seconds - start) > limit:
                break
            if hit := next((each for each in hits if not (each.is_gain or each.harness)), None):
                return hit, seconds
    return None


def fails_a_case(mutant: Mutant, paths: Sequence[str]) -> bool:
    with Judge(faults=[str(mutant)]) as judge:
        return any(check_case(Path(path), judge).status is Status.FAILED for path in paths)
