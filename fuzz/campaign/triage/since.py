"""Compares a campaign with its baseline: which findings are new, seen before, or gone."""

from pathlib import Path

from fuzz.campaign.triage.likeness import SHRUNK_TOKENS, are_one_bug
from fuzz.corpus.check import Status
from fuzz.results.baseline import Baseline, Earlier, EarlierFinding, Gone, compare
from fuzz.results.finding import CheckedCase, Finding
from fuzz.results.overview import Overview


def as_earlier(overview: Overview) -> Earlier:
    findings = tuple(
        EarlierFinding(
            each.name,
            each.title,
            each.signature,
            tuple(one.cause for one in each.programs if one.cause),
            tuple(map(str, each.cases)),
        )
        for each in overview.findings
    )
    return Earlier(str(overview.folder), overview.identity, overview.tally, findings)


def since(earlier: Earlier, now: Overview) -> Baseline:
    pairs = [(old, new) for old in earlier.findings for new in now.findings if _are_one(old, new)]
    still_there = {old.name for old, _ in pairs}
    gone = [Gone(old, _passes(old, now.cases)) for old in earlier.findings if old.name not in still_there]
    before = earlier.identity
    return Baseline(
        earlier.folder,
        earlier.tally.programs,
        compare(earlier.tally, now.tally),
        same_generator=(before.generator, before.profile) == (now.identity.generator, now.identity.profile),
        seen_before=frozenset(new.name for _, new in pairs),
        gone=tuple(sorted(gone, key=lambda each: not each.passes)),
    )


def _are_one(old: EarlierFinding, new: Finding) -> bool:
    """Whether two findings share a case or a cause.

    An equal signature is not enough, since bugs share them.
    """
    if old.signature.family == new.signature.family and new.case.name in (
        Path(each).name for each in old.cases
    ):
        return True
    if (cause := new.evidence.cause) is None:
        return False
    is_shrunk = new.evidence.tokens <= SHRUNK_TOKENS
    return any(each == cause or (is_shrunk and are_one_bug(each, cause)) for each in old.causes)


def _passes(old: EarlierFinding, cases: list[CheckedCase]) -> bool:
    """Whether the finding's cases were checked and pass. They are matched by name, as the corpus may move."""
    names = {Path(each).name for each in old.cases}
    statuses = {case.status for case in cases if Path(case.path).name in names}
    return bool(statuses) and statuses <= {Status.PASSED, Status.FIXED}
