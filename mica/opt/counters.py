"""What the optimizer reports: a remark for each change that it counts, and their totals."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from mica.ir.model import Instruction
from mica.ir.opcodes import Opcode

HEADING = "SSA optimization"


class Counter(StrEnum):
    LOADS_FORWARDED = "loads_forwarded"
    CONSTANTS_FOLDED = "constants_folded"
    REDUNDANCIES_NUMBERED = "redundancies_numbered"
    BRANCHES_RESOLVED = "branches_resolved"
    BOUNDS_CHECKS_REMOVED = "bounds_checks_removed"
    INVARIANTS_HOISTED = "invariants_hoisted"
    PHI_INPUTS_MERGED = "phi_inputs_merged"
    VALUES_MOVED = "values_moved"
    DEAD_REMOVED = "dead_removed"

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    Counter.LOADS_FORWARDED: "Loads forwarded",
    Counter.CONSTANTS_FOLDED: "Constants folded",
    Counter.REDUNDANCIES_NUMBERED: "Redundant computations numbered",
    Counter.BRANCHES_RESOLVED: "Constant branches resolved",
    Counter.BOUNDS_CHECKS_REMOVED: "Bounds checks removed",
    Counter.INVARIANTS_HOISTED: "Loop invariants hoisted",
    Counter.PHI_INPUTS_MERGED: "Duplicate phi inputs merged",
    Counter.VALUES_MOVED: "Values moved by code motion",
    Counter.DEAD_REMOVED: "Dead instructions removed",
}


class Remark(NamedTuple):
    """One counted change to one instruction."""

    counter: Counter
    line: int
    function: str
    opcode: Opcode
    action: str

    @property
    def description(self) -> str:
        return f"{self.opcode.name} {self.action}"


class Log:
    """Where a pass notes its changes to one function."""

    def __init__(self, function: str, remarks: list[Remark]) -> None:
        self._function = function
        self._remarks = remarks

    def count(self, counter: Counter, instruction: Instruction, action: str) -> None:
        self._remarks.append(Remark(counter, instruction.line, self._function, instruction.opcode, action))


def totals(remarks: Iterable[Remark]) -> dict[Counter, int]:
    counts = dict.fromkeys(_LABELS, 0)
    for remark in remarks:
        counts[remark.counter] += 1
    return counts


def format_block(counters: Mapping[Counter, int]) -> str:
    """The heading and a line for each counter, without a final line end."""
    return "\n".join([HEADING, *(f"  {counter.label}: {counters[counter]}" for counter in Counter)])
