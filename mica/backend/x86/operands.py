"""Registers and the other operands of x86 instructions, and the calling convention.

An integer in a register or a spill slot always fills all 64 bits, extended as its type says. So widening
is free, and any integer can index an array or be compared as it is.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Register:
    number: int
    bit: int
    """A set of registers is the sum of their bits."""
    names: dict[int, str]
    """By the size of the access."""
    is_float: bool

    def __repr__(self) -> str:
        return self.names[8].lower()


class Memory(NamedTuple):
    base: Register | None
    """None stands for the instruction pointer."""
    displacement: int = 0
    indexed_by: Register | None = None
    scale: int = 1


@dataclass(slots=True, eq=False)
class Label:
    """A place in the code. As an operand, it is the read-only data there."""

    name: str
    offset: int = -1


Place: TypeAlias = Register | Memory
Location: TypeAlias = Register | Memory | Label | int
"""An `int` is an immediate."""

_NAMES = [
    *((f"{letter}L", f"{letter}X", f"E{letter}X", f"R{letter}X") for letter in "ACDB"),
    *((f"{pair}L", pair, f"E{pair}", f"R{pair}") for pair in ("SP", "BP", "SI", "DI")),
    *((f"R{number}L", f"R{number}W", f"R{number}D", f"R{number}") for number in range(8, 16)),
    *((f"XMM{number}",) * 4 for number in range(16)),
]
REGISTERS = [
    Register(number, 1 << number, dict(zip((1, 2, 4, 8), names, strict=True)), number >= 16)
    for number, names in enumerate(_NAMES)
]
RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15 = REGISTERS[:16]
XMM = REGISTERS[16:]


def register_set(registers: Iterable[Register]) -> int:
    return sum(register.bit for register in registers)


GLOBALS = R15
# Never allocated: they reload spilled values, break cycles of moves and carry the support routines' data.
SCRATCH, SECOND_SCRATCH, FLOAT_SCRATCH = R11, R10, XMM[15]

INTEGER_ARGUMENTS = (RDI, RSI, RDX, RCX, R8, R9)
FLOAT_ARGUMENTS = tuple(XMM[:8])
CALLER_SAVED = register_set((RAX, *INTEGER_ARGUMENTS, *FLOAT_ARGUMENTS))
# Unlike System V, this convention preserves some SSE registers, so that floats survive calls unspilled.
CALLEE_SAVED = register_set((RBX, RBP, R12, R13, R14, *XMM[8:15]))
FLOAT_REGISTERS = (CALLER_SAVED | CALLEE_SAVED) & register_set(XMM)
INTEGER_REGISTERS = (CALLER_SAVED | CALLEE_SAVED) & ~FLOAT_REGISTERS


def argument_places(are_floats: Iterable[bool]) -> list[Place]:
    """Where a caller puts each argument. Those that get no register go to the bottom of its frame."""
    free = {False: iter(INTEGER_ARGUMENTS), True: iter(FLOAT_ARGUMENTS)}
    places: list[Place] = []
    stacked = 0
    for is_float in are_floats:
        register = next(free[is_float], None)
        places.append(register or Memory(RSP, stacked))
        if register is None:
            stacked += 8
    return places


def signed(value: int, bits: int) -> int:
    """The low bits of `value`, read as two's complement."""
    half = 1 << bits - 1
    return (value + half) % (2 * half) - half


def fits_32_bits(value: int) -> bool:
    """Whether it survives as an immediate or a displacement, which the processor sign-extends."""
    return -0x8000_0000 <= value <= 0x7FFF_FFFF
