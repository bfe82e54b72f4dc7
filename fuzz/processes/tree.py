"""A process and its descendants: who they are, what they use, and whether they are at work."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_PEAK = re.compile(rb"^VmHWM:\s*(\d+) kB", re.MULTILINE)
_AT_WORK = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


@dataclass(frozen=True, slots=True)
class ProcessTree:
    """A process and its descendants at one moment. A member that has ended since then counts for nothing."""

    members: tuple[psutil.Process, ...]
    """The processes of the tree, with the root first."""

    @staticmethod
    def of(root: int) -> "ProcessTree":
        try:
            process = psutil.Process(root)
            return ProcessTree((process, *process.children(recursive=True)))
        except psutil.NoSuchProcess:
            return ProcessTree(())

    @property
    def pids(self) -> list[int]:
        return [member.pid for member in self.members]

    def cpu_seconds(self) -> float:
        """Includes the time of descendants that have ended and were waited for."""
        total = 0.0
        for member in self.members:
            with suppress(psutil.Error):
                times = member.cpu_times()
                total += times.user + times.system + times.children_user + times.children_system
        return total

    def finished_seconds(self) -> float:
        """The CPU time of the commands that the root has run to their end."""
        with suppress(psutil.Error, IndexError):
            times = self.members[0].cpu_times()
            return times.children_user + times.children_system
        return 0.0

    def peak_bytes(self) -> int:
        """The sum of each member's largest resident size. psutil gives only the present size."""
        total = 0
        for member in self.members:
            with suppress(OSError):
                if peak := _PEAK.search(Path(f"/proc/{member.pid}/status").read_bytes()):
                    total += int(peak[1]) << 10
        return total

    def is_asleep(self) -> bool:
        """False if any thread is running, or is waiting for a processor or a disk."""
        try:
            threads = (thread.id for member in self.members for thread in member.threads())
            return not any(status in _AT_WORK for status in _statuses(threads))
        except psutil.Error:
            # A member has just ended, so something is going on.
            return False


def is_running(pid: int) -> bool:
    """Whether the process still runs. A zombie does not, though nobody has waited for it yet."""
    return _statuses([pid]) not in ([], [psutil.STATUS_ZOMBIE], [psutil.STATUS_DEAD])


def _statuses(ids: Iterable[int]) -> list[str]:
    found: list[str] = []
    for each in ids:
        with suppress(psutil.NoSuchProcess):
            found.append(psutil.Process(each).status())
    return found
