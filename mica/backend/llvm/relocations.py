"""The ELF relocations that LLVM uses in position-independent code for x86-64 and AArch64."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

SYMBOL, CALL, ADDRESS_SLOT = range(3)
"""A relocation's reach: the symbol, somewhere near that leads to it, or a word that holds its address."""

_Patch: TypeAlias = Callable[[memoryview, int, int, int], None]
"""Takes the image, an offset in it, the address referred to, and the address of that offset."""

_WORD, _DISTANCE, _ADDRESS = struct.Struct("<I"), struct.Struct("<i"), struct.Struct("<Q")


@dataclass(frozen=True, slots=True)
class Architecture:
    far_jump: bytes
    """Eight bytes that jump to the address in the next eight."""
    relocations: dict[int, tuple[int, _Patch]]


def _absolute(image: memoryview, offset: int, target: int, here: int) -> None:
    _ADDRESS.pack_into(image, offset, target)


def _relative(image: memoryview, offset: int, target: int, here: int) -> None:
    _DISTANCE.pack_into(image, offset, target - here)


def _insert(image: memoryview, offset: int, bits: int) -> None:
    _WORD.pack_into(image, offset, _WORD.unpack_from(image, offset)[0] | bits)


def _branch(image: memoryview, offset: int, target: int, here: int) -> None:
    _insert(image, offset, (target - here) >> 2 & 0x3FF_FFFF)


def _page(image: memoryview, offset: int, target: int, here: int) -> None:
    pages = (target >> 12) - (here >> 12)
    _insert(image, offset, (pages & 3) << 29 | (pages >> 2 & 0x7_FFFF) << 5)


def _within_page(access_size: int) -> _Patch:
    return lambda image, offset, target, _: _insert(image, offset, (target & 0xFFF) // access_size << 10)


_X86_64 = Architecture(
    bytes.fromhex("ff2502000000 cccc"),  # jmp [rip + 2]
    {
        1: (SYMBOL, _absolute),  # 64
        2: (SYMBOL, _relative),  # PC32
        4: (CALL, _relative),  # PLT32
        9: (ADDRESS_SLOT, _relative),  # GOTPCREL
        41: (ADDRESS_SLOT, _relative),  # GOTPCRELX
        42: (ADDRESS_SLOT, _relative),  # REX_GOTPCRELX
    },
)
_AARCH64 = Architecture(
    bytes.fromhex("50000058 00021fd6"),  # ldr x16, 8; br x16
    {
        257: (SYMBOL, _absolute),  # ABS64
        261: (SYMBOL, _relative),  # PREL32
        275: (SYMBOL, _page),  # ADR_PREL_PG_HI21
        277: (SYMBOL, _within_page(1)),  # ADD_ABS_LO12_NC
        278: (SYMBOL, _within_page(1)),  # LDST8_ABS_LO12_NC
        282: (CALL, _branch),  # JUMP26
        283: (CALL, _branch),  # CALL26
        284: (SYMBOL, _within_page(2)),  # LDST16_ABS_LO12_NC
        285: (SYMBOL, _within_page(4)),  # LDST32_ABS_LO12_NC
        286: (SYMBOL, _within_page(8)),  # LDST64_ABS_LO12_NC
        299: (SYMBOL, _within_page(16)),  # LDST128_ABS_LO12_NC
        311: (ADDRESS_SLOT, _page),  # ADR_GOT_PAGE
        312: (ADDRESS_SLOT, _within_page(8)),  # LD64_GOT_LO12_NC
    },
)
ARCHITECTURES = {62: _X86_64, 183: _AARCH64}
"""By the machine number in an ELF header."""
