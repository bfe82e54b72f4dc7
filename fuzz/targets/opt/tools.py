"""Finds the `opt` to test and the tools that go with it, and asks it which pipelines it takes."""

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fuzz.emit.llvm.spelling import OLDEST_VERSION
from fuzz.errors import SetupError
from fuzz.targets.external.description import Description
from fuzz.targets.external.diagnosis import Trial
from fuzz.targets.external.toolchain import Toolchain
from fuzz.targets.llvm.output import trimmed
from fuzz.text.escaping import printable

_VERSION = re.compile(r"LLVM version (\d+)")
_NESTINGS = ("{}", "function({})", "cgscc({})", "function(loop-mssa({}))")


def with_tools(description: Description) -> Description:
    """Replaces the plain words `opt` and `llc` in the commands. Raises `SetupError` if opt is too old."""
    given = description.compile[0][0]
    opt = _newest("opt", description) if given == "opt" else given
    version = _major_version(opt, description)
    if version is not None and version < OLDEST_VERSION:
        raise SetupError(
            f"target {description.name} needs LLVM {OLDEST_VERSION} or later, and {opt} is LLVM {version};"
            " install a newer one, or name it as in --target opt=build/bin/opt"
        )
    tools = {given: opt, "llc": beside(opt, "llc") or _newest("llc", description)}
    *compile, asks_version = (
        tuple(tools.get(word, word) for word in command)
        for command in (*description.compile, description.version)
    )
    return replace(description, compile=tuple(compile), version=asks_version)


def beside(opt: str, tool: str) -> str | None:
    """The tool of the same LLVM as this opt. It has a short name, such as llc-22, if opt has one."""
    found = shutil.which(opt)
    if not found or not (path := shutil.which(str(Path(found).resolve().with_name(tool)))):
        return None
    short = opt.replace("opt", tool)
    return short if "/" not in opt and os.path.realpath(shutil.which(short) or "") == path else path


def _newest(tool: str, description: Description) -> str:
    """Chooses among `tool` and `tool-N` on PATH. The plain name wins a tie, or if none is installed."""
    names = {path.name for folder in os.get_exec_path() for path in Path(folder).glob(f"{tool}-[0-9]*")}
    numbers = {name: name.partition("-")[2] for name in names if shutil.which(name)}
    versions = {name: int(number) for name, number in numbers.items() if number.isdecimal()}
    versions = {tool: _major_version(tool, description) or 0} | versions
    return max(versions, key=versions.__getitem__)


def _major_version(tool: str, description: Description) -> int | None:
    command = (tool, "--version")
    if "{here}" not in tool and not shutil.which(tool):
        return None
    found = _VERSION.search(
        Toolchain(replace(description, compile=(command,), version=())).ask(command).output
    )
    return int(found[1]) if found else None


def as_module_pass(toolchain: Toolchain, passes: str) -> str:
    """Nests the passes so that they can stand among others. Raises `SetupError` if opt refuses them.

    opt nests its own passes wherever they stand, but those of a plugin only at the start of a pipeline.
    """

    def complaint(pipeline: str) -> str | None:
        finished = toolchain.ask((*opt_command(toolchain), f"-passes={pipeline}", "-disable-output"))
        return None if finished.succeeded else finished.errors.strip() or finished.cause

    for nested in (each.format(passes) for each in _NESTINGS):
        if complaint(f"no-op-module,{nested}") is None:
            return nested
    said = printable((complaint(passes) or "it cannot stand among other passes")[:2000])
    raise SetupError(
        f"target file {toolchain.description.path}: {toolchain.version()} cannot run the passes {passes!r}."
        f" A plugin must be built for that LLVM, and must register that name. It says:\n{said}"
    )


def opt_command(toolchain: Toolchain) -> Sequence[str]:
    """The start of the first command, which is opt with its plugin."""
    command = toolchain.description.compile[0]
    return command[: 3 if command[1:2] == ("-load-pass-plugin",) else 1]


def opt_with_options(trial: Trial) -> tuple[str, ...]:
    """opt with its plugin and the options of the failing build, but without any passes."""
    given = trial.toolchain.description.levels[trial.mismatch.cell.level]
    options = (each for each in given if not each.startswith(("-passes=", "-disable-symbolication")))
    return (*opt_command(trial.toolchain), *options)


def printed(trial: Trial, module: str, *arguments: str) -> str:
    """The module after opt has run on it, or nothing if opt fails."""
    return rewritten(trial, (*opt_with_options(trial), *arguments), module)


def rewritten(trial: Trial, command: Sequence[str], module: str) -> str:
    """What one of LLVM's tools makes of the module, or nothing if it fails."""
    finished, _ = trial.toolchain.with_source((*command, "-S", "{source}", "-o", "-"), module)
    return trimmed(finished.output) if finished.succeeded else ""


def listed_passes(toolchain: Toolchain) -> set[str]:
    listing = toolchain.ask((toolchain.description.compile[0][0], "-print-passes")).output
    return set(re.findall(r"^  ([\w-]+)", listing, re.MULTILINE))
