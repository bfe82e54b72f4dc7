"""A failure with all that a report shows of it."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from fuzz.corpus.case import Case
from fuzz.corpus.check import Status
from fuzz.failure import Cell, Failure, Signature
from fuzz.targets.base import Attachment


class Stage(StrEnum):
    UNSHRUNK = "not shrunk yet"
    PARTLY_SHRUNK = "partly shrunk"
    SHRUNK = "shrunk"
    WHOLE = "kept whole"
    FLAKY = "flaky"
    CORPUS = "corpus case"


@dataclass(frozen=True, slots=True)
class CellOutcome:
    cell: Cell
    problem: str | None
    """None if the cell did all that it should."""
    actual: str | None = None
    """What it printed on the shown input and how it ended, if that was wrong."""


@dataclass(frozen=True, slots=True)
class Evidence:
    failure: Failure
    case: Case
    stage: Stage
    tokens: int
    input: str = ""
    """The one that shows the failure, or else the first."""
    expected: str = ""
    """What the reference printed on that input and how it ended."""
    cells: tuple[CellOutcome, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    notes: tuple[str, ...] = ()
    unrecorded_inputs: tuple[str, ...] = ()
    """Those that the case cannot hold, since their outcomes are not known."""
    skeleton: str | None = None
    """Equal for two programs that differ only in names and literals. Only a final text has one.

    If the target can name the bug, it is that name instead, from the start.
    """
    constructs: tuple[str, ...] | None = None
    """What a final program needs of the language. None if the failure may lie in its text."""

    @property
    def actual_outputs(self) -> dict[str, list[str]]:
        """Each wrong output, and the cells that gave it."""
        outputs: dict[str, list[str]] = {}
        for outcome in self.cells:
            if outcome.actual is not None:
                outputs.setdefault(outcome.actual, []).append(str(outcome.cell))
        return outputs


@dataclass(slots=True)
class Finding:
    """One bug, as far as triage can tell, and all the programs that showed it."""

    name: str
    """Unique in its campaign, and fit to be a file's name."""
    evidence: Evidence
    case: Path
    report: Path
    count: int = 1
    """How many programs and corpus cases it stands for."""
    unshrunk: int = 0
    """How many of those were only counted, and share no more than its signature."""
    known: str | None = None
    """The reason, if it is a known failure."""
    program: int | None = None
    """The index of the first generated program that showed it."""
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    """What the campaign had spent, apart from shrinking, when it was first found."""
    shrink_cpu_seconds: float = 0.0
    variants: tuple[Evidence, ...] = ()
    """Its other shrunk programs. They are shown, since one of them may be another bug after all."""
    likely_same_as: tuple[str, ...] = ()
    """The names of other findings that may be the same bug. Such findings are listed next to each other."""

    @property
    def signature(self) -> Signature:
        return self.evidence.failure.signature

    @property
    def flaky(self) -> bool:
        return self.evidence.stage is Stage.FLAKY

    @property
    def title(self) -> str:
        title = str(self.signature)
        return title[0].upper() + title[1:] + (" [flaky]" if self.flaky else "")


@dataclass(frozen=True, slots=True)
class CheckedCase:
    path: str
    status: Status | None = None
    """None until it has been checked."""
    problems: tuple[str, ...] = ()
    evidence: Evidence | None = None
    """If it fails, whether or not that is known."""
    signatures: tuple[Signature, ...] = ()
    """Every way in which it fails."""
