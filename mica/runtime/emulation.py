"""Runs x86-64 code under unicorn, on the same memory that native code uses."""

import mmap

import unicorn
from unicorn import x86_const

from mica.runtime.area import READ_ONLY, Area, whole_pages
from mica.runtime.contract import TOKEN, CodeCrashed
from mica.runtime.input_table import InputTable
from mica.runtime.workspace import Workspace

_MASK_FLOAT_EXCEPTIONS = 0x1F80
_RETURN_ADDRESS = 0x1000
_CALLER_STACK_BYTES = 4096


class EmulatedCode:
    def __init__(self, image: bytes) -> None:
        """`image` is position-independent, and starts with its entry."""
        self._area = Area.holding(image, READ_ONLY)
        self._processor = processor = unicorn.Uc(unicorn.UC_ARCH_X86, unicorn.UC_MODE_64)
        self._map(self._area.address, self._area.size, unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
        # The caller's page: it holds the return address at its top, and the run ends on reaching it.
        processor.mem_map(_RETURN_ADDRESS, _CALLER_STACK_BYTES)
        self._stack_pointer = _RETURN_ADDRESS + _CALLER_STACK_BYTES - 8
        processor.mem_write(self._stack_pointer, _RETURN_ADDRESS.to_bytes(8, "little"))
        processor.reg_write(x86_const.UC_X86_REG_MXCSR, _MASK_FLOAT_EXCEPTIONS)
        self._has_workspace = False

    def _map(self, address: int, size: int, protection: int) -> None:
        self._processor.mem_map_ptr(address, size, protection, address)

    def enter(self, workspace: Workspace, tokens: InputTable) -> None:
        processor = self._processor
        if not self._has_workspace:
            for address, size in workspace.regions():
                self._map(address, size, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE)
            self._has_workspace = True
        start = tokens.first - tokens.first % mmap.PAGESIZE
        input_pages = start, whole_pages(tokens.last + TOKEN.size - start)
        self._map(*input_pages, unicorn.UC_PROT_READ)
        processor.reg_write(x86_const.UC_X86_REG_RSP, self._stack_pointer)
        processor.reg_write(x86_const.UC_X86_REG_RDI, workspace.globals_address)
        try:
            processor.emu_start(self._area.address, _RETURN_ADDRESS)
        except unicorn.UcError as error:
            raise CodeCrashed(f"compiled code crashed under emulation: {error}") from error
        finally:
            processor.mem_unmap(*input_pages)
