"""One search: a real campaign, whose only worker takes each planted fault out as it is found."""

import io
import time
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from fuzz.campaign.plan import Bounds, WorkerConfig
from fuzz.campaign.run import Request, run_campaign
from fuzz.campaign.state import Hit
from fuzz.campaign.tasks import Batch, Done, Event, JudgeBatch, Result, Task
from fuzz.campaign.workers.worker import perform
from fuzz.corpus.check import Status
from fuzz.failure import Failure, Kind
from fuzz.faults.catalog import Fault
from fuzz.generate.core.profile import Profile
from fuzz.judge.judge import Judge
from fuzz.results.finding import CheckedCase
from fuzz.subject import CORPUS_STEPS, Source, Subject
from fuzz.targets.mica.target import MicaTarget
from scripts.benchmarks.faults_parts.blame import Blamer, counts_for


@dataclass(frozen=True, slots=True)
class Find:
    seconds: float
    source: Source
    failure: Failure
    found_by: str


@dataclass(slots=True)
class Search:
    faults: Sequence[Fault]
    seed: int
    limit: float
    """In CPU seconds."""
    profile: Profile
    checks_claims: bool
    seconds: float
    """The CPU time that has been charged. It starts with the time that Python took to load mica-fuzz."""
    finds: dict[Fault, Find] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def planted(self) -> list[Fault]:
        return [fault for fault in self.faults if fault not in self.finds]

    def run(self, corpus: Path, blamer: Blamer) -> None:
        started = time.process_time()
        with TemporaryDirectory() as folder, suppress(_Over), redirect_stderr(io.StringIO()):
            request = Request(
                self.profile,
                Bounds(count=10**12, fail_fast=True),
                self.seed,
                faults=tuple(fault.name for fault in self.faults),
                waived=() if self.faults[0].counters_only else tuple(MicaTarget.counter_names),
                out=Path(folder, "out"),
                corpus=corpus,
                open_workers=lambda config: _Worker(self, config, blamer, started),
            )
            run_campaign(request)
            # Only Ctrl-C ends this campaign in good order.
            raise KeyboardInterrupt


class _Over(Exception):
    """Every fault is found, or the time is up."""


class _Worker:
    """Performs each task in this process, in place of the workers, and hides the failures from the campaign.

    A task that finds a fault is done again without it, and only its last try is charged to the other faults.
    """

    remote, slots, peak_bytes = False, 1, 0

    def __init__(self, search: Search, config: WorkerConfig, blamer: Blamer, started: float) -> None:
        self._search, self._config, self._blamer = search, config, blamer
        self._judge = self._open_judge()
        self._tasks: list[Task] = []
        self._left_at = started

    @property
    def cpu_seconds(self) -> float:
        return self._search.seconds

    def submit(self, task: Task) -> None:
        self._tasks.append(task)

    def wait(self, seconds: float) -> list[Event]:
        search, task = self._search, self._tasks.pop()
        search.seconds += time.process_time() - self._left_at
        while True:
            start = self._judge.cpu_seconds
            result = perform(self._up_to_date(task), self._judge, self._config, lambda _: None)
            cost = self._judge.cpu_seconds - start
            if search.seconds + cost > search.limit:
                raise _Over
            if not self._take_out(result, search.seconds + cost):
                break
            if not search.planted:
                raise _Over
            self._judge.close()
            self._judge = self._open_judge()
            self._judge.check(Subject.parse(Source("begin end.")))
        search.seconds += cost
        self._left_at = time.process_time()
        return [Done(task, _without_failures(result), cost)]

    def close(self) -> None:
        self._judge.close()

    def _up_to_date(self, task: Task) -> Task:
        """Takes the branches of the faults that are gone out of the task's guide."""
        if not (isinstance(task, JudgeBatch) and self._search.finds):
            return task
        branches, candidates = self._judge.targets["mica"].branches(), []
        for each in task.guide.candidates:
            aims, new_aims = (
                {aim: own[aim] for aim in own if aim in branches} for own in (each.aims, each.new_aims)
            )
            candidates.append(replace(each, aims=aims, new_aims=new_aims))
        return replace(task, guide=replace(task.guide, candidates=tuple(candidates)))

    def _open_judge(self) -> Judge:
        names = tuple(fault.name for fault in self._search.planted)
        target = MicaTarget(names, checks_claims=self._search.checks_claims)
        judge = Judge([target], waived=self._config.identity.waived)
        judge.faults = names
        return judge

    def _take_out(self, result: Result, seconds: float) -> bool:
        """Records the faults that the result shows, and returns whether there are any."""
        search, before = self._search, len(self._search.finds)
        for source, failure, sort in _failures(result):
            suspects = [fault for fault in search.planted if counts_for(fault, failure.signature)]
            if not suspects:
                continue
            subject = Subject.of_any_text(source, CORPUS_STEPS)
            if failure.signature.kind is Kind.HARNESS_ERROR or self._blamer.is_real(subject, failure):
                search.notes.append(f"a {sort} (seed {source.seed}) fails with no fault: {failure.signature}")
            elif fault := self._blamer.fault_of(subject, failure, suspects):
                claim = "+claims" if failure.signature.kind is Kind.BROKEN_CLAIM else ""
                search.finds[fault] = Find(seconds, source, failure, sort + claim)
            elif len(search.finds) == before:
                search.notes.append(f"no fault alone causes {failure.signature}")
        return len(search.finds) > before


def _failures(result: Result) -> Iterator[tuple[Source, Failure, str]]:
    """Each comes with the sort of program that shows it."""
    match result:
        case Batch(hits=hits):
            yield from ((hit.source, hit.first.failure, _sort_of(hit)) for hit in hits)
        case CheckedCase(status=Status.FAILED, evidence=evidence) if evidence:
            yield evidence.case.source(), evidence.failure, "case"


def _sort_of(hit: Hit) -> str:
    if hit.ancestor is None:
        return "program"
    return f"varied-{Path(hit.ancestor).parent.name or 'program'}"


def _without_failures(result: Result) -> Result:
    if isinstance(result, CheckedCase):
        return CheckedCase(result.path, Status.PASSED)
    return replace(result, hits=[]) if isinstance(result, Batch) else result
