"""A corpus case: a runnable program, then its record as TOML in comments."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TypeAlias

from fuzz.failure import Culprit, Kind, Signature
from fuzz.subject import Source, Subject

Minimums: TypeAlias = dict[str, dict[str, dict[str, int]]]
"""The least value of each counter, keyed by target, then level, then the counter's name."""


@dataclass(frozen=True, slots=True)
class RecordedRun:
    input: str
    output: str
    """What the program prints, with its volatile and atomic accesses in their places."""
    end: str


@dataclass(frozen=True, slots=True)
class KnownFailure:
    """A mark that excuses the ways in which a case fails with one version of one target."""

    reason: str
    signatures: tuple[Signature, ...]
    """Any other failure of the case is new. A mark without signatures excuses every failure."""
    version: str = ""
    """The version of the compiler that it holds for; empty for every version."""

    def holds_for(self, target: str, version: str) -> bool:
        targets = {signature.target for signature in self.signatures}
        return (not targets or target in targets) and self.version in ("", version)

    def covers(self, signature: Signature) -> bool:
        """Return whether the mark excuses a failure with this signature.

        Exceeding a recorded maximum is blamed on no pass, while `--against` blames a pass for the same loss.
        So a mark for the first also covers the second.
        """
        unblamed = Signature(Kind.WORSE_CODE, signature.target, Culprit(signature.target))
        is_that_loss = signature.kind is Kind.WORSE_CODE and unblamed in self.signatures
        # A mark that does not name a checker's complaint covers the checker's failure with any complaint.
        general = replace(signature, detail=signature.detail.partition("; ")[0])
        return (
            not self.signatures or signature in self.signatures or general in self.signatures or is_that_loss
        )


@dataclass(frozen=True, slots=True)
class Case:
    text: str
    """The program, without its record."""
    runs: tuple[RecordedRun, ...] = ()
    minimums: Minimums = field(default_factory=dict)
    passes: tuple[str, ...] = ()
    valid: bool = True
    """If false, the text must be refused with a diagnostic."""
    origin: str = ""
    seed: int | None = None
    faults: tuple[str, ...] = ()
    """The planted faults with which the case was found."""
    known: tuple[KnownFailure, ...] = ()
    neighbours: tuple[Source, ...] = ()
    """The programs that follow it in one build, if its failure needs them."""
    spelling: tuple[str, ...] = ()
    flags: tuple[tuple[str, str], ...] = ()
    maximums: Minimums = field(default_factory=dict)
    """The most that may be left in the code, keyed by target, level and measure."""
    waived: tuple[str, ...] = ()
    """The counters whose derived minimums the case need not meet."""
    emitted: tuple[tuple[str, str], ...] = ()
    """Pairs of a target's name and the source that was emitted for it. See `Source.emitted`."""

    @staticmethod
    def of(subject: Subject, origin: str = "", faults: tuple[str, ...] = ()) -> Case:
        """Makes a case that records the reference's outcomes, and has no minimums yet."""
        source = subject.source
        outcomes = ((source.inputs[index], subject.executions[index].outcome) for index in subject.conclusive)
        runs = tuple(RecordedRun(text, outcome.transcript(), outcome.ending()) for text, outcome in outcomes)
        return replace(Case.unrun(source, origin, faults), runs=runs, valid=subject.program is not None)

    @staticmethod
    def unrun(source: Source, origin: str = "", faults: tuple[str, ...] = ()) -> Case:
        """Makes a case without outcomes, and so without inputs."""
        return Case(
            source.text,
            passes=source.passes,
            origin=origin,
            seed=source.seed,
            faults=faults,
            neighbours=source.neighbours,
            spelling=source.spelling,
            flags=source.flags,
            emitted=source.emitted,
        )

    def with_runs(self, runs: tuple[RecordedRun, ...]) -> Case:
        """Emitted source holds the inputs and the lines of traps, so other runs make it out of date."""
        return self if runs == self.runs else replace(self, runs=runs, emitted=())

    def source(self, extra_inputs: tuple[str, ...] = ()) -> Source:
        """The recorded inputs come first. With no input at all, the program runs on an empty one."""
        inputs = tuple(dict.fromkeys((*(run.input for run in self.runs), *extra_inputs)))
        source = Source(
            self.text, inputs or ("",), self.passes, self.seed, self.neighbours, self.spelling, self.flags
        )
        has_new_inputs = not {run.input for run in self.runs} >= set(extra_inputs)
        return source if has_new_inputs else replace(source, emitted=self.emitted)
