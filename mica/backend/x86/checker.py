"""Checks a register allocation by running the function on symbols instead of numbers.

It tracks which value each register and spill slot holds on every path, and requires each use to find its
value where the allocator said. It uses neither liveness nor intervals, so it shares none of their mistakes.
"""

import heapq

from mica.backend.x86.machine import Fixed, MachineBlock, MachineFunction, Operand, Operation, Virtual
from mica.backend.x86.operands import (
    CALLEE_SAVED,
    FLOAT_REGISTERS,
    INTEGER_REGISTERS,
    REGISTERS,
    SCRATCH,
    Location,
    Memory,
    Register,
)

_State = dict[Location, Operand]


class InvalidAllocation(Exception):
    """The register allocator has a bug."""


def check_allocation(function: MachineFunction) -> None:
    _Checker(function).run()


class _Checker:
    def __init__(self, function: MachineFunction) -> None:
        self.function = function
        self.block = function.blocks[0]
        self.saved = {register for register, _ in function.saved}

    def run(self) -> None:
        # A state only ever loses facts, so a use that fails on the way also fails at the fixed point.
        arrivals = self.block.operations[0].copies
        entering: dict[MachineBlock, _State] = {
            self.block: {source.location: source for _, source in arrivals}
        }
        pending, queued = [0], {0}
        while pending:
            self.block = block = self.function.blocks[heapq.heappop(pending)]
            queued.remove(block.index)
            state = dict(entering[block])
            for operation in block.operations:
                self._step(operation, state)
            for following in block.successors:
                known = entering.get(following)
                agreed = state if known is None else dict(known.items() & state.items())
                if known is None or len(agreed) < len(known):
                    entering[following] = agreed
                    if following.index not in queued:
                        queued.add(following.index)
                        heapq.heappush(pending, following.index)

    def _step(self, operation: Operation, state: _State) -> None:
        if operation.copies:
            self._copy(operation, state)
        for value in operation.inputs:
            self._use(operation, value, state)
        if operation.clobbers:
            for register in REGISTERS:
                if register.bit & operation.clobbers:
                    state.pop(register, None)
        if operation.late is not None:
            self._use(operation, operation.late, state)
        if operation.result is not None:
            self._define(operation, operation.result, state)

    def _use(self, operation: Operation, value: Operand, state: _State) -> None:
        if isinstance(value, Virtual) and state.get(value.location) is not value:
            raise self._error(operation, f"reads {value.location}, which does not hold its input")

    def _define(self, operation: Operation, value: Virtual, state: _State) -> None:
        place = value.location
        if isinstance(place, Register):
            if not place.bit & (FLOAT_REGISTERS if value.is_float else INTEGER_REGISTERS):
                raise self._error(operation, f"writes {place}, which cannot hold its result")
            if place.bit & CALLEE_SAVED and place not in self.saved and not self.function.is_main:
                raise self._error(operation, f"writes {place}, which the function does not save")
        state[place] = value

    def _copy(self, operation: Operation, state: _State) -> None:
        for target, source in operation.moves:
            held = state.get(source) if isinstance(source, Register | Memory) else Fixed(source)
            if held is None:
                raise self._error(operation, f"moves from {source}, which holds nothing")
            state[target] = held
        state.pop(SCRATCH, None)
        for copy, original in operation.copies:
            held = state.get(copy.location)
            same_constant = isinstance(held, Fixed) and held.location == original.location
            if held is not original and not (same_constant and isinstance(original, Fixed)):
                raise self._error(operation, f"leaves the wrong value in {copy.location}")
        for copy, _ in operation.copies:
            if isinstance(copy, Virtual):
                self._define(operation, copy, state)

    def _error(self, operation: Operation, complaint: str) -> InvalidAllocation:
        block = self.block
        step = f"operation {block.operations.index(operation)} ({operation.pattern.__name__})"
        return InvalidAllocation(f"{block.label.name}: {step} {complaint}")
