"""Shrinks several programs that fail only in one build: first their number, and then each of them."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from fuzz.search import fewest
from fuzz.shrink.search import OutOfTime, Predicate, Shrunk
from fuzz.subject import Subject

ShrinkOne = Callable[[Subject, Sequence[Predicate], float | None, Callable[[Subject], None]], Shrunk]
"""Shrinks one program, given the predicates, a time limit and what to call with each smaller program."""


def drop_programs(subject: Subject, holds: Predicate) -> Subject:
    """Leave out programs of the build until the predicate needs each that is left."""
    return Subject.together(fewest(subject.programs, lambda rest: holds(Subject.together(rest)), at_least=1))


class SharedBuildShrinker:
    def __init__(
        self,
        subject: Subject,
        predicates: Sequence[Predicate],
        time_limit: float | None,
        on_improve: Callable[[Subject], None] | None,
    ) -> None:
        self._best, self._predicates, self._on_improve = subject, predicates, on_improve
        self._max_steps = subject.max_steps
        self._deadline = None if time_limit is None else time.monotonic() + time_limit
        self._calls = 0

    def run(self, shrink_one: ShrinkOne) -> Shrunk:
        count, timed_out = None, False
        try:
            # Once the programs are smaller, the failure may need fewer of them. Time that one program has
            # left over goes to those that ran out of theirs.
            while (left := len(drop_programs(self._best, self._try).programs)) != count or timed_out:
                self._check_time()
                count, timed_out = left, False
                for index in range(count):
                    timed_out |= self._shrink_program(index, shrink_one)
        except OutOfTime:
            timed_out = True
        return Shrunk(replace(self._best, max_steps=self._max_steps), self._calls, timed_out)

    def _shrink_program(self, index: int, shrink_one: ShrinkOne) -> bool:
        """The programs still to be shrunk share the time that is left. Returns whether this one ran out."""
        programs = self._best.programs

        def in_place(program: Subject) -> Subject:
            return Subject.together((*programs[:index], program, *programs[index + 1 :]))

        def holds(predicate: Predicate, program: Subject) -> bool:
            return program.program is not None and predicate(in_place(program))

        seconds = self._deadline and (self._deadline - time.monotonic()) / (len(programs) - index)
        predicates = [partial(holds, predicate) for predicate in self._predicates]
        shrunk = shrink_one(programs[index], predicates, seconds, lambda best: self._take(in_place(best)))
        self._calls += shrunk.predicate_calls
        return shrunk.timed_out

    def _check_time(self) -> None:
        if self._deadline is not None and time.monotonic() >= self._deadline:
            raise OutOfTime

    def _try(self, subject: Subject) -> bool:
        self._check_time()
        self._calls += 1
        if holds := self._predicates[0](subject):
            self._take(subject)
        return holds

    def _take(self, subject: Subject) -> None:
        self._best = subject
        if self._on_improve:
            self._on_improve(subject)
