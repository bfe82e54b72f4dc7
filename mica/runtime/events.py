"""The events that compiled code records, and the output that they stand for."""

import io
import struct
import zlib
from typing import NamedTuple

from mica.limits import ACCESS_WEIGHT
from mica.outcome import Access, Limit, Outcome
from mica.runtime.contract import EVENT, CodeCrashed, decode_ending
from mica.tree.types import BOOLEAN, FLOAT64, INT64, Scalar

_FLOAT = struct.Struct("<d")
_LARGEST_CACHED_RUN, _CACHE_BYTES, _ENTRY_BYTES = 1 << 17, 1 << 21, 500
"""The sizes are those of raw events. Each entry of the cache counts for `_ENTRY_BYTES` more."""


class _Meaning(NamedTuple):
    text: str = ""
    type: Scalar | None = None
    variable: str | None = None
    is_write: bool = False


class _OutcomeCache:
    """Outcomes by their raw events, ending and output limit, each with the tags that it relied on."""

    def __init__(self) -> None:
        self.entries: dict[tuple[bytes, int, int], tuple[dict[int, _Meaning], Outcome]] = {}
        self._size = 0

    def add(self, key: tuple[bytes, int, int], entry: tuple[dict[int, _Meaning], Outcome]) -> None:
        if self._size > _CACHE_BYTES:
            self.entries.clear()
            self._size = 0
        self.entries[key] = entry
        self._size += len(key[0]) + _ENTRY_BYTES


_cache = _OutcomeCache()


class EventTable:
    """Gives each kind of event in a program its tag.

    A tag is a hash of what it means, so all correct builds of a program record the same bytes, and
    those are formatted only once.
    """

    def __init__(self) -> None:
        self._meanings: dict[int, _Meaning] = {}

    def text(self, text: str) -> int:
        return self._tag(text, _Meaning(text))

    def value(self, type: Scalar) -> int:
        return self._tag(type.name, _Meaning("", type))

    def access(self, variable: str, type: Scalar, is_write: bool) -> int:
        return self._tag(f"{variable} {is_write}", _Meaning("", type, variable.lower(), is_write))

    def _tag(self, name: str, meaning: _Meaning) -> int:
        tag = zlib.crc32(name.encode()) >> 2
        while self._meanings.setdefault(tag, meaning) != meaning:
            tag += 1
        return tag

    def outcome(self, events: memoryview, ending: int, output_limit: int) -> Outcome:
        if len(events) > _LARGEST_CACHED_RUN:
            return self._format(events, ending, output_limit)[1]
        key = (bytes(events), ending, output_limit)
        known = _cache.entries.get(key)
        if known is None or not known[0].items() <= self._meanings.items():
            known = self._format(events, ending, output_limit)
            _cache.add(key, known)
        return known[1]

    def _format(
        self, events: memoryview, ending: int, output_limit: int
    ) -> tuple[dict[int, _Meaning], Outcome]:
        used: dict[int, _Meaning] = {}
        output = io.StringIO()
        accesses = []
        room = output_limit
        for tag, bits in EVENT.iter_unpack(events):
            meaning = used.get(tag)
            if meaning is None:
                if tag not in self._meanings:
                    raise CodeCrashed("compiled code recorded an event that the program does not have")
                meaning = used[tag] = self._meanings[tag]
            text, type, variable, is_write = meaning
            if type is not None:
                text = _show(bits, type)
            if variable is None:
                room -= output.write(text)
            else:
                accesses.append(Access(output.tell(), is_write, variable, text))
                room -= ACCESS_WEIGHT
            if room < 0:
                break
        trap, limit = (None, Limit.OUTPUT) if room < 0 else decode_ending(ending)
        return used, Outcome(output.getvalue(), tuple(accesses), trap, limit)


def _show(bits: int, type: Scalar) -> str:
    """Bits that a wrong extension left beyond the type's width show in the output."""
    if type is FLOAT64:
        return repr(_FLOAT.unpack(bits.to_bytes(8, "little"))[0])
    if type is BOOLEAN and bits <= 1:
        return "TRUE" if bits else "FALSE"
    return str(bits - (1 << 64) if type.signed and bits > INT64.high else bits)
