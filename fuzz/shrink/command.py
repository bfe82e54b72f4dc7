"""A user's shell command as the predicate, in the manner of C-Reduce."""

import os
import re
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from fuzz.errors import SetupError
from fuzz.subject import Subject

FIRST_CALL_SECONDS = 300.0
_LEAST_SECONDS = 5.0
_SLOWDOWN = 10
_SHOWN_BYTES = 2000
_SHELL_CANNOT_START = (126, 127)


class CommandTest:
    """Each call has a scratch folder and a process group of its own, so threads may share one object."""

    def __init__(
        self, command: str, original: Path, name: str, render: Callable[[Subject], str], seconds: float | None
    ) -> None:
        """The candidate is saved as `name`, with the text that `render` gives. `seconds` limits each call."""
        self.command = for_candidate(command, original, name)
        self.deadline: float | None = None
        """A value of `time.monotonic()` that no call outlasts."""
        self._name, self._render, self._seconds = name, render, seconds
        self._running: set[subprocess.Popen[bytes]] = set()
        self._aborted = False

    def require(self, subject: Subject) -> None:
        """Raises `SetupError` unless the subject is interesting. The time it takes sets the default limit."""
        seconds, start = self._seconds or FIRST_CALL_SECONDS, time.monotonic()
        status, said = self._run(subject, seconds)
        if status != 0:
            ending = f"did not end within {seconds:g} s" if status is None else f"exits with status {status}"
            if status in _SHELL_CANNOT_START:
                said += "A script must be executable, and have Unix line ends."
            raise SetupError(
                f"the test does not find the program interesting: `{self.command}` {ending}, in a scratch "
                f"folder that holds {self._name}. It must exit with 0.\n{said}".rstrip()
            )
        self._seconds = self._seconds or max(_LEAST_SECONDS, _SLOWDOWN * (time.monotonic() - start))

    def __call__(self, subject: Subject) -> bool:
        seconds = self._seconds or FIRST_CALL_SECONDS
        if self.deadline is not None:
            seconds = min(seconds, self.deadline - time.monotonic())
        return self._run(subject, seconds)[0] == 0

    def abort(self) -> None:
        """End the calls that are running, and every later one at once. Safe in a signal handler."""
        self._aborted = True
        for process in list(self._running):
            _end_group(process)

    def _run(self, subject: Subject, seconds: float) -> tuple[int | None, str]:
        """The exit status, or None if time ran out, and the end of what the command printed."""
        with tempfile.TemporaryDirectory(prefix="mica-reduce-", ignore_cleanup_errors=True) as scratch:
            folder, given = Path(scratch, "work"), Path(scratch, "input")
            folder.mkdir()
            candidate = folder / self._name
            candidate.write_text(self._render(subject), "utf-8", "replace", newline="")
            given.write_text(subject.inputs[0] + "\n", "utf-8", "replace")
            with given.open("rb") as standard_input, Path(scratch, "log").open("w+b") as log:
                process = subprocess.Popen(
                    ["/bin/sh", "-c", self.command, "sh", self._name],
                    cwd=folder,
                    env=os.environ | {"MICA_FILE": str(candidate), "MICA_INPUT": str(given)},
                    stdin=standard_input,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
                status = self._wait(process, seconds)
                log.seek(max(0, log.seek(0, os.SEEK_END) - _SHOWN_BYTES))
                return status, log.read().decode(errors="replace")

    def _wait(self, process: subprocess.Popen[bytes], seconds: float) -> int | None:
        try:
            self._running.add(process)
            return process.wait(0 if self._aborted else seconds)
        except subprocess.TimeoutExpired:
            return None
        finally:
            _end_group(process)
            process.wait()
            self._running.discard(process)


def _end_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


_WORD = re.compile(r"""(?:[^\s'"\\|&;<>()`]|\\.|'[^']*'|"[^"]*")+""")
_QUOTED = re.compile(r"""'[^']*'|"[^"$`]*"|\\.""")
_SHELL_SYNTAX = re.compile(r"[|&;<>()`$\n]")


def for_candidate(command: str, original: Path, name: str) -> str:
    """The command that tests the file `name`, beside which it runs. Raises `SetupError`."""
    return _completed(_anchored(command, original, name), name)


def _anchored(command: str, original: Path, name: str) -> str:
    """The command as it must read in a scratch folder.

    A script in the first two words (`./test.sh`, `python check.py`) gets its absolute path. Any path to the
    original becomes the candidate's name, or else every call would test the original.
    """
    position = 0

    def anchor(found: re.Match[str]) -> str:
        nonlocal position
        word = "".join(shlex.split(found[0]))
        position += word != "!" and not re.match(r"\w+=", word)
        if word == name or not os.path.isfile(word):
            return found[0]
        if os.path.samefile(word, original):
            return shlex.quote(name)
        runnable = position == 1 and os.access(word, os.X_OK)
        if runnable or (position <= 2 and re.search(r"[./]", word)):
            return shlex.quote(os.path.abspath(word))
        return found[0]

    if not command.strip():
        raise SetupError("--test needs a command")
    try:
        return _WORD.sub(anchor, shlex.quote(command) if os.path.isfile(command) else command)
    except ValueError as error:
        raise SetupError(f"cannot read the --test command: {str(error).lower()}") from None


def _completed(command: str, name: str) -> str:
    """A simple command that does not name the candidate gets it as its last argument."""
    named = (
        re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w.-])", command) or shlex.quote(name) in command.split()
    )
    if named or _SHELL_SYNTAX.search(_QUOTED.sub("", command.strip())):
        return command
    return f"{command.strip()} {shlex.quote(f'./{name}' if name.startswith('-') else name)}"
