"""Counted loops: those that step a counter by one while it is short of a fixed limit, as `for` does."""

from dataclasses import dataclass

from mica.analysis.conditions import GREATER, LESS, ORDERED, comparisons, mirrored
from mica.analysis.flow import Flow
from mica.analysis.loops import Loop
from mica.ir.model import Instruction, Literal, Value
from mica.ir.opcodes import ADD, PHI, SUB


@dataclass(frozen=True, slots=True)
class Induction:
    """The counter never wraps and never passes the limit, so the loop has finitely many rounds."""

    counter: Instruction
    limit: Value
    upward: bool


def find_induction(loop: Loop, flow: Flow) -> Induction | None:
    header = loop.header
    if not header.phis or not loop.is_natural:
        return None
    start = flow.position[header]
    for source, outside in loop.exits:
        first, second = source.successors
        for left, relation, right in comparisons(source, second if outside is first else first):
            for counter, outcome, limit in ((left, relation, right), (right, mirrored(relation), left)):
                outcome &= ORDERED
                if (
                    type(counter) is Instruction
                    and counter.opcode is PHI
                    and counter.block is header
                    and counter.type.is_integer
                    and outcome in (LESS, GREATER)
                    and not (type(limit) is Instruction and flow.position[limit.block] >= start)
                    and _steps(counter, 1 if outcome == LESS else -1, flow)
                    and all(flow.dominates(source, latch) for latch in loop.latches)
                ):
                    return Induction(counter, limit, outcome == LESS)
    return None


def _steps(counter: Instruction, step: int, flow: Flow) -> bool:
    """Whether every back edge brings `counter + step`."""
    header = counter.block
    for source, value in zip(header.predecessors, counter.operands, strict=True):
        if flow.dominates(header, source):
            if type(value) is not Instruction or value.opcode not in (ADD, SUB):
                return False
            base, amount = value.operands
            if base is not counter or type(amount) is not Literal:
                return False
            if amount.value != (step if value.opcode is ADD else -step):
                return False
    return True
