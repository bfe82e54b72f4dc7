"""Claims about integers: their ranges, the checks that cannot fail, and counted loops."""

from collections.abc import Iterator
from typing import Any

from fuzz.targets.mica.claims.claim import BrokenClaim, Claim, described
from fuzz.targets.mica.ir_interpreter import Monitor, RegisterOf, Registers, Step
from fuzz.targets.mica.ir_operations import Trapped
from mica.analysis.conditions import comparisons
from mica.analysis.induction import find_induction
from mica.analysis.owner import Analyses
from mica.ir.model import Block, Function, Literal, Module, Value


class ValueClaims(Monitor):
    def __init__(self, module: Module, analyses: Analyses) -> None:
        self._analyses = analyses
        self._ranges = {function: analyses.of(function).ranges for function in module.functions}

    def at_end(self, function: Function, block: Block, register: RegisterOf) -> Iterator[Step]:
        ranges = self._ranges[function]
        claimed = []
        for value in _integers_in(block):
            low, high = ranges.at_end(value, block)
            if (low, high) != (value.type.low, value.type.high):
                claimed.append((register[value], low, high, value))
        self.claims += len(claimed)

        def check(registers: Registers) -> None:
            for number, low, high, value in claimed:
                if not low <= registers[number] <= high:
                    raise BrokenClaim(
                        Claim.RANGE,
                        f"{described(value)} is claimed to lie in {low}..{high} in block {block.name} of"
                        f" {function.name}, and is {registers[number]}",
                    )

        if claimed:
            yield check

    def on_edge(
        self, function: Function, source: Block, target: Block, register: RegisterOf
    ) -> Iterator[Step]:
        analyses = self._analyses.of(function)
        loop = analyses.loops.innermost.get(target)
        if not loop or loop.header is not target or source not in loop.latches:
            return
        induction = find_induction(loop, analyses.flow)
        if induction is None:
            return
        self.claims += 1
        following = induction.counter.operands[target.predecessors.index(source)]
        numbers = [register[value] for value in (induction.counter, following, induction.limit)]

        def check(registers: Registers) -> None:
            old, new, limit = (registers[number] for number in numbers)
            if not (old < new <= limit if induction.upward else old > new >= limit):
                raise BrokenClaim(
                    Claim.COUNTED_LOOP,
                    f"the loop at block {target.name} of {function.name} is claimed to count"
                    f" {'up' if induction.upward else 'down'} to {limit}, and goes from {old} to {new}",
                )

        yield check

    def left(self, function: Function, result: Any, trap: Trapped | None) -> None:
        if trap and trap.instruction in self._analyses.of(function).ranges.needless:
            operands = " and ".join(map(str, trap.operands))
            raise BrokenClaim(
                Claim.CANNOT_TRAP,
                f"{described(trap.instruction)} is claimed not to trap, and does on {operands}",
            )


def _integers_in(block: Block) -> list[Value]:
    """Finds the integers that a block defines, uses or passes to a phi, or that a branch into it compared."""
    values: list[Value] = [phi for phi in block.phis if not phi.retired]
    for instruction in block.instructions:
        if not instruction.retired:
            values += instruction, *instruction.operands
    for target in block.successors:
        edge = target.predecessors.index(block)
        values += [phi.operands[edge] for phi in target.phis if not phi.retired]
    if len(block.predecessors) == 1:
        for left, _, right in comparisons(block.predecessors[0], block):
            values += left, right
    return [value for value in dict.fromkeys(values) if value.type.is_integer and type(value) is not Literal]
