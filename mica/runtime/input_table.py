"""The input of a run, parsed beforehand for every type that it might be read as."""

import ctypes
import functools
import re

from mica.runtime.contract import TOKEN, type_bit
from mica.tree.types import FLOAT64, INTEGERS, SCALARS, UINT64

_WORD = re.compile(r"\S+", re.ASCII)
_INTEGER = re.compile(r"([+-]?)0*([0-9]{1,20})")
_FLOAT = re.compile(r"[+-]?([0-9]+(\.[0-9]+)?(e[+-]?[0-9]+)?|inf|nan)", re.ASCII | re.IGNORECASE)
_RANGES = [(type.low, type.high, type_bit(type)) for type in INTEGERS]
_END_OF_INPUT = TOKEN.pack(sum(map(type_bit, SCALARS)), 0, 0.0)
_LONGEST_SHORT_INPUT = 200


class InputTable:
    """`first` and `last` are the addresses of the first token and of the one that stands for the end."""

    __slots__ = ("_content", "first", "last")

    def __init__(self, text: str) -> None:
        self._content = b"".join(map(_token, _WORD.findall(text))) + _END_OF_INPUT
        self.first = ctypes.c_void_p.from_buffer(ctypes.c_char_p(self._content)).value or 0
        self.last = self.first + len(self._content) - TOKEN.size


_short_table = functools.lru_cache(maxsize=4096)(InputTable)
_long_table = functools.lru_cache(maxsize=16)(InputTable)


def input_table(text: str) -> InputTable:
    """Tables are cached, since every build of a program is run on the same inputs."""
    return _short_table(text) if len(text) <= _LONGEST_SHORT_INPUT else _long_table(text)


@functools.lru_cache(maxsize=4096)
def _token(word: str) -> bytes:
    if not _FLOAT.fullmatch(word):
        return TOKEN.pack(0, 0, 0.0)
    types, integer = type_bit(FLOAT64), 0
    if match := _INTEGER.fullmatch(word):
        integer = int(match[1] + match[2])
        types += sum(bit for low, high, bit in _RANGES if low <= integer <= high)
    return TOKEN.pack(types, integer & UINT64.high, float(word))
