"""Campaigns with three planted faults. A program belongs to the faults that each make it fail alone."""

import random
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, redirect_stderr
from io import StringIO
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from fuzz.campaign.plan import Bounds
from fuzz.campaign.run import Request, run_campaign
from fuzz.errors import SetupError
from fuzz.faults.catalog import all_faults
from fuzz.faults.patching import patched_sources
from fuzz.generate.core.profile import Profile
from fuzz.judge.judge import Judge
from fuzz.results.finding import Evidence
from fuzz.results.overview import Overview
from fuzz.subject import Subject
from fuzz.text.quantities import ratio


def can_plant(*faults: str) -> bool:
    """Two faults cannot be planted together if they patch the same text."""
    try:
        patched_sources(faults)
    except SetupError:
        return False
    return True


def quiet_campaign(request: Request) -> Overview:
    with redirect_stderr(StringIO()):
        return run_campaign(request)


def measure_triples(seed: int, wanted: int, programs: int) -> None:
    total: Counter[str] = Counter()
    for number, triple in enumerate(islice(_triples(seed), wanted)):
        with TemporaryDirectory() as out, ExitStack() as opened:
            request = Request(Profile(), Bounds(count=programs), seed + number, faults=triple, out=Path(out))
            findings = quiet_campaign(request).findings
            alone = {fault: opened.enter_context(Judge(faults=[fault])) for fault in triple}
            behind = [[_faults_behind(each, alone) for each in finding.programs] for finding in findings]
        reported = {fault for main, *_ in behind for fault in main}
        joined = {fault for each in behind for faults in each for fault in faults} - reported
        total.update(findings=len(findings), bugs=len(reported | joined), joined=len(joined))
        click.echo(", ".join(triple))
        for finding, (main, *_) in zip(findings, behind, strict=True):
            click.echo(
                f"  {'+'.join(main):34}{finding.title}: {' '.join(finding.evidence.case.text.split())[:150]}"
            )
    findings_in_all, bugs = total["findings"], total["bugs"]
    click.echo(
        f"\n{findings_in_all} findings for {bugs} bugs: {ratio(findings_in_all, bugs):.2f} each."
        f" {total['joined']} of the bugs showed only as a variant in another's finding."
    )


def _triples(seed: int) -> Iterator[tuple[str, ...]]:
    """No fault comes twice before all have come once."""
    chooser = random.Random(seed)
    names = sorted(each.name for each in all_faults() if not (each.narrow or each.held_out))
    while True:
        chooser.shuffle(names)
        yield from (
            each for each in zip(names[::3], names[1::3], names[2::3], strict=False) if can_plant(*each)
        )


def _faults_behind(evidence: Evidence, judges: dict[str, Judge]) -> list[str]:
    """The faults that alone make the program fail in the same way, or else in any way."""
    subject = Subject.of_any_text(evidence.case.source())
    found = {
        fault: {each.signature.family for each in judge.check(subject)} for fault, judge in judges.items()
    }
    exact = [fault for fault, families in found.items() if evidence.failure.signature.family in families]
    return exact or [fault for fault, families in found.items() if families]
