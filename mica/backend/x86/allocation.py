"""Linear-scan register allocation, and the layout of the frame that follows from it.

A value keeps one place for all its life. Where registers run out, the value that makes least use of its
register goes to a spill slot, and the operations that touch it go through the scratch registers.
"""

import heapq
from bisect import bisect_right

from mica.backend.x86.intervals import Intervals, build_intervals
from mica.backend.x86.machine import UNALLOCATED, MachineFunction, Virtual
from mica.backend.x86.moves import sequence_moves
from mica.backend.x86.operands import (
    CALLEE_SAVED,
    CALLER_SAVED,
    FLOAT_REGISTERS,
    INTEGER_REGISTERS,
    REGISTERS,
    RSP,
    Memory,
    Register,
)

_RETURN_ADDRESS_BYTES = 8


def allocate(function: MachineFunction) -> None:
    """Give every virtual register its location, and every operation its moves."""
    intervals = build_intervals(function)
    spilled, used = _scan(intervals)
    _assign_spill_slots(function, spilled)
    for virtual in intervals.virtuals if spilled else ():
        if virtual.host:
            virtual.location = virtual.host.location
    for register in REGISTERS:
        if register.bit & used & CALLEE_SAVED and not function.is_main:
            function.saved.append((register, _grow_frame(function)))
    for parameter in function.stack_parameters:
        assert isinstance(parameter.location, Memory)
        offset = function.frame_size + _RETURN_ADDRESS_BYTES + parameter.location.displacement
        parameter.location = Memory(RSP, offset)
    for block in function.blocks:
        for operation in block.operations:
            if operation.copies:
                operation.moves = sequence_moves(operation.copies)


def _scan(intervals: Intervals) -> tuple[list[Virtual], int]:
    """The values that got no register, and the set of registers that were used."""
    free = INTEGER_REGISTERS | FLOAT_REGISTERS
    used = 0
    holders: dict[Register, Virtual] = {}
    ends: list[tuple[int, int]] = []
    """A heap of the position after which each register is free again, with its number."""
    spilled = []
    clobbers = list(intervals.clobbers.items())
    for virtual in intervals.virtuals:
        if virtual.host:
            virtual.location = virtual.host.location
            continue
        start, end = virtual.start, virtual.end
        while ends and ends[0][0] < start:
            free |= 1 << heapq.heappop(ends)[1]
        allowed = FLOAT_REGISTERS if virtual.is_float else INTEGER_REGISTERS
        if end > start + 1:
            for registers, positions in clobbers:
                following = bisect_right(positions, start)
                if following < len(positions) and positions[following] < end:
                    allowed &= ~registers
        if allowed & free:
            register = _choose(virtual, allowed & free)
            free ^= register.bit
        else:
            rivals = [holder for register, holder in holders.items() if register.bit & allowed]
            victim = min((virtual, *rivals), key=lambda rival: _worth(rival, start))
            spilled.append(victim)
            if victim is virtual:
                continue
            assert isinstance(victim.location, Register)
            register, victim.location = victim.location, UNALLOCATED
            ends.remove((victim.end, register.number))
            heapq.heapify(ends)
        virtual.location = register
        holders[register] = virtual
        used |= register.bit
        heapq.heappush(ends, (end, register.number))
    return spilled, used


def _choose(virtual: Virtual, available: int) -> Register:
    phi = virtual.phi
    for partner in (virtual.hint,) if phi is None else (phi, phi.hint, virtual.hint):
        if partner is not None:
            location = partner.location
            if type(location) is Register and location.bit & available:
                return location
    # A register that the caller saves costs the function no save and restore.
    available = available & CALLER_SAVED or available
    return REGISTERS[(available & -available).bit_length() - 1]


def _worth(virtual: Virtual, position: int) -> float:
    """What a spill would cost, against how long the value would go on keeping others out of its register."""
    return virtual.weight * virtual.weight / (virtual.end - position + 1)


def _assign_spill_slots(function: MachineFunction, spilled: list[Virtual]) -> None:
    """Values that are never alive together share a slot."""
    ends: list[tuple[int, int]] = []
    for virtual in sorted(spilled, key=lambda virtual: virtual.start):
        if ends and ends[0][0] < virtual.start:
            slot = Memory(RSP, heapq.heappop(ends)[1])
        else:
            slot = _grow_frame(function)
        virtual.location = slot
        heapq.heappush(ends, (virtual.end, slot.displacement))


def _grow_frame(function: MachineFunction) -> Memory:
    function.frame_size += 8
    return Memory(RSP, function.frame_size - 8)
