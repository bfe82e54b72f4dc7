"""Turns a failing subject into the plain data that reports show."""

import traceback
from dataclasses import replace
from pathlib import Path

from fuzz.corpus.case import Case
from fuzz.failure import Cell, Culprit, Failure, Kind, Mismatch, Signature
from fuzz.judge.judge import Judge, Verdict
from fuzz.results.finding import TRACEBACK_TITLE, CellOutcome, Evidence, Stage
from fuzz.subject import Source, Subject
from fuzz.targets.base import Attachment
from mica.outcome import Outcome

_SHOWN_CHARACTERS = 1500
_HARNESS = "harness"
CAMPAIGN_ORIGINS = ("campaign: ", "planted fault: ")
"""How the `origin` of a campaign's case begins: the first without planted faults, the second with them."""
IN_A_WORKER = ", in a worker. Once that is mended, the same --out resumes the campaign"
"""The end of the message for trouble with a worker's machine."""


def quick_evidence(
    subject: Subject, failure: Failure, stage: Stage, faults: tuple[str, ...], verdict: Verdict | None = None
) -> Evidence:
    """Makes evidence from what is already known, without running a compiler."""
    run = failure.witness.run
    if run is None or run >= len(subject.inputs):
        run = 0
    is_one_program = subject.executions and not subject.source.neighbours
    expected = _shown(subject.executions[run].outcome) if is_one_program else ""
    cells = _matrix(verdict, failure.signature.target, run) if verdict else ()
    origin = f"{CAMPAIGN_ORIGINS[bool(faults)]}{failure.signature}"
    case = Case.of(subject, origin, faults)
    return Evidence(failure, case, stage, subject.source.tokens, subject.inputs[run], expected, cells)


def with_attachments(judge: Judge, subject: Subject, evidence: Evidence) -> Evidence:
    return replace(evidence, attachments=tuple(judge.attachments(subject, evidence.failure)))


def with_quick_attachments(judge: Judge, evidence: Evidence) -> Evidence:
    """Adds the attachments that need no build, to evidence that has none."""
    if evidence.attachments:
        return evidence
    failure, subject = evidence.failure, Subject.of_any_text(evidence.case.source())
    attachments = judge.targets[failure.signature.target].quick_attachments(subject, failure.witness)
    return replace(evidence, attachments=tuple(attachments))


def with_old_limits(judge: Judge, evidence: Evidence) -> Evidence:
    """For worse code, records the old build's results as the case's limits, so that it fails by itself."""
    signature, case = evidence.failure.signature, evidence.case
    if not judge.comparison or signature.kind is not Kind.WORSE_CODE:
        return evidence
    limits = judge.comparison.old_limits(Subject.of_any_text(case.source()), evidence.failure.witness)
    minimums, maximums = ({signature.target: each} if each else {} for each in limits)
    origin = f"{case.origin}, against {judge.comparison.old}"
    return replace(evidence, case=replace(case, minimums=minimums, maximums=maximums, origin=origin))


def harness_failure(message: str, detail: str, kind: Kind = Kind.HARNESS_ERROR) -> Failure:
    """Makes a failure for which no compiler is to blame."""
    cell = Cell(_HARNESS, _HARNESS, "worker")
    signature = Signature(kind, _HARNESS, Culprit("the harness"), detail)
    return Failure(signature, Mismatch(kind, cell, message, detail), (cell,))


def bare_evidence(source: Source, failure: Failure, stage: Stage, faults: tuple[str, ...] = ()) -> Evidence:
    """Makes evidence without parsing or running, since that may be what failed. Its case has no outcomes."""
    case = Case.unrun(source, str(failure.signature), faults)
    inputs = tuple(filter(None, source.inputs))
    return Evidence(failure, case, stage, source.tokens, source.inputs[0], unrecorded_inputs=inputs)


def exception_evidence(source: Source, error: Exception, stage: Stage, faults: tuple[str, ...]) -> Evidence:
    site = traceback.extract_tb(error.__traceback__)[-1]
    detail = f"{type(error).__name__} in {Path(site.filename).name}:{site.name}"
    failure = harness_failure(f"{type(error).__name__}: {error}", detail)
    return replace(bare_evidence(source, failure, stage, faults), attachments=(traceback_attachment(error),))


def traceback_attachment(error: Exception) -> Attachment:
    return Attachment(TRACEBACK_TITLE, "".join(traceback.format_exception(error, limit=-12)))


def _matrix(verdict: Verdict, target: str, run: int) -> tuple[CellOutcome, ...]:
    outcomes, was_run = [], any(result.runs for result in verdict.results)
    for result in verdict.results:
        if result.cell.target != target:
            continue
        mismatches = [mismatch for mismatch in verdict.mismatches if mismatch.cell == result.cell]
        shown = next((mismatch for mismatch in mismatches if mismatch.run in (run, None)), None)
        if shown:
            actual = result.runs.get(run) if shown.run == run else None
            text = _shown(actual) if isinstance(actual, Outcome) else None
            outcomes.append(CellOutcome(result.cell, shown.message, text))
        else:
            problem = f"on another input: {mismatches[0].message}" if mismatches else None
            outcomes.append(
                CellOutcome(result.cell, problem, only_compiled=was_run and result.was_only_compiled)
            )
    return tuple(outcomes)


def _shown(outcome: Outcome) -> str:
    text = outcome.transcript()
    if len(text) > _SHOWN_CHARACTERS:
        text = f"{text[:_SHOWN_CHARACTERS]}\n[{len(text) - _SHOWN_CHARACTERS:,} more characters]"
    if text and not text.endswith("\n"):
        text += "\n"
    return f"{text}[{outcome.ending()}]"
