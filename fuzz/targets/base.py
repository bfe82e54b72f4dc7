"""What the judge asks of a compiler."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from fuzz.checkout.build import Digests
from fuzz.failure import Cell, Culprit, Kind, Mismatch, Signature
from fuzz.subject import Source, Subject
from fuzz.targets.branch import Branch
from mica.outcome import Outcome


@dataclass(frozen=True, slots=True)
class Abort:
    """A build or a run that gave no result."""

    kind: Kind
    message: str
    detail: str = ""
    """The message without whatever changes from one program to the next."""
    culprit: Culprit | None = None
    """The guilty stage, if the abort itself shows it. Otherwise the judge asks the target's `blame`."""

    @staticmethod
    def hung_compiler(culprit: Culprit | None = None) -> "Abort":
        return Abort(Kind.HANG, "the compiler does not finish", "compiler", culprit)


class Unrun(NamedTuple):
    """Why a program that was built for another machine has no run."""

    flag: str
    """The drawn flag that chose the machine. It is empty for the level's own."""
    reason: str


@dataclass(slots=True)
class CellResult:
    cell: Cell
    runs: dict[int, Outcome | Abort] = field(default_factory=dict)
    """The result of each run, by the index of its input. Runs after an abort may be left out."""
    counters: Mapping[str, int] | None = None
    abort: Abort | None = None
    """What went wrong, if the build failed and so nothing was run."""
    reached: frozenset[int] = frozenset()
    """The numbers of the compiler's branches that the build took, if the target can tell."""
    unrun: Unrun | None = None

    @property
    def was_only_compiled(self) -> bool:
        return not self.runs and self.abort is None


@dataclass(frozen=True, slots=True)
class FailedBuild:
    """Several programs that were built together, and went wrong."""

    programs: tuple[Subject, ...]
    result: CellResult
    """What `run` would have given for `Subject.together(programs)`."""


TITLE = "The title for the tracker"
"""The text of the attachment with this title heads the report."""
LINK = "link"
"""The language of an attachment whose text is an address."""


@dataclass(frozen=True, slots=True)
class Attachment:
    """A titled piece of evidence in a bug report."""

    title: str
    text: str
    language: str = "text"
    """The language, as a Markdown code block names it, such as `diff` or `c`. It is empty for a sentence."""
    suffix: str = ""
    """With a suffix, the text is also saved beside the report, in a file whose name ends in it."""


@dataclass(slots=True)
class FurtherChecks:
    """The result of the checks that only a target itself can make."""

    mismatches: list[Mismatch] = field(default_factory=list)
    made: Counter[str] = field(default_factory=Counter)
    """How many checks of each sort were made, whether or not they failed."""


ByLevel: TypeAlias = dict[str, dict[str, int]]


class Comparison(ABC):
    """Compares the code that a target makes with an old build's, for `--against`."""

    old: str
    """The old build's name and version."""
    pinned: str = ""
    """A name that always means this old build, such as a commit's hash where `HEAD` was given."""
    silent_counters: frozenset[str] = frozenset()
    """The compared counters that neither build printed for the latest batch."""

    def prepare(self, batch: Sequence[Subject]) -> None:  # noqa: B027
        """Is told which programs are about to be judged, in case it is cheaper to measure them together."""

    @abstractmethod
    def differences(self, subject: Subject, results: Sequence[CellResult]) -> list[Mismatch] | None:
        """Returns a mismatch wherever these correct results have worse or better code than the old build's.

        Returns None if the old build cannot compile the program.
        """

    @abstractmethod
    def blame(self, subject: Subject, mismatch: Mismatch) -> Culprit: ...

    @abstractmethod
    def attachments(self, subject: Subject, mismatch: Mismatch) -> list[Attachment]: ...

    @abstractmethod
    def old_limits(self, subject: Subject, mismatch: Mismatch) -> tuple[ByLevel, ByLevel]:
        """The minimums and maximums that the old build meets, and that make the worse code fail as a case."""

    @property
    def live_cpu_seconds(self) -> float:
        return 0.0

    @abstractmethod
    def close(self) -> None: ...


class Target(ABC):
    """A compiler under test. One thread uses it at a time, and closes it at the end."""

    name: str
    version: str
    omitted_features: frozenset[str] = frozenset()
    """What the generator must leave out for this compiler."""
    counter_names: frozenset[str] = frozenset()
    """The compiler's counters, if they are known beforehand. A case that names another is then refused."""
    measure_names: frozenset[str] = frozenset()
    """The sorts of work that `left` counts."""
    can_screen: bool = False
    """Whether it has cheap cells, and so defines `screen` or `screen_batch`."""
    gains_little_from: frozenset[str] = frozenset()
    """Holds `nests` if it does little to loops, and `vectors` if it gets them as arrays.

    A campaign has few programs of a kind that all its targets name.
    """
    varied_percent: int = 25
    """The share of a campaign's programs that should be variations, if it has no branches to guide walks."""
    is_idle: bool = False
    """Whether the target tests a single pass, and that pass has not changed any program so far."""
    batch_size: int = 1
    """How many programs `run_batch` likes to get at once."""
    comparison: Comparison | None = None
    """The comparison with an old build. The judge sets it under `--against`."""
    waived: frozenset[str] = frozenset()
    """The counters for which no minimums are to be derived. The judge sets it under `--waive`."""

    def sources(self) -> dict[str, Digests]:
        """Digests of the Python source that its results depend on, besides the generator's.

        Each key names a part, such as the emitters, for the message that refuses to resume with another
        build.
        """
        return {}

    def draw(self, batch: Sequence[Source]) -> list[Source]:
        """Returns a campaign's new programs with the spellings and flags that it draws from their seeds."""
        return list(batch)

    @abstractmethod
    def cells(self, subject: Subject) -> list[Cell]:
        """Returns the cells for this program, cheapest first, or none if the target cannot take it."""

    def why_no_cells(self, subject: Subject) -> str | None:
        """Says why the target cannot take the program, in words that follow "not built by NAME, which"."""
        return None

    def why_untested(self, subject: Subject) -> str | None:
        """Says why passing this case would prove nothing, though the target can build it. Usually None."""
        return None

    @abstractmethod
    def run(self, subject: Subject, cells: Sequence[Cell], *, thorough: bool = False) -> list[CellResult]:
        """Build each cell and run it on the subject's conclusive inputs. A failing compiler raises nothing.

        A thorough run confirms a finding: it starts from a clean state, uses every self-check that the
        compiler has, and waits far longer before it calls anything a hang.
        """

    def run_batch(self, subjects: Sequence[Subject]) -> list[list[CellResult]]:
        """Runs each program in all its cells. The judge runs any program that fails here again, alone."""
        return [self.run(subject, self.cells(subject)) for subject in subjects]

    def failed_builds(self) -> list[FailedBuild]:
        """The shared builds that went wrong in the latest `run_batch` or `screen_batch`.

        The judge reports those that no single program explains. So a target that gives any must build a
        subject's neighbours with it in `run`.
        """
        return []

    def screen(self, subject: Subject) -> list[CellResult]:
        """The results of a few cells that cost far less than the matrix.

        A campaign screens extra programs in this way, and judges in the whole matrix any that fails.
        """
        return []

    def screen_batch(self, subjects: Sequence[Subject]) -> list[list[CellResult]]:
        """Takes the place of `screen` in a target that shares builds. Each program gets at most one cell."""
        return []

    def branches(self) -> Mapping[int, Branch]:
        """The branches of the compiler that its results can report as reached, by their numbers."""
        return {}

    def watch(self, lines: Sequence[str]) -> None:  # noqa: B027
        """Adds the changed lines of `--focus` to the branches. It is called before anything is built."""

    def reach(self, source: Source) -> frozenset[int]:
        """The branches that compiling the program takes. Nothing is run, so this costs less than `screen`."""
        return frozenset()

    def screen_near(self, subject: Subject, branch: Branch) -> list[CellResult]:
        """Does what `screen` does, in the cheapest cell that can reach this branch."""
        return self.screen(subject)

    def left(self, subject: Subject, level: str) -> Mapping[str, int] | None:
        """How much of each sort of work is left in the code, if it builds. A case's maximums bound these."""
        return None

    def further_checks(
        self, subject: Subject, results: Sequence[CellResult], wanted: Kind | None = None
    ) -> FurtherChecks:
        """Makes the target's own checks, on results in which the judge found nothing wrong.

        While a failure is being reproduced, `wanted` is its kind, and checks of other kinds may be skipped.
        """
        return FurtherChecks()

    def blame(self, subject: Subject, mismatch: Mismatch) -> Culprit:
        """Returns the pass or stage in which the failure first appears.

        It must be quick, since it is called for each shrink candidate that still fails.
        """
        return Culprit(self.name)

    def sources_to_store(self, subject: Subject, mismatches: Sequence[Mismatch]) -> dict[str, str]:
        """Returns the emitted sources that a case should keep when these mismatches are marked as known.

        Each key begins with the target's name, without a label such as `+trunk`. When the case is checked,
        the target finds them in `Source.emitted`.
        """
        return {}

    def identify(self, signature: Signature) -> str | None:
        """A name for the bug, if the target's own test has shown which it is, as a workaround can.

        Failures with one name are one finding, and are not shrunk once a case of that bug is marked as known.
        """
        return None

    def cures(self, subject: Subject, mismatch: Mismatch) -> Sequence[str]:
        """Returns the flags that each make a shrunk program right.

        Failures with different cures stay apart.
        """
        return ()

    def attachments(self, subject: Subject, mismatch: Mismatch) -> list[Attachment]:
        """Returns what the compiler's maintainers need besides the Mica program. It may build that again."""
        return []

    def quick_attachments(self, subject: Subject, mismatch: Mismatch) -> list[Attachment]:
        """The attachments that need no build, for a failure that is flaky or has run out of time."""
        return []

    @property
    def live_cpu_seconds(self) -> float:
        """CPU time of helper processes that have not been waited for yet, which `os.times` misses."""
        return 0.0

    def close(self) -> None:  # noqa: B027
        """End every helper process and remove every scratch file."""
