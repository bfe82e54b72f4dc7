"""The public Python interface, which docs/python.md describes. Only `fuzz.emitters` is public too."""

import operator
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import fuzz.generate
import fuzz.shrink
from fuzz.errors import SetupError
from fuzz.failure import Cell, Culprit, Failure, Kind, Mismatch, Signature
from fuzz.generate.profile_file import load_profile
from fuzz.generate.strategies import programs
from fuzz.judge.judge import Judge
from fuzz.subject import CORPUS_STEPS, Source, Subject
from fuzz.targets.base import Abort, Attachment, CellResult, FailedBuild, FurtherChecks, Target, Unrun
from mica.outcome import Access, Limit, Outcome, Trap, TrapKind
from mica.syntax.errors import CompileError

__all__ = [
    "Abort",
    "Access",
    "Attachment",
    "Cell",
    "CellResult",
    "CompileError",
    "Culprit",
    "FailedBuild",
    "Failure",
    "FurtherChecks",
    "Judge",
    "Kind",
    "Limit",
    "Mismatch",
    "Outcome",
    "SetupError",
    "Signature",
    "Subject",
    "Target",
    "Trap",
    "TrapKind",
    "Unrun",
    "check",
    "generate",
    "load",
    "programs",
    "shrink",
]


def generate(seed: int, *, size: int | None = None, profile: str | None = None) -> Subject:
    """The program that `mica-fuzz gen` gives for the same seed, size and profile."""
    return fuzz.generate.generate(operator.index(seed), load_profile(profile).sized(size))


def load(text: str, inputs: Iterable[str] = ("",)) -> Subject:
    """A program of your own, with standard input for each of its runs. Raises `CompileError`."""
    runs = (inputs,) if isinstance(inputs, str) else tuple(inputs)
    if not all(isinstance(each, str) for each in (text, *runs)):
        raise TypeError('load takes the text of a program and a list of strings, as in load(text, ["3 4"])')
    return Subject.parse(Source(text, runs or ("",)), CORPUS_STEPS)


def check(
    subject: Subject, *, targets: Sequence[str | Path | Target] = ("mica",), faults: Sequence[str] = ()
) -> list[Failure]:
    """The failures in the whole matrix. This starts the compilers anew: for many programs, keep a `Judge`."""
    with Judge(targets, faults) as judge:
        return judge.check(subject)


def shrink(
    subject: Subject, still_fails: Callable[[Subject], object], *, time_limit: float | None = None
) -> Subject:
    """The smallest program found for which `still_fails` is true."""
    if not still_fails(subject):
        raise ValueError("the program does not fail, so there is nothing to shrink")
    return fuzz.shrink.shrink(
        subject, [lambda candidate: bool(still_fails(candidate))], time_limit=time_limit
    ).subject
