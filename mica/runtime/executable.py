"""A compiled program, ready to run in this process."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from mica.limits import OUTPUT_LIMIT
from mica.outcome import Limit, Outcome
from mica.runtime.area import RUNNABLE, Area
from mica.runtime.contract import Context, decode_ending
from mica.runtime.events import EventTable
from mica.runtime.input_table import InputTable, input_table
from mica.runtime.workspace import Workspace, process_workspace

_ENTRY = ctypes.CFUNCTYPE(None, ctypes.c_void_p)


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
class Run:
    code: Code
    events: EventTable
    workspace: Workspace
    tokens: InputTable
    output_limit: int

    def execute(self) -> None:
        """Other threads go on meanwhile."""
        self.code.enter(self.workspace, self.tokens)

    def outcome(self) -> Outcome:
        """What the run has done so far."""
        trap, limit = decode_ending(self.workspace.word(Context.ENDING))
        transcript = self.events.transcribe(self.workspace.events(), self.output_limit)
        if transcript.is_cut:
            trap, limit = None, Limit.OUTPUT
        return Outcome(transcript.output, transcript.accesses, trap, limit)


@dataclass(frozen=True, slots=True)
class Executable:
    code: Code
    events: EventTable
    globals_size: int

    def run(self, input_text: str, *, output_limit: int = OUTPUT_LIMIT) -> Outcome:
        """Miscompiled code can crash or hang the calling process, and so can an endless loop."""
        with self.prepared(input_text, output_limit) as run:
            run.execute()
            return run.outcome()

    @contextmanager
    def prepared(self, input_text: str, output_limit: int) -> Iterator[Run]:
        tokens = input_table(input_text)
        workspace = process_workspace()
        with workspace.lock:
            workspace.prepare(self.globals_size, tokens, output_limit)
            try:
                yield Run(self.code, self.events, workspace, tokens, output_limit)
            finally:
                workspace.release()
