"""A user's shell command as the predicate, in the manner of C-Reduce."""

import os
import re
import shlex
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

from fuzz.errors import SetupError
from fuzz.processes.cleaner import scratch_folder
from fuzz.processes.command import Command
from fuzz.subject import Subject

FIRST_CALL_SECONDS = 300.0
_LEAST_SECONDS = 5.0
_SLOWDOWN = 10
_SHOWN_BYTES = 2000
_ABORT_CHECK_SECONDS = 0.05
_SHELL_CANNOT_START = (126, 127)


class CommandTest:
    """Runs the command on a candidate. Threads may share it, since each call has its own scratch folder."""

    def __init__(
        self, command: str, original: Path, name: str, render: Callable[[Subject], str], seconds: float | None
    ) -> None:
        """The candidate is saved as `name`, with the text that `render` gives. `seconds` limits each call."""
        self.command = for_candidate(command, original, name)
        self.calls = 0
        self.deadline: float | None = None
        """If set, no call runs past this value of `time.monotonic()`."""
        self._name, self._render, self._seconds = name, render, seconds
        self._aborted = False
        self._numbers = count(1)

    def require(self, subject: Subject, tries: int) -> None:
        """Raise `SetupError` unless the subject passes in one of the tries.

        The time of the call that passes sets the default limit for later calls.
        """
        seconds = self._seconds or FIRST_CALL_SECONDS
        for _ in range(tries):
            start = time.monotonic()
            status, said = self._run(subject, seconds)
            if status in (0, None, *_SHELL_CANNOT_START):
                break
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

    def _run(self, subject: Subject, seconds: float) -> tuple[int | None, str]:
        """The exit status, or None if time ran out, and the end of what the command printed."""
        self.calls = next(self._numbers)
        with scratch_folder() as scratch:
            folder, temporary, given = scratch / "work", scratch / "tmp", scratch / "input"
            folder.mkdir()
            temporary.mkdir()
            candidate = folder / self._name
            candidate.write_text(self._render(subject), "utf-8", "replace", newline="")
            given.write_text(subject.inputs[0] + "\n", "utf-8", "replace")
            with Command(
                ["/bin/sh", "-c", self.command, "sh", self._name],
                folder=folder,
                environment={"MICA_FILE": str(candidate), "MICA_INPUT": str(given), "TMPDIR": str(temporary)},
                setup=["exec 2>&1"],
                input_file=str(given),
            ) as test:
                deadline, printed = time.monotonic() + seconds, b""
                while not (test.is_finished or self._aborted) and (left := deadline - time.monotonic()) > 0:
                    for _, piece in test.read(min(left, _ABORT_CHECK_SECONDS)):
                        printed = (printed + piece)[-_SHOWN_BYTES:]
                return test.end()[0] if test.is_finished else None, printed.decode(errors="replace")


_WORD = re.compile(r"""(?:[^\s'"\\|&;<>()`]|\\.|'[^']*'|"[^"]*")+""")
_QUOTED = re.compile(r"""'[^']*'|"[^"$`]*"|\\.""")
_SHELL_SYNTAX = re.compile(r"[|&;<>()`$\n]")


def for_candidate(command: str, original: Path, name: str) -> str:
    """Rewrites the user's command to test the file `name` in its working folder. Raises `SetupError`."""
    return _with_file_argument(_with_absolute_paths(command, original, name), name)


def _with_absolute_paths(command: str, original: Path, name: str) -> str:
    """Rewrites the paths in the command, so that it works in a scratch folder.

    A script in the first two words (`./test.sh`, `python check.py`) gets its absolute path. Any path to the
    original becomes the candidate's name, or else every call would test the original.
    """
    position = 0

    def rewrite(found: re.Match[str]) -> str:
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
        return _WORD.sub(rewrite, shlex.quote(command) if os.path.isfile(command) else command)
    except ValueError as error:
        raise SetupError(f"cannot read the --test command: {str(error).lower()}") from None


def _with_file_argument(command: str, name: str) -> str:
    """A simple command that does not name the candidate gets it as its last argument."""
    named = (
        re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w.-])", command) or shlex.quote(name) in command.split()
    )
    if named or _SHELL_SYNTAX.search(_QUOTED.sub("", command.strip())):
        return command
    return f"{command.strip()} {shlex.quote(f'./{name}' if name.startswith('-') else name)}"
