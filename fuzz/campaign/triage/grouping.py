"""Turns a campaign's failures into findings: one for each bug, known or new."""

import os
import re
from collections import Counter, defaultdict
from hashlib import blake2b
from pathlib import Path

from fuzz.campaign.state import Contents, Hit, Step, in_order
from fuzz.campaign.triage.constructs import skeleton_of
from fuzz.campaign.triage.likeness import SHRUNK_TOKENS, are_one_bug, is_same_bug, may_be_one_bug
from fuzz.corpus.check import Status
from fuzz.results.cause import Cause
from fuzz.results.finding import FINDINGS, CheckedCase, Evidence, Finding, Variant

_MOST_VARIANTS = 12
"""Beyond this many, a finding keeps only the programs whose causes it does not have yet."""
_MOST_LIKELY = 5
_VARIANT_DIGEST = re.compile(r"\.[0-9a-f]{10}(?=\.mica$)")
"""The file of a variant has the name of its finding's case, with this digest before the suffix."""


def collect_findings(contents: Contents, folder: Path) -> list[Finding]:
    """Returns the findings of corpus cases, then those of programs, with likely duplicates side by side."""
    collector = _Collector(folder)
    for case in sorted(contents.cases, key=lambda each: (each.status is not Status.KNOWN, _is_variant(each))):
        collector.add_case(case)
    hits = in_order(contents.hits)
    for hit in hits:
        if hit.cause is not None:
            collector.add_by_cause(hit, hit.cause)
    for hit in hits:
        if hit.cause is None:
            collector.add_by_signature(hit)
    examined: Counter[str] = Counter()
    for hit in hits:
        examined[hit.group] += (hit.step is not Step.WAITING) + hit.repeats
    for group, size in contents.totals.group_sizes.items():
        collector.add_unexamined(group, size - examined[group])
    return _with_duplicates_together(collector.findings)


def _is_variant(case: CheckedCase) -> bool:
    return bool(_VARIANT_DIGEST.search(case.path))


class _Collector:
    """Adds failures one by one, each to the first finding that it fits or else to a new one."""

    def __init__(self, folder: Path) -> None:
        self.findings: list[Finding] = []
        self._folder = folder
        self._known: dict[Cause, Finding] = {}
        self._new: dict[Cause, Finding] = {}
        self._shrunk: dict[Cause, Finding] = {}
        """The part of `_new` whose programs are shrunk. Only those may be compared by `are_one_bug`."""
        self._by_case: dict[tuple[str, str | None], Finding] = {}
        self._by_group: dict[str, list[Finding]] = defaultdict(list)

    def add_case(self, case: CheckedCase) -> None:
        if (evidence := case.evidence) is None:
            return
        reason = case.reason if case.status is Status.KNOWN else None
        if reason is None and case.causes and all(each.bug and each in self._known for each in case.causes):
            # An ordinary case that happens to meet a known bug needs no mark of its own.
            finding = self._known[case.causes[0]]
            finding.count += 1
            finding.corpus_cases += 1
            return
        key = _VARIANT_DIGEST.sub("", case.path), reason
        if key in self._by_case:
            finding = self._by_case[key]
            finding.count += 1
            finding.variants += (Variant(evidence, _existing(case.path)),)
        else:
            digest = blake2b(ascii(case.path).encode(), digest_size=4).hexdigest()
            finding = self._by_case[key] = self._start(
                f"{evidence.slug}-corpus-{digest}", evidence, case.path
            )
            finding.known = reason
        finding.corpus_cases += 1
        for cause in case.causes:
            (self._new if reason is None else self._known).setdefault(cause, finding)
            if reason is None and cause.cells and evidence.tokens <= SHRUNK_TOKENS:
                self._shrunk.setdefault(cause, finding)

    def add_by_cause(self, hit: Hit, cause: Cause) -> None:
        """Adds a hit that has been examined to the end."""
        same = (finding for other, finding in self._known.items() if is_same_bug(other, cause))
        alike = (finding for other, finding in self._shrunk.items() if are_one_bug(other, cause))
        if finding := next(same, None) or self._new.get(cause) or next(alike, None):
            finding.count += 1
            finding.shrink_cpu_seconds = finding.shrink_cpu_seconds or hit.shrink_cpu_seconds
            finding.unshrunk += hit.by_signature
            if not (cause.bug or hit.by_signature):
                _add_variant(finding, hit)
        else:
            finding = self._start_with(hit)
        finding.count += hit.repeats
        if finding.known is None:
            self._new.setdefault(cause, finding)
            self._shrunk.setdefault(cause, finding)
        self._by_group[hit.group].append(finding)

    def add_by_signature(self, hit: Hit) -> None:
        """Adds a hit that is flaky, is a harness error, or was not examined to the end. It is never known."""
        evidence, members = hit.evidence, self._by_group[hit.group]
        fitting = [each for each in members if each.known is None and each.flaky == evidence.is_flaky]
        # If the shrinker raised an exception, the finding must be one whose report shows a traceback.
        if evidence.has_traceback:
            fitting = [each for each in fitting if each.evidence.has_traceback]
        if fitting:
            fitting[0].count += 1
            fitting[0].unshrunk += 1
            fitting[0].unexamined += (hit.name,)
        else:
            members.append(self._start_with(hit))

    def add_unexamined(self, group: str, count: int) -> None:
        """Counts the hits that were not examined under a finding of their signature, a new one if possible.

        There is always a new one, except in the journals of older releases.
        """
        finding = min(self._by_group[group], key=lambda each: (each.known is not None, each.flaky))
        finding.count += count
        finding.unshrunk += count

    def _start_with(self, hit: Hit) -> Finding:
        finding = self._start(hit.finding_name, hit.evidence, hit.corpus_case)
        finding.program, finding.seconds, finding.ancestor = hit.program, hit.seconds, hit.ancestor
        finding.cpu_seconds, finding.shrink_cpu_seconds = hit.cpu_seconds, hit.shrink_cpu_seconds
        return finding

    def _start(self, name: str, evidence: Evidence, corpus_case: str | None) -> Finding:
        """Starts a finding. Its case is the one in the corpus, or else the copy beside its report."""
        report = self._folder / FINDINGS / f"{name}.md"
        finding = Finding(name, evidence, _existing(corpus_case) or report.with_suffix(".mica"), report)
        self.findings.append(finding)
        return finding


def _existing(path: str | None) -> Path | None:
    return Path(path) if path and os.path.exists(path) else None


def _add_variant(finding: Finding, hit: Hit) -> None:
    shown = finding.programs
    new_cause = all(hit.evidence.cause != each.cause for each in shown)
    new_program = skeleton_of(hit.evidence.case.text) not in (skeleton_of(each.case.text) for each in shown)
    if new_cause or (new_program and len(finding.variants) < _MOST_VARIANTS):
        finding.variants += (Variant(hit.evidence, _existing(hit.corpus_case)),)


def _with_duplicates_together(findings: list[Finding]) -> list[Finding]:
    """Puts each finding behind the first that may be the same bug, and fills in `likely_same_as`."""
    clusters: list[list[Finding]] = []
    for finding in findings:
        if cluster := next((each for each in clusters if _may_be_one(each[0], finding)), None):
            finding.likely_same_as = (cluster[0].name,)
            cluster[0].likely_same_as = (*cluster[0].likely_same_as, finding.name)[:_MOST_LIKELY]
            cluster.append(finding)
        else:
            clusters.append([finding])
    return [finding for cluster in clusters for finding in cluster]


def _may_be_one(earlier: Finding, later: Finding) -> bool:
    one, other = (each.evidence.cause or Cause(each.signature.family) for each in (earlier, later))
    return later.known is None and may_be_one_bug(one, other)
