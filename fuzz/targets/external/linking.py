"""Links what a compile-only level has built for another machine."""

from collections.abc import Callable, Sequence
from pathlib import Path

from fuzz.processes.cleaner import scratch_folder
from fuzz.targets.external.emulation import CannotRun
from fuzz.targets.external.messages import compiler_abort
from fuzz.targets.external.process import Finished
from fuzz.targets.external.releases import releases


class Linker:
    """Its methods raise `CannotRun`, since what a linker misses or refuses says nothing of the compiler."""

    def __init__(self, templates: Sequence[Sequence[str]]) -> None:
        self._templates = templates
        self._support: dict[str, dict[str, bytes]] = {}
        """For each machine's flag, the files that the commands before the last leave. Programs share them."""

    def commands(self, flag: str) -> list[list[str]]:
        """The commands for the machine with this flag. They keep the placeholders that all commands have."""
        lists = {"{machine}": flag.split()}
        if any("{lld}" in command for command in self._templates):
            lists["{lld}"] = [each.command for each in releases(r"ld\.lld(?:-\d+)?")[:1]]
            if not lists["{lld}"]:
                raise CannotRun("no linker for them is on PATH; install lld")
        return [[each for word in command for each in lists.get(word, [word])] for command in self._templates]

    def link(self, flag: str, folder: Path, execute: Callable[[list[str], Path], Finished]) -> None:
        def run(commands: list[list[str]], place: Path) -> None:
            for command in commands:
                if not (linked := execute(command, place)).succeeded:
                    raise CannotRun(f"they cannot be linked: {compiler_abort(linked).detail}")

        commands = self.commands(flag)
        if flag not in self._support:
            with scratch_folder() as place:
                run(commands[:-1], place)
                files = (each for each in place.iterdir() if each.is_file())
                self._support[flag] = {each.name: each.read_bytes() for each in files}
        for name, content in self._support[flag].items():
            (folder / name).write_bytes(content)
        run(commands[-1:], folder)
