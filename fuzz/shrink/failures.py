"""Shrinks a program on which a compiler fails, keeping the failure's signature the same."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from fuzz.failure import Failure
from fuzz.judge.judge import Judge
from fuzz.shrink.history import last_confirmed
from fuzz.shrink.search import Predicate
from fuzz.shrink.strategy import shrink
from fuzz.subject import Subject


@dataclass(frozen=True, slots=True)
class ShrunkFailure:
    subject: Subject
    failure: Failure
    """The failure as the shrunk subject shows it."""
    predicate_calls: int
    timed_out: bool
    confirmed: bool
    """Whether the result failed again in a thorough run. If false, the subject is the original, unshrunk."""


def shrink_failure(
    subject: Subject,
    failure: Failure,
    judges: Sequence[Judge],
    *,
    time_limit: float | None = None,
    on_improve: Callable[[Subject], None] | None = None,
    keep_names: bool = False,
) -> ShrunkFailure:
    """Shrink the subject with one thread for each judge.

    `on_improve` gets each smaller case that fails in a quick run. Only the result is checked by a thorough
    one.
    """
    history = [subject.source]

    def note(better: Subject) -> None:
        history.append(better.source)
        if on_improve:
            on_improve(better)

    def still_fails(judge: Judge) -> Predicate:
        return lambda candidate: judge.reproduce(candidate, failure) is not None

    predicates = [still_fails(judge) for judge in judges]
    shrunk = shrink(
        _failing_input_first(subject, failure),
        predicates,
        time_limit=time_limit,
        on_improve=note,
        keep_names=keep_names,
    )
    confirmed = last_confirmed(
        history, subject.max_steps, lambda each: judges[0].reproduce(each, failure, thorough=True)
    )
    result, shown = confirmed or (subject, failure)
    return ShrunkFailure(result, shown, shrunk.predicate_calls, shrunk.timed_out, confirmed is not None)


def _failing_input_first(subject: Subject, failure: Failure) -> Subject:
    """Move the input that showed the failure to the front, so that it is the first to be tried alone."""
    if not failure.witness.run or subject.source.neighbours:
        return subject
    inputs = tuple(dict.fromkeys((subject.inputs[failure.witness.run], *subject.inputs)))
    return Subject(replace(subject.source, inputs=inputs), subject.program, subject.max_steps)
