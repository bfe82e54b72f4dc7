"""Counts the markers that a C compiler removes from blocks that never run: see `fuzz.emit.markers`.

They are counted at a level's own arguments. A drawn flag such as -flto could leave no assembly to read.
"""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from fuzz.emit import lowered
from fuzz.emit.markers import MARKER, MarkedProgram, with_markers
from fuzz.failure import Cell, Kind, Mismatch
from fuzz.subject import Subject
from fuzz.targets.base import Abort, Attachment
from fuzz.targets.external.messages import compiler_abort
from fuzz.targets.external.toolchain import Toolchain, time_scale
from mica.limits import deep_recursion

COUNTER = "dead_calls_removed"
LIVE_CALL = "a call that runs is removed"
_WITH_MARKERS = "with markers, "

_MARKED: WeakKeyDictionary[Subject, MarkedProgram] = WeakKeyDictionary()
"""Each level, and both compilers of a comparison, ask for the same program."""


@dataclass(frozen=True, slots=True)
class RemovedCalls:
    dead: frozenset[str] = frozenset()
    live: frozenset[str] = frozenset()
    """These are called in the reference's run, so removing one is wrong code."""
    abort: Abort | None = None
    """Why there was no assembly to read."""

    @property
    def is_sound(self) -> bool:
        """Whether the build succeeded and kept every live call. Otherwise the count means nothing."""
        return not self.live and not self.abort

    def mismatches(self, cell: Cell) -> list[Mismatch]:
        if self.abort and self.abort.kind is Kind.COMPILER_CRASH:
            message, detail = _WITH_MARKERS + self.abort.message, _WITH_MARKERS + self.abort.detail
            return [Mismatch(self.abort.kind, cell, message, detail)]
        message = f"wrong code: the program calls {_listed(self.live)}, and the compiler has removed that"
        return [Mismatch(Kind.BROKEN_CLAIM, cell, message, LIVE_CALL)] if self.live else []


def is_about_markers(mismatch: Mismatch) -> bool:
    """Whether the mismatch shows only in the program with markers."""
    return mismatch.detail in (COUNTER, LIVE_CALL) or mismatch.detail.startswith(_WITH_MARKERS)


class DeadCallCounter:
    """Counts for one compiler. Programs must have a conclusive input, and no neighbours."""

    def __init__(self, toolchain: Toolchain) -> None:
        self._toolchain = toolchain
        settings = toolchain.description.dead_calls
        self.levels = settings.levels if settings else ()
        self.stored_name = f"{toolchain.description.family} with markers"
        """The name under which a case keeps the source of its marked program."""
        self._alone: WeakKeyDictionary[Subject, dict[str, RemovedCalls]] = WeakKeyDictionary()
        self._suspects: WeakKeyDictionary[Subject, str] = WeakKeyDictionary()

    def alone(self, subject: Subject, level: str) -> RemovedCalls:
        """The judge and a comparison both ask, so the answer is kept for as long as the subject is."""
        known = self._alone.setdefault(subject, {})
        if level not in known:
            (known[level],) = self._compile([subject], level)
        return known[level]

    def together(self, group: Sequence[Subject], level: str) -> list[RemovedCalls]:
        """Counts for all the programs in one build. Neighbours can change a count, so it is only a hint."""
        found = self._compile(group, level) if len(group) > 1 else [self.alone(group[0], level)]
        self._suspects.update(
            {each: level for each, its in zip(group, found, strict=True) if not its.is_sound}
        )
        return found

    def is_suspect(self, subject: Subject, level: str) -> bool:
        """Whether the program lost a call that runs, or was not compiled, in a shared build."""
        return self._suspects.get(subject) == level

    def _compile(self, group: Sequence[Subject], level: str) -> list[RemovedCalls]:
        build, assembly = self._toolchain.assemble(self.source(group), level, time_scale(group))
        if not build.succeeded:
            return [RemovedCalls(abort=compiler_abort(build))] * len(group)
        left: list[set[str]] = [set() for _ in group]
        for number, name in MARKER.findall(assembly):
            left[int(number or 0)].add(name)
        return [
            RemovedCalls(marked.dead - names, marked.live - names)
            for marked, names in zip(map(_marked, group), left, strict=True)
        ]

    def source(self, group: Sequence[Subject]) -> str:
        """The programs with their markers. One program's case may keep that source."""
        if len(group) == 1 and (stored := dict(group[0].source.emitted).get(self.stored_name)):
            return stored
        emitter = self._toolchain.description.emitter
        with deep_recursion():
            programs = [lowered(_marked(subject).flat, emitter) for subject in group]
            return emitter.batch(programs) if len(programs) > 1 else emitter.standalone(programs[0], [])

    def attachments(self, subject: Subject, level: str, *others: "DeadCallCounter") -> list[Attachment]:
        """The program with its markers, and which of them this compiler and the others remove."""
        title = f"The program with its markers, {self._toolchain.source_name}"
        source, lines = self.source([subject]), [f"# Never called: {_listed(_marked(subject).dead)}"]
        for counter in (self, *others):
            toolchain, removed = counter._toolchain, counter.alone(subject, level)
            done = (
                removed.abort.message if removed.abort else f"removes {_listed(removed.dead | removed.live)}"
            )
            lines += [
                "",
                f"# {toolchain.version()}",
                shlex.join(toolchain.assembly_command(level)),
                f"# {done}",
            ]
        return [
            Attachment(title, source, "c", ".c"),
            Attachment("The commands", "\n".join(lines) + "\n", "sh"),
        ]


def _listed(markers: frozenset[str]) -> str:
    return ", ".join(sorted(markers, key=lambda name: (len(name), name))) or "no marker"


def _marked(subject: Subject) -> MarkedProgram:
    if subject not in _MARKED:
        _MARKED[subject] = with_markers(subject)
    return _MARKED[subject]
