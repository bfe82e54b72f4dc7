"""Tests candidates, and owns the predicate, its cache, the time limit and the best case so far."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from queue import SimpleQueue
from typing import TypeAlias, TypeVar

from fuzz.search import fewest_by
from fuzz.shrink.order import size_of
from fuzz.shrink.slides import is_no_slide
from fuzz.subject import FUZZING_STEPS, Source, Subject
from mica.limits import deep_recursion
from mica.syntax.errors import CompileError
from mica.syntax.lexer import count_tokens

Predicate: TypeAlias = Callable[[Subject], bool]
Item = TypeVar("Item")
Tag = TypeVar("Tag")

_SPARE_STEPS = 1000


@dataclass(frozen=True, slots=True)
class Shrunk:
    subject: Subject
    predicate_calls: int
    timed_out: bool


class OutOfTime(Exception):
    pass


class Search:
    """The state of one shrink, for use in a `with` block. The first subject must satisfy the predicate."""

    def __init__(
        self,
        subject: Subject,
        predicates: Sequence[Predicate],
        time_limit: float | None = None,
        on_improve: Callable[[Subject], None] | None = None,
        keep_names: bool = False,
    ) -> None:
        self.keep_names = keep_names
        self._deadline = None if time_limit is None else time.monotonic() + time_limit
        self.best = subject
        """The current case. Candidates are made from it, and must be smaller than it."""
        self.smallest = subject
        """The result so far. It differs from `best` only during a random walk, when `best` may grow."""
        self.size = self.smallest_size = size_of(subject)
        self.rejected: set[Source] = set()
        """The cases that the predicate refused.

        Answers that other threads computed ahead of need are left out, so that the number of threads changes
        no decision.
        """
        self._on_improve = on_improve
        self._most_steps = subject.max_steps
        self._must_end = bool(subject.executions) and _ends(subject)
        self._answers: dict[Source, Future[bool]] = {}
        self._repeated_calls = 0
        self._width = len(predicates)
        self._idle: SimpleQueue[Predicate] = SimpleQueue()
        for predicate in predicates:
            self._idle.put(predicate)
        self._threads = ThreadPoolExecutor(self._width) if self._width > 1 else None
        self._opened = ExitStack()

    def __enter__(self) -> Search:
        if self._threads:
            # Threads share the recursion limit, so none may lower it again while another is deep in a tree.
            self._opened.enter_context(deep_recursion())
            self._opened.callback(self._threads.shutdown, cancel_futures=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    @property
    def predicate_calls(self) -> int:
        return self._repeated_calls + sum(not answer.cancelled() for answer in self._answers.values())

    @property
    def step_budget(self) -> int:
        """A candidate's step limit. It is near the best case's need, so an endless loop costs little."""
        runs = self.best.executions
        if not runs or not _ends(self.best):
            ended = [2 * runs[index].steps for index in self.best.conclusive]
            return min(self._most_steps, max([FUZZING_STEPS, *ended]))
        needed = max(run.steps for run in runs)
        ceiling = self._most_steps if needed > FUZZING_STEPS else min(self._most_steps, FUZZING_STEPS)
        return min(ceiling, 2 * needed + _SPARE_STEPS)

    def check_time(self) -> None:
        if self._deadline is not None and time.monotonic() >= self._deadline:
            raise OutOfTime

    def holds(self, source: Source) -> bool:
        """Return whether a case of any size satisfies the predicate, without making it the best."""
        self.check_time()
        return self._ask(Subject.of_any_text(source, self.step_budget)).result()

    def accepts(self, source: Source, *, any_text: bool = False) -> bool:
        """Return whether a case satisfies the predicate, and make it the best if it is also smaller."""
        return self.adopt_any([source], any_text=any_text) or self.holds(source)

    def accepts_in_any_try(self, source: Source, tries: int) -> bool:
        """Do what `accepts` does, but ask again after a refusal, in case the predicate missed by chance."""
        for _ in range(tries - 1):
            if self.accepts(source):
                return True
            del self._answers[source]
            self.rejected.discard(source)
            self._repeated_calls += 1
        return self.accepts(source)

    def move_to(self, source: Source) -> bool:
        """Make a valid case the best if it satisfies the predicate, even if it is larger. Return whether it
        did.
        """
        self.check_time()
        subject = Subject.of_any_text(source, self.step_budget)
        if subject.program is None or (self._must_end and not _ends(subject)):
            return False
        if holds := self._ask(subject).result():
            self._take(subject)
        return holds

    def return_to_smallest(self) -> None:
        self._take(self.smallest)

    def adopt_any(self, sources: Iterable[Source], *, any_text: bool = False) -> bool:
        """Call `adopt_first` on candidates without tags, and return whether one became the best."""
        return bool(self.adopt_first(((source, True) for source in sources), any_text=any_text))

    def drop_items(
        self,
        items: Sequence[Item],
        case_with: Callable[[tuple[Item, ...]], Source],
        *,
        any_text: bool = False,
        most_chunks: int | None = None,
        sliding: int = 1,
    ) -> None:
        """Leave out the items that the predicate can do without. `case_with` makes a case of the rest."""

        def first(candidates: Iterable[tuple[Item, ...]]) -> int | None:
            cases = ((case_with(kept), number) for number, kept in enumerate(candidates))
            return self.adopt_first(cases, any_text=any_text)

        fewest_by(items, first, most_chunks=most_chunks, sliding=sliding)

    def adopt_first(
        self, candidates: Iterable[tuple[Source | None, Tag]], *, any_text: bool = False
    ) -> Tag | None:
        """Make the first candidate that is smaller and satisfies the predicate the best, and give its tag.

        With several predicates, later candidates are drawn and tried before the earlier ones are decided.
        """
        remaining = iter(candidates)
        window: deque[tuple[Subject, Tag, Future[bool]]] = deque()
        while True:
            while len(window) < self._width and (candidate := next(remaining, None)):
                self.check_time()
                source, tag = candidate
                if source and (subject := self._admit(source, any_text)):
                    window.append((subject, tag, self._ask(subject)))
            if not window:
                return None
            subject, tag, answer = window.popleft()
            if answer.result() and is_no_slide(self.best.source, subject.source, self.holds):
                self._take(subject)
                return tag
            self.rejected.add(subject.source)

    def _take(self, subject: Subject) -> None:
        self.best, self.size = subject, size_of(subject)
        if self.size < self.smallest_size:
            self.smallest, self.smallest_size = subject, self.size
            if self._on_improve:
                self._on_improve(subject)

    def _admit(self, source: Source, any_text: bool) -> Subject | None:
        """Parse a candidate, or return None if it is not worth a predicate call. Cheap checks come first."""
        if source in self.rejected or source == self.best.source:
            return None
        if count_tokens(source.text) > self.size.tokens:
            return None
        try:
            subject = (Subject.of_any_text if any_text else Subject.parse)(source, self.step_budget)
        except CompileError:
            return None
        if size_of(subject) >= self.size or (self._must_end and not _ends(subject)):
            return None
        return subject

    def _ask(self, subject: Subject) -> Future[bool]:
        if subject.source not in self._answers:
            if self._threads:
                # Run the reference here, so that the other threads only read the subject.
                _ends(subject)
                answer = self._threads.submit(self._call, subject)
            else:
                answer = Future()
                answer.set_result(self._call(subject))
            self._answers[subject.source] = answer
        return self._answers[subject.source]

    def _call(self, subject: Subject) -> bool:
        predicate = self._idle.get()
        try:
            return predicate(subject)
        finally:
            self._idle.put(predicate)


def _ends(subject: Subject) -> bool:
    """Return whether the reference finishes the program on every input, within its limits."""
    return len(subject.conclusive) == len(subject.executions)
