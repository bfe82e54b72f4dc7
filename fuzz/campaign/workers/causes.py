"""Finds the cause of a failure whose program will be shrunk no further."""

import re
from dataclasses import replace

from fuzz.campaign.triage.constructs import constructs_of, details_of, skeleton_of
from fuzz.campaign.triage.likeness import SHARED_BUILD
from fuzz.failure import Culprit, Failure, Kind, Signature
from fuzz.judge.judge import Judge, Verdict
from fuzz.results.cause import Cause
from fuzz.shrink import shrink_failure
from fuzz.subject import COMPLETE, Subject

_SHRINK_SECONDS = 60
_PARTICULARS = re.compile(r"""(?:\.\.\.)?(?:'[^']*'|"[^"]*")(?:\.\.\.)?|-?\d+|trap \w+|u?int\d+""")


def named_cause(judge: Judge, failure: Failure) -> Cause | None:
    """Returns the cause if the target has recognized the bug. That needs no shrinking."""
    target = failure.signature.target
    bug = judge.targets[target].identify(failure.signature)
    return Cause(Signature(Kind.WRONG_OUTPUT, target, Culprit(target)), bug) if bug else None


def cause_of(judge: Judge, subject: Subject, failure: Failure, verdict: Verdict) -> Cause:
    """Returns the failure's cause. `verdict` must be the judge's on this subject, in the whole matrix."""
    if named := named_cause(judge, failure):
        return named
    signature = failure.signature
    blamed = judge.signatures_by_cell(subject, verdict, signature.target)
    cells = {f"{cell}: {each.family}" for cell, each in blamed if each.kind is not Kind.BROKEN_CLAIM}
    cause = Cause(
        signature.family,
        cells=tuple(sorted(cells or map(str, failure.cells))),
        choices=_choices(subject, signature.target),
        cures=tuple(sorted(judge.targets[signature.target].cures(subject, failure.witness))),
        other_signatures=tuple(dict.fromkeys(each for _, each in blamed if each != signature)),
        symptom=_PARTICULARS.sub("_", failure.witness.message),
    )
    if signature.kind is Kind.COUNTERS_DISAGREE:
        # The bug is that a pass depends on the backend. Any work for that pass shows it, so the program's
        # constructs tell nothing.
        return replace(cause, constructs=())
    # Only Mica reads the text itself. Other compilers get a translation of its tree.
    if subject.program is None or (signature.kind, signature.target) == (Kind.WRONG_DIAGNOSTIC, "mica"):
        return replace(cause, details=(skeleton_of(subject.text),))
    programs = [each.program for each in subject.programs if each.program]
    constructs, details = (
        tuple(sorted({name for program in programs for name in describe(program)}))
        for describe in (constructs_of, details_of)
    )
    return replace(cause, constructs=constructs, details=details)


def as_check_sees_it(judge: Judge, subject: Subject, failure: Failure) -> tuple[Subject, Failure, Verdict]:
    """Judges a shrunk program in the whole matrix, as `check` will, and returns it with that failure.

    A lower level may now fail too, and then its pass takes the blame. The program's own order of passes is
    dropped if one of the levels shows the failure as well.
    """
    plain = subject
    if subject.source.passes:
        plain = Subject(replace(subject.source, passes=()), subject.program, subject.max_steps)
    for each in dict.fromkeys((plain, subject)):
        verdict = judge.judge(each)
        for shown in verdict.failures:
            same = replace(shown.signature, culprit=failure.signature.culprit) == failure.signature
            # A bug that the target recognizes at a lower level must not take this one's place.
            if same and named_cause(judge, shown) == named_cause(judge, failure):
                return each, shown, verdict
    return subject, failure, verdict


def cause_when_shrunk(judge: Judge, subject: Subject, failure: Failure) -> Cause | None:
    """The cause that a campaign would find for this failure, or None if the program cannot be shrunk."""
    if named_cause(judge, failure) or not judge.reproduce(subject, failure):
        return None
    shrunk = shrink_failure(subject, failure, [judge], time_limit=_SHRINK_SECONDS)
    if shrunk.timed_out:
        # A partly shrunk program could have the cause of another bug, which the mark would then hide.
        return None
    return cause_of(judge, *as_check_sees_it(judge, shrunk.subject, shrunk.failure))


def _choices(subject: Subject, target: str) -> tuple[str, ...]:
    """Returns the spellings and flags that the program has kept, without the seeds that pick their sites."""
    source = subject.source
    spellings = {each.partition(":")[0] for each in source.spelling if target != "mica"}
    shared = [SHARED_BUILD] if source.neighbours else []
    # One of LLVM's passes is the same choice whichever cell it was drawn for.
    flags = {flag.rpartition(": ")[2] for _, flag in source.flags} - {COMPLETE}
    return tuple(sorted({*spellings, *flags, *shared}))
