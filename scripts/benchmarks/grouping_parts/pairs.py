"""Pairs of planted faults, of which the first is marked as known."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice, permutations
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from fuzz.campaign.tasks import CheckCase, Shrink
from fuzz.campaign.triage.ranking import is_known
from fuzz.campaign.workers.corpus_check import check_corpus_case
from fuzz.campaign.workers.evidence import quick_evidence
from fuzz.campaign.workers.shrinking import investigate
from fuzz.corpus.case import Case
from fuzz.corpus.files import read_case, write_case
from fuzz.corpus.record import mark_case
from fuzz.failure import Failure
from fuzz.faults.catalog import all_faults
from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.generate.seeds import campaign_seed, with_few
from fuzz.judge.judge import Judge
from fuzz.results.cause import Cause
from fuzz.results.finding import Evidence, Stage
from fuzz.subject import Subject
from scripts.benchmarks.grouping_parts.triples import can_plant

_PLANTED = Path(__file__).parents[3] / "corpus" / "planted"
_SEARCH_SECONDS = 8
_SHRINK_SECONDS = 120


@dataclass(frozen=True, slots=True)
class _Bug:
    fault: str
    culprit: str
    programs: list[Subject]
    """Generated programs that fail with this fault alone."""
    cases: list[Case]


def measure_pairs(seed: int, wanted: int, programs: int) -> None:
    total: Counter[str] = Counter()
    for marked, new in islice(_pairs(seed, programs, wanted), wanted):
        examined, hidden = _examine(marked, new)
        same = marked.culprit == new.culprit
        total.update(pairs=1, same=same, examined=examined, taken=len(hidden), hidden=len(hidden) == examined)
        click.echo(
            f"{marked.fault:34}{new.fault:34}{new.culprit if same else '':14}{len(hidden)} of {examined}"
        )
        for each in hidden:
            click.echo(f"    from seed {each.case.seed}: {' '.join(each.case.text.split())}")
    click.echo(
        f"\n{total['pairs']} pairs, {total['same']} of them in one pass: {total['hidden']} bugs hidden.\n"
        f"{total['taken']} of {total['examined']} programs with the new bug were taken for the marked one."
    )


def _pairs(seed: int, programs: int, wanted: int) -> Iterator[tuple[_Bug, _Bug]]:
    """Finds bugs until half of the pairs can lie in one pass, with at most a quarter of those in any one."""
    chooser, bugs = random.Random(seed), list[_Bug]()
    names = [each.name for each in all_faults() if not (each.narrow or each.held_out)]
    same: list[tuple[_Bug, _Bug]] = []
    for name in chooser.sample(names, len(names)):
        if bug := _find(name, seed, programs):
            for other in (each for each in bugs if each.culprit == bug.culprit):
                room = 4 * sum(each.culprit == bug.culprit for each, _ in same) < wanted / 2
                same += [(other, bug), (bug, other)] if room and can_plant(name, other.fault) else []
            bugs.append(bug)
        if 2 * len(same) >= wanted:
            break
    yield from same[: (wanted + 1) // 2]
    apart = [(one, other) for one, other in permutations(bugs, 2) if one.culprit != other.culprit]
    chooser.shuffle(apart)
    yield from (pair for pair in apart if can_plant(pair[0].fault, pair[1].fault))


def _find(fault: str, seed: int, wanted: int) -> _Bug | None:
    found: list[tuple[Subject, Failure]] = []
    with Judge(faults=[fault]) as judge:
        end = judge.cpu_seconds + _SEARCH_SECONDS
        for index in count():
            sample = generate(with_few(campaign_seed(seed, index), Profile()), Profile())
            found += [
                (Subject.parse(sample.source), each) for each in judge.judge_batch([sample])[0].failures[:1]
            ]
            if len(found) == wanted or judge.cpu_seconds > end - (0 if found else _SEARCH_SECONDS / 2):
                break
        shrunk = [_investigate(judge, subject, failure, ()) for subject, failure in found]
    cases = [read_case(_PLANTED / f"{fault}.mica"), *(each.case for each in shrunk)]
    culprits = Counter(each.failure.signature.culprit.name for each in shrunk)
    return _Bug(fault, culprits.most_common(1)[0][0], [each for each, _ in found], cases) if found else None


def _examine(marked: _Bug, new: _Bug) -> tuple[int, list[Evidence]]:
    """Returns how many of the new bug's programs failed, and the results of those taken as known."""
    with TemporaryDirectory() as scratch, Judge(faults=[marked.fault, new.fault]) as judge:
        known: list[Cause] = []
        with Judge(faults=[marked.fault]) as yesterday:
            for number, case in enumerate(marked.cases):
                write_case(path := Path(scratch, f"{number}.mica"), case)
                mark_case(path, yesterday, "marked")
                checked = check_corpus_case(CheckCase(str(path)), judge)
                known += checked.causes if checked.reason else ()
        examined, hidden = 0, []
        for subject in new.programs:
            results = [_investigate(judge, subject, each, tuple(known)) for each in judge.check(subject)]
            examined += bool(results)
            hidden += results[:1] if all(is_known(each.cause, known) for each in results) else []
        return examined, hidden


def _investigate(judge: Judge, subject: Subject, failure: Failure, known: tuple[Cause, ...]) -> Evidence:
    first = quick_evidence(subject, failure, Stage.UNSHRUNK, judge.faults)
    task = Shrink("", subject.source.seed or 0, subject.source, first, _SHRINK_SECONDS, known)
    return investigate(task, judge, Profile(), lambda _: None)
