"""A compiled program, ready to run in this process."""

import ctypes
import os
from dataclasses import dataclass
from typing import Protocol

from mica.limits import OUTPUT_LIMIT
from mica.outcome import Outcome
from mica.runtime.area import RUNNABLE, Area
from mica.runtime.contract import OUT_OF_STACK
from mica.runtime.events import EventTable
from mica.runtime.input_table import InputTable, input_table
from mica.runtime.workspace import Workspace, process_workspace

_ENTRY = ctypes.CFUNCTYPE(None, ctypes.c_void_p)


def is_emulated() -> bool:
    """Whether x86 code runs under unicorn by default: off x86-64, or with MICA_EMULATE=1."""
    return os.environ.get("MICA_EMULATE") == "1" or os.uname().machine != "x86_64"


class Code(Protocol):
    def enter(self, workspace: Workspace, tokens: InputTable) -> None:
        """Run to the program's ending in a prepared workspace."""


class NativeCode:
    def __init__(self, image: bytes) -> None:
        """`image` is position-independent, and starts with its entry."""
        self._area = Area.holding(image, RUNNABLE)
        self._entry = _ENTRY(self._area.address)

    def enter(self, workspace: Workspace, tokens: InputTable) -> None:
        self._entry(workspace.globals_address)


@dataclass(frozen=True, slots=True)
class Executable:
    code: Code
    events: EventTable
    globals_size: int

    def run(self, input_text: str, *, output_limit: int = OUTPUT_LIMIT) -> Outcome:
        """Miscompiled code can crash or hang the calling process, and so can an endless loop.

        Raises `OutOfAddressSpace` if `ulimit -v` leaves too little for this run.
        """
        tokens, workspace = input_table(input_text), process_workspace()
        with workspace.lock:
            try:
                workspace.prepare(self.globals_size, tokens, output_limit, deep=False)
                self.code.enter(workspace, tokens)
                if workspace.ending == OUT_OF_STACK:
                    # Few runs need a deep stack, and a run has no effects, so it can simply start again.
                    workspace.release()
                    workspace.prepare(self.globals_size, tokens, output_limit, deep=True)
                    self.code.enter(workspace, tokens)
                workspace.require_full_limits(output_limit)
                return self.events.outcome(workspace.events(), workspace.ending, output_limit)
            finally:
                workspace.release()
