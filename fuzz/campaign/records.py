"""What the journal holds. A change to these, or to what they contain, needs a new journal format."""

from dataclasses import dataclass, field
from enum import StrEnum

from fuzz.campaign.plan import Bounds
from fuzz.campaign.spans import Spans
from fuzz.failure import Signature
from fuzz.report.finding import Evidence
from fuzz.report.overview import Setting, Share, Usage
from fuzz.report.tally import Tally
from fuzz.subject import Source


@dataclass(slots=True)
class Ledger:
    """The campaign's totals. It is rewritten with each batch, so its size does not depend on their number."""

    setting: Setting
    shares: tuple[Share, ...]
    started: str
    bounds: Bounds = field(default_factory=Bounds)
    done: Spans = field(default_factory=Spans)
    tally: Tally = field(default_factory=Tally)
    usage: Usage = field(default_factory=Usage)
    generating_seconds: float = 0.0
    """What `--time` bounds."""
    group_sizes: dict[str, int] = field(default_factory=dict)
    """The number of ranked hits with each signature, whether they were chosen or only counted."""
    merged: bool = False
    finished: bool = False


class Step(StrEnum):
    WAITING = "waiting"
    """Not ranked yet, since an earlier program is still being judged."""
    CHOSEN = "chosen"
    FINAL = "final"


@dataclass(slots=True)
class Hit:
    """One failure of one generated program."""

    program: int
    position: int
    """The program's number within its shard."""
    seed: int
    ordinal: int
    """Among the failures of that program."""
    source: Source
    first: Evidence
    """Shrinking always starts from here, so that an interruption does not change where it ends."""
    harness: bool = False
    """If so it was the harness that failed, and judging the program again would only repeat that."""
    step: Step = Step.WAITING
    best: Evidence | None = None
    corpus_case: str | None = None
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    shrink_cpu_seconds: float = 0.0

    @property
    def signature(self) -> Signature:
        return self.first.failure.signature

    @property
    def group(self) -> str:
        return f"{self.signature.target}: {self.signature}"

    @property
    def name(self) -> str:
        return f"{self.signature.slug}-{self.seed}" + (f"-{self.ordinal}" if self.ordinal else "")

    @property
    def evidence(self) -> Evidence:
        return self.best or self.first
