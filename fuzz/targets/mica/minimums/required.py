"""The changes that the optimizer owes a program, and the inventory of its IR by which they are judged."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TypeAlias

LOCAL_LEVELS = ("O1",)
"""The levels that number values only within a block."""
GLOBAL_LEVELS = ("O2", "O3")
"""The levels that number values across a whole routine."""
ALL_LEVELS = LOCAL_LEVELS + GLOBAL_LEVELS

FORWARDED, FOLDED, NUMBERED = "loads_forwarded", "constants_folded", "redundancies_numbered"
RESOLVED, PROVED, HOISTED = "branches_resolved", "bounds_checks_removed", "invariants_hoisted"
MERGED, DEAD = "phi_inputs_merged", "dead_removed"
RULES = (FORWARDED, FOLDED, NUMBERED, RESOLVED, PROVED, HOISTED, MERGED, DEAD)
"""A rule has the name of the counter that usually counts its changes."""

Site: TypeAlias = tuple[str, int]
"""A sort of operation and a source line. The sort is an opcode's name, or `comparison` for any of the six."""


@dataclass(frozen=True, slots=True)
class Owed:
    """One operation that must be gone from the final IR, or from its loop."""

    rule: str
    site: Site
    reason: str
    original: Site | None = None
    """The earlier operation that makes it redundant. If that is unused, it may be the one to go."""


@dataclass(frozen=True, slots=True)
class OwedMerge:
    """Edges from these lines bring one literal to a phi, and must be led through one block."""

    routine: int
    """The routine's position in the program, where the main program comes last."""
    literal: int | float
    lines: tuple[int, ...]
    edges: int
    reason: str


@dataclass(slots=True)
class RequiredChanges:
    by_level: dict[str, list[Owed]] = field(default_factory=lambda: {level: [] for level in ALL_LEVELS})
    merges: list[OwedMerge] = field(default_factory=list)
    """The merges that O3 owes."""
    written: Counter[Site] = field(default_factory=Counter)
    """The operations that the source calls for. The front end may leave some out."""

    def add(self, levels: tuple[str, ...], owed: Owed) -> None:
        """Require a change at these levels. Callers must not ask twice for one instruction to be gone."""
        for level in levels:
            self.by_level[level].append(owed)


@dataclass(slots=True)
class Inventory:
    """What the optimizer did with the original operations, which are those that the front end made.

    An instruction that a pass made is never among them, though it may have the same line and opcode.
    """

    made: Counter[Site]
    left: Counter[Site] = field(default_factory=Counter)
    """The original operations that are still in the final IR."""
    left_in_loops: Counter[Site] = field(default_factory=Counter)
    """Those of `left` that are certainly still in the innermost loop that they began in."""
    hoisted: Counter[Site] = field(default_factory=Counter)
    """Those of `left` that began in a loop, and may have been taken out of it."""
    unused: list[Site] = field(default_factory=list)
    """The instructions of any origin that are retired, or that nothing needs."""
    mergeable: set[tuple[int, int | float]] = field(default_factory=set)
    """Each routine's position, with each literal that several edges bring to a block's only phi there."""
    counted: Counter[tuple[str, int]] = field(default_factory=Counter)
    """The optimizer's counters, by name and line."""
