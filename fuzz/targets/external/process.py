"""Runs one command under caps, in a process group of its own, and leaves nothing of it running."""

import os
import resource
import signal
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fuzz.targets.status import cause_of

_WALL_SECONDS_PER_CPU_SECOND = 10
"""The main limit is on CPU time, which load does not change. This one catches a command that sleeps."""
_LARGEST_STACK = 1 << 30


@dataclass(frozen=True, slots=True)
class Caps:
    seconds: int
    memory_bytes: int
    """0 for no limit."""
    output_bytes: int
    file_bytes: int
    deep_stack: bool = False


@dataclass(frozen=True, slots=True)
class Finished:
    status: int
    """Minus the signal's number, or the exit status."""
    output: str
    errors: str
    timed_out: bool
    overflowed: bool

    @property
    def cause(self) -> str:
        return cause_of(self.status)


def run_capped(command: Sequence[str], folder: Path, caps: Caps) -> Finished:
    """A command that cannot be started has the shell's status, 126 or 127, and its message."""
    # The shell sets the limits, since Python code between fork and exec is unsafe beside other threads.
    shell = ["/bin/sh", "-c", f'{_ulimits(caps)}; exec "$@"', "sh", *command]
    environment = os.environ | {"TMPDIR": str(folder), "LC_ALL": "C"}
    with tempfile.TemporaryFile(dir=folder) as output, tempfile.TemporaryFile(dir=folder) as errors:
        process = subprocess.Popen(
            shell,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            start_new_session=True,
        )
        status, timed_out = _wait(process, caps.seconds)
        output.seek(0)
        errors.seek(0)
        printed, complaints = output.read(caps.output_bytes), errors.read(caps.output_bytes)
    overflowed = len(printed) == caps.output_bytes or status == -signal.SIGXFSZ
    texts = printed.decode(errors="replace"), complaints.decode(errors="replace")
    return Finished(status, *texts, timed_out, overflowed)


def _wait(process: subprocess.Popen[bytes], seconds: int) -> tuple[int, bool]:
    expired = threading.Event()

    def end_group() -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)

    def expire() -> None:
        expired.set()
        end_group()

    timer = threading.Timer(seconds * _WALL_SECONDS_PER_CPU_SECOND, expire)
    timer.daemon = True
    try:
        timer.start()
        # Until the leader is reaped its number cannot pass to a stranger's group.
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    finally:
        timer.cancel()
        end_group()
        _, raw_status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(raw_status)
    # A driver whose child met the limit exits as it pleases, so the time spent tells, not the signal.
    spent = usage.ru_utime + usage.ru_stime >= 0.9 * seconds or process.returncode == -signal.SIGXCPU
    return process.returncode, process.returncode != 0 and (expired.is_set() or spent)


def _ulimits(caps: Caps) -> str:
    wanted = [
        ("c", resource.RLIMIT_CORE, 0, 1),
        ("t", resource.RLIMIT_CPU, caps.seconds, 1),
        ("f", resource.RLIMIT_FSIZE, caps.file_bytes, 512),
    ]
    if caps.memory_bytes:
        wanted.append(("v", resource.RLIMIT_AS, caps.memory_bytes, 1024))
    if caps.deep_stack:
        stack = min(_LARGEST_STACK, caps.memory_bytes // 8 or _LARGEST_STACK // 4)
        wanted.append(("s", resource.RLIMIT_STACK, stack, 1024))
    commands = []
    for letter, which, amount, unit in wanted:
        ceiling = resource.getrlimit(which)[1]
        allowed = amount if ceiling == resource.RLIM_INFINITY else min(amount, ceiling)
        commands.append(f"ulimit -{letter} {allowed // unit}")
    return "; ".join(commands)
