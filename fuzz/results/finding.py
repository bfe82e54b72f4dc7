"""Findings and checked corpus cases, with all that a report shows of them."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from fuzz.corpus.case import Case
from fuzz.corpus.check import Status
from fuzz.failure import COMPARED, Cell, Failure, Kind, Signature
from fuzz.results.cause import Cause
from fuzz.targets.base import Attachment

FINDINGS = "findings"
UNEXAMINED = "unexamined"
"""The folders of a campaign that hold its findings, and the failing programs that it did not examine."""
TRACEBACK_TITLE = "The harness's traceback"


class Stage(StrEnum):
    """What has been done to the program that a report shows."""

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
    only_compiled: bool = False


@dataclass(frozen=True, slots=True)
class Evidence:
    """One failing program, and what was learned about its failure."""

    failure: Failure
    case: Case
    stage: Stage
    tokens: int
    input: str = ""
    """The input that shows the failure, or else the first input."""
    expected: str = ""
    """What the reference printed on that input and how it ended."""
    cells: tuple[CellOutcome, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    notes: tuple[str, ...] = ()
    unrecorded_inputs: tuple[str, ...] = ()
    """Inputs that the failure may need and the case does not record, so a report's command must give them."""
    cause: Cause | None = None
    """None until the failure has been examined to the end, unless its target can name the bug."""

    @property
    def slug(self) -> str:
        return self.failure.signature.slug

    @property
    def is_flaky(self) -> bool:
        return self.stage is Stage.FLAKY

    @property
    def is_checked_everywhere(self) -> bool:
        """Whether every cell is tested for this kind of failure.

        Minimums, claims and comparisons skip some.
        """
        return self.failure.signature.kind not in (Kind.BELOW_MINIMUM, Kind.BROKEN_CLAIM, *COMPARED)

    @property
    def has_traceback(self) -> bool:
        return any(attachment.title == TRACEBACK_TITLE for attachment in self.attachments)

    @property
    def files(self) -> list[Attachment]:
        """The attachments that are saved beside the report too."""
        return [attachment for attachment in self.attachments if attachment.suffix]

    @property
    def actual_outputs(self) -> dict[str, list[str]]:
        """Each wrong output, and the cells that gave it."""
        outputs: dict[str, list[str]] = {}
        for outcome in self.cells:
            if outcome.actual is not None:
                outputs.setdefault(outcome.actual, []).append(str(outcome.cell))
        return outputs


@dataclass(frozen=True, slots=True)
class Variant:
    """Another shrunk program of a finding."""

    evidence: Evidence
    corpus_case: Path | None = None


@dataclass(slots=True)
class Finding:
    """One bug, as far as triage can tell, and all the programs that showed it."""

    name: str
    """The name is unique in its campaign, and can be used as a file name."""
    evidence: Evidence
    case: Path
    report: Path
    count: int = 1
    """How many programs and corpus cases it stands for."""
    unshrunk: int = 0
    """How many of those were not examined. They share only its signature, and are saved in `UNEXAMINED`."""
    unexamined: tuple[str, ...] = ()
    """The names of the unexamined hits whose examination was begun or planned, and did not end."""
    corpus_cases: int = 0
    """How many of `count` are corpus cases."""
    known: str | None = None
    """The reason, if it is a known failure."""
    program: int | None = None
    """The index of the first generated program that showed it."""
    ancestor: str | None = None
    """If that program is a variation: the path of the case that it descends from, or a generated program."""
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    """The CPU time that the campaign had spent, apart from shrinking, when it first saw the failure."""
    shrink_cpu_seconds: float = 0.0
    variants: tuple[Variant, ...] = ()
    likely_same_as: tuple[str, ...] = ()
    """The names of other findings that may be the same bug. Such findings are listed next to each other."""

    @property
    def signature(self) -> Signature:
        return self.evidence.failure.signature

    def path_of(self, attachment: Attachment) -> Path:
        return self.report.with_name(self.report.stem + attachment.suffix)

    @property
    def programs(self) -> list[Evidence]:
        """Its own evidence, and then that of each variant."""
        return [self.evidence, *(each.evidence for each in self.variants)]

    @property
    def variant_cases(self) -> list[tuple[Path, Evidence]]:
        """Each variant with its file beside the report."""
        numbered = enumerate(self.programs[1:], 2)
        return [
            (self.report.with_name(f"{self.report.stem}.{number}.mica"), each) for number, each in numbered
        ]

    @property
    def cases(self) -> list[Path]:
        """Its case and those of its variants, each in the corpus if it has entered that."""
        copies = zip(self.variants, self.variant_cases, strict=True)
        return [self.case, *(variant.corpus_case or copy for variant, (copy, _) in copies)]

    @property
    def is_gain(self) -> bool:
        """Whether it is better code than an old build's, which is reported and fails nothing."""
        return self.signature.kind is Kind.BETTER_CODE

    @property
    def is_new(self) -> bool:
        return self.known is None and not self.is_gain

    @property
    def flaky(self) -> bool:
        return self.evidence.is_flaky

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
    """Why it failed, is invalid or was skipped."""
    evidence: Evidence | None = None
    """Present if the case fails, whether or not the failure is known."""
    causes: tuple[Cause, ...] = ()
    """A cause for each way in which a compiler fails on it. A case with a stale record has none."""
    reason: str = ""
    """Why it may fail, if it is a known failure."""
