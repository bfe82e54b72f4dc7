"""The summary as the JSON document that `--json` prints."""

from dataclasses import asdict

from fuzz.report.story import story
from fuzz.results.baseline import Gone
from fuzz.results.finding import Finding
from fuzz.results.overview import Overview

FORMAT = 1


def summary_document(overview: Overview) -> dict[str, object]:
    tally, usage, baseline = overview.tally, overview.usage, overview.baseline
    return {
        "format": FORMAT,
        "version": overview.identity.version,
        "generator": overview.identity.generator,
        "revision": overview.identity.revision,
        "profile": overview.identity.profile,
        "verdict": overview.verdict,
        "story": story(overview),
        "finished": overview.finished,
        "deadline_reached": overview.deadline_reached,
        "known_by_signature": overview.known_by_signature,
        "out": str(overview.folder),
        "seed": overview.shards[0].seed,
        "shards": [
            {"seed": each.seed, "shard": each.number, "shards": each.total} for each in overview.shards
        ],
        "targets": overview.identity.target_versions,
        "faults": overview.identity.faults,
        "programs": tally.programs,
        "resumed": overview.resumed,
        "failing": tally.failing,
        "inconclusive": tally.inconclusive,
        "cut_short": tally.cut_short,
        "trapped": tally.trapped,
        "statements": tally.statements,
        "tokens": tally.tokens,
        "cells": tally.cells,
        "runs": tally.runs,
        "executed_share": tally.executed_share,
        "trap_kinds": dict(sorted(tally.trap_kinds.items())),
        "executed_before_trap": tally.executed_before_trap,
        "counter_shares": tally.counter_shares,
        "with_pass_order": tally.with_pass_order,
        "with_minimums": tally.with_minimums,
        "damaged_texts": tally.damaged_texts,
        "invalid_texts": tally.invalid_texts,
        "kernels": tally.kernels,
        "two_operator_share": tally.share_of_shapes(screened=False),
        "claims": tally.claims,
        "screened": {
            "programs": tally.screened_programs,
            "kernels": tally.screened_kernels,
            "runs": tally.screened_runs,
            "variations": tally.screened_variations,
            "two_operator_share": tally.share_of_shapes(screened=True),
        },
        "variations": tally.variations,
        "variation_shares": tally.variation_shares,
        "branches": tally.branches.total,
        "unreached_branches": tally.branches.unreached,
        "changed_lines": {line: tally.lines_reached[line] for line in overview.identity.focus},
        "unreached_lines": overview.unreached_lines,
        "productions": dict(sorted(tally.productions.items())),
        "seconds": round(usage.seconds, 3),
        "cpu_seconds": round(usage.cpu_seconds, 3),
        "shrink_cpu_seconds": round(usage.shrink_cpu_seconds, 3),
        "coordinator_cpu_seconds": round(usage.coordinator_cpu_seconds, 3),
        "programs_per_cpu_second": round(overview.programs_per_cpu_second, 3),
        "peak_worker_bytes": usage.peak_worker_bytes,
        "lost_workers": usage.lost_workers,
        "corpus": overview.corpus_counts,
        "baseline": baseline and [asdict(rate) for rate in baseline.rates],
        "warnings": overview.warnings,
        "errors": overview.errors,
        "findings": [
            _finding(finding, overview)
            for finding in (*overview.first_seen, *overview.seen_before, *overview.known_findings)
        ],
        "gone": [_gone(each) for each in overview.gone],
        "against": overview.identity.against_version or None,
        "uncompared": tally.uncompared,
        "gains": [_finding(finding, overview) for finding in overview.gains],
        "waived": overview.identity.waived,
    }


def _gone(gone: Gone) -> dict[str, object]:
    finding = gone.finding
    return {
        "name": finding.name,
        "kind": finding.signature.kind,
        "target": finding.signature.target,
        "culprit": finding.signature.culprit.name,
        "detail": finding.signature.detail,
        "case": finding.cases[0],
        "passes": gone.passes,
        "fate": gone.fate,
    }


def _finding(finding: Finding, overview: Overview) -> dict[str, object]:
    evidence, signature = finding.evidence, finding.signature
    return {
        "name": finding.name,
        "kind": signature.kind,
        "seed": evidence.case.seed,
        "pass": signature.culprit.name if signature.culprit.is_pass else None,
        "culprit": signature.culprit.name,
        "target": signature.target,
        "detail": signature.detail,
        "message": evidence.failure.witness.message,
        "cells": [str(cell) for cell in evidence.failure.cells],
        "case": str(finding.case),
        "report": str(finding.report),
        "files": [str(finding.path_of(attachment)) for attachment in evidence.files],
        "count": finding.count,
        "unshrunk": finding.unshrunk,
        "tokens": evidence.tokens,
        "stage": evidence.stage,
        "variants": [variant.evidence.case.text for variant in finding.variants],
        "cases": [str(path) for path in finding.cases],
        "likely_same_as": finding.likely_same_as,
        "flaky": finding.flaky,
        "since_baseline": overview.baseline and ("old" if overview.was_seen_before(finding) else "new"),
        "known": finding.known is not None,
        "program": finding.program,
        "ancestor": finding.ancestor,
        "cpu_seconds": None if finding.program is None else round(finding.cpu_seconds, 3),
        "shrink_cpu_seconds": round(finding.shrink_cpu_seconds, 3),
    }
