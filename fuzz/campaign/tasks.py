"""What the coordinator asks of a worker, and what comes back. Workers write no file of the campaign's."""

from dataclasses import dataclass, field
from typing import Protocol, TypeAlias

from fuzz.campaign.state import Hit
from fuzz.corpus.case import Case
from fuzz.failure import Failure
from fuzz.guide.choice import Guide
from fuzz.guide.survey import Reach
from fuzz.results.cause import Cause
from fuzz.results.finding import CheckedCase, Evidence
from fuzz.results.shard import Shard
from fuzz.results.tally import Tally
from fuzz.subject import Source


@dataclass(frozen=True, slots=True)
class CheckCase:
    path: str
    content: bytes | None = field(default=None, compare=False)
    """The file's bytes, for a worker that may not see the coordinator's files."""


@dataclass(frozen=True, slots=True)
class Survey:
    """Asks which of the compiler's branches some of the parents reach."""

    first: int
    """The index of the first of them among the campaign's parents."""
    sources: tuple[Source, ...] = field(compare=False)


@dataclass(frozen=True, slots=True)
class JudgeBatch:
    shard: Shard
    positions: range
    keep: bool = False
    guide: Guide = field(default=Guide(), compare=False)


@dataclass(frozen=True, slots=True)
class Describe:
    """Asks for the text of a program that ends every worker which judges it, so that it can be reported."""

    shard: Shard
    position: int
    failure: Failure
    guide: Guide = field(default=Guide(), compare=False)


@dataclass(frozen=True, slots=True)
class Shrink:
    name: str
    seed: int
    source: Source
    first: Evidence = field(compare=False)
    seconds: float
    """The limit for confirming the failure, shrinking it and gathering its evidence."""
    known: tuple[Cause, ...] = field(default=(), compare=False)
    reported: tuple[Cause, ...] = field(default=(), compare=False)
    """The causes of the earlier new failures. A failure that joins one of them needs no report of its own."""


Task: TypeAlias = CheckCase | Survey | JudgeBatch | Describe | Shrink


@dataclass(slots=True)
class Batch:
    positions: range
    tally: Tally = field(default_factory=Tally)
    hits: list[Hit] = field(default_factory=list)
    kept: list[Case] = field(default_factory=list)


Result: TypeAlias = CheckedCase | list[Reach] | Batch | Evidence


@dataclass(frozen=True, slots=True)
class Done:
    task: Task
    result: Result
    cpu_seconds: float


@dataclass(frozen=True, slots=True)
class Improved:
    """A shrink that is still running has found a smaller program."""

    name: str
    evidence: Evidence


@dataclass(frozen=True, slots=True)
class Lost:
    """The worker died, or was killed for passing a limit."""

    task: Task
    reason: str
    hung: bool = False
    refused: bool = False
    """Whether the worker raised `SetupError`, because a target or the machine does not work."""
    from_outside: bool = False
    """Whether something else ended the worker, such as a person or the kernel when memory runs out."""


Event: TypeAlias = Done | Improved | Lost


class Workers(Protocol):
    """A campaign's workers. Every task that is submitted to them ends in one `Done` or one `Lost`."""

    remote: bool

    @property
    def slots(self) -> int:
        """How many tasks the workers should have at once."""

    @property
    def cpu_seconds(self) -> float:
        """The CPU time so far of all the workers, and of the processes that they started."""

    @property
    def peak_bytes(self) -> int: ...

    def submit(self, task: Task) -> None: ...

    def wait(self, seconds: float) -> list[Event]:
        """Returns as soon as something has happened. Raises `SetupError` if no worker can go on."""

    def close(self) -> None: ...
