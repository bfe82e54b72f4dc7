"""Machine IR: x86 operations on virtual registers, still in SSA form."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from mica.backend.x86.assembler import Assembler
from mica.backend.x86.operands import RSP, Label, Location, Memory, Place, Register
from mica.tree.types import INT64, Scalar

UNALLOCATED = RSP
"""Where a virtual register is until it is allocated: nothing is ever allocated there."""


@dataclass(slots=True, eq=False, repr=False)
class Virtual:
    """A value that needs a register or a spill slot, and keeps the one it gets for all its life."""

    is_float: bool
    block: MachineBlock
    """Where it is defined."""
    hint: Operand | None = None
    """What it is computed from. Sharing that one's register saves a move."""
    phi: Virtual | None = None
    """A phi that it flows into, likewise."""
    host: Virtual | None = None
    """A phi whose place it takes over, because it is that phi's next value and the last one is dead."""
    location: Place = UNALLOCATED
    start: int = 0
    end: int = 0
    weight: int = 0
    """How often it is accessed, with loops counted as many times."""
    bit: int = 0
    """Its place in liveness sets, if it is used outside its block."""


@dataclass(slots=True, eq=False)
class Fixed:
    """An operand that is not the allocator's to place."""

    location: Location


Operand: TypeAlias = Virtual | Fixed
Move: TypeAlias = tuple[Place, Location]
"""A target and its source."""


@dataclass(slots=True, eq=False, repr=False)
class Operation:
    """A short, fixed pattern of instructions.

    It makes its copies, reads its inputs, destroys its clobbers and the scratch registers, reads its late
    input, and last writes its result. The result may share a register with any input that is not late.
    """

    pattern: Callable[[Assembler, Operation], None]
    result: Virtual | None = None
    inputs: Sequence[Operand] = ()
    type: Scalar = INT64
    detail: Any = None
    """What the pattern says."""
    trap: Label | None = None
    clobbers: int = 0
    late: Operand | None = None
    copies: Sequence[tuple[Operand, Operand]] = ()
    """Targets with their sources, all copied at once: phis, arguments or parameters."""
    moves: Sequence[Move] = ()
    """The copies one after another, once registers are allocated."""

    @property
    def target(self) -> Place:
        assert self.result is not None
        return self.result.location


@dataclass(slots=True, eq=False, repr=False)
class MachineBlock:
    label: Label
    loop_depth: int
    operations: list[Operation] = field(default_factory=list)
    """The last is the terminator. Only one with a single successor has copies."""
    successors: list[MachineBlock] = field(default_factory=list)
    phis: list[Virtual] = field(default_factory=list)
    index: int = 0
    is_edge: bool = False
    """It was made to hold the copies of one edge."""


@dataclass(slots=True, eq=False, repr=False)
class MachineFunction:
    """From the stack pointer up, a frame holds outgoing arguments, variables, spills and saved registers."""

    label: Label
    is_main: bool
    blocks: list[MachineBlock] = field(default_factory=list)
    """In the order of the code, where every block comes after its dominators."""
    stack_parameters: list[Fixed] = field(default_factory=list)
    """Their locations count from the caller's stack pointer until the frame's size is known."""
    frame_size: int = 0
    saved: list[tuple[Register, Memory]] = field(default_factory=list)
    """The callee-saved registers that it uses, each with its place in the frame."""
