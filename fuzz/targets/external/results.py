"""Turns what an attempt printed into the result of a cell."""

from collections.abc import Sequence

from fuzz.emit import transcript
from fuzz.failure import Cell, Kind
from fuzz.subject import Subject
from fuzz.targets.base import Abort, CellResult
from fuzz.targets.external.messages import compiler_abort, run_abort
from fuzz.targets.external.toolchain import Attempt

_EXCERPT = 60


def result_alone(subject: Subject, cell: Cell, attempt: Attempt) -> CellResult:
    if attempt.run is None:
        return CellResult(cell, abort=compiler_abort(attempt.build))
    outcomes, rest = transcript.parse(attempt.run.output)
    indices = subject.conclusive
    result = CellResult(cell, dict(zip(indices, outcomes, strict=False)), attempt.counters)
    abort = run_abort(attempt.run)
    if abort is None and (rest or len(outcomes) != len(indices)):
        tail = f", then {rest[:_EXCERPT]!r}" if rest else ""
        abort = Abort(
            Kind.WRONG_OUTPUT, f"the program prints the ends of {len(outcomes)} of {len(indices)} runs{tail}"
        )
    if abort:
        result.runs[indices[min(len(outcomes), len(indices) - 1)]] = abort
    return result


def results_together(subjects: Sequence[Subject], cell: Cell, attempt: Attempt) -> list[CellResult] | None:
    """Splits a batch's output among its programs. None if the batch failed, so that it cannot be split."""
    if attempt.run is None or run_abort(attempt.run):
        return None
    outcomes, rest = transcript.parse(attempt.run.output)
    if rest or len(outcomes) != sum(len(subject.conclusive) for subject in subjects):
        return None
    remaining = iter(outcomes)
    return [
        CellResult(cell, {index: next(remaining) for index in subject.conclusive}) for subject in subjects
    ]


def is_right(subject: Subject, result: CellResult) -> bool:
    return result.runs == {index: subject.outcomes[index] for index in subject.conclusive}
