"""Successive campaigns on Free Pascal, whose many bugs the harness is not told about."""

import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import tomli_w

from fuzz.campaign.plan import Bounds
from fuzz.campaign.run import Request
from fuzz.corpus.record import mark_case
from fuzz.generate.core.profile import Profile
from fuzz.judge.judge import Judge
from fuzz.results.finding import Evidence
from fuzz.subject import Subject
from fuzz.targets.external.specs import built_in_descriptions
from scripts.benchmarks.grouping_parts.triples import quiet_campaign


def measure_nights(seed: int, nights: int, programs: int) -> None:
    described = tomllib.loads(built_in_descriptions()["fpc"].read_text())
    del described["bug"]
    with TemporaryDirectory() as scratch:
        target, corpus = Path(scratch, "fpc.toml"), Path(scratch, "corpus")
        target.write_text(tomli_w.dumps(described))
        with Judge([target]) as plain, Judge(["fpc"]) as knowing:
            marked: set[str] = set()
            for night in range(1, nights + 1):
                bounds, out = Bounds(count=programs), Path(scratch, str(night))
                request = Request(
                    Profile(), bounds, seed + night, targets=(str(target),), out=out, corpus=corpus
                )
                overview = quiet_campaign(request)
                bugs = [[_bug_of(each, knowing) for each in new.programs] for new in overview.new_findings]
                known = sum(each.count - each.corpus_cases for each in overview.known_findings)
                repeats, seconds = sum(each[0] in marked for each in bugs), overview.usage.cpu_seconds
                click.echo(
                    f"night {night}: {len(bugs)} new findings, {repeats} of them repeats;"
                    f" {known} failures shown to be known; {seconds:.0f} CPU seconds"
                )
                for finding, names in zip(overview.new_findings, bugs, strict=True):
                    click.echo(f"  {names[0]}: {' '.join(finding.evidence.case.text.split())[:150]}")
                    marked.update(names)
                    for case in finding.cases:
                        mark_case(case, plain, names[0])


def _bug_of(evidence: Evidence, judge: Judge) -> str:
    """The listed bug, or the crash's message. A wrong value that is not listed is a bug of its own."""
    failures = judge.check(Subject.of_any_text(evidence.case.source()))
    signature = failures[0].signature if failures else evidence.failure.signature
    return judge.targets["fpc"].identify(signature) or signature.detail or f"unlisted {evidence.case.seed}"
