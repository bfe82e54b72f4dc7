"""Turns copies that happen at once into moves that happen one after another."""

from collections import Counter
from collections.abc import Sequence

from mica.backend.x86.machine import Move, Operand
from mica.backend.x86.operands import SCRATCH, Location, Memory, Place, Register


def sequence_moves(copies: Sequence[tuple[Operand, Operand]]) -> list[Move]:
    pending: dict[Place, Location] = {}
    for target, source in copies:
        assert isinstance(target.location, Register | Memory)
        if target.location != source.location:
            pending[target.location] = source.location
    if len(pending) < 2:
        return list(pending.items())

    moves: list[Move] = []
    readers = Counter(pending.values())
    # A place may be overwritten once no pending move reads it.
    ready = [place for place in pending if not readers[place]]
    for place in ready:
        origin = pending.pop(place)
        moves.append((place, origin))
        readers[origin] -= 1
        if not readers[origin] and isinstance(origin, Register | Memory) and origin in pending:
            ready.append(origin)
    # Only cycles are left. Each is opened by setting one of its values aside.
    while pending:
        first, origin = pending.popitem()
        moves.append((SCRATCH, first))
        place = first
        while origin != first:
            assert isinstance(origin, Register | Memory)
            moves.append((place, origin))
            place, origin = origin, pending.pop(origin)
        moves.append((place, SCRATCH))
    return moves
