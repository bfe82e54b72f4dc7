"""Names GNU C's vector types, and declares those that a file uses."""

import re
from typing import TypeAlias

from fuzz.emit.c.arithmetic import integer, scalar_name
from mica.tree.types import FLOAT64, VECTORS, Scalar, Vector, lane_of

Operand: TypeAlias = Scalar | Vector

_USE = re.compile(r"\b(?P<lane>u?int|float)(?P<bits>\d+)x(?P<length>\d+)(?P<unaligned>_u)?_t\b")


def type_name(type: Operand) -> str:
    """No variable's name ends in `_t`."""
    return f"{type.name}_t" if isinstance(type, Vector) else scalar_name(type)


def unaligned_name(type: Vector) -> str:
    """The type through which a vector may be read from any place in an array."""
    return f"{type.name}_u_t"


def typedefs(text: str) -> list[str]:
    lines = {}
    for use in _USE.finditer(text):
        lane = "double" if use["lane"] == "float" else f"{use['lane']}{use['bits']}_t"
        attributes = f"vector_size({int(use['bits']) * int(use['length']) // 8})"
        attributes += ", aligned(1), may_alias" if use["unaligned"] else ""
        lines[use[0]] = f"typedef {lane} {use[0]} __attribute__(({attributes}));"
    return list(lines.values())


def vector(lane: Scalar, length: int) -> Vector:
    """It may be wider than any of Mica's, as a product of two needs."""
    return VECTORS.get((lane, length)) or Vector(0, length - 1, lane, f"{lane.name}x{length}")


def lanes_in(type: Operand) -> int:
    return type.length if isinstance(type, Vector) else 1


def unsigned(type: Operand) -> Operand:
    """The type in which integer lanes may wrap."""
    lane = lane_of(type)
    lane = lane if lane is FLOAT64 else integer(lane.bits, signed=False)
    return vector(lane, type.length) if isinstance(type, Vector) else lane
