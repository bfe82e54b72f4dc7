"""A campaign's state, which the journal stores. A change to these classes needs a new journal format."""

from dataclasses import dataclass, field
from enum import StrEnum

from fuzz.campaign.plan import Bounds
from fuzz.corpus.check import Status
from fuzz.failure import Kind, Signature
from fuzz.guide.parents import Parent
from fuzz.results.cause import Cause
from fuzz.results.finding import CheckedCase, Evidence
from fuzz.results.identity import Identity
from fuzz.results.shard import Shard
from fuzz.results.tally import Tally, Usage
from fuzz.results.timeline import Moment
from fuzz.subject import Source


@dataclass(slots=True)
class Spans:
    """The positions of the programs that are done. Batches end almost in order, so a few spans hold them."""

    spans: list[tuple[int, int]] = field(default_factory=list)
    """The spans are half open and sorted, and neither overlap nor touch."""

    def add(self, added: range) -> None:
        joined: list[tuple[int, int]] = []
        for start, stop in sorted([*self.spans, (added.start, added.stop)]):
            if joined and start < joined[-1][1]:
                raise ValueError(f"program {start} would be counted twice")
            if joined and start == joined[-1][1]:
                start = joined.pop()[0]
            joined.append((start, stop))
        self.spans = joined

    @property
    def count(self) -> int:
        return sum(stop - start for start, stop in self.spans)

    @property
    def frontier(self) -> int:
        """The first position that is not done."""
        return self.spans[0][1] if self.spans and self.spans[0][0] == 0 else 0

    @property
    def end(self) -> int:
        """The position after the last one that is done."""
        return self.spans[-1][1] if self.spans else 0

    def gaps(self) -> list[range]:
        stops = [0, *(stop for _, stop in self.spans)]
        return [
            range(stop, start) for stop, (start, _) in zip(stops, self.spans, strict=False) if stop < start
        ]


@dataclass(slots=True)
class Totals:
    """The campaign's totals. They are saved with each batch, so they must not grow with the programs."""

    identity: Identity
    shards: tuple[Shard, ...]
    started: str
    bounds: Bounds = field(default_factory=Bounds)
    done: Spans = field(default_factory=Spans)
    tally: Tally = field(default_factory=Tally)
    usage: Usage = field(default_factory=Usage)
    generating_seconds: float = 0.0
    """The time spent on new programs, which `--time` bounds."""
    group_sizes: dict[str, int] = field(default_factory=dict)
    """The number of ranked hits with each signature, whether they were examined or not."""
    merged: bool = False
    finished: bool = False
    deadline_reached: bool = False
    """Whether `--deadline` ended the latest `run` command while work was left."""


class Step(StrEnum):
    """How far triage has come with a hit."""

    WAITING = "waiting"
    """The hit is not ranked yet, since the corpus, an earlier program or an earlier hit is not done."""
    CHOSEN = "chosen"
    """The hit is to be examined: confirmed and shrunk, and its cause found."""
    FINAL = "final"
    """The hit has been examined, or cannot be."""


@dataclass(slots=True)
class Hit:
    """One failure of one generated program."""

    program: int
    position: int
    """The program's number within its shard."""
    seed: int
    ordinal: int
    """The hit's number among the failures of its program."""
    source: Source
    first: Evidence
    """The failure as first seen. Shrinking always starts here, so an interruption changes nothing."""
    harness: bool = False
    """Whether it is a harness error. Such a hit is not shrunk, and never enters the corpus."""
    step: Step = Step.WAITING
    rank: int = 0
    """The hit's number among those of its signature."""
    repeats: int = 0
    """How many other hits proved to have the same cause. They were dropped, and this hit stands for them."""
    by_signature: bool = False
    """Whether the hit comes from an older journal, in which it got its cause from its signature alone."""
    best: Evidence | None = None
    corpus_case: str | None = None
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    shrink_cpu_seconds: float = 0.0
    ancestor: str | None = None
    """If the program is a variation, the case or the generated program that it descends from."""

    @property
    def signature(self) -> Signature:
        return self.first.failure.signature

    @property
    def is_gain(self) -> bool:
        return self.signature.kind is Kind.BETTER_CODE

    @property
    def group(self) -> str:
        return f"{self.signature.target}: {self.signature}"

    @property
    def name(self) -> str:
        return self._named(self.first)

    @property
    def finding_name(self) -> str:
        """The name of its files.

        It may differ from `name`, since shrinking can move the blame to another pass.
        """
        return self._named(self.evidence)

    def _named(self, evidence: Evidence) -> str:
        return f"{evidence.slug}-{self.seed}" + (f"-{self.ordinal}" if self.ordinal else "")

    @property
    def evidence(self) -> Evidence:
        return self.best or self.first

    @property
    def cause(self) -> Cause | None:
        """None unless the hit has been examined to the end."""
        return self.evidence.cause if self.step is Step.FINAL else None


def in_order(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (hit.program, hit.ordinal, hit.seed))


@dataclass(slots=True)
class Contents:
    """All that a journal holds."""

    totals: Totals
    hits: list[Hit]
    cases: list[CheckedCase]
    timeline: list[Moment]
    parents: list[Parent] = field(default_factory=list)
    """The programs to vary. They are fixed at the start, so that later edits of the corpus change nothing."""
    explored: frozenset[int] = frozenset()
    """The branches that the corpus listed as already searched when the campaign started."""

    @property
    def unchecked(self) -> list[str]:
        """The paths of the corpus cases that have no result yet."""
        return [case.path for case in self.cases if case.status is None]

    @property
    def known_causes(self) -> list[Cause]:
        """The causes of the marked cases, as they fail with today's compilers."""
        return [cause for case in self.cases if case.status is Status.KNOWN for cause in case.causes]

    def drop(self, hits: list[Hit]) -> None:
        gone = set(map(id, hits))
        self.hits = [hit for hit in self.hits if id(hit) not in gone]
