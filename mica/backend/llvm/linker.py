"""Links one position-independent ELF object into a single read-only image.

LLVM's own linker may put an object's sections further apart than their references reach, ends the process
on an unknown symbol, and takes longer.
"""

import struct
from collections.abc import Callable
from typing import NamedTuple

from mica.backend.llvm.relocations import ARCHITECTURES
from mica.runtime.area import RUNNABLE, Area
from mica.tree.types import align

_HEADER = struct.Struct("<18xH20xQ12xH")
_SECTION = struct.Struct("<4xIQ8xQQIIQ8x")
_SYMBOL = struct.Struct("<IBxHQ8x")
_RELOCATION = struct.Struct("<QIIq")
_SYMBOL_TABLE, _RELOCATIONS, _NO_BITS = 2, 4, 8
_LOADED = 2
_UNDEFINED = 0
_GLOBAL = 1
_LINK_BYTES = 16
"""Each symbol gets a jump through its address, and then that address."""


class LinkError(Exception):
    """An object needs something that this linker cannot give it."""


class _Section(NamedTuple):
    kind: int
    flags: int
    offset: int
    size: int
    link: int
    applies_to: int
    alignment: int


def link(elf: bytes, resolve: Callable[[str], int]) -> tuple[Area, dict[str, int]]:
    """The loaded image and the addresses that it exports. `resolve` gives those that it imports."""
    machine, table, count = _HEADER.unpack_from(elf)
    architecture = ARCHITECTURES[machine]
    sections = list(map(_Section._make, _SECTION.iter_unpack(elf[table : table + count * _SECTION.size])))

    def content(section: _Section) -> bytes:
        return elf[section.offset : section.offset + section.size]

    starts: dict[int, int] = {}
    end = 0
    for index, section in enumerate(sections):
        if section.flags & _LOADED:
            starts[index] = align(end, max(section.alignment, 1))
            end = starts[index] + section.size
    symbol_table = next(section for section in sections if section.kind == _SYMBOL_TABLE)
    names = content(sections[symbol_table.link])
    links = align(end, _LINK_BYTES)
    area = Area(links + symbol_table.size // _SYMBOL.size * _LINK_BYTES)
    image, base = area.view, area.address
    for index, start in starts.items():
        if sections[index].kind != _NO_BITS:
            image[start : start + sections[index].size] = content(sections[index])

    exports = {}
    targets: list[tuple[int, int, int]] = []
    """For each symbol, what a relocation of each reach refers to."""
    for name_offset, info, index, value in _SYMBOL.iter_unpack(content(symbol_table)):
        name = names[name_offset : names.index(0, name_offset)].decode()
        imported = index == _UNDEFINED and name
        address = resolve(name) if imported else base + starts.get(index, 0) + value
        if not imported and info >> 4 == _GLOBAL:
            exports[name] = address
        image[links : links + _LINK_BYTES] = architecture.far_jump + address.to_bytes(8, "little")
        targets.append((address, base + links if imported else address, base + links + 8))
        links += _LINK_BYTES

    for section in sections:
        if section.kind == _RELOCATIONS and section.applies_to in starts:
            start = starts[section.applies_to]
            for offset, kind, symbol, addend in _RELOCATION.iter_unpack(content(section)):
                if kind not in architecture.relocations:
                    raise LinkError(f"relocations of type {kind} are not supported")
                reach, patch = architecture.relocations[kind]
                patch(image, start + offset, targets[symbol][reach] + addend, base + start + offset)
    area.protect(0, area.size, RUNNABLE)
    return area, exports
