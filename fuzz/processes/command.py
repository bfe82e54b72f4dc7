"""Starts a command in a session of its own, which ends with this process at the latest."""

import os
import select
import shlex
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Self

from fuzz.errors import SetupError
from fuzz.processes.cleaner import own_cleaner
from fuzz.processes.session import Session

OUTPUT, ERRORS = 1, 2

# The child tells the cleaner of itself, so there is no moment at which its parent could die unnoticed.
_ANNOUNCE = 'trap : PIPE; echo "started $$" >&0 2>/dev/null'
_PIPE_BYTES = 1 << 16
_CHECK_SECONDS = 0.02
"""How often to check whether the command has ended, though something that it started holds its pipes."""


class Command(Session):
    """A running command, which a `with` block ends. Ctrl-C does not reach it, lest that look like a crash."""

    def __init__(
        self,
        arguments: Sequence[str],
        *,
        folder: Path | None = None,
        environment: Mapping[str, str] = {},
        setup: Sequence[str] = (),
        input_file: str = os.devnull,
        log: IO[bytes] | None = None,
        pass_fds: Sequence[int] = (),
    ) -> None:
        """A program that cannot be run ends with the shell's message and status, 126 or 127.

        `setup` holds shell commands to run first, since Python code between fork and exec is unsafe beside
        other threads. What the command prints goes to `log`, or else must be taken with `read`.
        """
        self._cleaner = own_cleaner()
        script = "; ".join([_ANNOUNCE, *setup, f'exec "$@" <{shlex.quote(input_file)}'])
        try:
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", script, "sh", *arguments],
                cwd=folder,
                env=os.environ | environment if environment else None,
                stdin=self._cleaner.pipe,
                stdout=log or subprocess.PIPE,
                stderr=log or subprocess.PIPE,
                pass_fds=pass_fds,
                start_new_session=True,
            )
        except OSError as error:
            raise SetupError(f"cannot start {arguments[0]}: {error.strerror}") from None
        super().__init__(self._process.pid)
        self._pipes = {OUTPUT: self._process.stdout, ERRORS: self._process.stderr}
        self._streams = {pipe.fileno(): stream for stream, pipe in self._pipes.items() if pipe}
        self._result: tuple[int, float] | None = None
        self.is_finished = False
        """Whether `read` has seen the command end, and has given all that it printed."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    def read(self, seconds: float) -> Iterator[tuple[int, bytes]]:
        """Yields `OUTPUT` or `ERRORS` with each piece that is printed, until it ends or this time is up."""
        deadline = time.monotonic() + seconds
        poll = select.poll()
        for descriptor in self._streams:
            poll.register(descriptor, select.POLLIN)
        while self._streams:
            if ended := self.has_ended():
                self._kill_and_reap()
            ready = poll.poll(0 if ended else 1000 * _CHECK_SECONDS)
            for descriptor, _ in ready:
                if piece := os.read(descriptor, _PIPE_BYTES):
                    yield self._streams[descriptor], piece
                else:
                    poll.unregister(descriptor)
                    del self._streams[descriptor]
            if ended and not ready:
                break
            if time.monotonic() >= deadline:
                return
        self.is_finished = self.wait(deadline - time.monotonic())

    def has_ended(self) -> bool:
        return self._result is not None or super().has_ended()

    def end(self) -> tuple[int, float]:
        """Ends the command and all that it started. Calling this again gives the same result."""
        result = self._kill_and_reap()
        for pipe in filter(None, self._pipes.values()):
            pipe.close()
        return result

    def _kill_and_reap(self) -> tuple[int, float]:
        if self._result is None:
            self._result = super().end()
            self._process.returncode = self._result[0]
            self._cleaner.forget(self.pid)
        return self._result
