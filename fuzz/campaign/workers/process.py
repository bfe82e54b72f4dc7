"""One worker process, seen from outside: its start, its limits and its end."""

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
from fuzz.errors import SetupError
from fuzz.processes.python import module_command
from fuzz.processes.session import Session
from fuzz.processes.tree import ProcessTree


@dataclass(frozen=True, slots=True)
class WorkerLimits:
    """The limits at which a worker is killed, or replaced between tasks. Memory includes its descendants'."""

    task_seconds: float = 600
    """The time for any task, and the least that is left whenever one of its commands ends.

    A shrink gets its own limit besides. Targets catch a compiler's hang far sooner.
    """
    program_seconds: float = 10
    """A batch gets this much more for each of its programs."""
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
    def __init__(self, config: WorkerConfig, limits: WorkerLimits, *, fork: bool) -> None:
        """Starts the worker.

        A fork starts far sooner than a new Python, but is unsafe if there are threads.
        """
        self.task: Task | None = None
        self.alive = True
        self.cpu_seconds = 0.0
        self.peak_bytes = 0
        self._limits = limits
        self._tasks_done = 0
        self._deadline = self._reported_seconds = self._finished_seconds = 0.0
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self._session = Session(_fork(theirs) if fork else _spawn(theirs))
            self.connection = Connection(ours.detach())
        self._send(config)

    @property
    def needs_recycling(self) -> bool:
        return self._tasks_done >= self._limits.recycle_tasks or self.peak_bytes > self._limits.recycle_bytes

    def submit(self, task: Task) -> None:
        self.task = task
        self._deadline = time.monotonic() + self._limits.seconds_for(task)
        self._send(task)

    def receive(self) -> Event:
        """Returns the worker's next message. Call it when a busy worker's connection is ready."""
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

    def inspect(self) -> Lost | None:
        """Ends a busy worker that has died or has passed a limit."""
        self._measure()
        if self.task is None:
            return None
        if self._session.has_ended():
            return self._lose(None)
        if self.peak_bytes > self._limits.kill_bytes:
            return self._lose(f"the worker used more than {self._limits.kill_bytes / 1e6:,.0f} MB")
        if time.monotonic() > self._deadline:
            return self._lose(
                f"the worker gave no answer in {self._limits.seconds_for(self.task):g} s", hung=True
            )
        return None

    def dismiss(self) -> None:
        """Tells the worker to end. `reap` must follow."""
        self._measure()
        os.kill(self._session.pid, signal.SIGTERM)
        self._deadline = time.monotonic() + worker.GRACE_SECONDS

    def reap(self) -> int:
        """Waits for the worker to end, or kills it. Returns its exit status, or minus its signal."""
        self._session.wait(self._deadline - time.monotonic())
        status, cpu_seconds = self._session.end()
        self.cpu_seconds = max(self.cpu_seconds, cpu_seconds)
        self.alive = False
        self.connection.close()
        return status

    def _lose(self, reason: str | None, hung: bool = False) -> Lost:
        assert self.task is not None
        self.dismiss()
        code = self.reap()
        death = f"was killed by signal {-code}" if code < 0 else f"ended with status {code}"
        # A worker answers SIGTERM by ending with status 0.
        from_outside = reason is None and code in (-signal.SIGKILL, 0)
        return Lost(self.task, reason or f"the worker {death}", hung, from_outside=from_outside)

    def _measure(self) -> None:
        tree = ProcessTree.of(self._session.pid)
        self.peak_bytes = max(self.peak_bytes, tree.peak_bytes())
        self.cpu_seconds = max(self.cpu_seconds, tree.cpu_seconds())
        if (finished := tree.finished_seconds()) > self._finished_seconds:
            # Examining a compiler's hang is slow on a busy machine. Killing the worker would lose that bug,
            # since the programs of its batch draw other flags when they are tried one by one.
            self._finished_seconds = finished
            self._deadline = max(self._deadline, time.monotonic() + self._limits.task_seconds)

    def _send(self, message: WorkerConfig | Task) -> None:
        # If the worker is dead, the next `receive` or `inspect` reports that.
        with suppress(ConnectionError):
            self.connection.send(message)


def _fork(channel: socket.socket) -> int:
    parent = os.getpid()
    sys.stdout.flush()
    sys.stderr.flush()
    pid = os.fork()
    if pid == 0:
        worker.main(Connection(channel.detach()), parent)
    return pid


def _spawn(channel: socket.socket) -> int:
    number = channel.fileno()
    command = module_command(worker.__name__, number, os.getpid())
    # A copy of a descriptor onto itself stays open in the child.
    return os.posix_spawn(
        command[0], command, os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, number, number)]
    )
