"""The ways in which a compiler can fail, and the signature that tells one failure from another."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum


class Kind(StrEnum):
    WRONG_OUTPUT = "wrong output"
    WRONG_TRAP = "wrong trap"
    COMPILER_CRASH = "compiler crash"
    WRONG_DIAGNOSTIC = "wrong diagnostic"
    """A valid program was refused, or an invalid one was accepted or refused without a place."""
    INVALID_IR = "invalid IR"
    RUN_CRASH = "run crash"
    HANG = "hang"
    BELOW_MINIMUM = "counter below its minimum"
    COUNTERS_DISAGREE = "counters disagree"
    BROKEN_CLAIM = "broken claim"
    """A run contradicts something that the compiler believes about the program, such as a range."""
    WORSE_CODE = "worse code"
    """More is left in the code than an old build leaves, or than a case's recorded maximum."""
    BETTER_CODE = "better code"
    """A gain over an old build. It is shrunk and reported as a failure is, but fails nothing."""
    HARNESS_ERROR = "harness error"
    """The fault is mica-fuzz's own: it raised an exception, or a program repeatedly ended its worker."""


COMPARED = (Kind.WORSE_CODE, Kind.BETTER_CODE)
_WRONG_RUNS = (Kind.WRONG_OUTPUT, Kind.WRONG_TRAP, Kind.RUN_CRASH, Kind.HANG)


@dataclass(frozen=True, slots=True)
class Cell:
    """One way to build a program: a backend of a target, at one level of optimization."""

    target: str
    backend: str
    """A target with only one backend gives its own name here."""
    level: str
    """Cells of one target at one level must agree on their counters."""

    def __str__(self) -> str:
        return f"{self.backend}-{self.level}"


@dataclass(frozen=True, slots=True)
class Mismatch:
    """One thing that is wrong in one cell."""

    kind: Kind
    cell: Cell
    message: str
    """One line that says what differs, and by how much."""
    detail: str = ""
    """What tells failures of one kind apart and survives shrinking: a counter, or the site of a crash."""
    run: int | None = None
    """The index of the input, if a run shows it."""


@dataclass(frozen=True, slots=True)
class Culprit:
    """The first stage at which a failure appears."""

    name: str
    """A pass, or words such as `front end` or `x86 backend`."""
    is_pass: bool = False


@dataclass(frozen=True, slots=True)
class Signature:
    """Findings are grouped by this, and shrinking keeps it."""

    kind: Kind
    target: str
    culprit: Culprit
    detail: str = ""

    def __str__(self) -> str:
        return self.headline + (f" ({self.detail})" if self.detail else "")

    @property
    def headline(self) -> str:
        """The kind and the culprit, in words."""
        return self.kind.value if self.kind is Kind.HARNESS_ERROR else f"{self.kind} in {self.culprit.name}"

    @property
    def slug(self) -> str:
        """The start of the file names of its case and its report."""
        return "-".join(re.findall("[a-z0-9]+", self.headline.replace(" in ", " ", 1).lower()))[:60].rstrip(
            "-"
        )

    @property
    def family(self) -> "Signature":
        """The signature with all wrong runs as one kind. Chance decides whether bad code traps or hangs."""
        return replace(self, kind=Kind.WRONG_OUTPUT) if self.kind in _WRONG_RUNS else self


@dataclass(frozen=True, slots=True)
class Failure:
    signature: Signature
    witness: Mismatch
    """The mismatch in the cheapest cell that shows the failure. Shrinking keeps that cell failing."""
    cells: tuple[Cell, ...]
    """All the cells that show the failure."""
