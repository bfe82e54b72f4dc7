"""The whole version of the compiler under test, and its other versions on this machine."""

import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from fuzz.errors import SetupError
from fuzz.targets.external.tables import Arguments
from fuzz.targets.external.toolchain import Toolchain

_LOCAL_PATHS = re.compile(
    r"^(?:Reading specs|Using built-in|COLLECT_|InstalledDir|Configuration file).*\n| --[\w-]+=/\S*", re.M
)
"""Matches what gcc and clang say of the folders that they are installed in."""
_NUMBERED = r"(?:-?\d[\d.]*)?"


def whole_version(toolchain: Toolchain) -> str:
    command = toolchain.description.report.version or toolchain.description.version
    if not command:
        return ""
    printed = toolchain.ask(command)
    return _LOCAL_PATHS.sub("", printed.output + printed.errors).strip()[:4000]


def compiler_of(toolchain: Toolchain) -> str:
    """The word that names the compiler in the commands. It is the one that `NAME=BINARY` replaces."""
    description = toolchain.description
    words = [word for command in (*description.compile, description.run) for word in command]
    return next((word for word in description.version[:1] if word in words), words[0])


def other_versions(toolchain: Toolchain) -> dict[str, Toolchain]:
    """By version, the same commands with each other binary that the target file lists or that is on PATH."""

    def key(version: str) -> str:
        """gcc begins its version with the name that it was called by, and has several names."""
        return re.sub(r"^\S+(?= \()", "", version)

    seen, found = {key(toolchain.version())}, {}
    for binary in _binaries(toolchain) if toolchain.description.version else ():
        try:
            version = (other := _with_compiler(toolchain, binary)).version()
        except SetupError:
            # A list of versions may be shared between machines that have only some of them.
            continue
        if key(version) not in seen:
            seen.add(key(version))
            found[version] = other
    return found


def _binaries(toolchain: Toolchain) -> Iterator[str]:
    description = toolchain.description
    yield from description.report.versions
    stems = description.family, re.sub(f"{_NUMBERED}$", "", Path(compiler_of(toolchain)).name)
    name = re.compile(f"(?:{'|'.join(map(re.escape, stems))}){_NUMBERED}")
    for folder in filter(os.path.isabs, os.get_exec_path()):
        for each in sorted(Path(folder).glob("*")):
            if name.fullmatch(each.name):
                yield each.name if shutil.which(each.name) == str(each) else str(each)


def _with_compiler(toolchain: Toolchain, binary: str) -> Toolchain:
    description, compiler = toolchain.description, compiler_of(toolchain)

    def changed(command: Arguments) -> Arguments:
        return tuple(binary if word == compiler else word for word in command)

    commands = tuple(map(changed, description.compile))
    return Toolchain(
        replace(
            description, compile=commands, run=changed(description.run), version=changed(description.version)
        )
    )
