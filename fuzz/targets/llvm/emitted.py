"""Runs inside the sandbox: runs the object code of a module that the LLVM emitter printed."""

import ctypes
import os
import threading
from dataclasses import dataclass

from fuzz.processes.sandbox.watchdog import Watchdog
from fuzz.targets.mica.jobs import Request
from mica.backend.llvm.linker import link
from mica.backend.llvm.loader import library_function
from mica.runtime.area import RUNNABLE, WRITABLE

_STACK_BYTES = 256 << 20
_STANDARD_OUTPUT = 1


@dataclass(frozen=True, slots=True)
class Transcript:
    """What a module printed in all its runs."""

    text: str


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
        return Transcript(
            output.read(2 * sum(each.output_limit for each in request.runs)).decode(errors="replace")
        )
