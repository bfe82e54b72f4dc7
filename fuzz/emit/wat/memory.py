"""Lays out a module's linear memory: constant data and globals, then the output, then the stack."""

import struct
from collections.abc import Sequence

from mica.tree.nodes import Number, Variable
from mica.tree.types import FLOAT64, Array, align

PAGE = 1 << 16
_FORMATS = {4: "i", 8: "q"}
_BYTES_IN_A_LINE = 32
_ESCAPES = [
    chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\' else f"\\{byte:02x}" for byte in range(256)
]


def quoted(data: bytes) -> str:
    """Writes bytes as one string or, if they are many, as several strings on lines of their own."""
    pieces = (data[at : at + _BYTES_IN_A_LINE] for at in range(0, len(data) or 1, _BYTES_IN_A_LINE))
    return "\n    ".join(f'"{"".join([_ESCAPES[byte] for byte in piece])}"' for piece in pieces)


class Region:
    """Gives each variable an offset, from the start of memory or of a frame."""

    def __init__(self) -> None:
        self.offsets: dict[Variable, int] = {}
        self.size = 0

    def reserve(self, size: int, alignment: int = 1) -> int:
        offset = align(self.size, alignment)
        self.size = offset + size
        return offset

    def add(self, variable: Variable) -> None:
        self.offsets[variable] = self.reserve(variable.type.size, variable.type.alignment)


class Statics(Region):
    def __init__(self) -> None:
        super().__init__()
        self.segments: list[str] = []
        self._texts: dict[bytes, int] = {}

    def add_table(self, table: Variable, numbers: Sequence[Number]) -> None:
        assert isinstance(table.type, Array)
        self.add(table)
        letter = "d" if table.type.element is FLOAT64 else _FORMATS[table.type.element.size]
        self._segment(self.offsets[table], struct.pack(f"<{len(numbers)}{letter}", *numbers))

    def text(self, data: bytes) -> int:
        if data not in self._texts:
            self._texts[data] = self.reserve(len(data))
            self._segment(self._texts[data], data)
        return self._texts[data]

    def _segment(self, address: int, data: bytes) -> None:
        self.segments.append(f"(data (i32.const {address}) {quoted(data)})")
