"""The programs that a target file names: whether they are installed, and whether they change."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from fuzz.errors import SetupError
from fuzz.targets.external.description import Description, built_in_descriptions

_SCRIPT_SUFFIXES = (".sh", ".py", ".pl", ".rb", ".js", ".jar")
_LARGEST_SCRIPT = 1 << 16
_COMMENT = re.compile(r"^\s*#.*", re.MULTILINE)
_WORD = re.compile(r"[\w./+-]{2,200}")


class Installation:
    """The files behind the commands, as they were when it was made.

    They are the executables and scripts that a command names, and the executables that such a script names.
    """

    def __init__(self, description: Description, commands: Sequence[Sequence[str]]) -> None:
        """The commands have their placeholders filled in. Raises `SetupError` if one is not installed."""
        self._name = description.name
        for command in filter(None, commands):
            _require(description, command[0])
        files = {file for command in commands for file in _named_files(command)}
        files |= {called for file in files for called in _called_files(file)}
        self._stamps = {file: _stamp(file) for file in sorted(files)}

    def ignore_changed(self) -> None:
        """Stops watching the files that have changed so far, which the commands themselves must write."""
        self._stamps = {file: stamp for file, stamp in self._stamps.items() if _stamp(file) == stamp}

    def require_unchanged(self) -> None:
        for file, stamp in self._stamps.items():
            if (now := _stamp(file)) != stamp:
                raise changed(self._name, f"{file} was {'replaced' if now else 'removed'}")


def changed(target: str, what: str) -> SetupError:
    return SetupError(f"target {target} changed while it was being tested: {what}")


def _stamp(file: str) -> tuple[int, ...] | None:
    try:
        found = os.stat(file)
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_mode


def _named_files(command: Sequence[str]) -> Iterator[str]:
    for argument in command:
        if os.path.isabs(argument) and argument.endswith(_SCRIPT_SUFFIXES) and os.path.isfile(argument):
            yield argument
        elif (os.path.isabs(argument) or "/" not in argument) and (found := shutil.which(argument)):
            yield found


def _called_files(script: str) -> Iterator[str]:
    """Every word of a script is tried as a command, and as the end of a path like `$(dirname "$0")/cc`."""
    try:
        with open(script, "rb") as stream:
            content = stream.read(_LARGEST_SCRIPT)
    except OSError:
        return
    if b"\0" not in content:
        for word in set(_WORD.findall(_COMMENT.sub("", content.decode(errors="replace")))):
            yield from _named_files([word, os.path.join(os.path.dirname(script), word.lstrip("/"))])


def _require(description: Description, program: str) -> None:
    if "/" in program and not Path(program).is_absolute():
        if not (description.path.parent / program).exists() and not Path(program).exists():
            # An earlier command may make it.
            return
        advice = "commands run in a scratch folder, so begin the path with {here}/, the target file's folder"
    elif shutil.which(program):
        return
    elif Path(program).is_file() and "/" in program:
        advice = "it is not executable; use chmod +x"
    elif Path(program).is_dir() and "/" in program:
        advice = "it is a folder; name the program in it"
    elif " " in program and "/" not in program:
        advice = "give each argument as a string of its own"
    else:
        where = "it does not exist" if "/" in program else "it is not on PATH"
        install = description.install
        is_built_in = description.path in built_in_descriptions().values()
        mending = "mend the path after '='" if is_built_in else f"install it, or mend {description.path}"
        advice = f"{where}; try: {install}" if install else f"{where}; {mending}"
    raise SetupError(f"target {description.name} cannot run '{program}': {advice}")
