"""A worker's task once a program fails: confirm the failure, shrink it, and find its cause."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from fuzz.campaign.tasks import Shrink
from fuzz.campaign.time_limits import TimeUp, time_limit, uninterrupted
from fuzz.campaign.triage.likeness import are_one_bug
from fuzz.campaign.triage.ranking import is_known
from fuzz.campaign.workers.causes import as_check_sees_it, cause_of, named_cause
from fuzz.campaign.workers.evidence import (
    IN_A_WORKER,
    quick_evidence,
    traceback_attachment,
    with_attachments,
    with_old_limits,
    with_quick_attachments,
)
from fuzz.campaign.workers.remainders import Remainders
from fuzz.errors import SetupError, machine_errors
from fuzz.failure import Failure, Kind
from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.judge.judge import Judge
from fuzz.results.finding import Evidence, Stage
from fuzz.shrink import shrink_failure
from fuzz.shrink.shared_builds import drop_programs
from fuzz.subject import Subject

_REPEATS = 4
_SHRINKING_SHARE = 0.75
"""Shrinking stops after this share of the task's time, which leaves the rest for the evidence."""
_NOT_REPEATED = "It did not fail again from a clean state, so it is kept whole."
_INTERMITTENT = "It fails in some runs and not in others, so it is kept whole."
_FEWER_PROGRAMS = (
    "It fails in some runs and not in others. Programs of its build were left out while it still failed now"
    " and then, and the rest are kept whole."
)
_LESS_RELIABLE = "This program fails only in some runs. The whole one, from its seed, failed in every run."
_PARSER = (
    "It fails only against the generator's own tree, so the parser reads this text as another program."
    " It is kept whole, with the outcomes of the tree."
)
_OUT_OF_TIME = "Shrinking ran out of time. 'mica-fuzz reduce' can take it further."
_UNCONFIRMED = (
    "--shrink-time ran out before this program was confirmed. 'mica-fuzz reduce' can take it further."
)
_EVIDENCE_CUT = "--shrink-time ran out before all the evidence was gathered."
_SHRINKER_FAILED = "Shrinking ended in a harness error. This is the smallest program that it had reached."


def investigate(task: Shrink, judge: Judge, profile: Profile, report: Callable[[Evidence], None]) -> Evidence:
    """Examines a failure within the task's time, and returns the evidence.

    `report` gets each smaller case.
    """
    investigation = _Investigation(task, judge, profile, report)
    try:
        with machine_errors(IN_A_WORKER):
            investigation.run_in_time()
            return with_quick_attachments(judge, with_old_limits(judge, investigation.best))
    except SetupError:
        raise
    except Exception as error:
        return replace(
            investigation.best, notes=(_SHRINKER_FAILED,), attachments=(traceback_attachment(error),)
        )


class _Investigation:
    """The examination of one failure.

    Time may run out at any point, so each step leaves its result in `best`.
    """

    def __init__(
        self, task: Shrink, judge: Judge, profile: Profile, report: Callable[[Evidence], None]
    ) -> None:
        self.best = self._first = replace(task.first, cause=None)
        self.confirmed = False
        self._task, self._judge, self._profile, self._report = task, judge, profile, report
        self._stop_shrinking = time.monotonic() + _SHRINKING_SHARE * task.seconds

    def run_in_time(self) -> None:
        try:
            with time_limit(self._task.seconds):
                self._run()
        except TimeUp:
            note = _EVIDENCE_CUT if self.confirmed else _UNCONFIRMED
            self.best = replace(self.best, notes=(*self.best.notes, note))

    def _run(self) -> None:
        """Examines the failure. If it is known, also examines whatever else is wrong with the program."""
        whole, first = Subject.of_any_text(self._task.source), self._task.first.failure
        self._examine(whole, first)
        if not self._is_known():
            return
        known, unexamined = self.best, replace(self._task.first, cause=None)
        self.best, self.confirmed = unexamined, False
        remainders = Remainders(self._judge, whole, first, known)
        for subject, failure in remainders:
            self._first = quick_evidence(subject, failure, Stage.UNSHRUNK, self._judge.faults)
            self._examine(subject, failure)
            if not self._is_known():
                return
            remainders.explain(failure, self.best)
            self.best, self.confirmed = unexamined, False
        self.best = known

    def _is_known(self) -> bool:
        return is_known(self.best.cause, self._task.known)

    def _examine(self, subject: Subject, failure: Failure) -> None:
        named = named_cause(self._judge, failure)
        self.best = self._first = replace(self._first, cause=named)
        if named in (*self._task.known, *self._task.reported):
            return
        # A quick run is enough to confirm a hang, since the judge has already waited out the long limit, and
        # will do so again for the shrunk program.
        quickly = failure.signature.kind is Kind.HANG and self._judge.reproduce(subject, failure)
        if confirmed := quickly or self._judge.reproduce(subject, failure, thorough=True):
            self._shrink(subject, confirmed)
        elif any(self._judge.reproduce(subject, failure, thorough=True) for _ in range(_REPEATS)):
            self._call_flaky(_INTERMITTENT)
        elif subject.source.neighbours:
            self._call_flaky(_NOT_REPEATED)
        else:
            self._try_generators_tree(subject, failure)
        if self.best.notes == (_INTERMITTENT,):
            self._drop_flaky_programs(subject, failure)

    def _drop_flaky_programs(self, subject: Subject, failure: Failure) -> None:
        """Leaves out each program of a flaky shared build without which it still fails now and then."""

        def ever_fails(fewer: Subject) -> bool:
            tries = (self._judge.reproduce(fewer, failure) for _ in range(2 * _REPEATS))
            if shown := next(filter(None, tries), None):
                evidence = quick_evidence(fewer, shown, Stage.FLAKY, self._judge.faults)
                self.best = replace(evidence, cause=self.best.cause, notes=(_FEWER_PROGRAMS,))
            return shown is not None

        self.confirmed = True
        drop_programs(subject, ever_fails)

    def _shrink(self, subject: Subject, failure: Failure) -> None:
        # Flakiness is tested first, since shrinking a flaky failure would use up the time for finding that
        # out.
        again = partial(self._judge.reproduce, subject, failure)
        if not all(again() or again(thorough=True) for _ in range(2)):
            self._call_flaky(_INTERMITTENT)
            return
        seconds = max(0.0, self._stop_shrinking - time.monotonic())
        shrunk = shrink_failure(
            subject, failure, [self._judge], time_limit=seconds, on_improve=self._improved
        )
        stage, notes = (Stage.PARTLY_SHRUNK, [_OUT_OF_TIME]) if shrunk.timed_out else (Stage.SHRUNK, [])
        if not (shrunk.confirmed and self._always_fails(shrunk.subject, shrunk.failure)):
            if not (shrunk.confirmed and self._always_fails(subject, failure)):
                self._call_flaky(_INTERMITTENT)
                return
            notes.append(_LESS_RELIABLE)
        self._gather(shrunk.subject, shrunk.failure, stage, tuple(notes))

    def _try_generators_tree(self, parsed: Subject, failure: Failure) -> None:
        """For a text that no longer fails once it is parsed, tries the tree that the generator made for it.

        If that always fails, the parser reads the text as another program. Otherwise the failure is flaky.
        """
        sample = generate(self._task.source.seed or self._task.seed, self._profile)
        same_text, sample.source = sample.text == parsed.text, parsed.source
        confirmed = same_text and self._judge.reproduce(sample, failure, thorough=True)
        if not confirmed:
            self._call_flaky(_NOT_REPEATED)
        elif self._always_fails(sample, confirmed):
            self._gather(sample, confirmed, Stage.WHOLE, (_PARSER,))
        else:
            self._call_flaky(_INTERMITTENT)

    def _gather(self, subject: Subject, failure: Failure, stage: Stage, notes: tuple[str, ...]) -> None:
        judge, named = self._judge, self._first.cause
        self.best = replace(quick_evidence(subject, failure, stage, judge.faults), notes=notes, cause=named)
        self.confirmed = True
        subject, failure, verdict = as_check_sees_it(judge, subject, failure)
        self.best = replace(
            quick_evidence(subject, failure, stage, judge.faults, verdict), notes=notes, cause=named
        )
        # A partly shrunk program has much that its bug does not need, so it tells nothing of the cause.
        if stage is not Stage.PARTLY_SHRUNK:
            self.best = replace(self.best, cause=cause_of(judge, subject, failure, verdict))
        cause = self.best.cause
        if not (
            cause and (self._is_known() or any(are_one_bug(each, cause) for each in self._task.reported))
        ):
            self.best = with_attachments(judge, subject, self.best)

    def _improved(self, subject: Subject) -> None:
        smaller = quick_evidence(subject, self._first.failure, Stage.PARTLY_SHRUNK, self._judge.faults)
        self.best = replace(smaller, cause=self._first.cause)
        with uninterrupted():
            self._report(self.best)

    def _call_flaky(self, note: str) -> None:
        self.best = replace(self._first, stage=Stage.FLAKY, notes=(note,))

    def _always_fails(self, subject: Subject, failure: Failure) -> bool:
        return all(self._judge.reproduce(subject, failure) for _ in range(_REPEATS))
