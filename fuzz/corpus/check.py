"""Builds and runs a case in every cell, and compares the results with its record."""

import difflib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from fuzz.corpus.case import Case, Minimums
from fuzz.corpus.files import read_case, subject_of
from fuzz.errors import BadCase
from fuzz.failure import Failure, Kind, Mismatch, Signature
from fuzz.judge.judge import Judge, Verdict
from fuzz.subject import Subject
from fuzz.targets.base import Target
from fuzz.targets.difference import first_different_line
from fuzz.targets.features import features_of


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    KNOWN = "known failure"
    FIXED = "known failure that now passes"
    SKIPPED = "skipped"
    """No target could build it, for example because it uses a feature that the target omits."""
    INVALID = "invalid"


@dataclass(slots=True)
class CaseResult:
    path: Path
    status: Status
    case: Case | None = None
    problems: list[str] = field(default_factory=list)
    """Why it failed or is invalid, a line each."""
    notes: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    """What the compilers did wrong. A record that the reference contradicts is not among these."""
    counters: Minimums = field(default_factory=dict)
    """The counters of this check. Where backends differ, each is the least that any of them counted."""
    below_record: bool = False
    """Whether some counter is below the minimum that the case records."""
    reason: str = ""
    """Why the case may fail, if it is a known failure."""


def check_case(path: Path, judge: Judge, extra_inputs: Iterable[str] = ()) -> CaseResult:
    try:
        case = read_case(path)
        return check_subject(path, case, subject_of(path, case, extra_inputs), judge)
    except BadCase as error:
        return CaseResult(path, Status.INVALID, problems=[str(error)])


def check_subject(path: Path, case: Case, subject: Subject, judge: Judge) -> CaseResult:
    """Raises `BadCase` if the record names a level or a counter that its target does not have."""
    verdict = judge.judge(subject)
    result = CaseResult(path, Status.PASSED, case, counters=_counters(verdict))
    _check_names(path, case, subject, judge)
    losses = list(_below_recorded_minimums(case, subject, verdict, judge))
    result.failures, result.below_record = verdict.failures + losses, bool(losses)
    stale = list(stale_outcomes(case, subject))
    result.problems = stale + [_describe(failure, subject) for failure in result.failures]
    built = {each.cell.target for each in verdict.results}
    result.notes = [
        *(_why_not_built(subject, target) for name, target in judge.targets.items() if name not in built),
        *inconclusive_runs(subject),
        *_misspelt_targets(case, judge),
        *_could_rise(case, result.counters),
    ]
    if result.problems:
        result.status = Status.FAILED
    elif not built:
        result.status = Status.SKIPPED
    if not stale:
        _apply_marks(result, case, [target for name, target in judge.targets.items() if name in built])
    return result


def is_marked(case: Case, signature: Signature, target: Target) -> bool:
    """Whether a mark of the case excuses this failure in this version of its target."""
    return any(mark.holds_for(target.name, target.version) and mark.covers(signature) for mark in case.known)


def _why_not_built(subject: Subject, target: Target) -> str:
    if subject.program is None:
        return f"not built by {target.name}, which is given only valid programs"
    if omitted := sorted(target.omitted_features & features_of(subject)):
        return f"not built by {target.name}, which omits {', '.join(omitted)}"
    return f"not built by {target.name}, which has no cell for it"


def stale_outcomes(case: Case, subject: Subject, verb: str = "differs from the record") -> Iterator[str]:
    if not case.valid and subject.program:
        yield "the record says that this text is refused, and now it is accepted"
    for run in case.runs if subject.program else ():
        outcome = subject.executions[subject.inputs.index(run.input)].outcome
        start = f"outcome {verb} on input {run.input!r}"
        if outcome.transcript() != run.output:
            yield f"{start}: {first_different_line(run.output, outcome.transcript())}"
        elif outcome.ending() != run.end:
            yield f"{start}: expected {run.end}, got {outcome.ending()}"


def _counters(verdict: Verdict) -> Minimums:
    counters: Minimums = {}
    for result in verdict.results:
        if result.counters is not None:
            least = counters.setdefault(result.cell.target, {}).setdefault(
                result.cell.level, dict(result.counters)
            )
            for name in least:
                least[name] = min(least[name], result.counters.get(name, 0))
    return counters


def _check_names(path: Path, case: Case, subject: Subject, judge: Judge) -> None:
    """Refuses an unknown level or counter, since its minimum could never fail."""
    for name, target in judge.targets.items():
        levels = {cell.level for cell in target.cells(subject)}
        for level, minimums in case.minimums.get(name, {}).items() if levels else ():
            if level not in levels:
                raise BadCase(f"{path}: damaged record: {name} has no level '{level}'")
            if target.counter_names and (unknown := minimums.keys() - target.counter_names):
                raise BadCase(f"{path}: damaged record: {name} has no counter '{min(unknown)}'")


def _misspelt_targets(case: Case, judge: Judge) -> Iterator[str]:
    """These are notes and not errors, since the name may be that of a target which is not being checked."""
    for name in case.minimums:
        close = difflib.get_close_matches(name.lower(), judge.targets, 1, cutoff=0.7)
        if close and name not in judge.targets:
            yield f"the minimums for '{name}' were not checked; did you mean '{close[0]}'?"


def _below_recorded_minimums(
    case: Case, subject: Subject, verdict: Verdict, judge: Judge
) -> Iterator[Failure]:
    groups: dict[tuple[str, str, str, int], list[Mismatch]] = {}
    for result in verdict.results:
        cell = result.cell
        for name, minimum in case.minimums.get(cell.target, {}).get(cell.level, {}).items():
            if result.counters is not None and (count := result.counters.get(name, 0)) < minimum:
                message = f"{name} is {count}, {minimum - count} below its recorded minimum of {minimum}"
                mismatch = Mismatch(Kind.BELOW_MINIMUM, cell, message, name)
                groups.setdefault((cell.target, cell.level, name, count), []).append(mismatch)
    for (target, _, name, _), group in groups.items():
        signature = Signature(
            Kind.BELOW_MINIMUM, target, judge.targets[target].blame(subject, group[0]), name
        )
        yield Failure(signature, group[0], tuple(mismatch.cell for mismatch in group))


def _describe(failure: Failure, subject: Subject) -> str:
    witness = failure.witness
    given = "" if witness.run is None else f" on input {subject.inputs[witness.run]!r}"
    if subject.source.neighbours:
        given = f" with {len(subject.programs)} programs in one build"
    cells = ", ".join(map(str, failure.cells))
    return f"{failure.signature}, at {cells}{given}: {witness.message}"


def inconclusive_runs(subject: Subject) -> Iterator[str]:
    for text, execution in zip(subject.inputs, subject.executions, strict=False):
        if execution.outcome.limit:
            yield f"inconclusive on input {text!r}: the reference ran {execution.outcome.ending()}"


def _could_rise(case: Case, counters: Minimums) -> Iterator[str]:
    for target, levels in case.minimums.items():
        for level, today in counters.get(target, {}).items():
            recorded = levels.get(level, {})
            higher = [
                f"{name} {recorded.get(name, 0)} -> {count}"
                for name, count in today.items()
                if count > recorded.get(name, 0)
            ]
            if higher:
                yield f"minimums could rise at {target} {level}: {', '.join(higher)}"


def _apply_marks(result: CaseResult, case: Case, targets: list[Target]) -> None:
    """A mark excuses only the failures that it names, in the version of the target that it names."""
    failing = {failure.signature.target for failure in result.failures}
    reasons: list[str] = []
    outdated: list[str] = []
    for mark in case.known:
        if held := {target.name for target in targets if mark.holds_for(target.name, target.version)}:
            (reasons if held & failing else outdated).append(mark.reason)
    result.notes += [
        f"it is marked as a known failure ({reason}), and now passes: remove the mark" for reason in outdated
    ]
    by_name = {target.name: target for target in targets}
    signatures = [failure.signature for failure in result.failures]
    if signatures and all(is_marked(case, each, by_name[each.target]) for each in signatures):
        result.status, result.reason = Status.KNOWN, "; ".join(dict.fromkeys(reasons))
        result.notes.insert(0, result.reason)
    elif outdated and not signatures:
        result.status = Status.FIXED
