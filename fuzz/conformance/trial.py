"""Builds the programs with a target file's emitter and commands, up to the first that goes wrong."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from fuzz.conformance.programs import Program, programs
from fuzz.emit import EmitterFailed, emit, lowered
from fuzz.emit.flat import Access, Define, Guard
from fuzz.errors import SetupError
from fuzz.failure import Cell, Mismatch
from fuzz.subject import Subject
from fuzz.targets.difference import wrong_behaviour
from fuzz.targets.external.description import Description
from fuzz.targets.external.results import result_of
from fuzz.targets.external.target import ExternalTarget
from fuzz.targets.external.toolchain import time_scale
from mica.syntax.lexer import scan
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Statement

_HEADER = "From mica-fuzz conform"
"""`gen`, `emit` and bug reports begin a program with a comment, so the trial does too."""


@dataclass(slots=True)
class Fault:
    """What went wrong with one program, or with several in one file."""

    message: str
    printed: str = ""
    """What the compiler or the program wrote to standard error."""
    source: str = ""
    mismatch: Mismatch | None = None
    """None if the emitter itself failed."""


@dataclass(slots=True)
class Conformance:
    passed: Counter[str] = field(default_factory=Counter)
    """How many programs of each topic were right."""
    skipped: int = 0
    """The programs with a feature that the target omits, and those that meet a bug that it lists."""
    failed: Program | None = None
    fault: Fault | None = None
    constructs: list[str] = field(default_factory=list)
    """The constructs of the failed program that no program before it has."""
    saved: Path | None = None
    commands: str = ""


def conform(description: Description) -> Conformance:
    """Try the emitter on each program, up to the first that goes wrong. Raises `SetupError`.

    The target's usual start-up proof is skipped, because an unfinished emitter would fail it.
    """
    trial, result, passed = _Trial(description), Conformance(), list[Program]()
    remaining = programs(description.omit)
    # The first goes alone, since an emitter may print one program before it can print several.
    while group := list(islice(remaining, description.batch if passed else 1)):
        taken = [each for each in group if trial.takes(each.subject)]
        right, result.failed, result.fault = trial.first_fault(taken) if taken else ([], None, None)
        passed += right
        result.passed.update(each.topic for each in right)
        if result.failed and result.fault:
            seen = {name for each in passed for name in trial.constructs(each.subject)}
            # The emitter may have failed while the program was being lowered.
            with suppress(EmitterFailed):
                result.constructs = [
                    each for each in trial.constructs(result.failed.subject) if each not in seen
                ]
            result.saved, result.commands = trial.save(result.fault.source), trial.commands()
            break
        result.skipped += len(group) - len(right)
    return result


class _Trial:
    def __init__(self, description: Description) -> None:
        self._target = ExternalTarget(description)
        self._toolchain, self._emitter = self._target.toolchain, description.emitter
        level = next((each for each in description.levels if each not in description.compile_only), None)
        if level is None:
            raise SetupError(f"target {description.name} has no level that runs its programs")
        self._words: set[str] = set()
        self._cell = Cell(description.name, description.name, level)

    def takes(self, subject: Subject) -> bool:
        return bool(self._target.cells(subject))

    def first_fault(self, group: Sequence[Program]) -> tuple[Sequence[Program], Program | None, Fault | None]:
        """Return the programs that are right, then the first that is not, and what is wrong with it."""
        together = Subject.together([each.subject for each in group])
        shared = self._fault(together) if len(group) > 1 else None
        right = []
        for program in group:
            must_go_alone = self._is_new(program.subject) or shared or len(group) == 1
            fault = self._fault(program.subject) if must_go_alone else None
            if fault is None:
                right.append(program)
            elif not self._is_listed_bug(program.subject, fault):
                return right, program, fault
        if shared is None or len(right) < len(group):
            return right, None, None
        return right, Program("batches", "several programs in one file", together), shared

    def _is_new(self, subject: Subject) -> bool:
        """Whether the program has a keyword, a name or a kind of trap that no earlier one had.

        An emitter may print a single program in another way than a batch, and bug reports use that form.
        Building every program alone would take many times as long, so only the new ones are.
        """
        words = {token.lower() for token in scan(subject.text)[0] if token.isidentifier()}
        words |= {f"trap {outcome.trap.kind}" for outcome in subject.outcomes if outcome.trap}
        words |= {"several runs"} if len(subject.inputs) > 1 else set()
        is_new = not words <= self._words
        self._words |= words
        return is_new

    def _is_listed_bug(self, subject: Subject, fault: Fault) -> bool:
        """Whether a [[bug]] of the target file shows the compiler to be at fault, and not the emitter."""
        names = [bug.name for bug in self._toolchain.description.bugs]
        return bool(names and fault.mismatch and self._target.blame(subject, fault.mismatch).name in names)

    def _fault(self, subject: Subject) -> Fault | None:
        try:
            source = emit(subject, self._emitter, _HEADER)
        except EmitterFailed as error:
            return Fault(str(error))
        scale, count = time_scale(subject.programs), len(subject.programs)
        attempt = self._toolchain.attempt(
            source, self._cell.level, scale=scale, programs=count, thorough=True
        )
        result = result_of(subject, self._cell, attempt)
        printed = attempt.last.errors + ("" if attempt.run else attempt.build.output)
        if (mismatch := next(wrong_behaviour(subject, [result]), None)) is None:
            return None
        text = "" if mismatch.run is None else subject.inputs[mismatch.run]
        given = f"on input {text!r}, " if text else ""
        return Fault(given + mismatch.message, printed, source, mismatch)

    def constructs(self, subject: Subject) -> list[str]:
        """The statements and operations that the emitter is given, in the words of docs/emitters.md."""
        found: list[Statement | Expression] = []
        for routine in lowered(subject, self._emitter).routines:
            found += *walk.statements(routine.body), *walk.expressions_in(routine.body)
        return list(dict.fromkeys(map(_construct, found)))

    def save(self, source: str) -> Path | None:
        if not source:
            return None
        saved = Path(tempfile.mkdtemp(prefix="mica-fuzz-conform-"), self._toolchain.source_name)
        saved.write_text(source, encoding="utf-8")
        return saved

    def commands(self) -> str:
        return self._toolchain.script(self._cell.level)


def _construct(node: Statement | Expression) -> str:
    match node:
        case nodes.Binary():
            return f"Binary {node.operator} on {node.left.type}"
        case nodes.Unary():
            return f"Unary {node.function} on {node.operand.type}"
        case nodes.Convert():
            return f"Convert from {node.operand.type} to {node.type}"
        case nodes.Literal():
            return f"Literal of {node.type}"
        case Access() | Define() | Guard():
            return type(node).__bases__[0].__name__
    return type(node).__name__
