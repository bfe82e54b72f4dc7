"""The input of a run, parsed beforehand for every type that it might be read as."""

import functools
import re

from mica.runtime.area import READ_ONLY, Area
from mica.runtime.contract import TOKEN, type_bit
from mica.tree.types import FLOAT64, INTEGERS, SCALARS, UINT64

_WORD = re.compile(r"\S+", re.ASCII)
_INTEGER = re.compile(r"([+-]?)0*([0-9]{1,20})")
_FLOAT = re.compile(r"[+-]?([0-9]+(\.[0-9]+)?(e[+-]?[0-9]+)?|inf|nan)", re.ASCII | re.IGNORECASE)
_RANGES = [(type.low, type.high, type_bit(type)) for type in INTEGERS]
_END_OF_INPUT = TOKEN.pack(sum(map(type_bit, SCALARS)), 0, 0.0)


class InputTable:
    def __init__(self, text: str) -> None:
        table = bytearray()
        for word in _WORD.finditer(text):
            table += _token(word[0])
        self.area = Area.holding(bytes(table + _END_OF_INPUT), READ_ONLY)
        self.first = self.area.address
        self.last = self.first + len(table)


@functools.lru_cache(maxsize=16)
def input_table(text: str) -> InputTable:
    return InputTable(text)


def _token(word: str) -> bytes:
    if not _FLOAT.fullmatch(word):
        return TOKEN.pack(0, 0, 0.0)
    types, integer = type_bit(FLOAT64), 0
    if match := _INTEGER.fullmatch(word):
        integer = int(match[1] + match[2])
        types += sum(bit for low, high, bit in _RANGES if low <= integer <= high)
    return TOKEN.pack(types, integer & UINT64.high, float(word))
