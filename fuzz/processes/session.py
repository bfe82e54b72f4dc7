"""Waits for and ends a child that leads a session of its own, together with all that it started.

The session is the unit, and not the process group, because `timeout` and shells with job control put
their commands in new groups.
"""

import ctypes
import os
import signal
import time
from contextlib import suppress

import psutil

from fuzz.processes.tree import ProcessTree, is_running

_PR_SET_PDEATHSIG = 1
_KILL_SECONDS = 2.0
"""How long to wait for killed processes to go. One that is stuck in the kernel may never do so."""


class Session:
    """The leader is reaped only in `end`, so until then its number cannot pass to another process."""

    def __init__(self, leader: int) -> None:
        self.pid = leader

    def has_ended(self) -> bool:
        return os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None

    def wait(self, seconds: float) -> bool:
        """Returns whether the leader ended within this time."""
        deadline, pause = time.monotonic() + seconds, 1e-4
        while not self.has_ended():
            if time.monotonic() >= deadline:
                return False
            time.sleep(pause)
            pause = min(1.5 * pause, 0.01)
        return True

    def end(self) -> tuple[int, float]:
        """Kills what is left. Returns the leader's exit status, or minus its signal, and its CPU time."""
        if not self.has_ended():
            kill_tree(self.pid)
        kill_session(self.pid)
        _, status, usage = os.wait4(self.pid, 0)
        return os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime


def kill_tree(root: int) -> None:
    """Kills a process and its descendants, including those that have left its session."""
    for member in ProcessTree.of(root).members:
        with suppress(psutil.Error):
            member.kill()


def kill_session(leader: int) -> None:
    """Kills every process of the session but the caller, and waits until none can write a file any more."""
    deadline = time.monotonic() + _KILL_SECONDS
    while (members := _members(leader)) and time.monotonic() < deadline:
        for pid in members:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, signal.SIGKILL)
        time.sleep(0.001)


def _members(leader: int) -> list[int]:
    members = []
    for pid in psutil.pids():
        try:
            if os.getsid(pid) == leader and pid != os.getpid() and is_running(pid):
                members.append(pid)
        except (ProcessLookupError, PermissionError):
            continue
    return members


def signal_when_orphaned(which: signal.Signals) -> None:
    """Asks the kernel to send this process the signal when its parent ends."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(which))
