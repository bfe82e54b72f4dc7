"""The loop that gives the workers their tasks: failures to shrink, corpus cases, and new programs."""

import threading
import time
from collections import Counter, deque
from dataclasses import dataclass, replace
from pathlib import Path

from fuzz.campaign.progress import Progress, Snapshot
from fuzz.campaign.schedule import Schedule
from fuzz.campaign.state import Hit, Step, in_order
from fuzz.campaign.store.recorder import Recorder
from fuzz.campaign.surveying import Surveying
from fuzz.campaign.tasks import (
    Batch,
    CheckCase,
    Describe,
    Done,
    Event,
    Improved,
    JudgeBatch,
    Lost,
    Shrink,
    Survey,
    Task,
    Workers,
)
from fuzz.campaign.time_limits import Deadline
from fuzz.campaign.workers import judging
from fuzz.campaign.workers.evidence import bare_evidence, harness_failure
from fuzz.corpus.check import Status
from fuzz.errors import SetupError
from fuzz.results.finding import CheckedCase, Evidence, Stage
from fuzz.subject import Source
from mica.limits import SOURCE_BYTES

ATTEMPTS = 3
"""After this many workers have been lost to one task, the task is reported and not tried again."""
_TICK_SECONDS = 0.2
_HEAD_START_SECONDS = 60.0
"""The CPU time that a guided search gets before the corpus is checked, since that is slow."""


@dataclass(frozen=True, slots=True)
class StartOptions:
    """Options that do not change which programs fail, and so may differ from one start to the next."""

    keep: bool
    shrink_seconds: float
    deadline: Deadline | None = None


class Coordinator:
    def __init__(
        self, recorder: Recorder, schedule: Schedule, workers: Workers, options: StartOptions
    ) -> None:
        self._recorder, self._schedule, self._workers, self._options = recorder, schedule, workers, options
        self._totals = recorder.totals
        self._earlier = replace(self._totals.usage)
        self._started = self._ticked = time.monotonic()
        self._running: set[Task] = set()
        self._losses: Counter[Task] = Counter()
        self._ended_from_outside: set[Task] = set()
        self._held_back = False
        """Whether programs are left unjudged because the deadline is near."""
        self._queue: deque[Task] = deque()
        self._unchecked = deque(recorder.contents.unchecked)
        self._surveying = Surveying(recorder.contents)
        self._enqueue_shrinks([hit for hit in in_order(recorder.contents.hits) if hit.step is Step.CHOSEN])

    def run(self, stop: threading.Event, progress: Progress) -> bool:
        """Returns whether all work is done. Either way the workers are ended."""
        try:
            self._dispatch()
            while self._running and not stop.is_set() and not self._out_of_time():
                events = self._workers.wait(_TICK_SECONDS)
                self._advance_clock()
                self.account()
                for event in events:
                    self._handle(event)
                self._dispatch()
                self._recorder.flush()
                progress.show(self._snapshot)
        finally:
            self._workers.close()
        finished = not self._running and not self._held_back
        self._totals.deadline_reached = not finished and not stop.is_set()
        return finished

    def account(self) -> None:
        usage, earlier, own = self._totals.usage, self._earlier, time.process_time()
        usage.seconds = earlier.seconds + time.monotonic() - self._started
        usage.coordinator_cpu_seconds = earlier.coordinator_cpu_seconds + own
        usage.cpu_seconds = earlier.cpu_seconds + own + self._workers.cpu_seconds
        usage.peak_worker_bytes = max(usage.peak_worker_bytes, self._workers.peak_bytes)

    def _out_of_time(self) -> bool:
        return self._options.deadline is not None and self._options.deadline.work_seconds_left <= 0

    def _advance_clock(self) -> None:
        """Charges elapsed time to `--time`, scaled by the share of workers that judge new programs."""
        now = time.monotonic()
        judging = sum(isinstance(task, JudgeBatch) for task in self._running)
        self._totals.generating_seconds += (now - self._ticked) * judging / max(len(self._running), 1)
        self._ticked = now

    def _dispatch(self) -> None:
        while len(self._running) < self._workers.slots and (task := self._next_task()):
            self._running.add(task)
            self._workers.submit(task)

    def _next_task(self) -> Task | None:
        if self._queue:
            queued = self._queue.popleft()
            return self._with_causes(queued) if isinstance(queued, Shrink) else queued
        task = None if self._unchecked and self._must_check_now() else self._search()
        # An idle worker waits for the short survey to end, and does not start on the long corpus check.
        if task is None and self._unchecked and (self._must_check_now() or self._schedule.exhausted):
            path = self._unchecked.popleft()
            return CheckCase(path, _content(path) if self._workers.remote else None)
        return task

    def _must_check_now(self) -> bool:
        """Whether the corpus must be checked before any more programs are generated.

        A campaign on Mica searches first. Its first failure ends that head start, since only the marked cases
        can tell whether the failure is known.
        """
        totals = self._totals
        has_head_start = "mica" in totals.identity.target_versions and self._options.deadline is None
        is_over = totals.usage.cpu_seconds >= _HEAD_START_SECONDS or self._failing_fast()
        return not has_head_start or is_over or bool(self._recorder.contents.hits)

    def _search(self) -> Task | None:
        if self._schedule.exhausted:
            return None
        if self._options.deadline and self._options.deadline.is_near:
            self._held_back = not self._failing_fast()
            return None
        if (guide := self._surveying.guide) is None:
            return self._surveying.take()
        positions = self._schedule.take(self._workers.slots, fresh=not self._failing_fast())
        return JudgeBatch(self._totals.shards[0], positions, self._options.keep, guide) if positions else None

    def _with_causes(self, task: Shrink) -> Shrink:
        """Adds the causes that have been found so far, including those found while the task was waiting."""
        known = tuple(self._recorder.contents.known_causes)
        return replace(task, known=known, reported=self._recorder.causes_before(task.name))

    def _failing_fast(self) -> bool:
        """Whether `--fail-fast` halts generation: while a failure is examined, and for good if it is new."""
        if not self._totals.bounds.fail_fast:
            return False
        undecided = any(
            hit.step is not Step.FINAL and not hit.is_gain for hit in self._recorder.contents.hits
        )
        return undecided or any(finding.is_new for finding in self._recorder.findings)

    def _enqueue_shrinks(self, hits: list[Hit]) -> None:
        seconds = self._options.shrink_seconds
        self._queue += [Shrink(hit.name, hit.seed, hit.source, hit.first, seconds) for hit in hits]

    def _handle(self, event: Event) -> None:
        if not isinstance(event, Improved):
            self._running.remove(event.task)
        match event:
            case Improved(name, evidence):
                self._recorder.record_improvement(name, evidence)
            case Lost(task):
                self._totals.usage.lost_workers += 1
                self._retry(task, event)
            case Done(_, Batch() as batch, cpu_seconds):
                self._schedule.learn(len(batch.positions), cpu_seconds)
                self._enqueue_shrinks(self._recorder.record_batch(batch))
            case Done(Survey() as task, list() as reaches):
                self._surveying.record(task, reaches)
            case Done(_, CheckedCase() as checked):
                self._enqueue_shrinks(self._recorder.record_case(checked))
            case Done(Shrink(name), Evidence() as evidence, cpu_seconds):
                self._totals.usage.shrink_cpu_seconds += cpu_seconds
                self._enqueue_shrinks(self._recorder.record_shrunk(name, evidence, cpu_seconds))

    def _retry(self, task: Task, loss: Lost) -> None:
        if isinstance(task, JudgeBatch) and len(task.positions) > 1:
            # The programs are tried one by one, to find out which of them ends the worker, if any does.
            self._queue += [replace(task, positions=range(each, each + 1)) for each in task.positions]
            return
        self._losses[task] += 1
        if loss.from_outside:
            self._ended_from_outside.add(task)
        if self._losses[task] < ATTEMPTS:
            self._queue.append(task)
            return
        if loss.refused:
            raise SetupError(loss.reason)
        if task in self._ended_from_outside:
            raise SetupError(
                f"{ATTEMPTS} workers were lost to one task, and something outside mica-fuzz killed them,"
                f" perhaps for lack of memory ({loss.reason}). The same --out resumes the campaign"
            )
        message = f"{loss.reason}, after {ATTEMPTS - 1} others were lost to the same task"
        failure = harness_failure(message, "hung workers" if loss.hung else "lost workers")
        match task:
            case JudgeBatch(shard, positions):
                self._queue.append(Describe(shard, positions[0], failure, task.guide))
            case Describe():
                batch = judging.describe(task, self._totals.identity.faults, None)
                self._enqueue_shrinks(self._recorder.record_batch(batch))
            case Shrink(name):
                note = f"Shrinking was given up: {message}."
                self._enqueue_shrinks(self._recorder.give_up_shrinking(name, note))
            case Survey():
                self._surveying.give_up(task, message)
            case CheckCase(path):
                evidence = bare_evidence(Source(""), failure, Stage.CORPUS)
                checked = CheckedCase(path, Status.FAILED, (message,), evidence)
                self._enqueue_shrinks(self._recorder.record_case(checked))

    def _snapshot(self) -> Snapshot:
        totals, contents, total = self._totals, self._recorder.contents, self._schedule.total
        fractions = [totals.done.count / total] if total else []
        fractions += [totals.generating_seconds / totals.bounds.seconds] if totals.bounds.seconds else []
        return Snapshot(
            fraction=min(1.0, max(fractions)),
            unchecked=len(contents.unchecked),
            programs=totals.tally.programs,
            failing=totals.tally.failing,
            shrinking=sum(hit.step is Step.CHOSEN for hit in contents.hits),
            seconds=totals.usage.seconds,
            groups=tuple(totals.group_sizes),
        )


def _content(path: str) -> bytes | None:
    """Returns None if the file cannot be read, and leaves it to the worker to say why."""
    try:
        with Path(path).open("rb") as file:
            return file.read(SOURCE_BYTES + 1)
    except OSError:
        return None
