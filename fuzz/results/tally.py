"""What was tested, as sums. They are whole numbers, so the order in which they are added does not matter."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, fields

from fuzz.failure import Cell
from fuzz.generate.kernels.expressions import shape_count
from fuzz.text.quantities import ratio


def cell_key(cell: Cell) -> str:
    """Returns a cell as a string, since JSON takes no other keys."""
    return f"{cell.target}\t{cell.backend}\t{cell.level}"


@dataclass(slots=True)
class Branches:
    """The optimizer's branches, or with `--focus` those on the changed lines."""

    total: int = 0
    """How many branches there are. It is zero until a target has reported them."""
    unreached: list[str] = field(default_factory=list)
    """A description of each that no case, program or variation has reached."""

    def add(self, other: Branches) -> None:
        if other.total:
            mine = set(self.unreached if self.total else other.unreached)
            self.total, self.unreached = other.total, [each for each in other.unreached if each in mine]


@dataclass(slots=True)
class Tally:
    programs: int = 0
    statements: int = 0
    executed_statements: int = 0
    """The statements that some input reached."""
    tokens: int = 0
    cells: int = 0
    runs: int = 0
    """The runs of compiled code: one for each input in each cell."""
    inconclusive: int = 0
    """Programs with an input on which the reference ran out of steps."""
    trapped: int = 0
    """Programs with an input that traps."""
    failing: int = 0
    """Programs that failed, or whose damaged text did."""
    cut_short: int = 0
    """Programs that missed cells because others in their batch hang.

    One that missed every cell is not among `programs`.
    """
    with_pass_order: int = 0
    with_minimums: int = 0
    damaged_texts: int = 0
    invalid_texts: int = 0
    """Texts that a generator wrote and threw away, because they were not valid Mica."""
    trap_kinds: Counter[str] = field(default_factory=Counter)
    """The number of inputs that end in each kind of trap."""
    trap_lateness: int = 0
    """For each input that traps, the share of the statements executed before it, summed in thousandths."""
    productions: Counter[str] = field(default_factory=Counter)
    """The number of programs that use each production of the grammar."""
    counted_programs: int = 0
    """Programs for which a compiler gave its counters at O3. The next three sums are over those."""
    counter_programs: Counter[str] = field(default_factory=Counter)
    """The number of programs in which each counter is not zero."""
    counter_sums: Counter[str] = field(default_factory=Counter)
    counter_squares: Counter[str] = field(default_factory=Counter)
    cell_runs: Counter[str] = field(default_factory=Counter)
    """The number of runs in each cell that was tried, by `cell_key`."""
    cell_compilations: Counter[str] = field(default_factory=Counter)
    """The number of programs that each compile-only cell built, by `cell_key`."""

    kernels: int = 0
    shapes: str = "0"
    """The shapes of two operators that went through the matrix, as a set of bits in hexadecimal."""
    claims: int = 0
    """The compiler's claims that runs put to the test, in screened programs too."""
    screened_programs: int = 0
    """The extra programs that went through cheap cells only. Of the figures above, only `claims` has them."""
    screened_kernels: int = 0
    screened_runs: int = 0
    screened_shapes: str = "0"
    variations: int = 0
    """The variations that were built, whether in the whole matrix or only screened."""
    variations_tried: int = 0
    """The attempts at a variation, including those that gave no program which a target could build."""
    screened_variations: int = 0
    new_variations: int = 0
    """The variations whose text differs from their parent's, and from every earlier one of their walk."""
    variation_runs: int = 0
    variation_traps: int = 0
    """How many of the variations' runs end in a trap."""
    branches: Branches = field(default_factory=Branches)
    lines_reached: Counter[str] = field(default_factory=Counter)
    """With `--focus`, the number of programs and variations that reached each changed line."""
    uncompared: int = 0
    """With `--against`, the programs that the old build refused, or crashed or hung on."""
    silent_counters: Counter[str] = field(default_factory=Counter)
    """For each compared counter, the programs in whose batch neither build printed it."""
    idle_targets: Counter[str] = field(default_factory=Counter)
    """For each target that tests one pass, the programs that a worker judged before the pass changed any."""
    unrun: Counter[str] = field(default_factory=Counter)
    """The builds for other machines that have no run, by target, reason and machine, with tabs between."""

    def add(self, other: Tally) -> None:
        for each in fields(self):
            mine, theirs = getattr(self, each.name), getattr(other, each.name)
            if isinstance(mine, Counter):
                mine.update(theirs)
            elif isinstance(mine, Branches):
                mine.add(theirs)
            elif isinstance(mine, str):
                setattr(self, each.name, f"{int(mine, 16) | int(theirs, 16):x}")
            else:
                setattr(self, each.name, mine + theirs)

    def count_unrun(self, cell: Cell, flag: str, reason: str) -> None:
        self.unrun["\t".join([cell.target, reason, flag or f"the level {cell.level}"])] += 1

    @property
    def unrun_machines(self) -> dict[tuple[str, str], list[str]]:
        """For each target and reason, the machines whose programs were only compiled."""
        machines: dict[tuple[str, str], list[str]] = {}
        for target, reason, *machine in (key.split("\t") for key in sorted(self.unrun)):
            machines.setdefault((target, reason), []).append(machine[-1])
        return machines

    @property
    def runs_by_cell(self) -> dict[Cell, int]:
        return {Cell(*key.split("\t", 2)): runs for key, runs in self.cell_runs.items()}

    def share_of_shapes(self, *, screened: bool) -> float:
        """The share of all shapes of two operators that were tested.

        With `screened`, cheap cells count too.
        """
        return (int(self.shapes, 16) | int(self.screened_shapes, 16) * screened).bit_count() / shape_count()

    @property
    def variation_shares(self) -> dict[str, float]:
        return {
            "valid": ratio(self.variations, self.variations_tried),
            "new": ratio(self.new_variations, self.variations),
            "trapping": ratio(self.variation_traps, self.variation_runs),
        }

    @property
    def executed_share(self) -> float:
        return ratio(self.executed_statements, self.statements)

    @property
    def executed_before_trap(self) -> float:
        return ratio(self.trap_lateness, 1000 * self.trap_kinds.total())

    @property
    def counter_shares(self) -> dict[str, float]:
        """For each counter, the share of programs in which it is not zero at O3."""
        return {name: ratio(count, self.counted_programs) for name, count in self.counter_programs.items()}


@dataclass(slots=True)
class Usage:
    """The time and the memory that a campaign has used."""

    seconds: float = 0.0
    cpu_seconds: float = 0.0
    """The CPU time of all processes. The next two fields are parts of it."""
    shrink_cpu_seconds: float = 0.0
    coordinator_cpu_seconds: float = 0.0
    peak_worker_bytes: int = 0
    """The most memory that one worker used, together with the processes that it started."""
    lost_workers: int = 0

    def add_parallel(self, other: Usage) -> None:
        self.seconds = max(self.seconds, other.seconds)
        self.cpu_seconds += other.cpu_seconds
        self.shrink_cpu_seconds += other.shrink_cpu_seconds
        self.coordinator_cpu_seconds += other.coordinator_cpu_seconds
        self.peak_worker_bytes = max(self.peak_worker_bytes, other.peak_worker_bytes)
        self.lost_workers += other.lost_workers
