"""Compares the code that Mica makes with that of an old build, which runs in a sandbox of its own."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import TypeVar, TypeVarTuple

from fuzz.errors import SetupError
from fuzz.failure import Cell, Culprit, Kind, Mismatch
from fuzz.processes.sandbox.client import Sandbox
from fuzz.processes.sandbox.watchdog import Watchdog
from fuzz.subject import Subject
from fuzz.targets.base import Attachment, ByLevel, CellResult, Comparison
from fuzz.targets.mica.attachments import diff, listing
from fuzz.targets.mica.jobs import FRONT_END, OPTIMIZER, MicaResult, backend_stage
from fuzz.targets.mica.leftovers import jobs
from fuzz.targets.mica.leftovers.measures import MACHINE_INSTRUCTIONS, Left, gains, losses, totals
from fuzz.targets.mica.old_build import checked_out, pinned
from fuzz.targets.mica.server import mica_sandbox
from fuzz.targets.mica.target import MicaTarget, compile_seconds

Arguments = TypeVarTuple("Arguments")
Reply = TypeVar("Reply")
_LEVELS = ("O1", "O2", "O3")
_MACHINE_LEVEL = "O2"
"""Machine code is compared at this level only. Screening uses O3, so screened programs do not pay for it."""
_PROBE = "var a: int32; begin read(a); writeln(a + 1) end."
_MEASURES_NAMED = 3


class MicaComparison(Comparison):
    def __init__(self, new: MicaTarget, old: str) -> None:
        """Raises `SetupError` if there is no such build, or if it does not work."""
        self.pinned = pinned(old)
        with ExitStack() as opened:
            folder, self.old = opened.enter_context(checked_out(self.pinned))
            self._new, self._old = new.sandbox, mica_sandbox(checkout=folder)
            opened.callback(self._old.close)
            self._prove()
            self._opened = opened.pop_all()

    def _prove(self) -> None:
        seconds = 10 * compile_seconds(_PROBE)
        try:
            _, death = self._old.call(jobs.measure, _PROBE, seconds, _LEVELS)
            death = death or self._old.call(jobs.machine_code, _PROBE, seconds, _MACHINE_LEVEL)[1]
        except SetupError as error:
            raise SetupError(f"--against: the old build, {self.old}, does not load: {error}") from None
        if death:
            why = death.last_error_line or death.cause
            raise SetupError(f"--against: the old build, {self.old}, fails on the simplest program: {why}")

    def differences(self, subject: Subject, results: Sequence[CellResult]) -> list[Mismatch] | None:
        measured = {
            each.cell: each.left
            for each in results
            if isinstance(each, MicaResult) and each.left is not None and each.cell.level in _LEVELS
        }
        olds = _ask(self._old, jobs.measure, subject, [cell.level for cell in measured]) if measured else []
        if len(olds) < len(measured):
            return None
        found: list[Mismatch] = []
        for (cell, new), old in zip(measured.items(), olds, strict=True):
            found += self._differences(cell, new, old)
            if cell.level == _MACHINE_LEVEL and new == old:
                found += self._machine_differences(subject, cell)
        return found

    def _differences(self, cell: Cell, new: Left, old: Left) -> Iterator[Mismatch]:
        for kind, changed in ((Kind.WORSE_CODE, losses(new, old)), (Kind.BETTER_CODE, gains(new, old))):
            if changed:
                yield Mismatch(kind, cell, _message(changed, totals(new), totals(old)))

    def _machine_differences(self, subject: Subject, cell: Cell) -> Iterator[Mismatch]:
        """Compares machine code only if both builds have the same IR, since any change moves the spills."""
        for new_ir, new in _ask(self._new, jobs.machine_code, subject, cell.level):
            for old_ir, old in _ask(self._old, jobs.machine_code, subject, cell.level):
                if new_ir == old_ir and new != old:
                    name = MACHINE_INSTRUCTIONS
                    message = _message([name], Counter({name: new}), Counter({name: old}))
                    yield Mismatch(Kind.WORSE_CODE if new > old else Kind.BETTER_CODE, cell, message, name)

    def blame(self, subject: Subject, mismatch: Mismatch) -> Culprit:
        """Blames the backend for machine code, and otherwise the pass at which the two builds part."""
        if mismatch.detail == MACHINE_INSTRUCTIONS:
            return Culprit(backend_stage(jobs.BACKEND))
        new, old = (_ask(each, jobs.trace, subject, mismatch.cell.level) for each in (self._new, self._old))
        if not (new and old):
            return Culprit(OPTIMIZER)
        name = parting_pass(*((new[0], old[0]) if mismatch.kind is Kind.BETTER_CODE else (old[0], new[0])))
        return Culprit(name, is_pass=True) if name else Culprit(FRONT_END)

    def attachments(self, subject: Subject, mismatch: Mismatch) -> list[Attachment]:
        level, as_assembly = mismatch.cell.level, mismatch.detail == MACHINE_INSTRUCTIONS
        new, old = (
            "".join(_ask(each, jobs.listing, subject, level, as_assembly)) for each in (self._new, self._old)
        )
        if as_assembly:
            return [listing(f"How the machine code at {level} differs", diff(old, new, "old", "new"), "diff")]
        return [
            listing(f"The IR at {level} from the old build, {self.old}", old),
            listing(f"The IR at {level} from this build", new),
        ]

    def old_limits(self, subject: Subject, mismatch: Mismatch) -> tuple[ByLevel, ByLevel]:
        """A loss need not lower any counter, so the measures that rose get maximums."""
        minimums = dict(zip(_LEVELS, _ask(self._old, jobs.counters, subject, _LEVELS), strict=False))
        level = mismatch.cell.level
        maximums: dict[str, int] = {}
        if mismatch.detail == MACHINE_INSTRUCTIONS:
            for _, count in _ask(self._old, jobs.machine_code, subject, level):
                maximums[MACHINE_INSTRUCTIONS] = count
        else:
            both = (_ask(each, jobs.measure, subject, [level]) for each in (self._new, self._old))
            for new, old in zip(*both, strict=False):
                maximums = {name: totals(old)[name] for name in losses(new, old)}
        return minimums, {level: maximums}

    @property
    def live_cpu_seconds(self) -> float:
        return self._old.live_cpu_seconds

    def close(self) -> None:
        self._opened.close()


def _ask(
    sandbox: Sandbox,
    job: Callable[[Watchdog, str, float, *Arguments], Iterator[Reply]],
    subject: Subject,
    *arguments: *Arguments,
) -> list[Reply]:
    """Runs a job on the subject's text. A build that refuses it, crashes or hangs gives too few replies."""
    return sandbox.call(job, subject.text, compile_seconds(subject.text), *arguments)[0]


def _message(changed: list[str], new: Counter[str], old: Counter[str]) -> str:
    parts = (f"{name} {old[name]} -> {new[name]}" for name in changed[:_MEASURES_NAMED])
    return f"left in the code, old -> new: {', '.join(parts)}"


def parting_pass(better: list[tuple[str, Left]], worse: list[tuple[str, Left]]) -> str:
    """Returns the pass of the better build after which the worse one never catches up.

    Each trace has what is left after each pass. The nth runs of a pass in the two are set side by side.
    Work that only moves to a later pass is made up for, and so is not blamed. If the better build has a run
    that the other lacks, the other's latest state stands in.
    """
    states = dict(_numbered(worse))
    culprit, state = None, worse[0][1]
    for step, left in _numbered(better):
        state = states.get(step, state)
        if not gains(left, state):
            culprit = None
        elif culprit is None:
            culprit = step[0]
    # The two are level until the end if the worse build only leaves retired instructions behind.
    return better[-1][0] if culprit is None else culprit


def _numbered(trace: list[tuple[str, Left]]) -> Iterator[tuple[tuple[str, int], Left]]:
    runs: Counter[str] = Counter()
    for name, left in trace:
        runs[name] += 1
        yield (name, runs[name]), left
