"""What a run of a program does, as far as anyone may observe it."""

from dataclasses import dataclass
from enum import StrEnum


class TrapKind(StrEnum):
    OVERFLOW = "overflow"
    DIVIDE = "divide"
    BOUNDS = "bounds"
    RANGE = "range"


class Limit(StrEnum):
    """What a run ran out of. Such a run has no outcome to compare."""

    TIME = "time"
    STACK = "stack"
    OUTPUT = "output"


@dataclass(frozen=True, slots=True)
class Trap:
    kind: TrapKind
    line: int


@dataclass(frozen=True, slots=True)
class Access:
    """A read or write of a volatile or atomic variable."""

    position: int
    """How many characters of output came before it."""
    is_write: bool
    variable: str
    """The name in lower case."""
    value: str
    """As `write` would print it, which makes all NaNs equal and keeps the zeros apart."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """A run ended normally if it has neither a trap nor a limit."""

    output: str
    accesses: tuple[Access, ...] = ()
    trap: Trap | None = None
    limit: Limit | None = None

    def transcript(self) -> str:
        """The output with each access in its place, as `<read port 3>` or `<write port 4>`."""
        pieces = []
        done = 0
        for access in self.accesses:
            verb = "write" if access.is_write else "read"
            pieces.append(f"{self.output[done : access.position]}<{verb} {access.variable} {access.value}>")
            done = access.position
        return "".join(pieces) + self.output[done:]

    def ending(self) -> str:
        if self.limit:
            return f"out of {self.limit}"
        return f"trap {self.trap.kind} at line {self.trap.line}" if self.trap else "normal end"
