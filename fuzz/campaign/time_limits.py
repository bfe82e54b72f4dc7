"""Limits on wall-clock time that hold even while a compiler hangs."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NoReturn

_REPEAT_SECONDS = 5
"""The alarm repeats, since Python ignores an exception that is raised inside a finalizer."""


class TimeUp(BaseException):
    """Raised when a limit is reached. It is no `Exception`, so code that handles errors lets it pass."""


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Raises `TimeUp` inside the block after this long. It uses SIGALRM, so call it in the main thread."""
    if seconds is None:
        yield
        return
    handler = signal.signal(signal.SIGALRM, _raise_time_up)
    try:
        signal.setitimer(signal.ITIMER_REAL, min(max(seconds, 1e-3), 1e9), _REPEAT_SECONDS)
        yield
    finally:
        # A worker that is told to end sets an alarm of its own, which must stay.
        if not isinstance(sys.exception(), SystemExit):
            signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Holds back `TimeUp` until the block has ended."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _raise_time_up(*_: object) -> NoReturn:
    raise TimeUp


@dataclass(frozen=True, slots=True)
class Deadline:
    """The time by which a campaign must have ended, with its reports written."""

    started: float
    """When the command began, by `time.monotonic`."""
    seconds: float

    @property
    def work_seconds_left(self) -> float:
        """How long the workers may still run. The rest is kept for ending them and writing the reports."""
        return self.started + self.seconds - self._reserve - time.monotonic()

    @property
    def is_near(self) -> bool:
        """Whether a batch that starts now might be cut off, and lose the failures that it has seen."""
        return self.work_seconds_left < self._reserve / 2

    @property
    def _reserve(self) -> float:
        return min(max(self.seconds / 10, 4), 60, self.seconds / 3)
