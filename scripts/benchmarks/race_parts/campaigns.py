"""The side of a checkout of mica-fuzz: a campaign from its own command line, followed through its journal."""

import os
import shlex
import signal
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache, partial
from pathlib import Path

from fuzz.campaign.state import Contents, Hit, Step
from fuzz.campaign.store.journal import FILE_NAME, Journal
from fuzz.corpus.files import read_case
from fuzz.errors import SetupError
from fuzz.failure import Kind
from fuzz.processes.command import Command
from fuzz.results.finding import UNEXAMINED
from fuzz.subject import Source, Subject
from fuzz.targets.external.tables import Arguments
from fuzz.targets.external.target import ExternalTarget
from fuzz.targets.forms import forms_of
from scripts.benchmarks.race_parts.compiler import Compiler
from scripts.benchmarks.race_parts.records import Build, Record, Suspect

_COUNTED = (Kind.COMPILER_CRASH, Kind.HANG, Kind.WRONG_OUTPUT, Kind.WRONG_TRAP, Kind.RUN_CRASH)
_NO_SHRINKING = "--shrink-time=0.01s"
_POLL_SECONDS = 2
_MOST_CAMPAIGNS = 5
"""Each new campaign pays for its start-up again, so a side's time is split into no more than this many."""


def run_campaigns(python: Path, compiler: Compiler, record: Record, seconds: float, first_seed: int) -> None:
    """Tests programs with the mica-fuzz that this Python has, until the side's clock shows `seconds`."""
    while record.progress.cpu_seconds < seconds:
        record.progress.starts += 1
        record.save()
        _Campaign(compiler, record, seconds).run(python, first_seed + record.progress.starts)


class _Campaign:
    def __init__(self, compiler: Compiler, record: Record, seconds: float) -> None:
        self._compiler, self._record, self._seconds = compiler, record, seconds
        self._folder = record.folder.absolute() / f"campaign-{record.progress.starts}"
        self._earlier_seconds, self._earlier_programs = record.progress.cpu_seconds, record.progress.programs
        self._target: Callable[[], ExternalTarget] = cache(partial(ExternalTarget, compiler.description))

    def run(self, python: Path, seed: int) -> None:
        command = [str(python), "-P", "-m", "fuzz", "run", f"--target={self._compiler.spec}", "--jobs=1"]
        command += [f"--seed={seed}", "--time=30d", _NO_SHRINKING]
        command += [f"--out={self._folder}", f"--corpus={self._folder}-corpus"]
        log = self._folder.with_suffix(".log")
        # With this checkout on PYTHONPATH, another one's Python would run this one's code.
        with log.open("wb") as file, Command(command, environment={"PYTHONPATH": ""}, log=file) as campaign:
            while not campaign.wait(_POLL_SECONDS):
                if (contents := self._contents()) and self._follow(contents):
                    os.kill(campaign.pid, signal.SIGTERM)
                    campaign.wait(30)
                    return
        raise SetupError(f"the campaign ended before its time; {log} ends with:\n{log.read_text()[-1500:]}")

    def _contents(self) -> Contents | None:
        # The log appears once the journal is set up. An earlier reader could lock the campaign out.
        if not (self._folder / f"{FILE_NAME}-wal").exists():
            return None
        with closing(Journal(self._folder)) as journal:
            return journal.load()

    def _follow(self, contents: Contents) -> bool:
        """Records the new failures and the clock. Returns whether the campaign should end."""
        usage, progress = contents.totals.usage, self._record.progress
        spent = usage.cpu_seconds - usage.shrink_cpu_seconds
        now = self._earlier_seconds + spent
        hits = [hit for hit in contents.hits if self._earlier_seconds + hit.cpu_seconds <= self._seconds]
        for hit in hits:
            if hit.step is Step.FINAL and hit.signature.kind in _COUNTED and not self._record.has(hit.name):
                second = self._earlier_seconds + hit.cpu_seconds
                self._record.add_suspect(Suspect(hit.name, second, hit.group, self._builds_of(hit)))
        if now <= self._seconds:
            self._add_unexamined(contents, now)
            tally = contents.totals.tally
            progress.programs = self._earlier_programs + tally.programs + tally.screened_programs
        if any(hit.step is not Step.FINAL for hit in hits):
            return False
        progress.cpu_seconds = min(now, self._seconds)
        self._record.save()
        may_restart = spent >= self._seconds / _MOST_CAMPAIGNS and self._drops_wrong_code(contents)
        return now >= self._seconds or may_restart

    def _drops_wrong_code(self, contents: Contents) -> bool:
        """An old release keeps only a few failures of a signature, and all of gcc's wrong code may share one.

        A fresh campaign keeps the next ones, so that the release does not lose bugs that it has met.
        """
        unblamed = (hit for hit in contents.hits if hit.signature.culprit.name == hit.signature.target)
        kept = Counter(hit.group for hit in unblamed if hit.first.failure.witness.run is not None)
        drops = any(contents.totals.group_sizes.get(group, 0) > count for group, count in kept.items())
        return drops and not (self._folder / UNEXAMINED).exists()

    def _add_unexamined(self, contents: Contents, now: float) -> None:
        """Adds the failures that the campaign saved as cases, and left out of its journal."""
        in_journal = {name for hit in contents.hits for name in (hit.name, hit.finding_name)}
        counted = tuple(kind.replace(" ", "-") for kind in _COUNTED)
        for path in sorted((self._folder / UNEXAMINED).glob("*.mica")):
            if path.stem.startswith(counted) and not (path.stem in in_journal or self._record.has(path.stem)):
                case = read_case(path)
                self._record.add_suspect(Suspect(path.stem, now, case.origin, self._emitted(case.source())))

    def _builds_of(self, hit: Hit) -> tuple[Build, ...]:
        """The C file and the command are those that the campaign's own checkout attached, if it did."""
        attachments, start = hit.evidence.attachments, f"{shlex.quote(self._compiler.binary)} "
        sources = [each.text for each in attachments if each.suffix == ".c"]
        commands = [line for each in attachments for line in each.text.splitlines() if line.startswith(start)]
        if sources and len(commands) == 1:
            return (Build(sources[0], _flags_of(shlex.split(commands[0]))),)
        return self._emitted(hit.source)

    def _emitted(self, source: Source) -> tuple[Build, ...]:
        """Every build that this checkout would make of the program, with the most optimized first."""
        subject, target = Subject.of_any_text(source), self._target()
        toolchain = target.toolchain_for(subject)
        return tuple(
            Build(target.source(form), _flags_of(toolchain.commands(cell.level)[0][0]))
            for form in forms_of(subject)
            for cell in reversed(target.cells(subject))
        )


def _flags_of(command: Sequence[str]) -> Arguments:
    return tuple(word for word in command[1:] if word not in ("case.c", "-o", "./case", "-lm"))
