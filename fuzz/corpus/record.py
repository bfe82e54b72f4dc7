"""Writes a case's record: the reference's outcomes, today's counters as minimums, and known-failure marks."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from fuzz.corpus.case import Case, KnownFailure, Minimums
from fuzz.corpus.check import CaseResult, Status, check_subject, inconclusive_runs, stale_outcomes
from fuzz.corpus.files import read_case, subject_of, write_case
from fuzz.errors import BadCase
from fuzz.judge.judge import Judge


def record_case(
    path: Path, judge: Judge, extra_inputs: Iterable[str] = (), lower: bool = False
) -> CaseResult:
    """The file changes only if the result has not failed. Its notes say what changed."""
    try:
        old = read_case(path)
        subject = subject_of(path, old, extra_inputs)
        fresh = Case.of(subject)
        case = replace(old, runs=fresh.runs, valid=fresh.valid, minimums={} if lower else old.minimums)
        result = check_subject(path, case, subject, judge)
        if endless := list(inconclusive_runs(subject)):
            return CaseResult(path, Status.FAILED, old, endless)
        if result.status is Status.FAILED:
            if result.below_record:
                result.problems.append("nothing was written; if the loss is meant, record it with --lower")
            return result
        measured = {} if result.status is Status.KNOWN else result.counters
        minimums = old.minimums | {target: _nonzero(levels) for target, levels in measured.items()}
        result.case = replace(case, minimums=minimums)
        result.notes = [*stale_outcomes(old, subject, "replaced"), *_lowered(old.minimums, minimums)]
        _save(path, old, result.case)
    except BadCase as error:
        return CaseResult(path, Status.INVALID, problems=[str(error)])
    return result


def mark_case(path: Path, judge: Judge, reason: str | None, extra_inputs: Iterable[str] = ()) -> CaseResult:
    """Mark the ways in which the case fails today as known; with no reason, remove the mark."""
    try:
        old = read_case(path)
        if reason is None:
            _save(path, old, replace(old, known=None))
            return CaseResult(path, Status.PASSED, old)
        subject = subject_of(path, old, extra_inputs)
        case = replace(old, runs=Case.of(subject).runs, known=None)
        failures = check_subject(path, case, subject, judge).failures
        if not failures:
            return CaseResult(
                path, Status.INVALID, old, [f"{path}: it does not fail, so there is nothing to mark"]
            )
        signatures = tuple(dict.fromkeys(failure.signature for failure in failures))
        # Mica's version is the harness's own, and a new harness mends no bug.
        versions = {
            judge.targets[signature.target].version for signature in signatures if signature.target != "mica"
        }
        case = replace(
            case, known=KnownFailure(reason, signatures, versions.pop() if len(versions) == 1 else "")
        )
        _save(path, old, case)
    except BadCase as error:
        return CaseResult(path, Status.INVALID, problems=[str(error)])
    return CaseResult(
        path, Status.KNOWN, case, notes=[str(signature) for signature in signatures], failures=failures
    )


def _save(path: Path, old: Case, new: Case) -> None:
    try:
        if new != old:
            write_case(path, new, "\r\n" if b"\r\n" in path.read_bytes() else "\n")
    except OSError as error:
        raise BadCase(f"{path}: cannot write it: {error.strerror}") from None


def _nonzero(levels: dict[str, dict[str, int]]) -> dict[str, dict[str, int]]:
    kept = {
        level: {name: count for name, count in counters.items() if count}
        for level, counters in levels.items()
    }
    return {level: counters for level, counters in kept.items() if counters}


def _lowered(old: Minimums, new: Minimums) -> list[str]:
    return [
        f"lowered {name} at {target} {level} from {before} to {after}"
        for target, levels in old.items()
        for level, counters in levels.items()
        for name, before in counters.items()
        if (after := new[target].get(level, {}).get(name, 0)) < before
    ]
