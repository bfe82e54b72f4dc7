"""A corpus case: a runnable program, then its record as TOML in comments."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeAlias

from fuzz.failure import Signature
from fuzz.subject import Source, Subject

Minimums: TypeAlias = dict[str, dict[str, dict[str, int]]]
"""By target, level and counter."""


@dataclass(frozen=True, slots=True)
class RecordedRun:
    input: str
    output: str
    """With the volatile and atomic accesses in their places."""
    end: str


@dataclass(frozen=True, slots=True)
class KnownFailure:
    reason: str
    signatures: tuple[Signature, ...]
    """How the case fails. Any other failure of it is new."""
    version: str = ""
    """The version of the compiler that it holds for; empty for every version."""


@dataclass(frozen=True, slots=True)
class Case:
    text: str
    """The program alone."""
    runs: tuple[RecordedRun, ...] = ()
    minimums: Minimums = field(default_factory=dict)
    passes: tuple[str, ...] = ()
    valid: bool = True
    """If not, the text must be refused with a diagnostic."""
    origin: str = ""
    seed: int | None = None
    faults: tuple[str, ...] = ()
    """The planted faults that it came from."""
    known: KnownFailure | None = None

    @staticmethod
    def of(subject: Subject, origin: str = "", faults: tuple[str, ...] = ()) -> Case:
        """With the reference's outcomes, and no minimums yet."""
        source = subject.source
        outcomes = ((source.inputs[index], subject.executions[index].outcome) for index in subject.conclusive)
        runs = tuple(RecordedRun(text, outcome.transcript(), outcome.ending()) for text, outcome in outcomes)
        valid = subject.program is not None
        return Case(source.text, runs, {}, source.passes, valid, origin, source.seed, faults)

    def source(self, extra_inputs: tuple[str, ...] = ()) -> Source:
        """The recorded inputs come first. With no input at all, the program runs on an empty one."""
        inputs = tuple(dict.fromkeys((*(run.input for run in self.runs), *extra_inputs)))
        return Source(self.text, inputs or ("",), self.passes, self.seed)
