"""Writes a case's record: the reference's outcomes, today's counters as minimums, and known-failure marks."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from fuzz.corpus.case import Case, KnownFailure
from fuzz.corpus.check import CaseResult, Status, check_subject, inconclusive_runs, stale_outcomes
from fuzz.corpus.files import read_case, subject_of, update_case
from fuzz.errors import BadCase
from fuzz.failure import Failure
from fuzz.judge.judge import Judge
from fuzz.subject import Subject
from fuzz.targets.base import Target


def record_case(
    path: Path, judge: Judge, extra_inputs: Iterable[str] = (), lower: bool = False
) -> CaseResult:
    """Rewrites the record, unless the case fails. The result's notes say what changed."""
    try:
        old = read_case(path)
        subject = subject_of(path, old, extra_inputs)
        fresh = Case.of(subject)
        case = replace(old.with_runs(fresh.runs), valid=fresh.valid)
        result = check_subject(path, _unlimited(case, judge) if lower else case, subject, judge)
        if endless := list(inconclusive_runs(subject)):
            return CaseResult(path, Status.FAILED, old, endless)
        if result.status is Status.FAILED:
            if result.is_loss:
                result.problems.append("nothing was written; if the loss is meant, record it with --lower")
            return result
        if result.status is Status.KNOWN:
            result.case = _with_sources(case, subject, result.failures, judge)
        else:
            result.case = _with_todays_limits(case, result)
        changes = [*stale_outcomes(old, subject, "replaced"), *_loosened(old, result.case)]
        if old.emitted and not case.emitted:
            changes.append("removed the stored source, which has other runs; `known` stores it again")
        result.notes = (result.notes if result.status is Status.SKIPPED else []) + changes
        _save(path, old, result.case)
    except BadCase as error:
        return CaseResult(path, Status.INVALID, problems=[str(error)])
    return result


def mark_case(path: Path, judge: Judge, reason: str, extra_inputs: Iterable[str] = ()) -> CaseResult:
    """Marks the ways in which the case fails today as known. Marks for other targets and versions stay."""
    try:
        old = read_case(path)
        subject = subject_of(path, old, extra_inputs)
        case = replace(old.with_runs(Case.of(subject).runs), known=())
        checked = check_subject(path, case, subject, judge)
        if not checked.failures:
            why = checked.notes[0] if checked.status is Status.SKIPPED else "it does not fail"
            return CaseResult(path, Status.INVALID, old, [f"{path}: {why}, so there is nothing to mark"])
        signatures = tuple(dict.fromkeys(failure.signature for failure in checked.failures))
        marks = old.known
        for target in judge.targets.values():
            if own := tuple(each for each in signatures if each.target == target.name):
                # Mica's version changes with every edit of its source, and most edits mend no bug.
                version = "" if target.name == "mica" else target.version
                marks = (*_without_target(marks, target), KnownFailure(reason, own, version))
        case = _with_sources(replace(case, known=marks), subject, checked.failures, judge)
        _save(path, old, case)
    except BadCase as error:
        return CaseResult(path, Status.INVALID, problems=[str(error)])
    return CaseResult(path, Status.KNOWN, case, notes=list(map(str, signatures)), failures=checked.failures)


def unmark_case(path: Path, judge: Judge, every_target: bool = True) -> CaseResult:
    """Removes all marks, or only those for the judge's targets in their present versions."""
    try:
        old = read_case(path)
        marks = () if every_target else old.known
        for target in judge.targets.values():
            marks = _without_target(marks, target)
        emitted = tuple(each for each in old.emitted if _is_for_a_mark(each[0], marks))
        case = replace(old, known=marks, emitted=emitted)
        _save(path, old, case)
    except BadCase as error:
        return CaseResult(path, Status.INVALID, problems=[str(error)])
    notes = [f"a mark for another target or version stays: {mark.reason}" for mark in marks]
    return CaseResult(path, Status.PASSED, case, notes=notes)


def _with_sources(case: Case, subject: Subject, failures: Sequence[Failure], judge: Judge) -> Case:
    """Keeps the source on which each target fails, so that the bug outlives a change to the emitter."""
    emitted = dict(case.emitted)
    for name, target in judge.targets.items():
        if own := [each.witness for each in failures if each.signature.target == name]:
            emitted |= target.sources_to_store(subject, own)
    return replace(case, emitted=tuple(emitted.items()))


def _is_for_a_mark(stored_name: str, marks: Sequence[KnownFailure]) -> bool:
    """A source is stored under a name such as `gcc with markers`, and also serves `gcc+trunk`."""
    family = stored_name.partition(" ")[0]
    return any(f"{each.target}+".startswith(f"{family}+") for mark in marks for each in mark.signatures)


def _without_target(marks: tuple[KnownFailure, ...], target: Target) -> tuple[KnownFailure, ...]:
    """Return the marks without the failures that they list for this version of the target."""
    kept = []
    for mark in marks:
        if not mark.holds_for(target.name, target.version):
            kept.append(mark)
        elif others := tuple(each for each in mark.signatures if each.target != target.name):
            kept.append(replace(mark, signatures=others))
    return tuple(kept)


def _save(path: Path, old: Case, new: Case) -> None:
    try:
        if new != old:
            update_case(path, new)
    except OSError as error:
        raise BadCase(f"{path}: cannot write it: {error.strerror}") from None


def _nonzero(levels: dict[str, dict[str, int]]) -> dict[str, dict[str, int]]:
    kept = {
        level: {name: count for name, count in counters.items() if count}
        for level, counters in levels.items()
    }
    return {level: counters for level, counters in kept.items() if counters}


def _unlimited(case: Case, judge: Judge) -> Case:
    """Lift all the limits of a case. The maximums stay listed, so that the check still measures them."""
    maximums = {
        target: {level: dict.fromkeys(counts, sys.maxsize) for level, counts in levels.items()}
        for target, levels in case.maximums.items()
    }
    every_counter = tuple(name for target in judge.targets.values() for name in target.counter_names)
    return replace(case, minimums={}, maximums=maximums, waived=every_counter)


def _with_todays_limits(case: Case, result: CaseResult) -> Case:
    """Only Mica has derived minimums, so the waivers change only if it was checked."""
    return replace(
        case,
        minimums=case.minimums | {target: _nonzero(levels) for target, levels in result.counters.items()},
        maximums=case.maximums | result.left,
        waived=result.unmet_rules if "mica" in result.counters else case.waived,
    )


def _loosened(old: Case, new: Case) -> Iterator[str]:
    for verb, sign, earlier, later in (
        ("lowered", -1, old.minimums, new.minimums),
        ("raised the maximum of", 1, old.maximums, new.maximums),
    ):
        for target, levels in earlier.items():
            for level, counts in levels.items():
                for name, before in counts.items():
                    after = later[target].get(level, {}).get(name, 0)
                    if sign * (after - before) > 0:
                        yield f"{verb} {name} at {target} {level} from {before} to {after}"
    yield from (f"waived the derived minimums of {name}" for name in new.waived if name not in old.waived)
