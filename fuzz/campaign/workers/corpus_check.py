"""A worker's task for a corpus case: check it, and gather the evidence if it fails."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from fuzz.campaign.tasks import CheckCase
from fuzz.campaign.workers.causes import cause_of, cause_when_shrunk
from fuzz.campaign.workers.evidence import (
    CAMPAIGN_ORIGINS,
    IN_A_WORKER,
    bare_evidence,
    exception_evidence,
    harness_failure,
    quick_evidence,
    with_attachments,
    with_quick_attachments,
)
from fuzz.corpus.check import CaseResult, Status, check_case, is_marked, stale_outcomes
from fuzz.errors import SetupError, machine_errors
from fuzz.failure import Kind
from fuzz.judge.judge import Judge
from fuzz.results.cause import Cause
from fuzz.results.finding import CheckedCase, Stage
from fuzz.subject import CORPUS_STEPS, Source, Subject


def check_corpus_case(task: CheckCase, judge: Judge) -> CheckedCase:
    try:
        with machine_errors(IN_A_WORKER):
            return with_evidence(task.path, _check(task, judge), judge, in_campaign=True)
    except SetupError:
        raise
    except Exception as error:
        evidence = exception_evidence(Source(""), error, Stage.CORPUS, judge.faults)
        return CheckedCase(task.path, Status.FAILED, (evidence.failure.witness.message,), evidence)


def _check(task: CheckCase, judge: Judge) -> CaseResult:
    if task.content is None:
        return check_case(Path(task.path), judge)
    with TemporaryDirectory(prefix="mica-fuzz-") as folder:
        copy = Path(folder, "case.mica")
        copy.write_bytes(task.content)
        return check_case(copy, judge)


def with_evidence(
    path: str, result: CaseResult, judge: Judge, inputs: tuple[str, ...] = (), in_campaign: bool = False
) -> CheckedCase:
    """Adds evidence and causes to a case's result, if it fails. `inputs` are those of `--input`.

    In a campaign a known failure gets only a quick report, since a full one can take a minute. And a marked
    case that somebody wrote is shrunk, so that the campaign can compare its own shrunk programs with it.
    """
    # A diagnostic goes on to show the source line, which a summary has no room for.
    problems = tuple(each.replace(str(result.path), path).partition("\n")[0] for each in result.problems)
    if result.status is Status.SKIPPED:
        problems = tuple(result.notes)
    case = result.case
    if case is None or result.status not in (Status.FAILED, Status.KNOWN):
        return CheckedCase(path, result.status, problems)
    if result.failures:
        # A failure that no mark excuses is the one to show.
        failure = min(
            result.failures,
            key=lambda each: is_marked(case, each.signature, judge.targets[each.signature.target]),
        )
        subject = Subject.of_any_text(case.source(inputs), CORPUS_STEPS)
        verdict = judge.judge(subject)
        causes: list[Cause | None] = [cause_of(judge, subject, each, verdict) for each in result.failures]
        # The judge does not know a case's recorded limits, so the cells that miss them are added here.
        for each in (each for each in result.failures if each not in verdict.failures):
            verdict.mismatches += [replace(each.witness, cell=cell) for cell in each.cells]
        evidence = quick_evidence(subject, failure, Stage.CORPUS, judge.faults, verdict)
        evidence = replace(evidence, cause=causes[result.failures.index(failure)])
        if in_campaign and result.status is Status.KNOWN:
            evidence = with_quick_attachments(judge, replace(evidence, case=case))
            if not case.origin.startswith(CAMPAIGN_ORIGINS):
                causes += (cause_when_shrunk(judge, subject, each) for each in result.failures)
        else:
            evidence = with_attachments(judge, subject, evidence)
        if any(stale_outcomes(case, subject)):
            # No compiler's bug explains a record that the reference contradicts, so no known one may.
            causes = []
    else:
        failure = harness_failure(problems[0], "the record and the reference differ", Kind.WRONG_OUTPUT)
        evidence, causes = bare_evidence(case.source(), failure, Stage.CORPUS), []
    evidence = replace(
        evidence, case=case, notes=problems if len(problems) > 1 else (), unrecorded_inputs=inputs
    )
    return CheckedCase(path, result.status, problems, evidence, tuple(filter(None, causes)), result.reason)
