"""Finds what is behind a failure: a listed bug, the guilty pass, or the flags that cure it."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from fuzz.emit import emit
from fuzz.failure import Cell, Culprit, Kind, Mismatch
from fuzz.subject import Subject
from fuzz.targets.base import Attachment, CellResult
from fuzz.targets.bisection import GuiltyPass, first_bad_pass, passes_run
from fuzz.targets.external import bugs, link_time
from fuzz.targets.external.results import is_right, result_of
from fuzz.targets.external.tables import Arguments, Bug
from fuzz.targets.external.toolchain import Attempt, Toolchain, time_scale
from fuzz.targets.proof import known_program

_ENABLED = re.compile(r"^[ \t]+-f([\w-]+)[ \t]*(?:\[enabled\])?$", re.MULTILINE)
"""gcc gives no state for a few flags that are on, such as -fdelete-null-pointer-checks."""


@dataclass(frozen=True, slots=True)
class Trial:
    """A failing build, to be made again with changes."""

    toolchain: Toolchain
    """It has the flags that were drawn for the subject."""
    subject: Subject
    source: str
    mismatch: Mismatch

    def attempt(self, extra: Arguments = (), source: str | None = None) -> Attempt:
        programs, level = self.subject.programs, self.mismatch.cell.level
        scale = time_scale(programs)
        return self.toolchain.attempt(
            source or self.source, level, extra, scale=scale, programs=len(programs)
        )

    def result(self, extra: Arguments, source: str | None = None) -> CellResult:
        return result_of(self.subject, self.mismatch.cell, self.attempt(extra, source))

    def works(self, extra: Arguments) -> bool:
        """Whether added arguments cure the mismatch. A failed build is cured once it succeeds."""
        result = self.result(extra)
        return result.abort is None if self.mismatch.run is None else is_right(self.subject, result)

    @property
    def can_be_cured(self) -> bool:
        """A program that runs right has nothing to cure, and a compiler that hangs takes hours to search."""
        runs_right = self.mismatch.kind in (Kind.BELOW_MINIMUM, Kind.BROKEN_CLAIM)
        return not runs_right and (self.mismatch.kind, self.mismatch.run) != (Kind.HANG, None)


class Diagnoser:
    """Does for one compiler what its [diagnosis] and [[bug]] tables describe."""

    def __init__(self, toolchain: Toolchain) -> None:
        self._toolchain, self._settings = toolchain, toolchain.description.diagnosis
        self._last_guilty: dict[Cell, GuiltyPass] = {}
        self._passes_before_linking = lru_cache(maxsize=1)(self._count_passes)

    def culprit(self, trial: Trial) -> Culprit | None:
        if listed := _listed_bugs(trial):
            return Culprit(listed[0].name)
        guilty = self._first_bad_pass(trial)
        name = guilty.name if guilty else self._needed_pass(trial)
        return Culprit(name, is_pass=True) if name else None

    def attachments(self, trial: Trial) -> Iterator[Attachment]:
        if guilty := self._first_bad_pass(trial):
            right, wrong = (shlex.join(self._limited(trial, guilty.limit - back)) for back in (1, 0))
            text = f"{guilty.name} on {guilty.unit}\nright with: {right}\nwrong with: {wrong}\n"
            yield Attachment("The guilty pass", text)
        elif name := self._needed_pass(trial):
            yield Attachment("The guilty pass", f"{name}\nright with: {shlex.join(self._passes[name])}\n")
        if change := bugs.show_workaround(trial.source, _listed_bugs(trial)):
            yield Attachment("A change that cures it", change, "diff")
        if (self._settings.cures or self._settings.optimizations) and trial.can_be_cured:
            cures = self.cures(trial) or ["No single flag does."]
            yield Attachment("Flags that each cure it", "\n".join(cures) + "\n")

    def _limited(self, trial: Trial, limit: int) -> Arguments:
        """The arguments that stop the build after this many passes, or with -1 make it list them all.

        Under -flto the linker counts its own passes from one, so it gets what is left of the limit.
        """
        if not trial.toolchain.description.optimizes_at_link_time(trial.mismatch.cell.level):
            return self._bisect(limit)
        left = limit if limit < 0 else max(0, limit - self._passes_before_linking(trial))
        return self._bisect(limit) + link_time.for_the_linker(self._bisect(left))

    def _bisect(self, limit: int) -> Arguments:
        return tuple(argument.replace("{limit}", str(limit)) for argument in self._settings.bisect)

    def _count_passes(self, trial: Trial) -> int:
        return len(passes_run(trial.attempt(self._bisect(-1)).build.errors))

    def _first_bad_pass(self, trial: Trial) -> GuiltyPass | None:
        if not self._settings.bisect or not trial.can_be_cured:
            return None
        runs, cell = passes_run(trial.attempt(self._limited(trial, -1)).build.errors), trial.mismatch.cell
        hint = self._last_guilty.get(cell)
        if guilty := first_bad_pass(runs, lambda limit: not trial.works(self._limited(trial, limit)), hint):
            self._last_guilty[cell] = guilty
        return guilty

    def _needed_pass(self, trial: Trial) -> str | None:
        """The first pass without which the program is right. One build with none of them often settles it."""
        if not trial.can_be_cured or not self._passes:
            return None
        if not trial.works(tuple(each for off in self._passes.values() for each in off)):
            return None
        return next((name for name, off in self._passes.items() if trial.works(off)), None)

    @cached_property
    def _passes(self) -> dict[str, Arguments]:
        """The passes that this version of the compiler can turn off."""
        toolchain, description = self._toolchain, self._toolchain.description
        source, level = (
            emit(known_program(description.omit), description.emitter),
            next(iter(description.levels)),
        )
        passes = self._settings.passes.items()
        return {name: off for name, off in passes if toolchain.attempt(source, level, off).build.succeeded}

    def cures(self, trial: Trial) -> list[str]:
        """The flags that each make the program right on their own."""
        if not trial.can_be_cured:
            return []
        flags = list(self._settings.cures)
        if self._settings.optimizations:
            level = trial.toolchain.description.levels[trial.mismatch.cell.level]
            listing = trial.toolchain.ask(self._settings.optimizations, level).output
            flags += [f"-fno-{name}" for name in _ENABLED.findall(listing)]
        # With -fcompare-debug, gcc lists every flag twice.
        return [flag for flag in dict.fromkeys(flags) if trial.works((flag,))]


def _listed_bugs(trial: Trial) -> list[Bug]:
    def cured(source: str, extra: Arguments) -> bool:
        result = trial.result(extra, source)
        if trial.mismatch.run is None:
            # The build may now get as far as another bug.
            return result.abort is None or result.abort.detail != trial.mismatch.detail
        return is_right(trial.subject, result)

    suspects = bugs.suspects(trial.toolchain.description.bugs, trial.mismatch)
    return bugs.find_guilty(trial.source, suspects, cured) if suspects else []
