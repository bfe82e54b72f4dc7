"""Loads an object file into this process, against the support routines and the runtime's globals."""

import ctypes
import functools
import os
from collections.abc import Mapping

from mica.backend.llvm import toolchain
from mica.backend.llvm.linker import LinkError, link
from mica.backend.llvm.support import support_text
from mica.backend.llvm.translation import MAIN
from mica.runtime.area import Area
from mica.runtime.input_table import InputTable
from mica.runtime.workspace import Workspace, process_workspace

_RUN = ctypes.CFUNCTYPE(None, ctypes.c_void_p)


class LinkedCode:
    def __init__(self, object_file: bytes, global_offsets: Mapping[str, int]) -> None:
        base, routines = process_workspace().globals_address, _support()[1]
        imports = routines | {name: base + offset for name, offset in global_offsets.items()}
        self._area, exports = link(object_file, lambda name: imports.get(name) or library_function(name))
        self._main = exports[MAIN]
        self._run = _RUN(routines["mica.run"])

    def enter(self, workspace: Workspace, tokens: InputTable) -> None:
        self._run(self._main)


@functools.cache
def _support() -> tuple[Area, dict[str, int]]:
    text = support_text(os.uname().machine, process_workspace().globals_address)
    with toolchain.parsed(text) as module:
        return link(toolchain.machine(toolchain.FAST).emit_object(module), library_function)


@functools.cache
def library_function(name: str) -> int:
    """LLVM calls the C library to copy memory, and libgcc for 128-bit arithmetic in a loop's closed form."""
    for library in "libm.so.6", "libgcc_s.so.1":
        if function := getattr(ctypes.CDLL(library), name, None):
            return ctypes.cast(function, ctypes.c_void_p).value or 0
    raise LinkError(f"the code needs '{name}', which neither the C library nor libgcc has")
