"""The cases and bug reports that a campaign writes, in its folder and into the corpus."""

from itertools import count, takewhile
from pathlib import Path

from fuzz.campaign.state import Contents, Hit, Step
from fuzz.campaign.triage.grouping import FINDINGS, collect_findings, in_order
from fuzz.corpus.case import Case
from fuzz.corpus.files import add_case, write_case
from fuzz.files.atomic import remove_leftovers, write_atomically
from fuzz.report.bug import bug_report
from fuzz.results.finding import Finding
from fuzz.results.identity import Identity

_KEPT = "kept"


def keep_case(folder: Path, case: Case) -> None:
    (folder / _KEPT).mkdir(exist_ok=True)
    write_case(folder / _KEPT / f"{case.seed}.mica", case)


def write_report(finding: Finding, identity: Identity) -> None:
    """Writes the bug report, and beside it the files that its commands compile."""
    write_atomically(finding.report, bug_report(finding, identity))
    for attachment in finding.evidence.files:
        write_atomically(finding.path_of(attachment), attachment.text)


class Publisher:
    """Keeps a case and a report for each finding in the folder, and adds the final cases to the corpus."""

    def __init__(self, folder: Path, corpus: Path | None) -> None:
        self._folder, self._corpus = folder, corpus
        self._written: dict[str, Finding] = {}
        for place in filter(None, (folder, folder / FINDINGS, folder / _KEPT, corpus)):
            remove_leftovers(place)

    def add_to_corpus(self, contents: Contents) -> list[Hit]:
        """Returns the hits whose cases it added. A hit waits for earlier ones, which may be the same bug."""
        if self._corpus is None or contents.unchecked:
            return []
        distinct = {finding.name for finding in collect_findings(contents, self._folder)}
        added = []
        for hit in in_order(contents.hits):
            if hit.step is not Step.FINAL:
                break
            if hit.name in distinct and not (hit.corpus_case or hit.harness or hit.is_gain):
                hit.corpus_case = str(add_case(self._corpus, hit.evidence.case, hit.signature))
                added.append(hit)
        return added

    def write(self, contents: Contents) -> list[Finding]:
        findings = collect_findings(contents, self._folder)
        for finding in findings:
            if self._written.get(finding.name) != finding:
                finding.report.parent.mkdir(exist_ok=True)
                write_case(finding.report.with_suffix(".mica"), finding.evidence.case)
                self._remove_variants(finding.name)
                for path, variant in finding.variant_cases:
                    write_case(path, variant.case)
                write_report(finding, contents.totals.identity)
        self._written = {finding.name: finding for finding in findings}
        for hit in contents.hits:
            if hit.name not in self._written:
                self.withdraw(hit)
        return findings

    def withdraw(self, hit: Hit) -> None:
        """Removes the files of a hit that has become part of another finding."""
        for suffix in (".mica", ".md", *(each.suffix for each in hit.evidence.files)):
            (self._folder / FINDINGS / f"{hit.name}{suffix}").unlink(missing_ok=True)
        self._remove_variants(hit.name)

    def _remove_variants(self, name: str) -> None:
        """This runs for every hit, so it lists no folder. Their numbers start at 2 and have no gaps."""
        paths = (self._folder / FINDINGS / f"{name}.{number}.mica" for number in count(2))
        for path in takewhile(Path.exists, paths):
            path.unlink(missing_ok=True)
