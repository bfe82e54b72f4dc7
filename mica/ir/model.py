"""The data of the IR: modules, functions, blocks, instructions and their operands.

Values keep no lists of their users: a pass collects its replacements and applies them in one sweep.
Everything here hashes by identity, so never let the order of a set decide anything.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, TypeAlias

from mica.ir.opcodes import Opcode
from mica.tree.nodes import Number, Ordering
from mica.tree.types import Scalar, Type

ADDRESS = Scalar("address", 8)


@dataclass(slots=True, eq=False)
class Literal:
    """An operand that a backend materializes at its use, so it is never merged and moves with its user.

    Lowering passes a float literal through a `constant` instruction, which value numbering may share
    within a block. A bare float literal is a valid operand too.
    """

    type: Scalar
    value: Number
    """Within the type's range; 0 or 1 for a boolean."""


@dataclass(slots=True, eq=False)
class Slot:
    """A variable in memory, which starts at zero: a global in each run, a local in each call.

    As an operand it is the variable's address, and behaves as a literal. Copies of a module share slots.
    """

    name: str
    """Unique among the globals, or in its function. That of a compiler's temporary holds a dot."""
    shape: Type
    is_global: bool
    ordering: Ordering | None = None
    type: Scalar = field(default=ADDRESS, init=False)


@dataclass(slots=True, eq=False)
class Parameter:
    """Copies of a module share parameters."""

    name: str
    type: Scalar
    shape: Type | None = None
    """What an address points to."""
    private: bool = False
    """An array or record passed by value: the caller made a copy that nothing else can reach."""


@dataclass(slots=True, eq=False, repr=False)
class Instruction:
    opcode: Opcode
    type: Scalar
    """VOID if it has no result."""
    operands: list[Value]
    block: Block
    line: int = 0
    checked: bool = False
    detail: Any = None
    """What the opcode table says for this opcode."""
    retired: bool = False
    """A pass has redirected all its uses or discharged it. It no longer runs, and only awaits `dce`."""
    serial: int = 0
    """A number by which a tool can follow this instruction through the passes. A copied module keeps it."""


Value: TypeAlias = Instruction | Literal | Slot | Parameter


@dataclass(slots=True, eq=False, repr=False)
class Block:
    name: str
    """Unique in its function."""
    phis: list[Instruction] = field(default_factory=list)
    instructions: list[Instruction] = field(default_factory=list)
    """The last one, and no other, is a terminator."""
    predecessors: list[Block] = field(default_factory=list)
    successors: list[Block] = field(default_factory=list)


@dataclass(slots=True, eq=False, repr=False)
class Function:
    name: str
    parameters: list[Parameter]
    result: Scalar
    slots: list[Slot] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    """The first is the entry, which has no predecessor and reaches all the others."""


@dataclass(slots=True, eq=False, repr=False)
class Module:
    name: str
    globals: list[Slot]
    functions: list[Function]
    """The last is the main program, which nothing calls."""
