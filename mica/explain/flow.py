"""What liveness and local value numbering need to know of a routine, be it in Mica's IR or in LLVM's."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TypeAlias


@dataclass(slots=True, eq=False)
class Variable:
    """A named piece of memory. As an operand it is its address."""

    name: str
    size: int | None
    is_global: bool = False
    shared: bool = False
    """A call or a pointer of unknown origin may reach it."""
    temporary: bool = False
    """It is the compiler's own, and no report names it."""
    aliases: list[Variable] = field(default_factory=list, repr=False)
    """The other variables that may overlap it."""


@dataclass(frozen=True, slots=True)
class Given:
    """A constant, or with a name a parameter. Equal keys mean equal values."""

    key: Hashable
    name: str | None = None


class Kind(Enum):
    COMPUTE = auto()
    """The result depends on the operands alone."""
    ADDRESS = auto()
    """As COMPUTE, and the result lies `offset` bytes into what the first operand points to."""
    LOAD = auto()
    STORE = auto()
    """Address, value."""
    COPY = auto()
    """Fills the place at the first operand, from the place at the second if that is an address."""
    READING_CALL = auto()
    """The result depends on the operands and on the memory that it `touches`."""
    WRITING_CALL = auto()
    """Never redundant, and may write the memory that it `touches`."""
    PHI = auto()
    OTHER = auto()
    """Never redundant, and writes no memory."""


@dataclass(slots=True, eq=False)
class Step:
    """An instruction."""

    text: str
    name: str | None = None
    """That of its result, if it has one."""
    line: int | None = None
    kind: Kind = Kind.OTHER
    operation: Hashable = None
    """All that tells two steps with equal operands apart. For a load or a store, the type."""
    operands: list[Operand] = field(default_factory=list, repr=False)
    commutative: bool = False
    size: int | None = None
    """How many bytes a load, a store or a copy touches, if that is known."""
    offset: int | None = None
    ordered: bool = False
    """A volatile or atomic access."""
    barrier: bool = False
    callee: str | None = None
    touches: Sequence[Variable | None] = (None,)
    """None stands for all that is shared."""
    sources: list[Node] = field(default_factory=list, repr=False)
    """The block that each operand of a phi comes from."""


Operand: TypeAlias = Step | Variable | Given


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """A basic block."""

    name: str
    steps: list[Step] = field(default_factory=list)
    successors: list[Node] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Routine:
    name: str
    nodes: list[Node]


def locate(address: Operand) -> tuple[Variable | None, int | None]:
    """The variable that an operand points into and the offset there, as far as they are known."""
    offset: int | None = 0
    # In an unreachable block LLVM lets an address be computed from itself.
    seen = set()
    while isinstance(address, Step) and address.kind is Kind.ADDRESS and address not in seen:
        seen.add(address)
        offset = None if offset is None or address.offset is None else offset + address.offset
        address = address.operands[0]
    return (address, offset) if isinstance(address, Variable) else (None, None)


def share(escaping: Iterable[Operand]) -> None:
    """Marks the variables that these operands point into as reachable through unknown pointers."""
    for operand in escaping:
        if variable := locate(operand)[0]:
            variable.shared = True
