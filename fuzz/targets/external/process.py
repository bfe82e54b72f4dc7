"""Runs one command of a target file under its limits."""

import resource
import signal
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fuzz.processes.command import ERRORS, OUTPUT, Command
from fuzz.processes.status import cause_of
from fuzz.processes.tree import ProcessTree

_WALL_SECONDS_PER_CPU_SECOND = 10
"""The main limit is on CPU time, which a busy machine does not change. The wall clock is a last resort."""
_LARGEST_STACK = 1 << 30
_SAMPLE_SECONDS = 0.25
_PROGRESS_CPU_SECONDS = 0.05
"""A command that uses less than this between two sleeps is still taken to be asleep, as a polling loop is."""


@dataclass(frozen=True, slots=True)
class CommandLimits:
    cpu_seconds: int
    sleep_seconds: float
    """How long the command and all its descendants may sleep at a stretch."""
    memory_bytes: int
    """The limit on address space, or 0 for none."""
    output_bytes: int
    """The limit on each of standard output and standard error."""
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
    """Whether it was stopped for printing too much."""
    longest_sleep: float = 0.0
    """The longest stretch, in seconds, for which its whole process tree slept."""

    @property
    def succeeded(self) -> bool:
        return self.status == 0 and not self.overflowed

    @property
    def cause(self) -> str:
        return cause_of(self.status)


def run_limited(arguments: Sequence[str], folder: Path, limits: CommandLimits) -> Finished:
    """A command that cannot be started has the shell's status, 126 or 127, and its message."""
    environment = {"TMPDIR": str(folder), "LC_ALL": "C"}
    printed = {OUTPUT: bytearray(), ERRORS: bytearray()}
    wall_seconds = max(limits.cpu_seconds * _WALL_SECONDS_PER_CPU_SECOND, limits.sleep_seconds)
    deadline = time.monotonic() + wall_seconds
    overflowed = stuck = False
    with Command(arguments, folder=folder, environment=environment, setup=_ulimits(limits)) as command:
        sleep = _SleepMeter(command.pid)
        while not (command.is_finished or overflowed or stuck):
            for stream, piece in command.read(_SAMPLE_SECONDS):
                printed[stream] += piece
                if overflowed := len(printed[stream]) > limits.output_bytes:
                    del printed[stream][limits.output_bytes :]
                    break
            if not command.has_ended():
                stuck = sleep.sample() >= limits.sleep_seconds or time.monotonic() > deadline
        status, cpu_seconds = command.end()
    # If a driver's child meets the limit, the driver may exit with any status. So the time spent decides.
    allowed = inherited_limit(resource.RLIMIT_CPU, limits.cpu_seconds) or limits.cpu_seconds
    spent = cpu_seconds >= 0.9 * allowed or status == -signal.SIGXCPU
    output, errors = (printed[stream].decode(errors="replace") for stream in (OUTPUT, ERRORS))
    timed_out = status != 0 and not overflowed and (stuck or spent)
    return Finished(status, output, errors, timed_out, overflowed, sleep.longest)


class _SleepMeter:
    """Measures how long a process tree has slept. Time spent waiting for a busy processor does not count."""

    def __init__(self, root: int) -> None:
        self.longest = 0.0
        self._root = root
        self._tree = ProcessTree(())
        self._asleep = self._cpu_seconds = 0.0

    def sample(self) -> float:
        """Call it every `_SAMPLE_SECONDS`. Returns the length of the present sleep."""
        # Listing a tree is the slow part, and is not needed while a known member makes progress.
        if self._made_progress():
            return 0.0
        self._tree = ProcessTree.of(self._root)
        if not self._made_progress() and self._tree.is_asleep():
            self._asleep += _SAMPLE_SECONDS
            self.longest = max(self.longest, self._asleep)
        return self._asleep

    def _made_progress(self) -> bool:
        cpu_seconds = self._tree.cpu_seconds()
        if cpu_seconds - self._cpu_seconds < _PROGRESS_CPU_SECONDS:
            return False
        self._asleep, self._cpu_seconds = 0.0, cpu_seconds
        return True


def inherited_limit(which: int, wanted: int) -> int | None:
    """The hard limit that this process was started under, if it is lower than wanted. 0 wants no limit."""
    ceiling = resource.getrlimit(which)[1]
    return ceiling if ceiling != resource.RLIM_INFINITY and (ceiling < wanted or not wanted) else None


def _ulimits(limits: CommandLimits) -> list[str]:
    wanted = [
        ("t", resource.RLIMIT_CPU, limits.cpu_seconds, 1),
        ("f", resource.RLIMIT_FSIZE, limits.file_bytes, 512),
    ]
    if limits.memory_bytes:
        wanted.append(("v", resource.RLIMIT_AS, limits.memory_bytes, 1024))
    if limits.deep_stack:
        stack = min(_LARGEST_STACK, limits.memory_bytes // 8 or _LARGEST_STACK // 4)
        wanted.append(("s", resource.RLIMIT_STACK, stack, 1024))
    return [
        "ulimit -c 0",
        *(
            f"ulimit -{letter} {(inherited_limit(which, amount) or amount) // unit}"
            for letter, which, amount, unit in wanted
        ),
    ]
