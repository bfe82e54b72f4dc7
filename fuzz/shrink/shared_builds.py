"""Shrinks several programs that fail only in one build: first their number, and then each of them."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import inf

from fuzz.search import fewest
from fuzz.shrink.search import Predicate, Shrunk
from fuzz.subject import Subject

ShrinkOne = Callable[[Subject, Sequence[Predicate], float | None, Callable[[Subject], None]], Shrunk]
"""Shrinks one program, given the predicates, a time limit and what to call with each smaller program."""


def drop_programs(subject: Subject, holds: Predicate) -> Subject:
    """Leave out programs of the build until the predicate needs each that is left."""
    return Subject.together(fewest(subject.programs, lambda rest: holds(Subject.together(rest)), at_least=1))


def shrink_build(
    subject: Subject,
    predicates: Sequence[Predicate],
    time_limit: float | None,
    on_improve: Callable[[Subject], None] | None,
    shrink_one: ShrinkOne,
) -> Shrunk:
    """Leave out the programs that the predicate does not need, and then shrink each of the others in turn."""
    deadline = time.monotonic() + (inf if time_limit is None else time_limit)
    best, calls, timed_out = subject, 0, False

    def take(better: Subject) -> None:
        nonlocal best
        best = better
        if on_improve:
            on_improve(better)

    def holds_in_time(fewer: Subject) -> bool:
        nonlocal calls
        if time.monotonic() >= deadline:
            return False
        calls += 1
        if holds := predicates[0](fewer):
            take(fewer)
        return holds

    def with_program(index: int, program: Subject) -> Subject:
        return Subject.together((*best.programs[:index], program, *best.programs[index + 1 :]))

    def holds_with(index: int, predicate: Predicate, program: Subject) -> bool:
        return program.program is not None and predicate(with_program(index, program))

    def take_program(index: int, program: Subject) -> None:
        take(with_program(index, program))

    programs = drop_programs(subject, holds_in_time).programs
    for index, program in enumerate(programs):
        # The programs that are still to be shrunk share the time that is left.
        seconds = (deadline - time.monotonic()) / (len(programs) - index)
        in_place = [partial(holds_with, index, predicate) for predicate in predicates]
        shrunk = shrink_one(program, in_place, seconds, partial(take_program, index))
        calls, timed_out = calls + shrunk.predicate_calls, timed_out or shrunk.timed_out
    # A program that has become smaller may fail without the neighbour that it needed.
    drop_programs(best, holds_in_time)
    return Shrunk(replace(best, max_steps=subject.max_steps), calls, timed_out)
