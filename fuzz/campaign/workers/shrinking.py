"""A worker's job once something fails: confirm it, shrink it, and gather the evidence."""

from collections.abc import Callable
from dataclasses import replace

from fuzz.campaign.tasks import Shrink
from fuzz.campaign.workers.evidence import full_evidence, quick_evidence, traceback_attachment
from fuzz.errors import SetupError
from fuzz.failure import Failure
from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.judge.judge import Judge
from fuzz.results.finding import Evidence, Stage
from fuzz.shrink import shrink_failure
from fuzz.subject import Subject

_REPEATS = 4
_FLAKY = "It did not fail again from a clean state, so it is kept whole."
_INTERMITTENT = "It fails in some runs and not in others, so it is kept whole."
_LESS_RELIABLE = "This program fails only in some runs. The whole one, from its seed, failed in every run."
_PARSER = (
    "It fails only against the generator's own tree, so the parser reads this text as another program."
    " It is kept whole, with the outcomes of the tree."
)
_OUT_OF_TIME = "Shrinking ran out of time. 'mica-fuzz reduce' can take it further."
_SHRINKER_FAILED = "Shrinking ended in an error. This is the smallest program that it had reached."


def investigate(task: Shrink, judge: Judge, profile: Profile, report: Callable[[Evidence], None]) -> Evidence:
    """`report` gets each smaller program as it is found."""
    best = task.first

    def improved(subject: Subject) -> None:
        nonlocal best
        best = quick_evidence(subject, task.first.failure, Stage.PARTLY_SHRUNK, judge.faults)
        report(best)

    try:
        return _confirm_and_shrink(task, judge, profile, improved)
    except SetupError:
        raise
    except Exception as error:
        return replace(best, notes=(_SHRINKER_FAILED,), attachments=(traceback_attachment(error),))


def _confirm_and_shrink(
    task: Shrink, judge: Judge, profile: Profile, improved: Callable[[Subject], None]
) -> Evidence:
    subject, failure = Subject.of_any_text(task.source), task.first.failure
    if confirmed := judge.reproduce(subject, failure, thorough=True):
        shrunk = shrink_failure(subject, confirmed, [judge], time_limit=task.seconds, on_improve=improved)
        if shrunk.confirmed:
            stage, notes = (Stage.PARTLY_SHRUNK, [_OUT_OF_TIME]) if shrunk.timed_out else (Stage.SHRUNK, [])
            if not _always_fails(judge, shrunk.subject, shrunk.failure):
                if not _always_fails(judge, subject, confirmed):
                    return replace(task.first, stage=Stage.FLAKY, notes=(_INTERMITTENT,))
                notes.append(_LESS_RELIABLE)
            return full_evidence(judge, shrunk.subject, shrunk.failure, stage, notes)
    else:
        sample = generate(task.seed, profile)
        if sample.text == subject.text and (confirmed := judge.reproduce(sample, failure, thorough=True)):
            return full_evidence(judge, sample, confirmed, Stage.WHOLE, [_PARSER])
    return replace(task.first, stage=Stage.FLAKY, notes=(_FLAKY,))


def _always_fails(judge: Judge, subject: Subject, failure: Failure) -> bool:
    return all(judge.reproduce(subject, failure) for _ in range(_REPEATS))
