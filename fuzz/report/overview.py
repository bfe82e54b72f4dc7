"""A whole campaign, as every kind of report sees it."""

from __future__ import annotations

import shlex
from dataclasses import dataclass, field
from math import gcd
from pathlib import Path

from fuzz.corpus.check import Status
from fuzz.failure import Signature
from fuzz.report.baseline import Baseline
from fuzz.report.finding import Evidence, Finding
from fuzz.report.quantities import counted, ratio
from fuzz.report.tally import Tally
from fuzz.report.timeline import Moment


@dataclass(frozen=True, slots=True)
class Share:
    """The programs of one seed whose index is `shard - 1` modulo `shards`."""

    seed: int
    shard: int = 1
    shards: int = 1

    def __str__(self) -> str:
        return f"seed {self.seed}" + (f", shard {self.shard}/{self.shards}" if self.shards > 1 else "")

    def overlaps(self, other: Share) -> bool:
        return self.seed == other.seed and (self.shard - other.shard) % gcd(self.shards, other.shards) == 0

    def difference(self, other: Share) -> str | None:
        if self.seed != other.seed:
            return f"seed {self.seed}, not {other.seed}"
        if self != other:
            return f"shard {self.shard}/{self.shards}, not {other.shard}/{other.shards}"
        return None


@dataclass(frozen=True, slots=True)
class Setting:
    """All that decides which program a seed gives, and what the verdict on it is."""

    version: str
    targets: tuple[str, ...]
    """As `--target` gave them."""
    target_versions: dict[str, str]
    faults: tuple[str, ...]
    profile: str
    """Its fingerprint."""
    target_files: str = "none"
    """The fingerprint of the files that describe targets."""

    @property
    def compilers(self) -> list[str]:
        """Each target's name and version. A compiler's own version line may already start with its name."""
        versions = sorted(self.target_versions.items())
        return [
            version if version.startswith(f"{name} ") else f"{name} {version}" for name, version in versions
        ]

    def difference(self, other: Setting) -> str | None:
        """The first, in words."""
        mine, theirs = self._aspects(), other._aspects()
        differing = (
            f"{name} {mine[name]}, not {theirs[name]}" for name in mine if mine[name] != theirs[name]
        )
        return next(differing, None)

    def _aspects(self) -> dict[str, str]:
        return {
            "version": self.version,
            "target": " and ".join(sorted(self.target_versions)),
            "target version": " and ".join(self.compilers),
            "a target file with the fingerprint": self.target_files,
            "fault": " and ".join(self.faults) or "none",
            "profile (--profile, --size)": self.profile,
        }


@dataclass(slots=True)
class Usage:
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    """Of all processes. The next two are parts of it."""
    shrink_cpu_seconds: float = 0.0
    coordinator_cpu_seconds: float = 0.0
    peak_worker_bytes: int = 0
    """Of one worker together with the processes that it started."""
    lost_workers: int = 0

    def add_parallel(self, other: Usage) -> None:
        self.seconds = max(self.seconds, other.seconds)
        self.cpu_seconds += other.cpu_seconds
        self.shrink_cpu_seconds += other.shrink_cpu_seconds
        self.coordinator_cpu_seconds += other.coordinator_cpu_seconds
        self.peak_worker_bytes = max(self.peak_worker_bytes, other.peak_worker_bytes)
        self.lost_workers += other.lost_workers


@dataclass(frozen=True, slots=True)
class CheckedCase:
    path: str
    status: Status | None = None
    """None until it has been checked."""
    problems: tuple[str, ...] = ()
    evidence: Evidence | None = None
    """If it fails, whether or not that is known."""
    signatures: tuple[Signature, ...] = ()
    """Every way in which it fails."""


@dataclass(slots=True)
class Overview:
    folder: Path
    setting: Setting
    shares: tuple[Share, ...]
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
        warnings += [f"{share} is missing" for share in self._missing_shares()]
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

    def _missing_shares(self) -> list[str]:
        if not self.merged:
            return []
        # Shards may each have drawn a seed of their own.
        present = [Share(0, share.shard, share.shards) for share in self.shares]
        divisors = sorted({share.shards for share in present})
        every = [Share(0, shard, shards) for shards in divisors for shard in range(1, shards + 1)]
        return [f"shard {each.shard}/{each.shards}" for each in every if not any(map(each.overlaps, present))]
