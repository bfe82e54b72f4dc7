"""From many failures to a few findings: which to shrink, which are the same, and which are known."""

import os
from collections import Counter
from hashlib import blake2b
from pathlib import Path

from fuzz.campaign.state import Contents, Hit, Step
from fuzz.campaign.triage.likeness import finding_key, is_of_bug
from fuzz.corpus.check import Status
from fuzz.results.finding import Finding

FINDINGS = "findings"


def deserves_shrinking(rank: int) -> bool:
    """The first three of a signature, and then the 16th, 64th, 256th and so on.

    Two bugs in one pass share a signature, so the rarer one gets more chances as the group grows.
    """
    is_power_of_four = rank.bit_count() == 1 and rank.bit_length() % 2 == 1
    return rank <= 3 or (rank >= 16 and is_power_of_four)


def rank_hits(contents: Contents) -> tuple[list[Hit], list[Hit]]:
    """Ranks each waiting hit that no unjudged program comes before. Gives the chosen and the dropped.

    Ranking in the order of the programs makes the choice the same however the work was divided.
    """
    totals = contents.totals
    ready = [hit for hit in contents.hits if hit.step is Step.WAITING and hit.position < totals.done.frontier]
    chosen, dropped = [], []
    for hit in in_order(ready):
        rank = totals.group_sizes[hit.group] = totals.group_sizes.get(hit.group, 0) + 1
        if deserves_shrinking(rank):
            hit.step = Step.FINAL if hit.harness or _is_known_bug(hit, contents) else Step.CHOSEN
            chosen.append(hit)
        else:
            dropped.append(hit)
    if dropped:
        gone = set(map(id, dropped))
        contents.hits = [hit for hit in contents.hits if id(hit) not in gone]
    return chosen, dropped


def _is_known_bug(hit: Hit, contents: Contents) -> bool:
    skeleton, target = hit.first.skeleton, hit.signature.target
    marked = (case.evidence for case in contents.cases if case.status is Status.KNOWN and case.evidence)
    return is_of_bug(skeleton) and any(
        (each.skeleton, each.failure.signature.target) == (skeleton, target) for each in marked
    )


def in_order(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (hit.program, hit.seed, hit.ordinal))


def collect_findings(contents: Contents, folder: Path) -> list[Finding]:
    """Corpus cases first. Hits whose final programs have one identity are one finding."""
    findings, by_key = _failing_cases(contents, folder)
    groups: dict[str, list[Finding]] = {}
    only_counted = Counter(contents.totals.group_sizes)
    for hit in in_order(contents.hits):
        only_counted[hit.group] -= hit.step is not Step.WAITING
        if hit.step is Step.WAITING and hit.group in groups:
            only_counted[hit.group] += 1
            continue
        skeleton = hit.evidence.skeleton
        if skeleton is not None and (finding := by_key.get(finding_key(hit.signature, hit.evidence))):
            finding.count += 1
            if all(skeleton != shown.skeleton for shown in (finding.evidence, *finding.variants)):
                finding.variants += (hit.evidence,)
            finding.shrink_cpu_seconds = finding.shrink_cpu_seconds or hit.shrink_cpu_seconds
        else:
            findings.append(finding := _finding_of(hit, folder))
            if skeleton is not None:
                by_key[finding_key(hit.signature, hit.evidence)] = finding
        groups.setdefault(hit.group, []).append(finding)
    for group, members in groups.items():
        # Only shrinking can show that a failure is known, so the rest go to a new finding if there is one.
        likeliest = min(members, key=lambda each: (each.known is not None, each.flaky, -each.count))
        likeliest.count += only_counted[group]
        likeliest.unshrunk += only_counted[group]
    return findings


def _failing_cases(contents: Contents, folder: Path) -> tuple[list[Finding], dict[tuple[str, str], Finding]]:
    findings = []
    by_key: dict[tuple[str, str], Finding] = {}
    for case in sorted(contents.cases, key=lambda each: each.status is not Status.KNOWN):
        if (evidence := case.evidence) is None:
            continue
        if case.status is Status.FAILED and len(case.signatures) == 1 and is_of_bug(evidence.skeleton):
            # An ordinary case that happens to meet a known bug needs no mark of its own.
            earlier = by_key.get(finding_key(case.signatures[0], evidence))
            if earlier and earlier.known is not None:
                earlier.count += 1
                continue
        digest = blake2b(ascii(case.path).encode(), digest_size=4).hexdigest()
        name = f"{evidence.failure.signature.slug}-corpus-{digest}"
        marked = evidence.case.known
        known = marked.reason if marked and case.status is Status.KNOWN else None
        finding = Finding(name, evidence, *_files(folder, name, case.path), known=known)
        findings.append(finding)
        if evidence.skeleton is not None:
            for signature in case.signatures:
                by_key.setdefault(finding_key(signature, evidence), finding)
    return findings, by_key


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
    """The case and the report. The folder's copy of the case serves if the corpus is on another machine."""
    copy = folder / FINDINGS / f"{name}.mica"
    return Path(corpus_case) if corpus_case and os.path.exists(corpus_case) else copy, copy.with_suffix(".md")
