"""Carries out a target file's commands: one source text, built at one level and run, in a scratch folder."""

import shlex
import shutil
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fuzz.errors import SetupError
from fuzz.targets.external.description import PLACEHOLDER, Arguments, Counters, Description
from fuzz.targets.external.process import CommandLimits, Finished, run_limited

_MEGABYTE = 1 << 20
_LARGEST_BUILD = 1 << 30
_PROGRAM = "./case"


@dataclass(frozen=True, slots=True)
class Attempt:
    build: Finished
    """The command that failed, or else the last."""
    run: Finished | None = None
    counters: dict[str, int] | None = None


class Toolchain:
    """Commands run in the scratch folder and name its files by relative paths, as a bug report does."""

    def __init__(self, description: Description) -> None:
        """Raises `SetupError` if a command is not installed."""
        self.description = description
        self.source_name = f"case{description.language.suffix}"
        for command in (*description.compile, description.run, description.version):
            self._require(command)

    def version(self) -> str:
        """The first line that the version command prints."""
        if not self.description.version:
            return "unknown"
        finished = self.ask(self.description.version)
        lines = f"{finished.output}\n{finished.errors}".strip().splitlines()
        if finished.status != 0 or not lines:
            said = f": {lines[0][:200]}" if lines else " and prints nothing"
            raise SetupError(
                f"target file {self.description.path}: 'version' ends with {finished.cause}{said}"
            )
        return lines[0].strip()[:200]

    def ask(self, command: Arguments, level: Arguments = ()) -> Finished:
        with tempfile.TemporaryDirectory(prefix="mica-fuzz-") as folder:
            return run_limited(self._expand(command, level), Path(folder), self._build_caps(1))

    def attempt(
        self, source: str, level: str, extra: Arguments = (), *, patience: int = 1, count: bool = False
    ) -> Attempt:
        """`extra` follows the level's arguments. `patience` multiplies the time limits."""
        counters = self.description.counters if count else None
        limits = self.description.limits
        output = limits.output_mb * _MEGABYTE
        with tempfile.TemporaryDirectory(prefix="mica-fuzz-") as name:
            folder = Path(name)
            (folder / self.source_name).write_text(source, encoding="utf-8")
            printed = []
            for command in self._build_commands(level, extra + (counters.arguments if counters else ())):
                build = run_limited(command, folder, self._build_caps(patience))
                if build.status != 0:
                    return Attempt(build)
                printed += [build.output, build.errors]
            found = _count(counters, folder, printed) if counters else None
            caps = CommandLimits(
                limits.run_seconds * patience,
                100,
                limits.memory_mb * _MEGABYTE,
                output,
                output,
                deep_stack=True,
            )
            return Attempt(build, run_limited(self._expand(self.description.run), folder, caps), found)

    def script(self, level: str) -> str:
        """The commands of an attempt, as one would type them."""
        commands = [*self._build_commands(level, ()), self._expand(self.description.run)]
        return "".join(f"{shlex.join(command)}\n" for command in commands)

    def _build_commands(self, level: str, extra: Arguments) -> list[list[str]]:
        commands = self.description.compile
        if not any("{level}" in command for command in commands):
            commands = ((*commands[0], "{level}"), *commands[1:])
        return [self._expand(command, self.description.levels[level] + extra) for command in commands]

    def _build_caps(self, patience: int) -> CommandLimits:
        limits = self.description.limits
        memory, output = limits.memory_mb * _MEGABYTE, limits.output_mb * _MEGABYTE
        return CommandLimits(limits.compile_seconds * patience, 100, memory, output, _LARGEST_BUILD)

    def _expand(self, command: Sequence[str], level: Arguments = ()) -> list[str]:
        values = {"source": self.source_name, "program": _PROGRAM, "here": str(self.description.path.parent)}
        arguments = [
            each for argument in command for each in (level if argument == "{level}" else [argument])
        ]
        return [PLACEHOLDER.sub(lambda found: values[found[1]], argument) for argument in arguments]

    def _require(self, command: Arguments) -> None:
        if not command or "{program}" in command[0] or command[0] == "{level}":
            return
        description, program = self.description, self._expand(command[:1])[0]
        if "/" in program and not Path(program).is_absolute():
            if not (description.path.parent / program).exists() and not Path(program).exists():
                # An earlier command may make it.
                return
            advice = (
                "commands run in a scratch folder, so begin the path with {here}/, the target file's folder"
            )
        elif shutil.which(program):
            return
        elif Path(program).is_file() and "/" in program:
            advice = "it is not executable; use chmod +x"
        elif " " in command[0] and "/" not in command[0]:
            advice = "give each argument as a string of its own"
        else:
            where = "it does not exist" if "/" in program else "it is not on PATH"
            remedy = (
                f"try: {description.install}"
                if description.install
                else f"install it, or mend {description.path}"
            )
            advice = f"{where}; {remedy}"
        raise SetupError(f"target {description.name} cannot run '{program}': {advice}")


def _count(counters: Counters, folder: Path, printed: list[str]) -> dict[str, int]:
    """The group `count` is the amount, or else a match counts once. The other groups make the name."""
    if counters.files:
        files = sorted(path for path in folder.glob(counters.files) if path.is_file())
        printed = [path.read_text(encoding="utf-8", errors="replace") for path in files]
    totals: Counter[str] = Counter()
    for pattern in counters.patterns:
        position = pattern.groupindex.get("count")
        for found in (found for text in printed for found in pattern.finditer(text)):
            name = ": ".join(part for at, part in enumerate(found.groups(), 1) if at != position and part)
            amount = (found[position] or "").strip() if position else "1"
            if amount.isdecimal():
                totals[name] += int(amount)
    return dict(sorted(totals.items()))
