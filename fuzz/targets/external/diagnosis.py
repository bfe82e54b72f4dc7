"""Finds what is behind a failure: a listed bug, the guilty pass, or the flags that cure it."""

import re
import shlex
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

from fuzz.emit import emit
from fuzz.failure import Cell, Culprit, Kind, Mismatch
from fuzz.subject import Subject
from fuzz.targets.base import CellResult
from fuzz.targets.bisection import GuiltyPass, first_bad_pass, passes_run
from fuzz.targets.external import bugs, link_time
from fuzz.targets.external.messages import compiler_abort
from fuzz.targets.external.results import is_right, result_of
from fuzz.targets.external.tables import Arguments, Bug
from fuzz.targets.external.toolchain import Attempt, Toolchain, time_scale
from fuzz.targets.proof import known_program

_ENABLED = re.compile(r"^[ \t]+-f(?!signed-zeros)([\w-]+)[ \t]*(?:\[enabled\])?$", re.MULTILINE)
"""gcc gives no state for a few flags that are on. Without signed zeros a right program may go wrong."""
_PASS_THAT_IS_ON = re.compile(r"^ *(((?:tree|ipa|rtl)-.+?)\d*) *: +ON$", re.MULTILINE)
"""Matches a line of gcc's -fdump-passes. The groups are the name with and without the instance's number."""
_FLAGS_IN_A_GROUP = 8


@dataclass(frozen=True, slots=True)
class Trial:
    """A failing build, to be made again with changes."""

    toolchain: Toolchain
    """It has the flags that were drawn for the subject."""
    subject: Subject
    source: str
    mismatch: Mismatch
    checks_itself: bool = False
    """Whether the source is a test whose exit status tells if it is right. Otherwise its output tells."""

    def attempt(self, extra: Arguments = (), source: str | None = None) -> Attempt:
        programs, level = self.subject.programs, self.mismatch.cell.level
        scale = time_scale(programs)
        expected = () if self.checks_itself else programs
        return self.toolchain.attempt(
            source or self.source, level, extra, scale=scale, programs=len(programs), expected=expected
        )

    def result(self, extra: Arguments, source: str | None = None) -> CellResult:
        return result_of(self.subject, self.mismatch.cell, self.attempt(extra, source))

    def is_right(self, attempt: Attempt) -> bool:
        """Whether the attempt is rid of the mismatch. A failed build is right once it succeeds."""
        if self.mismatch.run is None:
            return attempt.build.succeeded
        if attempt.unrun:
            return False
        if self.checks_itself:
            return attempt.last.succeeded
        return is_right(self.subject, result_of(self.subject, self.mismatch.cell, attempt))

    def shows_it(self, attempt: Attempt) -> bool:
        """Whether the attempt has the mismatch. One that fails in another way is neither right nor this."""
        if self.mismatch.run is not None:
            return attempt.run is not None and not self.is_right(attempt)
        return not attempt.build.succeeded and compiler_abort(attempt.build).detail == self.mismatch.detail

    def works(self, extra: Arguments = ()) -> bool:
        """Whether added arguments cure the mismatch."""
        return self.is_right(self.attempt(extra))

    @property
    def runs_right(self) -> bool:
        """Whether the mismatch is about the quality of the code, so that no build or run shows it."""
        return self.mismatch.kind in (Kind.BELOW_MINIMUM, Kind.BROKEN_CLAIM)

    @property
    def can_be_cured(self) -> bool:
        """A program that runs right has nothing to cure, and a compiler that hangs takes hours to search."""
        return not self.runs_right and (self.mismatch.kind, self.mismatch.run) != (Kind.HANG, None)


@dataclass(frozen=True, slots=True)
class Blame:
    """A guilty pass, as a report names it."""

    name: str
    evidence: str
    """Lines that say how to see that the pass is guilty."""
    off: Arguments = ()
    """The arguments that turn off this pass alone, if that makes the program right."""


class Diagnoser:
    """Does for one compiler what its [diagnosis] and [[bug]] tables describe."""

    def __init__(self, toolchain: Toolchain) -> None:
        self._toolchain, self._settings = toolchain, toolchain.description.diagnosis
        self._last_guilty: dict[Cell, GuiltyPass] = {}
        self._passes_before_linking = lru_cache(maxsize=1)(self._count_passes)
        self._last_cures: tuple[object, list[str]] = None, []
        """Triage asks for a failure's cures, and the report asks again if the failure becomes a finding."""

    def culprit(self, trial: Trial) -> Culprit | None:
        """Shrinking asks this of every candidate, so it leaves out the slower search among gcc's passes."""
        if listed := listed_bugs(trial):
            return Culprit(listed[0].name)
        blame = self._bisected(trial) or self._needed_pass(trial)
        return Culprit(blame.name, is_pass=True) if blame else None

    def blame(self, trial: Trial) -> Blame | None:
        return self._bisected(trial) or self._needed_pass(trial) or self._first_bad_gcc_pass(trial)

    def cures(self, trial: Trial) -> list[str]:
        """The flags that each make the program right on their own, as one would type them."""
        if not trial.can_be_cured:
            return []
        key = trial.source, trial.toolchain.script(trial.mismatch.cell.level)
        if self._last_cures[0] != key:
            self._last_cures = key, [shlex.join(each) for each in self._cures(trial)]
        return self._last_cures[1]

    def _cures(self, trial: Trial) -> Iterator[Arguments]:
        yield from filter(trial.works, ((flag,) for flag in self._settings.cures))
        yield from (self._passes[name] for name in self._curing_passes(trial))
        if self._settings.optimizations:
            level = trial.toolchain.description.levels[trial.mismatch.cell.level]
            listing = trial.toolchain.ask(self._settings.optimizations, level).output
            # With -fcompare-debug, gcc lists every flag twice.
            flags = tuple(f"-fno-{name}" for name in dict.fromkeys(_ENABLED.findall(listing)))
            yield from _cures_among(trial, flags)
        if (blame := self._first_bad_gcc_pass(trial)) and blame.off:
            yield blame.off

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
        return len(passes_run(trial.attempt(self._bisect(-1)).log))

    def _bisected(self, trial: Trial) -> Blame | None:
        if not self._settings.bisect or not trial.can_be_cured:
            return None
        runs, cell = passes_run(trial.attempt(self._limited(trial, -1)).log), trial.mismatch.cell
        hint = self._last_guilty.get(cell)
        guilty = first_bad_pass(runs, lambda limit: not trial.works(self._limited(trial, limit)), hint)
        if not guilty:
            return None
        self._last_guilty[cell] = guilty
        right, wrong = (shlex.join(self._limited(trial, guilty.limit - back)) for back in (1, 0))
        return Blame(
            guilty.name, f"{guilty.name} on {guilty.unit}\nright with: {right}\nwrong with: {wrong}\n"
        )

    def _first_bad_gcc_pass(self, trial: Trial) -> Blame | None:
        """Finds the first pass that gives the failure when all the optional passes after it are off.

        That pass may only bring to light what an earlier one did. So the blame goes to the last pass up to it
        without which the program is right, if there is one.
        """
        if not self._settings.gcc_passes or not trial.can_be_cured:
            return None
        listed = _PASS_THAT_IS_ON.findall(trial.attempt(("-fdump-passes",)).build.errors)
        names = [name for name, family in dict.fromkeys(listed) if family in self._settings.gcc_passes]
        switches = tuple(f"-fdisable-{name}" for name in names)
        count = bisect_left(
            range(len(names)), True, key=lambda kept: trial.shows_it(trial.attempt(switches[kept:]))
        )
        if not count:
            return None
        first = f"{names[count - 1]} is the first pass after which it fails, if the later ones are off.\n"
        if off := next(_cures_among(trial, switches[count - 1 :: -1]), None):
            name = names[switches.index(off[0])]
            return Blame(name, f"{name}\nright with: {shlex.join(off)}\n{first}", off)
        return Blame(names[count - 1], f"{first}No single pass cures it by being off.\n")

    def _needed_pass(self, trial: Trial) -> Blame | None:
        for name in self._curing_passes(trial):
            return Blame(name, f"{name}\nright with: {shlex.join(self._passes[name])}\n", self._passes[name])
        return None

    def _curing_passes(self, trial: Trial) -> Iterator[str]:
        """The passes without which the program is right. One build with none of them often settles it."""
        if trial.can_be_cured:
            names = {off: name for name, off in self._passes.items()}
            yield from map(names.__getitem__, _curing_switches(trial, [*names]))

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


def _cures_among(trial: Trial, flags: Arguments) -> Iterator[Arguments]:
    """Yields in order those of many flags that each cure the failure."""
    for start in range(0, len(flags), _FLAGS_IN_A_GROUP):
        yield from _curing_switches(trial, [(flag,) for flag in flags[start : start + _FLAGS_IN_A_GROUP]])


def _curing_switches(trial: Trial, group: Sequence[Arguments]) -> Iterator[Arguments]:
    """Each switch turns an optimization off. So if the failure survives them all, none is tried alone."""
    if not group:
        return
    attempt = trial.attempt(tuple(chain(*group)))
    if len(group) == 1 and trial.is_right(attempt):
        yield group[0]
    elif len(group) > 1 and not trial.shows_it(attempt):
        yield from _curing_switches(trial, group[: len(group) // 2])
        yield from _curing_switches(trial, group[len(group) // 2 :])


def listed_bugs(trial: Trial) -> list[Bug]:
    """The bugs of the target file whose workarounds the failure needs."""

    def cured(source: str, extra: Arguments) -> bool:
        attempt = trial.attempt(extra, source)
        # A build that fails otherwise may have got as far as another bug.
        return not trial.shows_it(attempt) if trial.mismatch.run is None else trial.is_right(attempt)

    suspects = bugs.suspects(trial.toolchain.description.bugs, trial.mismatch)
    return bugs.find_guilty(trial.source, suspects, cured) if suspects else []
