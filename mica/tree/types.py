"""The types of the language, with their layout in memory."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TypeAlias


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Scalar:
    """There is one object for each scalar type, so compare them with `is`."""

    name: str
    size: int
    is_integer: bool = False
    signed: bool = False
    low: int = 0
    high: int = 0

    @property
    def bits(self) -> int:
        return 8 * self.size

    @property
    def alignment(self) -> int:
        return self.size

    @property
    def float_bounds(self) -> tuple[float, float]:
        """A float fits this integer type, once its fraction is cut off, if it lies strictly between these."""
        return min(self.low - 1.0, math.nextafter(self.low, -math.inf)), float(self.high + 1)

    def holds(self, other: Scalar) -> bool:
        """Whether every value of the integer type `other` is a value of this one."""
        return self.low <= other.low and other.high <= self.high

    def __repr__(self) -> str:
        return self.name


def _integer(bits: int, signed: bool) -> Scalar:
    low = -(1 << bits - 1) if signed else 0
    return Scalar(f"{'' if signed else 'u'}int{bits}", bits // 8, True, signed, low, low + (1 << bits) - 1)


INT8, INT16, INT32, INT64 = (_integer(bits, True) for bits in (8, 16, 32, 64))
UINT8, UINT16, UINT32, UINT64 = (_integer(bits, False) for bits in (8, 16, 32, 64))
FLOAT64 = Scalar("float64", 8)
BOOLEAN = Scalar("boolean", 1, high=1)
VOID = Scalar("void", 0)
"""What a procedure call has for a type."""

INTEGERS = (INT8, UINT8, INT16, UINT16, INT32, UINT32, INT64, UINT64)
SCALARS = (*INTEGERS, FLOAT64, BOOLEAN)


@dataclass(slots=True, unsafe_hash=True)
class Array:
    """Arrays are equal by shape. `array[a..b, c..d] of T` is an array of arrays."""

    low: int
    high: int
    element: Type
    name: str | None = field(default=None, compare=False)
    """The name that a `type` section gave it."""
    size: int = field(init=False, compare=False)
    alignment: int = field(init=False, compare=False)

    def __post_init__(self) -> None:
        self.size = self.length * self.element.size
        self.alignment = self.element.alignment

    @property
    def length(self) -> int:
        return self.high - self.low + 1


class Vector(Array):
    """An array from 0 that has operators. There is one object for each, in `VECTORS`."""

    __slots__ = ()
    element: Scalar
    name: str

    @property
    def mask(self) -> Vector:
        """The type of a comparison of two of these: as many signed integers, of the same width."""
        return VECTORS[with_sign(self.element, True), self.length]

    def __repr__(self) -> str:
        return self.name


WIDEST_VECTOR = 512
VECTORS: dict[tuple[Type, int], Vector] = {
    (element, lanes): Vector(0, lanes - 1, element, f"{element.name}x{lanes}")
    for element in (*INTEGERS, FLOAT64)
    for lanes in (2, 4, 8, 16, 32, 64)
    if element.bits * lanes <= WIDEST_VECTOR
}
"""By the type of a lane and the number of lanes."""


@dataclass(slots=True, eq=False)
class Field:
    name: str
    type: Type
    offset: int = field(init=False, default=0)


@dataclass(slots=True, eq=False)
class Record:
    """Records are equal by declaration. Fields are laid out in order, each at its natural alignment."""

    fields: list[Field]
    name: str | None = None
    size: int = field(init=False)
    alignment: int = field(init=False)

    def __post_init__(self) -> None:
        end = 0
        for member in self.fields:
            member.offset = align(end, member.type.alignment)
            end = member.offset + member.type.size
        self.alignment = max((member.type.alignment for member in self.fields), default=1)
        self.size = align(end, self.alignment)


Type: TypeAlias = Scalar | Array | Record


def lane_of(type: Type) -> Scalar:
    """The type of a vector's lanes. A scalar counts as a vector of one lane."""
    lane = type.element if isinstance(type, Vector) else type
    assert isinstance(lane, Scalar)
    return lane


def with_sign(type: Scalar, signed: bool) -> Scalar:
    """The signed or the unsigned integer type of the same width."""
    return next(other for other in INTEGERS if (other.size, other.signed) == (type.size, signed))


def align(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


def contained_types(whole: Type) -> set[Type]:
    """The type and all that it contains."""
    parts, pending = {whole}, [whole]
    while pending:
        match pending.pop():
            case Array(element=element):
                inner = {element}
            case Record(fields=fields):
                inner = {member.type for member in fields}
            case _:
                continue
        pending += inner - parts
        parts |= inner
    return parts


def describe(type: Type) -> str:
    """The type as a message names it."""
    if isinstance(type, Array) and type.name is None:
        return f"array[{type.low}..{type.high}] of {describe(type.element)}"
    return type.name or "record"
