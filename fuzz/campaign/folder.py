"""A campaign's folder: who holds it, and the files in it. All of those can be made again from the journal."""

import fcntl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path

from fuzz.atomic import remove_leftovers, write_atomically
from fuzz.campaign.journal import FILE_NAME, Contents, Journal
from fuzz.campaign.records import Hit, Step, slug
from fuzz.campaign.triage import FINDINGS, collect_findings, in_order
from fuzz.corpus.case import Case
from fuzz.corpus.files import add_case, write_case
from fuzz.errors import SetupError
from fuzz.failure import Signature
from fuzz.report.baseline import Baseline, compare
from fuzz.report.bug import bug_report
from fuzz.report.finding import Finding
from fuzz.report.overview import Overview

_KEPT = "kept"
_OWN_NAMES = (FINDINGS, "index.html", "junit.xml", "summary.md")


def new_dated_folder() -> Path:
    parent = Path("campaigns").absolute()
    parent.mkdir(exist_ok=True)
    date = f"{datetime.now():%Y-%m-%d-%H%M%S}"
    for attempt in count(1):
        folder = parent / (date if attempt == 1 else f"{date}-{attempt}")
        try:
            folder.mkdir()
            break
        except FileExistsError:
            continue
    return folder


@contextmanager
def hold(folder: Path) -> Iterator[Journal]:
    """The journal, for this process alone. Workers do not inherit the lock, and it ends with the process."""
    if not (folder / FILE_NAME).exists():
        for name in _OWN_NAMES:
            if (folder / name).exists():
                raise SetupError(
                    f"{folder} is not a campaign's folder, and a campaign would overwrite its {name}"
                )
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("a") as lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise SetupError(f"{folder} is in use by another process") from None
        with closing(Journal(folder)) as journal:
            yield journal


@contextmanager
def disk_errors(advice: str = "") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        raise SetupError(f"{place}{error.strerror or error}{advice}") from error


def read_campaign(folder: Path) -> Contents:
    """Needs no lock: a running campaign is seen as of its last batch."""
    if (folder / FILE_NAME).is_file():
        with closing(Journal(folder)) as journal:
            if contents := journal.load():
                return contents
    raise SetupError(f"{folder} holds no campaign: there is no {FILE_NAME} in it, or an empty one")


def overview_of(contents: Contents, folder: Path, baseline: tuple[Path, Contents] | None = None) -> Overview:
    ledger = contents.ledger
    overview = Overview(
        folder,
        ledger.setting,
        ledger.shares,
        ledger.started,
        ledger.finished,
        ledger.tally,
        ledger.usage,
        contents.timeline,
        collect_findings(contents, folder),
        contents.cases,
        merged=ledger.merged,
    )
    if baseline:
        before = baseline[1].ledger
        same = (before.setting.version, before.setting.profile) == (
            ledger.setting.version,
            ledger.setting.profile,
        )
        overview.baseline = Baseline(baseline[0], compare(before.tally, ledger.tally), same)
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
    with disk_errors():
        earlier = (baseline, read_campaign(baseline)) if baseline else None
        overview = overview_of(read_campaign(folder), folder.absolute(), earlier)
        write_pages(overview)
    return overview


def keep_case(folder: Path, case: Case) -> None:
    (folder / _KEPT).mkdir(exist_ok=True)
    write_case(folder / _KEPT / f"{case.seed}.mica", case)


class Publisher:
    """Keeps a case and a report for each finding in the folder, and adds the final cases to the corpus."""

    def __init__(self, folder: Path, corpus: Path | None) -> None:
        self._folder, self._corpus = folder, corpus
        self._written: dict[str, Finding] = {}
        for place in filter(None, (folder, folder / FINDINGS, folder / _KEPT, corpus)):
            remove_leftovers(place)

    def add_to_corpus(self, contents: Contents) -> list[Hit]:
        """Gives the hits that it changed. A hit waits for all that might turn out to be the same bug."""
        if self._corpus is None or any(case.status is None for case in contents.cases):
            return []
        distinct = {finding.name for finding in collect_findings(contents, self._folder)}
        unsettled: set[Signature] = set()
        added = []
        for hit in in_order(contents.hits):
            family = hit.signature.family
            if hit.step is not Step.FINAL:
                unsettled.add(family)
            elif hit.name in distinct and family not in unsettled and not (hit.corpus_case or hit.harness):
                hit.corpus_case = str(add_case(self._corpus, hit.evidence.case, slug(hit.signature)))
                added.append(hit)
        return added

    def write(self, contents: Contents) -> list[Finding]:
        findings = collect_findings(contents, self._folder)
        for finding in findings:
            if self._written.get(finding.name) != finding:
                finding.report.parent.mkdir(exist_ok=True)
                write_case(finding.report.with_suffix(".mica"), finding.evidence.case)
                write_atomically(finding.report, bug_report(finding, contents.ledger.setting))
        self._written = {finding.name: finding for finding in findings}
        for hit in contents.hits:
            if hit.name not in self._written:
                self.withdraw(hit)
        return findings

    def withdraw(self, hit: Hit) -> None:
        """Removes the files of a hit that has become part of another finding."""
        for suffix in (".mica", ".md"):
            (self._folder / FINDINGS / f"{hit.name}{suffix}").unlink(missing_ok=True)
