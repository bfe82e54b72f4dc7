"""Runs inside the sandbox: parses a module of the LLVM emitter, and runs its object code in this process."""

import ctypes
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from llvmlite import binding

from fuzz.processes.sandbox.watchdog import Watchdog
from fuzz.targets.mica.jobs import Request
from mica.backend.llvm import InvalidModule, toolchain
from mica.backend.llvm.linker import link
from mica.backend.llvm.loader import library_function
from mica.runtime.area import RUNNABLE, WRITABLE

_STACK_BYTES = 256 << 20
_STANDARD_OUTPUT = 1


@dataclass(frozen=True, slots=True)
class Transcript:
    """What a module printed in all its runs."""

    text: str


@contextmanager
def parsed(text: str) -> Iterator[Any]:
    with binding.create_context() as context:
        try:
            module = binding.parse_assembly(text, context)
        except RuntimeError as error:
            raise InvalidModule(str(error)) from None
        with module:
            toolchain.verify(module)
            yield module


def run(watchdog: Watchdog, request: Request, object_file: bytes) -> Transcript:
    """Calls `main` on a thread, whose stack has room for the deepest recursion that Mica allows."""
    area, exports = link(object_file, library_function)
    # The module's variables lie in the same image as its code.
    area.protect(0, area.size, RUNNABLE | WRITABLE)
    thread = threading.Thread(target=ctypes.CFUNCTYPE(ctypes.c_int)(exports["main"]))
    with open(os.memfd_create("output"), "rb") as output, open(os.dup(_STANDARD_OUTPUT), "wb") as usual:
        usual_stack = threading.stack_size(_STACK_BYTES)
        os.dup2(output.fileno(), _STANDARD_OUTPUT)
        try:
            # Each input runs in up to two forms of the program.
            watchdog.running(request.runs[0].index, 2 * sum(each.seconds for each in request.runs))
            thread.start()
            thread.join()
        finally:
            os.dup2(usual.fileno(), _STANDARD_OUTPUT)
            threading.stack_size(usual_stack)
        output.seek(0)
        return Transcript(output.read(2 * sum(each.output_limit for each in request.runs)).decode(errors="replace"))
