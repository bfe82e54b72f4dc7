"""The memory that runs use: context, globals, event buffer and stack."""

import ctypes
import functools
import mmap
import resource
import struct
import threading

from mica.limits import CALL_DEPTH, STACK_BYTES, VARIABLE_BYTES
from mica.runtime.area import WRITABLE, Area, whole_pages
from mica.runtime.contract import CONTEXT_DISTANCE, EVENT, NORMAL_END, OUT_OF_OUTPUT, OUT_OF_STACK, Context
from mica.runtime.input_table import InputTable

GLOBALS_BYTES = 2 * VARIABLE_BYTES
"""The most that the globals may take, which leaves room for padding between them."""
_MOST_EVENTS = 64 << 20
_KEPT_BYTES = 1 << 18
"""How much of an area stays in memory between runs."""
_KEPT_STACK_BYTES, _STACK_FILL = 1 << 16, 0xA5
"""Wrong code that reads unwritten stack gets neither an earlier run's data nor a zero, which may pass."""
_SHALLOW_STACK_BYTES = _KEPT_STACK_BYTES - 4096
"""The limit that keeps a run within the kept stack. Support routines use a little more without a check."""
_INITIAL_CONTEXT = struct.Struct("<9Q")
_ENDING, _NEXT_EVENT, _CALLS_LEFT = (
    (offset + CONTEXT_DISTANCE) // 8 for offset in (Context.ENDING, Context.NEXT_EVENT, Context.CALLS_LEFT)
)


class OutOfAddressSpace(BaseException):
    """A run needs more memory than `ulimit -v` leaves for it.

    It is not an `Exception`, because callers take any of those for a fault of the compiled code.
    """


class Workspace:
    """Runs take turns in one workspace, so that a run maps nothing and globals have fixed addresses.

    It reserves about 3.3 GB of address space. Under `ulimit -v` it takes at most half of the limit.
    """

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._data = Area(CONTEXT_DISTANCE + _affordable(GLOBALS_BYTES))
        self._data.protect(mmap.PAGESIZE, self._data.size - mmap.PAGESIZE, 0)
        self._context = self._data.view[: mmap.PAGESIZE].cast("Q")
        self._globals_size, self._globals_pages = -1, 0
        self.globals_address = self._data.address + CONTEXT_DISTANCE
        self._events = Area(_affordable(_MOST_EVENTS * EVENT.size))
        self._event_capacity = self._events.size // EVENT.size
        self._stack_bytes = _affordable(STACK_BYTES)
        # Code tests the limit after it has made its frame, so one frame more must fit below the limit.
        self._stack = Area(2 * self._stack_bytes + _KEPT_BYTES)
        self._stack_top = self._stack.address + self._stack.size
        self._is_deep = False

    def prepare(self, globals_size: int, tokens: InputTable, output_limit: int, *, deep: bool) -> None:
        """A run that is not `deep` gets only the top of the stack, which is cheap to clean."""
        if globals_size != self._globals_size:
            self._resize_globals(globals_size)
        ctypes.memset(self.globals_address, 0, min(self._globals_pages, _KEPT_BYTES))
        top, events = self._stack_top, self._events.address
        ctypes.memset(top - _KEPT_STACK_BYTES, _STACK_FILL, _KEPT_STACK_BYTES)
        self._is_deep = deep
        # Every event counts as at least one character of output.
        events_end = events + min(output_limit, self._event_capacity) * EVENT.size
        stack_limit = top - (self._stack_bytes if deep else _SHALLOW_STACK_BYTES)
        _INITIAL_CONTEXT.pack_into(
            self._data.view,
            0,
            *(NORMAL_END, events, events_end, tokens.first, tokens.last, 0, CALL_DEPTH, top, stack_limit),
        )

    def _resize_globals(self, globals_size: int) -> None:
        """The guard follows the globals closely, and all that a stray store can reach is zeroed."""
        pages, room = whole_pages(globals_size), self._data.size - CONTEXT_DISTANCE
        if pages > room:
            raise OutOfAddressSpace(f"the program's variables need {globals_size:,} bytes")
        if pages != self._globals_pages:
            self._data.protect(CONTEXT_DISTANCE, room, 0)
            self._data.protect(CONTEXT_DISTANCE, pages, WRITABLE)
        self._globals_size, self._globals_pages = globals_size, pages

    @property
    def ending(self) -> int:
        return self._context[_ENDING]

    def events(self) -> memoryview:
        return self._events.view[: self._context[_NEXT_EVENT] - self._events.address]

    def require_full_limits(self, output_limit: int) -> None:
        """Raises `OutOfAddressSpace` if the run may have stopped only because of `ulimit -v`."""
        ending = self.ending
        if ending == OUT_OF_OUTPUT and self._event_capacity < min(output_limit, _MOST_EVENTS):
            raise OutOfAddressSpace(f"the program's output needs more than {self._events.size:,} bytes")
        too_many_calls = self._context[_CALLS_LEFT] > CALL_DEPTH
        if ending == OUT_OF_STACK and self._stack_bytes < STACK_BYTES and not too_many_calls:
            raise OutOfAddressSpace(f"the program's stack may need more than {self._stack_bytes:,} bytes")

    def release(self) -> None:
        """Give back what a large run touched, which also zeroes the globals that `prepare` does not."""
        if self._is_deep:
            self._stack.discard(0, self._stack.size - _KEPT_STACK_BYTES)
        if self._globals_pages > _KEPT_BYTES:
            self._data.discard(CONTEXT_DISTANCE, self._globals_pages)
        if self._context[_NEXT_EVENT] - self._events.address > _KEPT_BYTES:
            self._events.discard(0, self._events.size)

    def regions(self) -> list[tuple[int, int]]:
        """The address and size of all that the prepared run may write."""
        return [
            (self._data.address, mmap.PAGESIZE),
            (self.globals_address, self._globals_pages),
            (self._events.address, self._events.size),
            (self._stack.address, self._stack.size),
        ]


def _affordable(size: int) -> int:
    """The size, or an eighth of the limit on address space if that is less."""
    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return size if limit == resource.RLIM_INFINITY else min(size, whole_pages(limit // 8))


@functools.cache
def process_workspace() -> Workspace:
    return Workspace()
