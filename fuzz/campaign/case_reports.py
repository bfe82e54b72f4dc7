"""Writes the bug report of a failing case without a campaign, for `check --out`."""

import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from fuzz.campaign.plan import identity_of
from fuzz.campaign.store.publisher import write_report
from fuzz.campaign.workers.corpus_check import with_evidence
from fuzz.corpus.check import CaseResult, Status, check_case
from fuzz.corpus.files import find_cases
from fuzz.errors import SetupError, machine_errors
from fuzz.judge.judge import Judge
from fuzz.report.bug import COPIED
from fuzz.results.finding import Finding


class CaseReports:
    """Writes each report under the name of its case, with a number if an earlier case has that name too."""

    def __init__(
        self, folder: Path, paths: Sequence[Path], targets: Sequence[str], against: str | None
    ) -> None:
        self._targets, self._against = targets, against
        self._reports: dict[Path, Path] = {}
        seen: Counter[str] = Counter()
        for path in find_cases(paths):
            seen[path.stem] += 1
            number = f".{seen[path.stem]}" if seen[path.stem] > 1 else ""
            self._reports[path] = folder / f"{path.stem}{number}.md"
        with machine_errors():
            folder.mkdir(parents=True, exist_ok=True)

    def check(self, path: Path, judge: Judge, extra_inputs: tuple[str, ...]) -> CaseResult:
        """Checks the case, and reports it if it fails, in a known way or not."""
        result = check_case(path, judge, extra_inputs)
        if evidence := with_evidence(str(path), result, judge, extra_inputs).evidence:
            result.report = self._reports[path]
            known = result.reason if result.status is Status.KNOWN else None
            with machine_errors():
                self._write(Finding(result.report.stem, evidence, path, result.report, known=known), judge)
        elif _is_report(earlier := self._reports[path]):
            result.notes.append(f"{earlier} is from an earlier check")
        return result

    def _write(self, finding: Finding, judge: Judge) -> None:
        """Writes the report, and copies the case beside it, since the report's command checks that file."""
        beside = finding.report.with_suffix(".mica")
        if beside.exists() and beside.samefile(finding.case):
            finding.case = beside
        _require_room(finding, beside)
        if finding.case != beside:
            shutil.copyfile(finding.case, beside)
        write_report(finding, identity_of(judge, self._targets, self._against))


def _require_room(finding: Finding, beside: Path) -> None:
    """Raises `SetupError` if a user's file is in the way. An earlier report and its files may be replaced."""
    is_report = _is_report(finding.report)
    taken = [] if is_report else [finding.report, *map(finding.path_of, finding.evidence.files)]
    if finding.case != beside and not (is_report and COPIED.encode() in finding.report.read_bytes()):
        taken.append(beside)
    for path in filter(Path.exists, taken):
        raise SetupError(f"the report would overwrite {path}; move that, or give another --out")


def _is_report(path: Path) -> bool:
    return path.is_file() and b"Versions: `mica-fuzz " in path.read_bytes()
