"""The names of LLVM's types for Mica's scalars and vectors, and their constants."""

import struct
from collections.abc import Sequence
from functools import cache

from fuzz.emit.llvm.flags import constant
from mica.tree.nodes import Number
from mica.tree.types import BOOLEAN, FLOAT64, VOID, Scalar, Type, Vector, lane_of


def is_value(type: Type) -> bool:
    """Whether an instruction can give it. Other arrays and records are only ever in memory."""
    return isinstance(type, Scalar | Vector)


def has_any_width(type: Type) -> bool:
    """Whether it is an integer or a boolean, which may be kept in more or fewer bits than its own."""
    return isinstance(type, Scalar) and type is not FLOAT64


def lane_count(type: Type) -> int:
    return type.length if isinstance(type, Vector) else 1


def width(type: Type) -> int:
    """The bits of a scalar outside memory, or of a vector's lane."""
    return 1 if type is BOOLEAN else lane_of(type).bits


def shaped(type: Type, lane: str) -> str:
    """The type with as many lanes as this one, each of the type `lane`."""
    return f"<{type.length} x {lane}>" if isinstance(type, Vector) else lane


@cache
def value_type(type: Type) -> str:
    if isinstance(type, Vector):
        return shaped(type, value_type(type.element))
    return "double" if type is FLOAT64 else "void" if type is VOID else f"i{width(type)}"


def mangled(type: Type) -> str:
    """The type as it ends the name of an intrinsic."""
    lane = "f64" if lane_of(type) is FLOAT64 else f"i{width(type)}"
    return f"v{type.length}{lane}" if isinstance(type, Vector) else lane


def zero(type: Type) -> str:
    return "zeroinitializer" if isinstance(type, Vector) else "0.0" if type is FLOAT64 else "0"


def literal(number: Number, type: Scalar) -> str:
    """A float is in hexadecimal unless its shortest decimal form is plain and exact."""
    if type is not FLOAT64:
        return constant(int(number), width(type))
    is_plain = abs(number) < 1e9 and number * 16 % 1 == 0
    return repr(float(number)) if is_plain else f"0x{struct.pack('>d', number).hex().upper()}"


def vector_constant(lane: str, lanes: Sequence[str]) -> str:
    if all(each == "poison" for each in lanes):
        return "poison"
    return f"<{', '.join(f'{lane} {each}' for each in lanes)}>"
