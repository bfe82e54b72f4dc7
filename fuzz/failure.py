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


_WRONG_RUNS = (Kind.WRONG_OUTPUT, Kind.WRONG_TRAP, Kind.RUN_CRASH, Kind.HANG)


@dataclass(frozen=True, slots=True)
class Cell:
    """One way to build a program."""

    target: str
    backend: str
    """The target's name again, if it has only one."""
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
        return f"{self.kind} in {self.culprit.name}" + (f" ({self.detail})" if self.detail else "")

    @property
    def slug(self) -> str:
        """How the names of its files begin."""
        return "-".join(re.findall("[a-z0-9]+", f"{self.kind} {self.culprit.name}".lower()))[:60]

    @property
    def family(self) -> "Signature":
        """The same for all that wrong code does by chance: print something else, trap, die or hang."""
        return replace(self, kind=Kind.WRONG_OUTPUT) if self.kind in _WRONG_RUNS else self


@dataclass(frozen=True, slots=True)
class Failure:
    signature: Signature
    witness: Mismatch
    """The cheapest cell that shows it. It goes on failing throughout shrinking."""
    cells: tuple[Cell, ...]
    """All the cells that show it."""
