"""The planted faults. Each is a few replacements in Mica's source, kept as TOML in `planted/`."""

import difflib
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib import resources

from fuzz.errors import SetupError


@dataclass(frozen=True, slots=True)
class Patch:
    module: str
    old: str
    """Stands exactly once in the module."""
    new: str


@dataclass(frozen=True, slots=True)
class Fault:
    name: str
    area: str
    summary: str
    patches: tuple[Patch, ...]
    model: str = ""
    """The public report of a bug of this kind in a real compiler, if it has one."""
    rule: bool = False
    """It plainly breaks one of the optimizer's main rules."""
    counters_only: bool = False
    """The code stays right, and only an optimization is lost."""
    narrow: bool = False
    """It is as narrow as a real bug, and the generator has since been improved with it in sight."""
    held_out: bool = False
    """Written without sight of the generator, after that was last changed."""


@cache
def all_faults() -> list[Fault]:
    faults = []
    for file in sorted((resources.files(__package__) / "planted").iterdir(), key=lambda file: file.name):
        for name, entry in tomllib.loads(file.read_text(encoding="utf-8")).items():
            patches = tuple(Patch(**patch) for patch in entry.pop("patch"))
            faults.append(Fault(name, patches=patches, **entry))
    return faults


def find_fault(name: str) -> Fault:
    by_name = {fault.name: fault for fault in all_faults()}
    if name not in by_name:
        close = difflib.get_close_matches(name, by_name, 1)
        hint = f"did you mean '{close[0]}'? " if close else ""
        raise SetupError(f"no planted fault is named '{name}'; {hint}`mica-fuzz faults` lists them")
    return by_name[name]
