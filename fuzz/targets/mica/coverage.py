"""Runs inside the sandbox: finds which of some lines of Mica's source a program reaches."""

import sys
from collections.abc import Iterator, Sequence
from types import FrameType
from typing import Any

from fuzz.checkout.build import ROOT
from fuzz.failure import Cell
from fuzz.processes.sandbox.watchdog import Watchdog
from fuzz.targets.mica.jobs import Request, run_cells


def trace_lines(
    watchdog: Watchdog, request: Request, cells: Sequence[Cell], lines: Sequence[str]
) -> Iterator[str]:
    """Yields those of the lines that compiling reaches. Each is written as `mica/opt/gvn.py:12`."""
    wanted: dict[str, dict[int | None, str]] = {}
    for line in lines:
        path, _, number = line.rpartition(":")
        wanted.setdefault(str(ROOT / path), {})[int(number)] = line
    reached: set[str] = set()

    def on_call(frame: FrameType, *_: object) -> Any:
        own = wanted.get(frame.f_code.co_filename)
        if own is None:
            return None

        def on_line(frame: FrameType, event: str, _: object) -> Any:
            if event == "line" and frame.f_lineno in own:
                reached.add(own[frame.f_lineno])
            return on_line

        return on_line

    earlier = sys.gettrace()
    sys.settrace(on_call)
    try:
        for _ in run_cells(watchdog, request, cells):
            pass
    finally:
        sys.settrace(earlier)
    yield from sorted(reached)
