"""A whole campaign, as every kind of report sees it."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from fuzz.corpus.check import Status
from fuzz.results.baseline import Baseline, Gone
from fuzz.results.finding import UNEXAMINED, CheckedCase, Finding
from fuzz.results.identity import Identity
from fuzz.results.shard import Shard
from fuzz.results.tally import Tally, Usage, cell_key
from fuzz.results.timeline import Moment
from fuzz.text.quantities import counted, ratio

_BLOCKED_SHARE = 0.25
"""A campaign warns if known failures spoil this share of its programs."""


@dataclass(slots=True)
class Overview:
    folder: Path
    identity: Identity
    shards: tuple[Shard, ...]
    """A merged campaign has several shards, and any other has one."""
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
    deadline_reached: bool = False

    @property
    def new_findings(self) -> list[Finding]:
        """The findings that fail the night, since they are not marked as known."""
        return [finding for finding in self.findings if finding.is_new]

    def was_seen_before(self, finding: Finding) -> bool:
        return self.baseline is not None and finding.name in self.baseline.seen_before

    @property
    def first_seen(self) -> list[Finding]:
        """The findings that fail the night, and that the baseline does not have."""
        return [finding for finding in self.new_findings if not self.was_seen_before(finding)]

    @property
    def seen_before(self) -> list[Finding]:
        """The findings that fail the night, and that the baseline has too."""
        return [finding for finding in self.new_findings if self.was_seen_before(finding)]

    @property
    def gone(self) -> tuple[Gone, ...]:
        return self.baseline.gone if self.baseline else ()

    @property
    def gains(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_gain]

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
    def known_by_signature(self) -> int:
        """How many failures count as known without having been examined. Only older folders have any."""
        return sum(finding.unshrunk for finding in self.known_findings)

    @property
    def errors(self) -> list[str]:
        """The problems that give status 2 if there is no new finding."""
        damaged = self.cases_that_are(Status.INVALID)
        return [f"damaged corpus case: {'; '.join(case.problems)}" for case in damaged] + self.untested

    @property
    def untested(self) -> list[str]:
        """The errors which say that some target, or some of the corpus, was not tested at all."""
        errors = []
        unchecked = sum(case.status is None for case in self.cases)
        if self.deadline_reached and unchecked:
            errors.append(f"the deadline left {counted(unchecked, 'corpus case')} unchecked")
        if not (self.tally.runs or self.tally.cell_compilations or self.new_findings):
            errors.append(f"nothing was tested: {self._why_nothing_ran(self.known_findings)}")
        elif self.tally.uncompared == self.tally.programs > 0:
            errors.append("nothing was compared: the old build could build none of the programs")
        elif cells := self.tally.runs_by_cell:
            tested = {
                cell.target
                for cell, runs in cells.items()
                if runs or self.tally.cell_compilations[cell_key(cell)]
            }
            tested |= {finding.signature.target for finding in self.new_findings}
            for target in sorted(self.identity.target_versions.keys() - tested):
                known = [each for each in self.known_findings if each.signature.target == target]
                errors.append(f"nothing was tested with {target}: {self._why_nothing_ran(known)}")
        return errors

    @property
    def unreached_lines(self) -> list[str]:
        """The changed lines that `--focus` aims at and no program has reached."""
        return [line for line in self.identity.focus if line not in self.tally.lines_reached]

    @property
    def warnings(self) -> list[str]:
        """The problems that deserve a look, but do not change the exit status."""
        warnings = [*self._unfinished(), *(f"{shard} is missing" for shard in self._missing_shards())]
        if lost := self.usage.lost_workers:
            warnings.append(f"{counted(lost, 'worker')} died, hung or met trouble with the machine")
        if cut_short := self.tally.cut_short:
            warnings.append(f"{counted(cut_short, 'program')} missed some or all cells, because others hang")
        if uncompared := self.tally.uncompared:
            warnings.append(
                f"{counted(uncompared, 'program')} could not be built by the old build, to compare"
            )
        for name, programs in sorted(self.tally.silent_counters.items()):
            if programs == self.tally.programs:
                warnings.append(
                    f"neither build ever counted '{name}', so it compared nothing; is it misspelt?"
                )
        for name, programs in sorted(self.tally.idle_targets.items()):
            if programs == self.tally.programs:
                warnings.append(
                    f"the pass of {name} never changed anything; give --corpus a case that it changes"
                )
        for (name, reason), machines in self.tally.unrun_machines.items():
            more = f" and {counted(len(machines) - 3, 'other machine')}" * (len(machines) > 3)
            warnings.append(
                f"{name} only compiled some programs for {', '.join(machines[:3])}{more}, since {reason}"
            )
        unexamined = sum(finding.unshrunk for finding in self.new_findings)
        if unexamined and (self.folder / UNEXAMINED).is_dir():
            warnings.append(
                f"{counted(unexamined, 'failure')} with the signature of a new finding went unexamined;"
                f" once that bug is mended, check {self.folder / UNEXAMINED}"
            )
        warnings += self._spoiled_by_known_failures()
        for case in self.cases_that_are(Status.FIXED):
            warnings.append(f"{case.path} is marked as a known failure, but now passes")
        for path, lines in groupby(self.unreached_lines, lambda line: line.rpartition(":")[0]):
            numbers = ", ".join(line.rpartition(":")[2] for line in lines)
            warnings.append(f"no program reached these changed lines: {path}:{numbers}")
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
        if self.gains:
            programs += f"; {counted(len(self.gains), 'gain')}"
        if self.known_by_signature:
            programs += f"; {counted(self.known_by_signature, 'failure')} taken as known by signature alone"
        new = counted(len(self.first_seen), "new finding") if self.first_seen else "no new finding"
        if self.baseline and (self.new_findings or self.gone):
            new += f", {len(self.seen_before):,} seen before and {len(self.gone):,} gone,"
        if self.new_findings:
            return f"{new[0].upper()}{new[1:]} in {programs}"
        if self.errors:
            return f"Not clean: {counted(len(self.errors), 'error')}, {new} in {programs}"
        return f"{'Clean' if self.finished else 'Unfinished'}: {new} in {programs}"

    @property
    def known_share(self) -> float:
        """The share of the programs that known failures spoiled."""
        # A program with two known failures counts twice in the sum.
        spoiled = sum(each.count - each.corpus_cases for each in self.known_findings)
        return ratio(min(spoiled, self.tally.failing), self.tally.programs)

    def _why_nothing_ran(self, known: list[Finding]) -> str:
        if any(finding.count > finding.corpus_cases for finding in known):
            return "known failures kept every generated program from running"
        if self.deadline_reached and not self.tally.programs:
            return "the deadline came before any generated program was judged"
        return "no generated program was built and run"

    def _unfinished(self) -> Iterator[str]:
        if self.finished:
            return
        ending = "stopped at its deadline" if self.deadline_reached else "did not come to its end"
        if self.merged:
            yield f"a shard {ending}; resume it, and merge again"
        else:
            out = shlex.quote(str(self.folder))
            yield f"the campaign {ending}; the same command with --out {out} resumes it"

    def _spoiled_by_known_failures(self) -> Iterator[str]:
        if (share := self.known_share) >= _BLOCKED_SHARE:
            yield (
                f"known failures block up to {share:.0%} of the programs, and examining them takes time;"
                " a profile or the target's `omit` can leave out what triggers them"
            )

    def _missing_shards(self) -> list[str]:
        if not self.merged:
            return []
        # Shards may each have drawn a seed of their own.
        present = [Shard(0, shard.number, shard.total) for shard in self.shards]
        divisors = sorted({shard.total for shard in present})
        every = [Shard(0, number, total) for total in divisors for number in range(1, total + 1)]
        return [f"shard {each.number}/{each.total}" for each in every if not any(map(each.overlaps, present))]
