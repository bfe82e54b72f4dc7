"""The client of the sandbox: sends jobs to the process in which the compiler and its machine code run."""

import os
import signal
import socket
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import TypeVar, TypeVarTuple

from fuzz.errors import SetupError
from fuzz.processes.cleaner import scratch_error
from fuzz.processes.command import Command
from fuzz.processes.python import module_command
from fuzz.processes.sandbox.watchdog import Death, Done, Watchdog, last_line

Arguments = TypeVarTuple("Arguments")
Reply = TypeVar("Reply")
_ERROR_CHARACTERS = 8000


class Sandbox:
    """The server starts at the first job, and again after any failure that leaves its state unknown."""

    def __init__(self, module: str = "fuzz.processes.sandbox.server", arguments: Sequence[str] = ()) -> None:
        """The server runs `module` as its main program, which must call `server.serve`."""
        self._module, self._arguments = module, arguments
        self._running: _Server | None = None
        self._uncounted = 0.0

    @property
    def live_cpu_seconds(self) -> float:
        return self._uncounted + (self._running.cpu_seconds if self._running else 0.0)

    def call(
        self, job: Callable[[Watchdog, *Arguments], Iterator[Reply]], *arguments: *Arguments
    ) -> tuple[list[Reply], Death | None]:
        """Returns what the job yielded, and how it died if it did. The job must be a module-level function.

        Raises `SetupError` if the machine keeps the job from running.
        """
        replies, death = self._attempt(job, *arguments)
        if death and (death.stage is None or death.cause == "SIGKILL"):
            # Most likely something outside ended it, which is not the compiler's doing. It gets one more try.
            return self._attempt(job, *arguments)
        return replies, death

    def _attempt(
        self, job: Callable[[Watchdog, *Arguments], Iterator[Reply]], *arguments: *Arguments
    ) -> tuple[list[Reply], Death | None]:
        replies: list[Reply] = []
        server = self._running = self._running or _Server(self._module, self._arguments)
        try:
            server.connection.send((job, arguments))
            while not isinstance(reply := server.connection.recv(), Done | Death):
                if isinstance(reply, SetupError):
                    raise reply
                replies.append(reply)
        except (EOFError, OSError):
            self.close()
            return replies, Death(-signal.SIGKILL, None)
        except BaseException:
            self.close()
            raise
        server.cpu_seconds = reply.cpu_seconds
        if isinstance(reply, Done):
            return replies, None
        death = replace(reply, errors=server.errors())
        if death.stage is None:
            # It died between jobs, so the request may still be waiting for the next child.
            self.close()
        return replies, death

    def refresh(self) -> None:
        """Have the next job done by a new child, whose memory no earlier machine code can have damaged."""
        if self._running:
            with suppress(OSError):
                self._running.connection.send(None)

    def close(self) -> None:
        server, self._running = self._running, None
        if server:
            before = sum(os.times()[2:4])
            server.stop()
            # A busy server is killed, and the system then forgets the time of the child that it had.
            self._uncounted += max(0.0, server.cpu_seconds - (sum(os.times()[2:4]) - before))


class _Server:
    def __init__(self, module: str, arguments: Sequence[str]) -> None:
        try:
            self._log = tempfile.TemporaryFile()  # noqa: SIM115
        except OSError as error:
            raise scratch_error(error.strerror or str(error)) from None
        ours, theirs = socket.socketpair()
        with ours, theirs:
            command = module_command(module, theirs.fileno(), *arguments)
            self._process = Command(
                command, setup=["exec >/dev/null"], log=self._log, pass_fds=[theirs.fileno()]
            )
            self.connection = Connection(ours.detach())
        try:
            ready: Done | SetupError = self.connection.recv()
            if isinstance(ready, SetupError):
                raise ready
        except BaseException as error:
            reason = last_line(self.errors()) or "its process was killed"
            self.stop()
            if isinstance(error, EOFError | OSError):
                raise SetupError(f"the compiler cannot be loaded: {reason}") from None
            raise
        self.cpu_seconds = ready.cpu_seconds

    def errors(self) -> str:
        """The end of what was written to standard error since this was last asked."""
        self._log.seek(0)
        text = self._log.read().decode(errors="replace").strip()
        self._log.seek(0)
        self._log.truncate()
        return text[-_ERROR_CHARACTERS:]

    def stop(self) -> None:
        """An idle server ends by itself when the connection closes, and its CPU time is then counted."""
        self.connection.close()
        self._process.wait(0.5)
        self._process.end()
        self._log.close()
