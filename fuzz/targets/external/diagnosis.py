"""Finds the optimization behind a failure: the first guilty pass, or the flags that cure it."""

import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from fuzz.targets.external.description import Arguments
from fuzz.targets.external.toolchain import Toolchain

_PASS_RUN = re.compile(r"^BISECT: running pass \(\d+\) (.+?) on (.*)$", re.MULTILINE)
_ENABLED = re.compile(r"^[ \t]+-f([\w-]+)[ \t]*(?:\[enabled\])?$", re.MULTILINE)
"""gcc gives no state for a few flags that are on, such as -fdelete-null-pointer-checks."""


@dataclass(frozen=True, slots=True)
class GuiltyPass:
    name: str
    unit: str
    """The function or loop that the pass ran on."""
    limit: int
    """The least limit at which the program fails."""
    repeat: int
    """How often the pass had run on that unit before."""


def limited(toolchain: Toolchain, limit: int) -> Arguments:
    return tuple(
        argument.replace("{limit}", str(limit)) for argument in toolchain.description.diagnosis.bisect
    )


def find_guilty_pass(
    toolchain: Toolchain, source: str, level: str, works: Callable[[Arguments], bool], hint: GuiltyPass | None
) -> GuiltyPass | None:
    """None if the program fails with no pass at all. A similar program's pass, as a hint, saves time."""
    fails = cache(lambda limit: not works(limited(toolchain, limit)))
    runs = _PASS_RUN.findall(toolchain.attempt(source, level, limited(toolchain, -1)).build.errors)
    same = [at for at, run in enumerate(runs, 1) if hint and run == (hint.name, hint.unit)]
    guess = same[min(hint.repeat, len(same) - 1)] if hint and same else None
    if guess and fails(guess) and not fails(guess - 1):
        limit = guess
    else:
        limit = bisect_left(range(len(runs) + 1), True, key=fails)
    if not 0 < limit <= len(runs):
        return None
    name, unit = runs[limit - 1]
    return GuiltyPass(name, unit, limit, runs[: limit - 1].count((name, unit)))


def find_cures(toolchain: Toolchain, level: str, works: Callable[[Arguments], bool]) -> list[str]:
    """Returns the flags that each make the program right on their own."""
    description = toolchain.description
    flags = list(description.diagnosis.cures)
    if description.diagnosis.optimizations:
        listing = toolchain.ask(description.diagnosis.optimizations, description.levels[level]).output
        flags += [f"-fno-{name}" for name in _ENABLED.findall(listing)]
    return [flag for flag in flags if works((flag,))]
