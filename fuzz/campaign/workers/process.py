"""One worker process, seen from outside: its start, its caps and its end."""

import os
import signal
import socket
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection

from fuzz.campaign.plan import WorkerConfig
from fuzz.campaign.tasks import Done, Event, Improved, JudgeBatch, Lost, Shrink, Task
from fuzz.campaign.workers import worker
from fuzz.campaign.workers.process_tree import Census
from fuzz.children import module_command
from fuzz.errors import SetupError


@dataclass(frozen=True, slots=True)
class Caps:
    """Memory is that of a worker together with the processes that it started."""

    task_seconds: float = 600
    """On top of a shrink's own limit. The targets' far lower limits make a hang an ordinary finding."""
    program_seconds: float = 10
    """More for each program of a batch."""
    kill_bytes: int = 4_000_000_000
    recycle_bytes: int = 400_000_000
    recycle_tasks: int = 2000

    def seconds_for(self, task: Task) -> float:
        match task:
            case JudgeBatch(positions=positions):
                return self.task_seconds + self.program_seconds * len(positions)
            case Shrink(seconds=seconds):
                return self.task_seconds + seconds
        return self.task_seconds


class WorkerProcess:
    def __init__(self, config: WorkerConfig, caps: Caps, *, fork: bool) -> None:
        """A fork inherits the imports, which saves most of the start-up, but is unsafe beside threads."""
        self.task: Task | None = None
        self.alive = True
        self.cpu_seconds = 0.0
        self.peak_bytes = 0
        self._caps = caps
        self._tasks_done = 0
        self._deadline = self._reported_seconds = 0.0
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self.pid = _fork(theirs) if fork else _spawn(theirs)
            self.connection = Connection(ours.detach())
        self._send(config)

    @property
    def worn_out(self) -> bool:
        return self._tasks_done >= self._caps.recycle_tasks or self.peak_bytes > self._caps.recycle_bytes

    def submit(self, task: Task) -> None:
        self.task = task
        self._deadline = time.monotonic() + self._caps.seconds_for(task)
        self._send(task)

    def receive(self) -> Event:
        """Call it when a busy worker's connection is ready."""
        assert self.task is not None
        try:
            message: worker.Reply | Improved | SetupError = self.connection.recv()
        except (EOFError, OSError):
            return self._lose(None)
        if isinstance(message, SetupError):
            return replace(self._lose(str(message)), refused=True)
        if isinstance(message, Improved):
            return message
        done = Done(self.task, message.result, message.cpu_seconds - self._reported_seconds)
        self.task, self._reported_seconds = None, message.cpu_seconds
        self.cpu_seconds = max(self.cpu_seconds, message.cpu_seconds)
        self._tasks_done += 1
        return done

    def inspect(self, census: Census) -> Lost | None:
        """Ends a busy worker that has died or has passed a cap."""
        self._measure(census)
        if self.task is None:
            return None
        if self._has_ended():
            return self._lose(None)
        if self.peak_bytes > self._caps.kill_bytes:
            return self._lose(f"the worker used more than {self._caps.kill_bytes / 1e6:,.0f} MB")
        if time.monotonic() > self._deadline:
            return self._lose(
                f"the worker gave no answer in {self._caps.seconds_for(self.task):g} s", hung=True
            )
        return None

    def dismiss(self, census: Census) -> None:
        """Tells it to end. `reap` must follow."""
        self._measure(census)
        os.kill(self.pid, signal.SIGTERM)
        self._deadline = time.monotonic() + worker.GRACE_SECONDS

    def reap(self) -> int:
        """Sees to its end. Gives its exit code, or minus the signal that killed it."""
        while not self._has_ended() and time.monotonic() < self._deadline:
            time.sleep(0.002)
        # It has not been waited for, so its number, which is also its group's, cannot have been reused.
        os.kill(self.pid, signal.SIGKILL)
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        _, status, usage = os.wait4(self.pid, 0)
        self.cpu_seconds = max(self.cpu_seconds, usage.ru_utime + usage.ru_stime)
        self.alive = False
        self.connection.close()
        return os.waitstatus_to_exitcode(status)

    def _lose(self, reason: str | None, hung: bool = False) -> Lost:
        assert self.task is not None
        self.dismiss(Census())
        code = self.reap()
        death = f"was killed by signal {-code}" if code < 0 else f"ended with status {code}"
        return Lost(self.task, reason or f"the worker {death}", hung)

    def _measure(self, census: Census) -> None:
        family = census.family(self.pid)
        self.peak_bytes = max(self.peak_bytes, family.peak_bytes)
        self.cpu_seconds = max(self.cpu_seconds, family.cpu_seconds)

    def _has_ended(self) -> bool:
        return os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None

    def _send(self, message: WorkerConfig | Task) -> None:
        # If it is dead, the next look at it says so.
        with suppress(ConnectionError):
            self.connection.send(message)


def _fork(channel: socket.socket) -> int:
    parent = os.getpid()
    sys.stdout.flush()
    sys.stderr.flush()
    pid = os.fork()
    if pid == 0:
        worker.live(Connection(channel.detach()), parent)
    return pid


def _spawn(channel: socket.socket) -> int:
    number = channel.fileno()
    command, environment = module_command(worker.__name__, number, os.getpid())
    # A copy of a descriptor onto itself stays open in the child.
    return os.posix_spawn(
        command[0], command, environment, file_actions=[(os.POSIX_SPAWN_DUP2, number, number)]
    )
