"""What a process and its descendants use, read from /proc."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
_PEAK = re.compile(rb"^VmHWM:\s*(\d+) kB", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Family:
    members: tuple[int, ...]
    cpu_seconds: float
    """With that of the descendants that have ended and were waited for."""
    peak_bytes: int
    """The sum of each living member's largest resident size."""


class Census:
    """The process tree at one moment."""

    def __init__(self) -> None:
        self._children: dict[int, list[int]] = {}
        self._ticks: dict[int, int] = {}
        for name in filter(str.isdigit, os.listdir("/proc")):
            if fields := _status_fields(int(name)):
                self._children.setdefault(int(fields[1]), []).append(int(name))
                self._ticks[int(name)] = sum(map(int, fields[11:15]))

    def family(self, root: int) -> Family:
        members = [root]
        for member in members:
            members += self._children.get(member, ())
        ticks = sum(self._ticks.get(member, 0) for member in members)
        peaks = (_PEAK.search(_read(f"/proc/{member}/status")) for member in members)
        return Family(
            tuple(members), ticks / _TICKS_PER_SECOND, sum(int(peak[1]) << 10 for peak in peaks if peak)
        )


def is_running(pid: int) -> bool:
    """A zombie has ended, though nobody has waited for it yet."""
    return _status_fields(pid)[:1] not in ([], [b"Z"])


def _status_fields(pid: int) -> list[bytes]:
    """After the name, which may hold anything, come the fields that proc(5) numbers from 3."""
    return _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()


def _read(path: str) -> bytes:
    """Nothing, if the process has ended in the meantime."""
    try:
        return Path(path).read_bytes()
    except OSError:
        return b""
