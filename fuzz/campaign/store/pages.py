"""Makes a campaign's overview from its journal, and writes the HTML, JUnit and Markdown pages from that."""

from pathlib import Path

from fuzz.campaign.state import Contents
from fuzz.campaign.store.codec import FORMAT, decode, encode
from fuzz.campaign.store.folder import read_campaign
from fuzz.campaign.store.publisher import write_finding
from fuzz.campaign.triage.grouping import collect_findings
from fuzz.campaign.triage.since import as_earlier, since
from fuzz.errors import SetupError, machine_errors
from fuzz.files.atomic import write_atomically
from fuzz.results.baseline import Earlier
from fuzz.results.overview import Overview

_BASELINE = "baseline.{format}.json"
"""The file in which a folder keeps its baseline. It is encoded like a row of a journal of that format."""


def read_baseline(folder: Path | None) -> Earlier | None:
    return as_earlier(overview_of(read_campaign(folder), folder, None)) if folder else None


def lasting_baseline(folder: Path, given: Earlier | None) -> Earlier | None:
    """Stores the given baseline in the campaign's folder. With none given, returns the one that is stored."""
    if given:
        write_atomically(folder / _BASELINE.format(format=FORMAT), encode(given))
        return given
    for format in range(FORMAT, 0, -1):
        if (path := folder / _BASELINE.format(format=format)).exists():
            try:
                return decode(Earlier, path.read_text("utf-8"), format)
            except ValueError as error:
                raise SetupError(f"{path} is damaged: {error}. Give --baseline again, or remove it") from None
    return None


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
    overview.baseline = since(baseline, overview) if baseline else None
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
        contents = read_campaign(folder)
        overview = overview_of(contents, folder.absolute(), lasting_baseline(folder, read_baseline(baseline)))
        write_pages(overview)
        # A finding may have no report yet, if an older release took its failure for another finding's.
        for finding in overview.findings if overview.finished else ():
            if not finding.report.exists():
                write_finding(finding, overview.identity)
    return overview
