"""A whole campaign, as every kind of report sees it."""

from __future__ import annotations

import shlex
from dataclasses import dataclass, field
from pathlib import Path

from fuzz.corpus.check import Status
from fuzz.quantities import counted, ratio
from fuzz.results.baseline import Baseline
from fuzz.results.finding import CheckedCase, Finding
from fuzz.results.identity import Identity
from fuzz.results.shard import Shard
from fuzz.results.tally import Tally, Usage
from fuzz.results.timeline import Moment


@dataclass(slots=True)
class Overview:
    folder: Path
    identity: Identity
    shards: tuple[Shard, ...]
    """More than one after a merge."""
    started: str
    finished: bool
    tally: Tally
    usage: Usage
    timeline: list[Moment] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    cases: list[CheckedCase] = field(default_factory=list)
    resumed: int = 0
    baseline: Baseline | None = None
    merged: bool = False

    @property
    def new_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.known is None]

    @property
    def known_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.known is not None]

    def cases_that_are(self, status: Status) -> list[CheckedCase]:
        return [case for case in self.cases if case.status is status]

    @property
    def corpus_counts(self) -> dict[str, int]:
        """How many of the checked cases have each status."""
        return {status.name.lower(): len(self.cases_that_are(status)) for status in Status}

    @property
    def programs_per_cpu_second(self) -> float:
        return ratio(self.tally.programs, self.usage.cpu_seconds - self.usage.shrink_cpu_seconds)

    @property
    def tested_nothing(self) -> bool:
        return not self.tally.cells and not self.new_findings

    @property
    def errors(self) -> list[str]:
        """What keeps a campaign without findings from being clean."""
        damaged = self.cases_that_are(Status.INVALID)
        errors = [f"damaged corpus case: {'; '.join(case.problems)}" for case in damaged]
        if self.tested_nothing:
            errors.append("nothing was tested: no generated program was compiled")
        return errors

    @property
    def warnings(self) -> list[str]:
        """What deserves a look, but fails nothing."""
        warnings = []
        if self.merged and not self.finished:
            warnings.append("a shard did not come to its end; resume it, and merge again")
        elif not self.finished:
            out = shlex.quote(str(self.folder))
            warnings.append(
                f"the campaign did not come to its end; the same command with --out {out} resumes it"
            )
        warnings += [f"{shard} is missing" for shard in self._missing_shards()]
        for case in self.cases_that_are(Status.FIXED):
            warnings.append(f"{case.path} is marked as a known failure, but now passes")
        if self.baseline:
            warnings += [str(rate) for rate in self.baseline.rates if rate.dropped]
        return warnings

    @property
    def exit_status(self) -> int:
        if self.new_findings:
            return 1
        return 2 if self.errors else 0

    @property
    def verdict(self) -> str:
        programs = counted(self.tally.programs, "program")
        if self.new_findings:
            return f"{counted(len(self.new_findings), 'new finding')} in {programs}"
        if self.errors:
            return f"Not clean: {counted(len(self.errors), 'error')}, no new finding in {programs}"
        return f"{'Clean' if self.finished else 'Unfinished'}: no new finding in {programs}"

    def _missing_shards(self) -> list[str]:
        if not self.merged:
            return []
        # Shards may each have drawn a seed of their own.
        present = [Shard(0, shard.number, shard.total) for shard in self.shards]
        divisors = sorted({shard.total for shard in present})
        every = [Shard(0, number, total) for total in divisors for number in range(1, total + 1)]
        return [f"shard {each.number}/{each.total}" for each in every if not any(map(each.overlaps, present))]
