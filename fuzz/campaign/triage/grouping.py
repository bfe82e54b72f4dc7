"""Turns many failures into a few findings: which to shrink, which are the same, and which are known."""

import os
from collections import Counter, defaultdict
from hashlib import blake2b
from itertools import combinations
from pathlib import Path

from fuzz.campaign.state import Contents, Hit, Step
from fuzz.campaign.triage.likeness import (
    SHARED_BUILD,
    are_one_bug,
    exact_key,
    may_be_one_bug,
    names_a_bug,
    skeleton_of_bug,
)
from fuzz.corpus.check import Status
from fuzz.failure import Signature
from fuzz.results.finding import CheckedCase, Evidence, Finding, Stage

FINDINGS = "findings"
_KNOWN_SAMPLE = 16
"""One in this many failures with the signature of a known failure is shrunk, however many there are."""
_MOST_VARIANTS = 12
"""Beyond this many, a finding shows only programs that need other constructs."""
_UNFINISHED = (Stage.UNSHRUNK, Stage.PARTLY_SHRUNK)


def deserves_shrinking(rank: int, known: bool = False) -> bool:
    """Chooses the first three failures of a signature, and then the 16th, 64th, 256th and so on.

    Two bugs in one pass share a signature, so the rarer one gets more chances as the group grows. Behind a
    known signature a new bug would leave the night green, so there the chances do not thin out.
    """
    is_power_of_four = rank.bit_count() == 1 and rank.bit_length() % 2 == 1
    return rank <= 3 or (rank % _KNOWN_SAMPLE == 0 if known else rank >= 16 and is_power_of_four)


def rank_hits(contents: Contents) -> tuple[list[Hit], list[Hit]]:
    """Numbers each waiting hit within its signature, once all earlier programs are judged.

    Returns the hits to shrink, and those that are only counted. Ranking after the corpus check, in the order
    of the programs, makes the choice the same however the work was divided.
    """
    totals = contents.totals
    ready = [hit for hit in contents.hits if hit.step is Step.WAITING and hit.position < totals.done.frontier]
    if not ready or contents.unchecked:
        return [], []
    known = [case for case in contents.cases if case.status is Status.KNOWN]
    chosen, dropped = [], []
    for hit in in_order(ready):
        rank = totals.group_sizes[hit.group] = totals.group_sizes.get(hit.group, 0) + 1
        if step := _next_step(hit, rank, known):
            hit.step = step
            chosen.append(hit)
        else:
            dropped.append(hit)
    if dropped:
        gone = set(map(id, dropped))
        contents.hits = [hit for hit in contents.hits if id(hit) not in gone]
    return chosen, dropped


def _next_step(hit: Hit, rank: int, known: list[CheckedCase]) -> Step | None:
    """Returns None for a hit that is only counted."""
    signature, skeleton = hit.signature, hit.first.skeleton
    if names_a_bug(skeleton):
        key = exact_key(signature, hit.first)
        if any(
            case.evidence and exact_key(case.evidence.failure.signature, case.evidence) == key
            for case in known
        ):
            # A bug that the target file lists was told by its own test. A crash was told only by its message.
            is_listed = skeleton == skeleton_of_bug(signature.culprit.name)
            if not is_listed and rank % _KNOWN_SAMPLE == 0:
                return Step.CHOSEN
            return Step.FINAL if rank == 1 else None
    is_known = any(each.family == signature.family for case in known for each in case.signatures)
    if not deserves_shrinking(rank, is_known):
        return None
    return Step.FINAL if hit.harness else Step.CHOSEN


def in_order(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (hit.program, hit.seed, hit.ordinal))


def collect_findings(contents: Contents, folder: Path) -> list[Finding]:
    """Corpus cases come first, then programs in order. Likely duplicates are moved next to each other."""
    collector = _Collector(folder)
    for case in sorted(contents.cases, key=lambda each: each.status is not Status.KNOWN):
        collector.add_case(case)
    hits = in_order(contents.hits)
    for hit in hits:
        if hit.evidence.skeleton is not None:
            collector.add_by_program(hit)
    for hit in hits:
        if hit.evidence.skeleton is None:
            collector.add_by_signature(hit)
    ranked = Counter(hit.group for hit in hits if hit.step is not Step.WAITING)
    for group, size in contents.totals.group_sizes.items():
        collector.add_unshrunk(group, size - ranked[group])
    return _with_duplicates_together(collector.findings)


class _Collector:
    """Adds failures one by one, each to the first finding that it fits or else to a new one."""

    def __init__(self, folder: Path) -> None:
        self.findings: list[Finding] = []
        self._folder = folder
        self._by_key: dict[tuple[str, str], Finding] = {}
        self._programs: list[tuple[Evidence, Finding]] = []
        """The shrunk programs of new findings, one for each exact key."""
        self._by_group: dict[str, list[Finding]] = defaultdict(list)
        self._known: dict[Signature, Finding] = {}

    def add_case(self, case: CheckedCase) -> None:
        if (evidence := case.evidence) is None:
            return
        if case.status is Status.FAILED and len(case.signatures) == 1 and names_a_bug(evidence.skeleton):
            # An ordinary case that happens to meet a known bug needs no mark of its own.
            earlier = self._by_key.get(exact_key(case.signatures[0], evidence))
            if earlier and earlier.known is not None:
                earlier.count += 1
                earlier.corpus_cases += 1
                return
        digest = blake2b(ascii(case.path).encode(), digest_size=4).hexdigest()
        name = f"{evidence.failure.signature.slug}-corpus-{digest}"
        known = case.reason if case.status is Status.KNOWN else None
        finding = Finding(name, evidence, *_files(self._folder, name, case.path), known=known, corpus_cases=1)
        self.findings.append(finding)
        for signature in case.signatures if evidence.skeleton is not None else ():
            self._by_key.setdefault(exact_key(signature, evidence), finding)
            if known is not None:
                self._known.setdefault(signature, finding)

    def add_by_program(self, hit: Hit) -> None:
        """Adds a hit whose shrinking has ended, or whose target has named its bug."""
        evidence, key = hit.evidence, exact_key(hit.signature, hit.evidence)
        alike = (finding for other, finding in self._programs if are_one_bug(other, evidence))
        if finding := self._by_key.get(key) or next(alike, None):
            finding.count += 1
            unfinished = evidence.constructs is None and evidence.stage in _UNFINISHED
            finding.unshrunk += unfinished or evidence.skeleton == SHARED_BUILD
            finding.shrink_cpu_seconds = finding.shrink_cpu_seconds or hit.shrink_cpu_seconds
            _add_variant(finding, evidence)
        else:
            self.findings.append(finding := _finding_of(hit, self._folder))
        if key not in self._by_key:
            self._by_key[key] = finding
            self._programs.append((evidence, finding))
        self._by_group[hit.group].append(finding)

    def add_by_signature(self, hit: Hit) -> None:
        """Adds a hit that is flaky, is a harness error, or has not been shrunk to the end."""
        flaky, members = hit.evidence.stage is Stage.FLAKY, self._by_group[hit.group]
        fitting = [each for each in members if each.flaky == flaky]
        if not flaky and hit.signature in self._known:
            fitting.append(self._known[hit.signature])
        # A traceback of the shrinker would be lost in a finding that has none.
        if hit.evidence.has_traceback:
            fitting = [
                each for each in fitting if each.evidence.skeleton is None and each.evidence.has_traceback
            ]
        if fitting:
            finding = _likeliest(fitting)
            finding.count += 1
            finding.unshrunk += 1
        else:
            self.findings.append(finding := _finding_of(hit, self._folder))
        members.append(finding)

    def add_unshrunk(self, group: str, count: int) -> None:
        finding = _likeliest(self._by_group[group])
        finding.count += count
        finding.unshrunk += count


def _likeliest(findings: list[Finding]) -> Finding:
    """Only shrinking can show that a failure is known, so a new finding is preferred to a known one."""
    return min(findings, key=lambda each: (each.known is not None, each.flaky, -each.count))


def _add_variant(finding: Finding, evidence: Evidence) -> None:
    """The report shows the finding's other programs, since one of them may be another bug after all."""
    shown = (finding.evidence, *finding.variants)
    new_constructs = evidence.constructs not in (None, *(each.constructs for each in shown))
    new_skeleton = all(evidence.skeleton != each.skeleton for each in shown)
    if new_constructs or (new_skeleton and len(finding.variants) < _MOST_VARIANTS):
        finding.variants += (evidence,)


def _with_duplicates_together(findings: list[Finding]) -> list[Finding]:
    """Fills in `likely_same_as`, and moves each finding's likely duplicates up behind it."""
    for one, other in combinations(findings, 2):
        if (one.known is None or other.known is None) and may_be_one_bug(one.evidence, other.evidence):
            one.likely_same_as += (other.name,)
            other.likely_same_as += (one.name,)
    unplaced = {finding.name: finding for finding in findings}
    ordered: list[Finding] = []
    while unplaced:
        cluster = [unplaced.pop(next(iter(unplaced)))]
        for member in cluster:
            cluster += [unplaced.pop(name) for name in member.likely_same_as if name in unplaced]
        ordered += cluster
    return ordered


def _finding_of(hit: Hit, folder: Path) -> Finding:
    return Finding(
        hit.name,
        hit.evidence,
        *_files(folder, hit.name, hit.corpus_case),
        program=hit.program,
        seconds=hit.seconds,
        cpu_seconds=hit.cpu_seconds,
        shrink_cpu_seconds=hit.shrink_cpu_seconds,
    )


def _files(folder: Path, name: str, corpus_case: str | None) -> tuple[Path, Path]:
    """Returns the paths of the case and the report. The folder's copy serves if the corpus case is absent."""
    copy = folder / FINDINGS / f"{name}.mica"
    return Path(corpus_case) if corpus_case and os.path.exists(corpus_case) else copy, copy.with_suffix(".md")
