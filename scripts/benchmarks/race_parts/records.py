"""What a side keeps in its folder: its clock, the programs that failed, and the verdicts on them."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from fuzz.files.atomic import write_atomically
from fuzz.targets.external.tables import Arguments


@dataclass(frozen=True, slots=True)
class Build:
    source: str
    flags: Arguments
    driver: str = ""
    """A second C file, which is compiled at -O0 and linked in."""


@dataclass(frozen=True, slots=True)
class Suspect:
    """A program that a side saw fail. Nothing that the side says of it decides whether it is a bug."""

    name: str
    cpu_second: float
    symptom: str
    """What the side saw. It only orders the examinations."""
    builds: tuple[Build, ...]
    """One of them is thought to fail."""


@dataclass(frozen=True, slots=True)
class Verdict:
    name: str
    cpu_second: float
    is_bug: bool
    cause: str
    """Bugs with equal causes count as one. If it is no bug, this says why."""
    flags: Arguments = ()


@dataclass(slots=True)
class Progress:
    compiler: str
    cpu_seconds: float = 0.0
    programs: int = 0
    starts: int = 0
    """How many seeds have been used, so that a side that goes on repeats no program."""


class Record:
    """Each file is replaced in one step, so a side may be killed, or read while it runs."""

    def __init__(self, folder: Path, compiler: str = "") -> None:
        self.folder, self._path = folder, folder / "progress.json"
        self.progress = Progress(compiler)
        if self._path.exists():
            self.progress = msgspec.json.decode(self._path.read_bytes(), type=Progress)

    @staticmethod
    def all_in(race: Path) -> dict[str, "Record"]:
        return {path.parent.name: Record(path.parent) for path in sorted(race.glob("*/progress.json"))}

    def save(self) -> None:
        _write(self._path, self.progress)

    def place_of(self, name: str) -> Path:
        return self.folder / "failures" / name

    def has(self, name: str) -> bool:
        return (self.place_of(name) / "suspect.json").exists()

    def add_suspect(self, suspect: Suspect) -> None:
        _write(self.place_of(suspect.name) / "suspect.json", suspect)

    def add_verdict(self, verdict: Verdict) -> None:
        _write(self.place_of(verdict.name) / "verdict.json", verdict)

    def suspects(self) -> list[Suspect]:
        paths = self.folder.glob("failures/*/suspect.json")
        found = (msgspec.json.decode(path.read_bytes(), type=Suspect) for path in paths)
        return sorted(found, key=lambda each: (each.cpu_second, each.name))

    def verdicts(self) -> list[Verdict]:
        paths = self.folder.glob("failures/*/verdict.json")
        found = (msgspec.json.decode(path.read_bytes(), type=Verdict) for path in paths)
        return sorted(found, key=lambda each: (each.cpu_second, each.name))


def _write(path: Path, value: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, msgspec.json.encode(value).decode())
