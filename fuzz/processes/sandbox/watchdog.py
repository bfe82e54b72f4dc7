"""Limits the time of each stage of a job, and notes the stage in memory that outlives the sandbox's child.

The limits are on CPU time, so a verdict does not depend on the machine's load.
"""

import mmap
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from fuzz.processes.status import cause_of

_SIZE = 64


class CompilerTimeout(Exception):
    """Raised inside the compiler, so that the traceback shows where it was stuck."""


@dataclass(frozen=True, slots=True)
class Done:
    cpu_seconds: float
    """The CPU time that the sandbox has used so far."""


@dataclass(frozen=True, slots=True)
class Death:
    status: int
    """Minus the signal's number, or the exit status."""
    stage: str | None
    cpu_seconds: float = 0.0
    errors: str = ""
    """The end of what it wrote to standard error."""

    @property
    def last_error_line(self) -> str:
        return last_line(self.errors)

    @property
    def input(self) -> int | None:
        """The index of the input that the machine code was running on. None if it was not running."""
        return int(self.stage) if self.stage and self.stage.isdecimal() else None

    @property
    def timed_out(self) -> bool:
        return self.status == -signal.SIGPROF

    @property
    def cause(self) -> str:
        return cause_of(self.status)


class Watchdog:
    def __init__(self) -> None:
        self._stage = mmap.mmap(-1, _SIZE)
        self._latest = ("", 0.0, 0.0)

    def install(self) -> None:
        signal.signal(signal.SIGVTALRM, _interrupt)
        signal.signal(signal.SIGPROF, signal.SIG_DFL)

    def compiling(self, stage: str, seconds: float) -> None:
        """Begins a stage. Python code is interrupted at the limit, and native code killed at twice that."""
        self._enter(stage, seconds, 2 * seconds)

    def running(self, index: int, seconds: float) -> None:
        self._enter(str(index), 0, seconds)

    def rest(self) -> None:
        self._enter("", 0, 0)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stops the clock. Afterwards the stage begins again, so no part of a job runs without a limit."""
        latest = self._latest
        self.rest()
        yield
        self._enter(*latest)

    def take_stage(self) -> str | None:
        """Returns and clears the stage of compiling, or the index of the running input in digits."""
        stage = self._stage[:].rstrip(b"\0").decode(errors="replace")
        self._stage[:] = bytes(_SIZE)
        return stage or None

    def _enter(self, stage: str, interrupt_after: float, kill_after: float) -> None:
        self._latest = stage, interrupt_after, kill_after
        self._stage[:] = stage.encode().ljust(_SIZE, b"\0")
        signal.setitimer(signal.ITIMER_VIRTUAL, interrupt_after)
        signal.setitimer(signal.ITIMER_PROF, kill_after)


def _interrupt(*_: object) -> None:
    raise CompilerTimeout


def last_line(text: str) -> str:
    return text.rpartition("\n")[2][:600]
