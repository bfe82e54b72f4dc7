"""Progress on standard error: a live bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from fuzz.text.escaping import one_line
from fuzz.text.quantities import counted, duration

_REDRAW_SECONDS = 0.5
_FIRST_LINE_SECONDS = 10.0
_LONGEST_SILENCE_SECONDS = 600.0


@dataclass(frozen=True, slots=True)
class Snapshot:
    fraction: float
    """How much of the campaign is done, by whichever of `--time` and `--count` is nearer."""
    unchecked: int
    programs: int
    failing: int
    shrinking: int
    seconds: float
    groups: tuple[str, ...]
    """The signatures seen so far, oldest first."""

    def __str__(self) -> str:
        parts = [f"{counted(self.unchecked, 'corpus case')} to check"] if self.unchecked else []
        parts.append(f"{counted(self.programs, 'program')} in {duration(self.seconds)}")
        parts.append(f"{self.failing:,} failing")
        if self.shrinking:
            parts.append(f"{self.shrinking} to shrink")
        return ", ".join(parts)


class Progress:
    """Writes progress as lines in a log, at growing intervals, so that a whole night fits on one screen."""

    def __init__(self) -> None:
        self._pause = _FIRST_LINE_SECONDS
        self._next_line = time.monotonic() + self._pause
        self._next_look = 0.0
        self._announced = 0

    def say(self, line: str) -> None:
        # A log that can no longer be written is no reason to end the night.
        with suppress(OSError):
            print(one_line(line), file=sys.stderr, flush=True)

    def show(self, look: Callable[[], Snapshot]) -> None:
        if time.monotonic() < self._next_look:
            return
        self._next_look = time.monotonic() + _REDRAW_SECONDS
        snapshot = look()
        for group in snapshot.groups[self._announced :]:
            self.say(f"found {group}")
        self._announced = len(snapshot.groups)
        self._draw(snapshot)

    def _draw(self, snapshot: Snapshot) -> None:
        if time.monotonic() >= self._next_line:
            self._pause = min(2 * self._pause, _LONGEST_SILENCE_SECONDS)
            self._next_line = time.monotonic() + self._pause
            self.say(f"{snapshot.fraction:4.0%}  {snapshot}")


class _LiveProgress(Progress):
    def __init__(self) -> None:
        from rich import console, progress

        super().__init__()
        # The bar is redrawn only on request, since a thread of its own would make it unsafe to fork workers.
        self.bar = progress.Progress(
            progress.BarColumn(24),
            progress.TaskProgressColumn(),
            progress.TextColumn("{task.description}", markup=False),
            console=console.Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self.bar.add_task("starting", total=1.0)

    def say(self, line: str) -> None:
        self.bar.console.print(one_line(line), markup=False, highlight=False, emoji=False, soft_wrap=True)

    def _draw(self, snapshot: Snapshot) -> None:
        self.bar.update(self._task, completed=snapshot.fraction, description=str(snapshot), refresh=True)


@contextmanager
def progress_display() -> Iterator[Progress]:
    if sys.stderr.isatty():
        live = _LiveProgress()
        with live.bar:
            yield live
    else:
        yield Progress()
