"""Links an object file into this process, against the support routines and the runtime's globals."""

import ctypes
import functools
import os
from collections.abc import Callable, Mapping
from typing import Any

from llvmlite import binding

from mica.backend.llvm import toolchain
from mica.backend.llvm.support import ROUTINES, support_text
from mica.backend.llvm.translation import MAIN
from mica.runtime.input_table import InputTable
from mica.runtime.workspace import Workspace, process_workspace


class LinkedCode:
    def __init__(self, object_file: bytes, global_offsets: Mapping[str, int]) -> None:
        self._run = _support()[0]
        base = process_workspace().globals_address
        for name, offset in global_offsets.items():
            binding.add_symbol(name, base + offset)
        self._engine = _link(object_file)
        self._main = self._engine.get_function_address(MAIN)

    def enter(self, workspace: Workspace, tokens: InputTable) -> None:
        self._run(self._main)


def _link(object_file: bytes) -> Any:
    """An engine that frees the code when it is dropped. It compiles nothing, and owns what it is given."""
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), toolchain.new_machine(toolchain.FAST))
    engine.add_object_file(binding.ObjectFileRef.from_data(object_file))
    return engine


@functools.cache
def _support() -> tuple[Callable[[int], None], Any]:
    """The function that runs a main program, and the engine that keeps it loaded."""
    text = support_text(os.uname().machine, process_workspace().globals_address)
    with toolchain.parsed(text) as module:
        engine = _link(toolchain.machine(toolchain.FAST).emit_object(module))
    for name in ROUTINES:
        binding.add_symbol(f"mica.{name}", engine.get_function_address(f"mica.{name}"))
    return ctypes.CFUNCTYPE(None, ctypes.c_void_p)(engine.get_function_address("mica.run")), engine
