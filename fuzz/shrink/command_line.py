"""Adapts a user's shell command to the scratch folder in which it tests a candidate."""

import os
import re
import shlex
from pathlib import Path

from fuzz.errors import SetupError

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
