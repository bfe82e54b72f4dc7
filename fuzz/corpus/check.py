"""Builds and runs a case in every cell, and compares the results with its record."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from fuzz.corpus import limits
from fuzz.corpus.case import Case, Minimums
from fuzz.corpus.files import read_case, subject_of
from fuzz.errors import BadCase
from fuzz.failure import Failure, Kind, Signature
from fuzz.judge.judge import Judge
from fuzz.subject import Subject
from fuzz.targets.base import Target
from fuzz.targets.difference import first_different_line
from fuzz.targets.features import features_of

_LOSSES = (Kind.BELOW_MINIMUM, Kind.WORSE_CODE)


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    KNOWN = "known failure"
    FIXED = "known failure that now passes"
    SKIPPED = "skipped"
    """No target could test it, for example because it uses a feature that the target omits."""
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
    left: Minimums = field(default_factory=dict)
    """Today's value of each measure for which the case has a maximum."""
    unmet_rules: tuple[str, ...] = ()
    """The counters whose derived minimums are not met, whether or not the case waives them."""
    is_loss: bool = False
    """Whether it misses a minimum or a maximum, which `record --lower` would accept."""
    reason: str = ""
    """Why the case may fail, if it is a known failure."""
    report: Path | None = None
    """Its bug report, if one was written."""


def check_case(path: Path, judge: Judge, extra_inputs: Iterable[str] = ()) -> CaseResult:
    try:
        case = read_case(path)
        return check_subject(path, case, subject_of(path, case, extra_inputs), judge)
    except BadCase as error:
        return CaseResult(path, Status.INVALID, problems=[str(error)])


def check_subject(path: Path, case: Case, subject: Subject, judge: Judge) -> CaseResult:
    """Raises `BadCase` if the record names a level or a counter that its target does not have."""
    verdict = judge.judge(subject)
    limits.check_names(path, case, subject, judge)
    result = CaseResult(path, Status.PASSED, case, counters=limits.counters_of(verdict))
    result.left = limits.left_of(case, subject, judge)
    unmet = [each for each in verdict.failures if each.signature.kind is Kind.BELOW_MINIMUM]
    result.unmet_rules = tuple(sorted({each.signature.detail for each in unmet}))
    gains = [each for each in verdict.failures if each.signature.kind is Kind.BETTER_CODE]
    excused = gains + [each for each in unmet if each.signature.detail in case.waived]
    result.failures = [
        *(each for each in verdict.failures if each not in excused),
        *limits.below_minimums(case, subject, verdict, judge),
        *limits.above_maximums(case, subject, result.left, judge),
    ]
    result.is_loss = any(each.signature.kind in _LOSSES for each in result.failures)
    stale = list(stale_outcomes(case, subject))
    result.problems = stale + [_describe(failure, subject) for failure in result.failures]
    built = {each.cell.target for each in verdict.results}
    doubts = {name: why for name in sorted(built) if (why := judge.targets[name].why_untested(subject))}
    for each in verdict.results:
        if each.unrun and each.unrun.flag:
            flag, reason = each.unrun
            doubts[each.cell.target] = f"its builds for {flag!r} were not run, since {reason}"
    tested = built - doubts.keys() | {each.signature.target for each in result.failures}
    result.notes = [
        *(why_not_built(subject, target) for name, target in judge.targets.items() if name not in built),
        *(f"not fully tested with {name}: {why}" for name, why in doubts.items()),
        *inconclusive_runs(subject),
        *(_describe(gain, subject) for gain in gains),
        *limits.misspelt_targets(case, judge),
        *limits.could_rise(case, result.counters),
    ]
    if result.problems:
        result.status = Status.FAILED
    elif not tested:
        result.status = Status.SKIPPED
    if not stale:
        _apply_marks(result, case, [target for name, target in judge.targets.items() if name in tested])
    return result


def is_marked(case: Case, signature: Signature, target: Target) -> bool:
    """Whether a mark of the case excuses this failure in this version of its target."""
    return any(mark.holds_for(target.name, target.version) and mark.covers(signature) for mark in case.known)


def why_not_built(subject: Subject, target: Target) -> str:
    if subject.program is None:
        return f"not built by {target.name}, which is given only valid programs"
    if omitted := sorted(target.omitted_features & features_of(subject)):
        return f"not built by {target.name}, which omits {', '.join(omitted)}"
    return f"not built by {target.name}, which {target.why_no_cells(subject) or 'has no cell for it'}"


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
