"""The memory that runs use: context, globals, event buffer and stack."""

import ctypes
import functools
import mmap
import struct
import threading

from mica.limits import CALL_DEPTH, STACK_BYTES, VARIABLE_BYTES
from mica.runtime.area import WRITABLE, Area, whole_pages
from mica.runtime.contract import CONTEXT_DISTANCE, EVENT, NORMAL_END, Context
from mica.runtime.input_table import InputTable

GLOBALS_BYTES = 2 * VARIABLE_BYTES
"""With room for padding."""
_MOST_EVENTS = 64 << 20
_KEPT_BYTES = 1 << 18
"""How much of an area stays in memory between runs."""
_KEPT_STACK_BYTES, _STACK_FILL = 1 << 16, 0xA5
"""Wrong code that reads unwritten stack gets neither an earlier run's data nor a zero, which may pass."""
_INITIAL_CONTEXT = struct.Struct("<9Q")


class Workspace:
    """Runs take turns in one workspace, so that a run maps nothing and globals have fixed addresses."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._data = Area(CONTEXT_DISTANCE + GLOBALS_BYTES)
        self._data.protect(mmap.PAGESIZE, self._data.size - mmap.PAGESIZE, 0)
        self._context = self._data.view[: mmap.PAGESIZE].cast("Q")
        self._globals_size = 0
        self.globals_address = self._data.address + CONTEXT_DISTANCE
        self._events = Area(_MOST_EVENTS * EVENT.size)
        # Code tests the limit after it has made its frame, so one frame more must fit below the limit.
        self._stack = Area(2 * STACK_BYTES + _KEPT_BYTES)

    def prepare(self, globals_size: int, tokens: InputTable, output_limit: int) -> None:
        size = whole_pages(globals_size)
        if size != self._globals_size:
            # The guard follows the globals closely, and all that a stray store can reach is zeroed.
            self._data.protect(CONTEXT_DISTANCE, GLOBALS_BYTES, 0)
            self._data.protect(CONTEXT_DISTANCE, size, WRITABLE)
            self._globals_size = size
        ctypes.memset(self.globals_address, 0, min(size, _KEPT_BYTES))
        top = self._stack.address + self._stack.size
        ctypes.memset(top - _KEPT_STACK_BYTES, _STACK_FILL, _KEPT_STACK_BYTES)
        # Every event counts as at least one character of output.
        events_end = self._events.address + min(output_limit, _MOST_EVENTS) * EVENT.size
        _INITIAL_CONTEXT.pack_into(
            self._data.view,
            0,
            *(NORMAL_END, self._events.address, events_end, tokens.first, tokens.last),
            *(0, CALL_DEPTH, top, top - STACK_BYTES),
        )

    def word(self, offset: Context) -> int:
        return self._context[(offset + CONTEXT_DISTANCE) // 8]

    def events(self) -> memoryview:
        return self._events.view[: self.word(Context.NEXT_EVENT) - self._events.address]

    def release(self) -> None:
        """Give back what a large run touched, which also zeroes the globals that `prepare` does not."""
        self._stack.discard(0, self._stack.size - _KEPT_STACK_BYTES)
        if self._globals_size > _KEPT_BYTES:
            self._data.discard(CONTEXT_DISTANCE, self._globals_size)
        if len(self.events()) > _KEPT_BYTES:
            self._events.discard(0, self._events.size)

    def regions(self) -> list[tuple[int, int]]:
        """The address and size of all that the prepared run may write."""
        return [
            (self._data.address, mmap.PAGESIZE),
            (self.globals_address, self._globals_size),
            (self._events.address, self._events.size),
            (self._stack.address, self._stack.size),
        ]


@functools.cache
def process_workspace() -> Workspace:
    return Workspace()
