"""Turns what an attempt printed into the result of a cell."""

from collections.abc import Sequence

from fuzz.emit import transcript
from fuzz.failure import Cell, Kind
from fuzz.subject import Subject
from fuzz.targets.base import Abort, CellResult
from fuzz.targets.difference import difference
from fuzz.targets.external.messages import compiler_abort, run_abort
from fuzz.targets.external.toolchain import Attempt
from mica.outcome import Outcome

_EXCERPT = 60


def result_of(subject: Subject, cell: Cell, attempt: Attempt) -> CellResult:
    if not attempt.build.succeeded:
        return CellResult(cell, abort=compiler_abort(attempt.build))
    if attempt.run is None:
        return CellResult(cell, counters=attempt.counters, unrun=attempt.unrun)
    result = result_of_output(subject, cell, attempt.run.output, run_abort(attempt.run))
    result.counters = attempt.counters
    return result


def result_of_output(subject: Subject, cell: Cell, output: str, abort: Abort | None) -> CellResult:
    """If the subject has neighbours, a wrong run of any program is reported as the subject's first run."""
    outcomes, rest = transcript.parse(output)
    indices = subject.conclusive
    total = sum(len(program.conclusive) for program in subject.programs)
    result = CellResult(cell, dict(zip(indices, outcomes, strict=False)))
    if abort is None and (rest or len(outcomes) != total):
        tail = f", then {rest[:_EXCERPT]!r}" if rest else ""
        abort = Abort(
            Kind.WRONG_OUTPUT, f"the program prints the ends of {len(outcomes)} of {total} runs{tail}"
        )
    if subject.source.neighbours:
        result.runs = {index: subject.executions[index].outcome for index in indices}
        if abort := abort or _first_wrong_run(subject.programs, outcomes):
            result.runs[indices[0]] = abort
    elif abort:
        result.runs[indices[min(len(outcomes), len(indices) - 1)]] = abort
    return result


def _first_wrong_run(programs: Sequence[Subject], outcomes: Sequence[Outcome]) -> Abort | None:
    remaining = iter(outcomes)
    for number, program in enumerate(programs, 1):
        for index in program.conclusive:
            if (actual := next(remaining)) != (expected := program.executions[index].outcome):
                kind, message = difference(expected, actual)
                return Abort(kind, f"program {number}, on input {program.inputs[index]!r}: {message}")
    return None


def results_together(subjects: Sequence[Subject], cell: Cell, attempt: Attempt) -> list[CellResult] | None:
    """Splits a batch's output among its programs. None if the batch failed, so that it cannot be split."""
    if not attempt.build.succeeded or attempt.is_spoilt:
        return None
    if attempt.run is None:
        return [CellResult(cell, unrun=attempt.unrun) for _ in subjects]
    return None if run_abort(attempt.run) else results_of_output(subjects, cell, attempt.run.output)


def results_of_output(subjects: Sequence[Subject], cell: Cell, output: str) -> list[CellResult] | None:
    """None unless the output has the end of each run of each program."""
    outcomes, rest = transcript.parse(output)
    if rest or len(outcomes) != sum(len(subject.conclusive) for subject in subjects):
        return None
    remaining = iter(outcomes)
    return [
        CellResult(cell, {index: next(remaining) for index in subject.conclusive}) for subject in subjects
    ]


def is_right(subject: Subject, result: CellResult) -> bool:
    """A compile-only level has no runs, and is right once it builds."""
    if result.abort or not result.runs:
        return result.abort is None
    return result.runs == {index: subject.executions[index].outcome for index in subject.conclusive}
