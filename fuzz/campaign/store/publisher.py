"""The cases and bug reports that a campaign writes, in its folder and into the corpus."""

from glob import escape
from pathlib import Path

from fuzz.campaign.state import Contents, Hit, Step, in_order
from fuzz.campaign.triage.grouping import collect_findings
from fuzz.corpus.case import Case
from fuzz.corpus.files import add_case, write_case
from fuzz.files.atomic import remove_leftovers, write_atomically
from fuzz.report.bug import bug_report
from fuzz.results.finding import FINDINGS, UNEXAMINED, Finding
from fuzz.results.identity import Identity

_KEPT = "kept"


def keep_case(folder: Path, case: Case) -> None:
    (folder / _KEPT).mkdir(exist_ok=True)
    write_case(folder / _KEPT / f"{case.seed}.mica", case)


def write_report(finding: Finding, identity: Identity) -> None:
    """Writes the bug report, and beside it the files that its commands compile."""
    write_atomically(finding.report, bug_report(finding, identity))
    for attachment in finding.evidence.files:
        write_atomically(path := finding.path_of(attachment), attachment.text)
        if attachment.text.startswith("#!"):
            path.chmod(path.stat().st_mode | 0o111)


def write_finding(finding: Finding, identity: Identity) -> None:
    """Writes the report, with a copy of the case and of each variant beside it."""
    finding.report.parent.mkdir(exist_ok=True)
    write_case(finding.report.with_suffix(".mica"), finding.evidence.case)
    for path, variant in finding.variant_cases:
        write_case(path, variant.case)
    write_report(finding, identity)


class Publisher:
    """Keeps every new failing program in the folder, and adds the shrunk ones to the corpus."""

    def __init__(self, folder: Path, corpus: Path | None, contents: Contents) -> None:
        self._folder, self._corpus = folder, corpus
        self._written: dict[str, Finding | None] = dict.fromkeys(
            name for hit in contents.hits for name in (hit.name, hit.finding_name)
        )
        """The findings whose files have been written.

        A name with None may have files from before a resume.
        """
        self._unexamined: set[str] = set()
        for place in filter(None, (folder, folder / FINDINGS, folder / UNEXAMINED, folder / _KEPT, corpus)):
            remove_leftovers(place)

    def add_to_corpus(self, contents: Contents) -> list[Hit]:
        """Adds the shrunk programs of new findings to the corpus, and returns the hits that they come from.

        It stops at the first hit that is still being examined, since a later one may turn out to be its
        variant.
        """
        if self._corpus is None or contents.unchecked:
            return []
        owners = {
            id(evidence): finding
            for finding in collect_findings(contents, self._folder)
            for evidence in finding.programs
            if finding.is_new
        }
        added = []
        for hit in in_order(contents.hits):
            if hit.step is not Step.FINAL:
                break
            if (finding := owners.get(id(hit.evidence))) and not (hit.corpus_case or hit.harness):
                if hit.evidence is finding.evidence:
                    finding.case = path = add_case(self._corpus, hit.evidence.case, f"{hit.evidence.slug}-")
                else:
                    beside = (
                        finding.case.parent if finding.case.is_relative_to(self._corpus) else self._corpus
                    )
                    path = add_case(beside, hit.evidence.case, f"{finding.case.stem}.")
                hit.corpus_case = str(path)
                added.append(hit)
        return added

    def write(self, contents: Contents) -> list[Finding]:
        findings = collect_findings(contents, self._folder)
        unexamined = {name for finding in findings for name in finding.unexamined}
        for finding in findings:
            if (earlier := self._written.get(finding.name)) != finding:
                if earlier and len(earlier.variants) > len(finding.variants):
                    self._remove(finding.name)
                write_finding(finding, contents.totals.identity)
        for hit in contents.hits:
            if hit.name not in unexamined:
                self._unexamined_case(hit).unlink(missing_ok=True)
            elif hit.name not in self._unexamined or hit.best:
                self._save(hit)
        for name in self._written.keys() - {finding.name for finding in findings}:
            self._remove(name)
        self._written, self._unexamined = {finding.name: finding for finding in findings}, unexamined
        return findings

    def save_unexamined(self, hit: Hit) -> None:
        """Keeps the program of a hit that is about to leave the journal unexamined."""
        self.withdraw(hit)
        if not hit.is_gain:
            self._save(hit)

    def withdraw(self, hit: Hit) -> None:
        """Removes the files of a hit that is about to leave the journal."""
        self._unexamined_case(hit).unlink(missing_ok=True)
        if hit.name in self._written:
            self._remove(hit.name)

    def _save(self, hit: Hit) -> None:
        (self._folder / UNEXAMINED).mkdir(exist_ok=True)
        write_case(self._unexamined_case(hit), hit.evidence.case)

    def _unexamined_case(self, hit: Hit) -> Path:
        return self._folder / UNEXAMINED / f"{hit.name}.mica"

    def _remove(self, name: str) -> None:
        for path in (self._folder / FINDINGS).glob(f"{escape(name)}.*"):
            path.unlink(missing_ok=True)
