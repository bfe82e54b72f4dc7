"""Compiles programs with Mica and with a mutant in one process, to see what the mutant changes."""

import gc
import importlib
import multiprocessing
import resource
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from multiprocessing.connection import Connection
from types import FrameType
from typing import Any, TypeVar

from fuzz.checkout.build import ROOT
from fuzz.corpus.case import Case
from fuzz.faults.mutants import Mutant
from fuzz.faults.patching import patched_sources, replace_sources
from fuzz.subject import Source
from fuzz.targets.mica.leftovers.measures import (
    MACHINE_INSTRUCTIONS,
    Left,
    gains,
    instructions_in,
    left_in,
    losses,
    totals,
)
from mica.ir.model import Module
from mica.ir.printer import print_module
from mica.syntax.parser import parse
from mica.tree.nodes import Program

PACKAGES = ("mica.opt", "mica.analysis", "mica.graph", "mica.backend.x86", "mica.ir.lower")
X86 = "mica.backend.x86"
LEVELS = ("O1", "O2", "O3")
MACHINE_LEVEL = "O2"
_HANG_SECONDS = 1.5
_MOST_BYTES = 4 << 30
_CHANGES_WITHOUT_A_LOSS = 12
"""A mutant that changes this many generated programs, and loses in none, is taken to lose nothing."""
Result = TypeVar("Result")


class Sort(StrEnum):
    CRASHES = "crashes"
    BREAKS = "breaks"
    """A campaign saw wrong code, invalid IR or a broken claim. Compiling alone cannot show this."""
    LOSES = "loses"
    """It leaves worse code, or other code that is no better and has a lower counter."""
    LENGTHENS = "lengthens"
    """It makes more machine instructions from the same IR."""
    MOVES = "moves"
    """It lowers a counter, and the final IR is the same."""
    CHANGES = "changes"
    """It changes some code or counter in another way."""
    UNCHANGED = "unchanged"


@dataclass(slots=True)
class Output:
    """What one level makes of a program."""

    counters: dict[str, int]
    left: Left
    ir: str
    assembly: str = ""

    @property
    def measures(self) -> dict[str, int]:
        return {**totals(self.left), MACHINE_INSTRUCTIONS: instructions_in(self.assembly)}


class Compiler:
    """The build of Mica that is imported when this is made. It goes on working after another is imported."""

    def __init__(self, with_backend: bool) -> None:
        self.lower = importlib.import_module("mica.ir.lower").lower
        self.optimize = importlib.import_module("mica.opt.pipeline").optimize_levels
        self._assembly: Callable[[Module], str] | None = None
        if with_backend:
            self._assembly = importlib.import_module(X86).assembly

    def outputs(self, program: Program, levels: Sequence[str] = LEVELS) -> Iterator[tuple[str, Output]]:
        for level, optimizer in self.optimize(self.lower(program), levels):
            counters = {str(name): count for name, count in optimizer.counters.items()}
            output = Output(counters, left_in(optimizer.module), print_module(optimizer.module, lines=False))
            if self._assembly and level == MACHINE_LEVEL:
                output.assembly = self._assembly(optimizer.module)
            yield level, output


def sort_of(real: Output, mutated: Output) -> Sort:
    is_lower = any(mutated.counters[name] < count for name, count in real.counters.items())
    if mutated.ir != real.ir:
        is_loss = losses(mutated.left, real.left) or (is_lower and not gains(mutated.left, real.left))
        return Sort.LOSES if is_loss else Sort.CHANGES
    if mutated.assembly and mutated.assembly != real.assembly:
        is_longer = mutated.measures[MACHINE_INSTRUCTIONS] > real.measures[MACHINE_INSTRUCTIONS]
        return Sort.LENGTHENS if is_longer else Sort.CHANGES
    if is_lower:
        return Sort.MOVES
    return Sort.UNCHANGED if mutated.counters == real.counters else Sort.CHANGES


@dataclass(slots=True)
class Probe:
    source: Source
    program: Program
    real: dict[str, Output]
    case: Case | None
    path: str


@dataclass(slots=True)
class Effect:
    sort: Sort = Sort.UNCHANGED
    example: Source | None = None
    """A program that shows the sort, and the level at which it does."""
    level: str = ""
    changed_cases: list[str] = field(default_factory=list)
    fails_a_record: bool = False
    """Whether some case of the corpus crashes the mutant, or misses a recorded limit."""


class Probes:
    """The cases of a corpus and some generated programs, each with the lines of Mica that it reaches."""

    def __init__(self) -> None:
        self.real = Compiler(with_backend=True)
        self._probes: list[Probe] = []
        self._reaching: dict[tuple[str, int], list[Probe]] = defaultdict(list)

    def add(self, source: Source, case: Case | None = None, path: str = "") -> None:
        reached: set[tuple[str, int]] = set()
        folders = tuple(str(ROOT.joinpath(*package.split("."))) for package in PACKAGES)

        def on_line(frame: FrameType, *_: object) -> Any:
            reached.add((frame.f_code.co_filename, frame.f_lineno))
            return on_line

        program = parse(source.text)
        sys.settrace(lambda frame, *_: on_line if frame.f_code.co_filename.startswith(folders) else None)
        try:
            probe = Probe(source, program, dict(self.real.outputs(program)), case, path)
        finally:
            sys.settrace(None)
        self._probes.append(probe)
        for line in reached:
            self._reaching[line].append(probe)

    def effect_of(self, mutant: Mutant, seconds: float) -> Effect:
        """Tries every case that reaches the mutant's line, and generated programs for this much CPU time."""
        file = str(ROOT.joinpath(*mutant.module.split(".")).with_suffix(".py"))
        # A line that no program reaches may still run when its module is imported.
        probes = self._reaching.get((file, mutant.line)) or self._probes
        ordered = sorted(
            probes, key=lambda probe: (probe.case is None, probe.case and len(probe.source.text))
        )
        effect = with_mutant(mutant, lambda compiler: _effect(compiler, mutant, ordered, seconds))
        return effect or Effect(Sort.CRASHES, fails_a_record=True)


def _effect(compiler: Compiler, mutant: Mutant, probes: Sequence[Probe], seconds: float) -> Effect:
    effect, ranks = Effect(), list(Sort)
    levels = [MACHINE_LEVEL] if mutant.module.startswith(X86) else LEVELS
    changes = 0
    for probe in probes:
        has_loss = effect.sort in (Sort.LOSES, Sort.LENGTHENS)
        if has_loss and (effect.fails_a_record or not probe.case):
            break
        if seconds <= 0 or changes >= _CHANGES_WITHOUT_A_LOSS:
            break
        start = time.process_time()
        allow(_HANG_SECONDS)
        try:
            outputs = dict(compiler.outputs(probe.program, levels))
        except Exception:
            return Effect(
                Sort.CRASHES,
                probe.source,
                "",
                effect.changed_cases,
                bool(probe.case) or effect.fails_a_record,
            )
        sorts = {level: sort_of(probe.real[level], output) for level, output in outputs.items()}
        level = min(sorts, key=lambda each: ranks.index(sorts[each]))
        if ranks.index(sorts[level]) < ranks.index(effect.sort):
            effect.sort, effect.example, effect.level = sorts[level], probe.source, level
        if not probe.case:
            seconds -= time.process_time() - start
            changes += sorts[level] is not Sort.UNCHANGED
        elif sorts[level] is not Sort.UNCHANGED:
            effect.changed_cases.append(probe.path)
            effect.fails_a_record |= _misses_a_limit(probe.case, outputs)
    return effect


def _misses_a_limit(case: Case, outputs: Mapping[str, Output]) -> bool:
    minimums, maximums = case.minimums.get("mica", {}), case.maximums.get("mica", {})
    return any(
        any(output.counters[name] < least for name, least in minimums.get(level, {}).items())
        or any(output.measures.get(name, 0) > most for name, most in maximums.get(level, {}).items())
        for level, output in outputs.items()
    )


def allow(seconds: float) -> None:
    """The process is killed once it has used this much more CPU time."""
    signal.setitimer(signal.ITIMER_PROF, seconds)


def with_mutant(mutant: Mutant, work: Callable[[Compiler], Result]) -> Result | None:
    return with_sources(patched_sources([str(mutant)]), work)


def with_sources(sources: dict[str, str], work: Callable[[Compiler], Result]) -> Result | None:
    """Does the work in a copy of this process, with a changed build too. None if it crashes or hangs."""

    def child(sending: Connection) -> None:
        gc.freeze()
        resource.setrlimit(resource.RLIMIT_AS, (_MOST_BYTES, _MOST_BYTES))
        with_backend = any(module.startswith((X86, "mica.graph")) for module in sources)
        stale = (X86,) if all(module.startswith(X86) for module in sources) else PACKAGES
        for name in [name for name in sys.modules if name.startswith(stale)]:
            del sys.modules[name]
        replace_sources(sources)
        allow(2 * _HANG_SECONDS)
        try:
            sending.send(work(Compiler(with_backend)))
        except Exception:
            sending.send(None)

    receiving, sending = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=child, args=(sending,))
    process.start()
    sending.close()
    try:
        result: Result | None = receiving.recv()
    except EOFError:
        result = None
    process.join()
    return result
