"""Shrinks one file, judged by the targets or by a user's command, and keeps the best case so far on disk."""

import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from pathlib import Path

from fuzz.corpus.case import Case
from fuzz.corpus.files import SUFFIX, read_case, subject_of, write_case
from fuzz.corpus.record_text import format_case
from fuzz.emit import Emitter, emit
from fuzz.errors import SetupError
from fuzz.failure import Failure
from fuzz.files.atomic import back_up
from fuzz.judge.judge import Judge
from fuzz.shrink import shrink, shrink_failure
from fuzz.shrink.command import CommandTest
from fuzz.shrink.history import last_confirmed
from fuzz.shrink.repetition import RepeatedTest
from fuzz.subject import CORPUS_STEPS, FUZZING_STEPS, Source, Subject

_STEPS_UNDER_A_TEST = 10 * FUZZING_STEPS
"""Under a user's test the reference only guides the shrinker, so it soon gives up on an endless program."""
_FIRST_TRIES = 3
_MOST_SEARCHES = 4
"""If the test proves unreliable, the search goes on from the last case that holds, with more repetition."""


class Stop(StrEnum):
    """Why the shrinker stopped early."""

    INTERRUPTED = "interrupted"
    TIME_LIMIT = "time limit"
    FLAKY = "flaky"


class Reduction:
    """The work of one `reduce` command.

    Once the original is known to fail, `output` always holds the best case, and Ctrl-C or SIGTERM only ends
    the search. It sets signal handlers, so it must be used in the main thread.
    """

    def __init__(
        self,
        file: Path,
        inputs: Sequence[str],
        output: Path | None,
        *,
        jobs: int,
        time_limit: float | None,
        keep_names: bool,
        on_improve: Callable[[Subject], None],
    ) -> None:
        self.original = read_case(file)
        self.output = _checked_output(file, output)
        self.backup: Path | None = None
        """Where the file that was at `output` before has been copied to."""
        self.best: Subject | None = None
        self.failure: Failure | None = None
        self.predicate_calls: int | None = None
        self.stopped: Stop | None = None
        self._file, self._source = file, self.original.source(tuple(inputs)).afresh()
        self._jobs, self._time_limit, self._on_improve = jobs, time_limit, on_improve
        self._keep_names = keep_names
        self._faults: tuple[str, ...] = ()
        self._history: list[Source] = []

    def under_targets(self, targets: Sequence[str], faults: Sequence[str]) -> None:
        """Keeps the failure that the case was saved for, or else the first. Raises `SetupError` if none."""
        self._faults = tuple(faults)
        subject = self._subject(CORPUS_STEPS)
        with self._stoppable(), ExitStack() as opened:
            judges = [opened.enter_context(Judge(targets, faults))]
            failures = judges[0].judge(subject).failures
            if not failures:
                raise SetupError(self._why_it_passes(subject))
            named = (each for each in failures if self.original.origin.endswith(f": {each.signature}"))
            self.failure = next(named, failures[0])
            self._keep(subject)
            judges += [opened.enter_context(Judge(targets, faults)) for _ in range(self._jobs - 1)]
            shrunk = shrink_failure(
                subject,
                self.failure,
                judges,
                time_limit=self._time_limit,
                on_improve=self._keep,
                keep_names=self._keep_names,
            )
            self.failure, self.predicate_calls = shrunk.failure, shrunk.predicate_calls
            if not shrunk.confirmed:
                self.stopped = Stop.FLAKY
            elif shrunk.timed_out:
                self.stopped = Stop.TIME_LIMIT
            self._keep(shrunk.subject)

    def under_test(self, command: str, language: Emitter | None, seconds: float | None, tries: int) -> None:
        """Keep the candidates on which a shell command succeeds in one of its `tries`.

        The command gets each candidate in `language`, or else as Mica, and has `seconds` for each call.
        """
        subject = self._subject(_STEPS_UNDER_A_TEST)
        test = CommandTest(command, self._file, *self._candidate_format(language), seconds)
        repeated = RepeatedTest(test, tries)
        with self._stoppable(test.abort):
            test.require(subject, _FIRST_TRIES * tries)
            self._keep(subject)
            deadline = None if self._time_limit is None else time.monotonic() + self._time_limit
            for _ in range(_MOST_SEARCHES):
                test.deadline = deadline
                shrunk = shrink(
                    subject,
                    [repeated] * self._jobs,
                    time_limit=deadline and deadline - time.monotonic(),
                    on_improve=self._keep,
                    keep_names=self._keep_names,
                )
                test.deadline = None
                confirmed = last_confirmed(self._history, subject.max_steps, repeated.confirm)
                subject = confirmed[0] if confirmed else self._subject(subject.max_steps)
                went_astray = not confirmed or subject.source != shrunk.subject.source
                del self._history[self._history.index(subject.source) :]
                self._keep(subject)
                self.stopped = Stop.FLAKY if went_astray else Stop.TIME_LIMIT if shrunk.timed_out else None
                if went_astray:
                    repeated.distrust_passes()
                if shrunk.timed_out or not confirmed or not (repeated.adapt_to_misses() or went_astray):
                    break
            self.predicate_calls = test.calls

    def _subject(self, max_steps: int) -> Subject:
        if self._source.neighbours:
            # Only a valid program can share a build, and this raises the diagnostic of any other.
            subject_of(self._file, self.original)
        return Subject.of_any_text(self._source, max_steps)

    def _keep(self, subject: Subject) -> None:
        origin = f"reduced: {self.failure.signature}" if self.failure else "reduced under a test command"
        if len(subject.conclusive) < len(subject.executions) and any(subject.inputs):
            origin += f"; the reference does not end on all of its inputs, {list(subject.inputs)}"
        if self.best is None and self.output.exists():
            self.backup = back_up(self.output)
        write_case(self.output, Case.of(subject, origin, self._faults))
        self._history.append(subject.source)
        self.best = subject
        self._on_improve(subject)

    def _candidate_format(self, language: Emitter | None) -> tuple[str, Callable[[Subject], str]]:
        """Return a candidate's file name and its printer, which adds a record if the original has one."""
        file, bare = self._file, Case(self.original.text)
        if language:
            # Only a valid program can be translated, and this raises the diagnostic of any other.
            subject_of(file, bare)
            name = file.stem + language.suffix
            return name, lambda subject: emit(subject, language) if subject.program else ""
        if self.original != bare:
            return file.name, lambda subject: format_case(Case.of(subject))
        return file.name, lambda subject: subject.text

    def _why_it_passes(self, subject: Subject) -> str:
        """Explains why a program that passes cannot be reduced. Raises `BadCase` if it is not valid."""
        subject_of(self._file, self.original)
        reason = f"{self._file} does not fail, so there is nothing to reduce"
        if len(subject.conclusive) < len(subject.executions):
            return f"{reason}; the reference does not end on it, so only --test can judge it"
        if missing := [fault for fault in self.original.faults if fault not in self._faults]:
            return f"{reason}; it was found with --fault {' --fault '.join(missing)}"
        if self.original.emitted:
            reason += " (it was emitted afresh, while `check` builds the source that the case has stored)"
        hint = f"{reason}; does it need --input, --fault or --target?"
        if self.original.minimums:
            return f"{hint} Its recorded minimums are not checked here, since they hold for no other text."
        return hint

    @contextmanager
    def _stoppable(self, abort: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Let Ctrl-C or SIGTERM end the search. A user's test gets neither signal, so `abort` ends it."""

        def stop(*_: object) -> None:
            abort()
            raise KeyboardInterrupt

        try:
            with ExitStack() as restore:
                for number in signal.SIGINT, signal.SIGTERM:
                    restore.callback(signal.signal, number, signal.signal(number, stop))
                yield
        except KeyboardInterrupt:
            if self.best is None:
                raise
            self.stopped = Stop.INTERRUPTED
            # The interrupt may have come between writing a better case and storing it in `best`.
            self._keep(self.best)
        if self.backup and self.backup.read_bytes() == self.output.read_bytes():
            self.backup.unlink()
            self.backup = None


def _checked_output(file: Path, output: Path | None) -> Path:
    output = output or file.with_name(f"{file.stem}.reduced{SUFFIX}")
    if output.exists() and output.samefile(file):
        raise SetupError(f"{output} is the input, which stays as it is; choose another --output")
    if output.exists() and not output.is_file():
        raise SetupError(f"{output} is not a regular file; choose another --output")
    if not output.parent.is_dir():
        raise SetupError(f"there is no folder {output.parent} for the output")
    return output
