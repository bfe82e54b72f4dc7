"""Finds every release of a tool that is on PATH, so that the newest can be preferred."""

import os
import re
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from fuzz.processes.cleaner import scratch_folder
from fuzz.targets.external.process import CommandLimits, run_limited

_LIMITS = CommandLimits(10, 10, memory_bytes=0, output_bytes=1 << 16, file_bytes=1 << 16)


@dataclass(frozen=True, slots=True)
class Release:
    command: str
    """Its name if PATH leads to it, and otherwise its path."""
    version: str

    def __str__(self) -> str:
        return f"{Path(self.command).name} {self.version}"


def releases(names: str) -> list[Release]:
    """One binary of each version, newest first, among those whose name matches this regular expression."""
    return _releases(names, tuple(os.get_exec_path()))


def numbers(version: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d+", version)]


@cache
def _releases(names: str, folders: tuple[str, ...]) -> list[Release]:
    files = (file for folder in folders if os.path.isabs(folder) for file in sorted(Path(folder).glob("*")))
    found: dict[str, Release] = {}
    # One binary often has several names, and /bin is a link to /usr/bin. Only its first name is asked.
    binaries: dict[str, Path] = {}
    for file in (each for each in files if re.fullmatch(names, each.name)):
        binaries.setdefault(os.path.realpath(file), file)
    for file in binaries.values():
        with scratch_folder() as folder:
            printed = run_limited([str(file), "--version"], folder, _LIMITS)
        if printed.succeeded and (version := re.search(r" (\d+(?:\.\d+)+)", printed.output)):
            command = file.name if shutil.which(file.name) == str(file) else str(file)
            found.setdefault(version[1], Release(command, version[1]))
    return sorted(found.values(), key=lambda each: numbers(each.version), reverse=True)
