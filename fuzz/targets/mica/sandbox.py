"""The near side of the sandbox: sends jobs to the process in which the compiler and its machine code run."""

import os
import signal
import socket
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import TypeVar, TypeVarTuple

from fuzz.children import module_command
from fuzz.errors import SetupError
from fuzz.faults.patching import patched_sources
from fuzz.targets.mica.watchdog import Death, Done, Watchdog

Arguments = TypeVarTuple("Arguments")
Reply = TypeVar("Reply")


class Sandbox:
    """It starts when it is first needed, and again after anything that leaves it in doubt."""

    def __init__(self, faults: Sequence[str] = ()) -> None:
        patched_sources(faults)
        self._faults = faults
        self._running: _Server | None = None

    @property
    def live_cpu_seconds(self) -> float:
        return self._running.cpu_seconds if self._running else 0.0

    def call(
        self, job: Callable[[Watchdog, *Arguments], Iterator[Reply]], *arguments: *Arguments
    ) -> tuple[list[Reply], Death | None]:
        """What the job yielded, and how it died if it did. The job must be a module's own function."""
        replies: list[Reply] = []
        server = self._running = self._running or _Server(self._faults)
        try:
            server.connection.send((job, arguments))
            while not isinstance(reply := server.connection.recv(), Done | Death):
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
        death = replace(reply, last_words=server.last_words())
        if death.stage is None:
            # It died between jobs, so the request may still be waiting for the next child.
            self.close()
        return replies, death

    def refresh(self) -> None:
        """Have the next job done by a child that no wild machine code has run in."""
        if self._running:
            with suppress(OSError):
                self._running.connection.send(None)

    def close(self) -> None:
        server, self._running = self._running, None
        if server:
            server.stop()


class _Server:
    def __init__(self, faults: Sequence[str]) -> None:
        near, far = socket.socketpair()
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        command, environment = module_command("fuzz.targets.mica.server", far.fileno(), *faults)
        with far:
            # In a session of its own, Ctrl-C does not reach it, and so cannot look like a crash.
            self._process = subprocess.Popen(
                command,
                pass_fds=[far.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._errors,
                env=environment,
                start_new_session=True,
            )
        self.connection = Connection(near.detach())
        try:
            self.cpu_seconds: float = self.connection.recv().cpu_seconds
        except BaseException as error:
            words = self.last_words()
            self.stop()
            if isinstance(error, EOFError | OSError):
                raise SetupError(
                    f"the compiler cannot be loaded: {words or 'its process was killed'}"
                ) from None
            raise

    def last_words(self) -> str:
        """The last line written to standard error since this was last asked."""
        self._errors.seek(0)
        lines = self._errors.read().decode(errors="replace").strip().splitlines()
        self._errors.seek(0)
        self._errors.truncate()
        return lines[-1][:600] if lines else ""

    def stop(self) -> None:
        """An idle server ends by itself when the connection closes, and its CPU time is then counted."""
        self.connection.close()
        try:
            self._process.wait(0.5)
        except subprocess.TimeoutExpired:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        self._errors.close()
