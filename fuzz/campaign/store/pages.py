"""Makes a campaign's overview from its journal, and writes the HTML, JUnit and Markdown pages from that."""

from pathlib import Path
from typing import TypeAlias

from fuzz.campaign.state import Contents
from fuzz.campaign.store.folder import read_campaign
from fuzz.campaign.store.publisher import write_finding
from fuzz.campaign.triage.grouping import collect_findings
from fuzz.errors import machine_errors
from fuzz.files.atomic import write_atomically
from fuzz.results.baseline import Baseline, compare
from fuzz.results.overview import Overview

Earlier: TypeAlias = tuple[Path, Contents]
"""The folder and the contents of a campaign to compare with."""


def read_baseline(folder: Path | None) -> Earlier | None:
    return (folder, read_campaign(folder)) if folder else None


def overview_of(contents: Contents, folder: Path, baseline: Earlier | None) -> Overview:
    totals = contents.totals
    overview = Overview(
        folder,
        totals.identity,
        totals.shards,
        totals.started,
        totals.finished,
        totals.tally,
        totals.usage,
        contents.timeline,
        collect_findings(contents, folder),
        contents.cases,
        merged=totals.merged,
        deadline_reached=totals.deadline_reached,
    )
    if baseline:
        path, earlier = baseline
        before, now = earlier.totals.identity, totals.identity
        same_generator = before.generator == now.generator and before.profile == now.profile
        overview.baseline = Baseline(path, compare(earlier.totals.tally, totals.tally), same_generator)
    return overview


def write_pages(overview: Overview) -> None:
    # Imported here, as the template engine would slow the start of every campaign and worker.
    from fuzz.report.job import job_summary
    from fuzz.report.junit import junit_xml
    from fuzz.report.page import html_page

    write_atomically(overview.folder / "index.html", html_page(overview))
    write_atomically(overview.folder / "junit.xml", junit_xml(overview))
    write_atomically(overview.folder / "summary.md", job_summary(overview))


def report_campaign(folder: Path, baseline: Path | None) -> Overview:
    with machine_errors():
        earlier = read_baseline(baseline)
        overview = overview_of(read_campaign(folder), folder.absolute(), earlier)
        write_pages(overview)
        # Today's rules may tell apart two failures that an older release took for one finding.
        for finding in overview.findings if overview.finished else ():
            if not finding.report.exists():
                write_finding(finding, overview.identity)
    return overview
