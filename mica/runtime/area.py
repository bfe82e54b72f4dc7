"""Memory for compiled code, between guard pages."""

import ctypes
import mmap
import os

from mica.tree.types import align

READ_ONLY = mmap.PROT_READ
WRITABLE = mmap.PROT_READ | mmap.PROT_WRITE
RUNNABLE = mmap.PROT_READ | mmap.PROT_EXEC

_GUARD_BYTES = 1 << 16
_MAP_NORESERVE = 0x4000  # Linux's value on x86-64 and Arm. Python names it from 3.13 on.

_mprotect = ctypes.CDLL(None, use_errno=True).mprotect
_mprotect.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)


def whole_pages(size: int) -> int:
    return align(max(size, 1), mmap.PAGESIZE)


class Area:
    """Zeroed pages that take memory only once they are touched, and are unmapped when this is dropped."""

    def __init__(self, size: int) -> None:
        self.size = whole_pages(size)
        flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _MAP_NORESERVE
        self._mapping = mmap.mmap(-1, self.size + 2 * _GUARD_BYTES, flags)
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self._mapping)) + _GUARD_BYTES
        self.view = memoryview(self._mapping)[_GUARD_BYTES:-_GUARD_BYTES]
        self.protect(-_GUARD_BYTES, _GUARD_BYTES, 0)
        self.protect(self.size, _GUARD_BYTES, 0)

    @classmethod
    def holding(cls, content: bytes, protection: int) -> "Area":
        area = cls(len(content))
        area.view[: len(content)] = content
        area.protect(0, area.size, protection)
        return area

    def protect(self, offset: int, size: int, protection: int) -> None:
        if _mprotect(self.address + offset, size, protection):
            error = ctypes.get_errno()
            raise OSError(error, f"cannot protect memory for compiled code: {os.strerror(error)}")

    def discard(self, offset: int, size: int) -> None:
        """Give whole pages back to the system. They read as zero afterwards."""
        self._mapping.madvise(mmap.MADV_DONTNEED, _GUARD_BYTES + offset, size)
