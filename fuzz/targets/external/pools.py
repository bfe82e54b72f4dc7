"""Pools of flags, from which each of a campaign's builds draws a few to add to its levels' arguments."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import islice
from typing import Annotated

import msgspec

from fuzz.files.toml_file import Strings, Switch, Table, between
from fuzz.generate.core.choices import Choices
from fuzz.targets.processor import has_features

_STEPS = 1_000_000
"""A pool's chance may be finer than the whole percents that `Choices.chance` takes."""
_SWITCH = re.compile(r"^ +-f(no-)?([\w-]+)[ \t]*(\[enabled\]|\[disabled\])?$", re.MULTILINE)
_CHOICE = re.compile(r"^ +(-f[\w-]+=)\[([\w|-]+)\][ \t]*(\S*)$", re.MULTILINE)
"""These match the lines of gcc's -Q --help=optimizers for a flag that is on or off, and one with a choice."""


class Pool(msgspec.Struct, frozen=True):
    flags: Strings = ()
    """Each is one argument, or several with spaces between them, and is drawn and dropped as a whole."""
    listed: Strings = ()
    """Globs. Those of the compiler's own flags that match one are added to `flags` as the target opens."""
    omit: Strings = ()
    """Globs of the listed flags that are left out."""
    levels: Strings = ()
    chance: Annotated[float, msgspec.Meta(ge=0, le=1, description="a number from 0 to 1")] = 0.5
    most: Annotated[int, between(1, 100)] = 1
    optional: Switch = False
    """Whether a flag that the compiler refuses is left out. Otherwise it is a mistake in the file."""
    needs: Strings = ()
    """The processor's features that the code may use. Without them it is built, and not run."""
    machines: Table = {}
    """More flags, each with the `Machine` that it builds for. Loading adds them to `flags`."""

    @property
    def runs_here(self) -> bool:
        return has_features(self.needs)

    def with_listed(self, listings: Iterable[str]) -> "Pool":
        """Adds the flags that it wants from the compiler's listing of each of its levels."""
        wanted = (
            flag
            for listing in listings
            for flag in _changes_to(listing)
            if _matches(flag, self.listed) and not _matches(flag, self.omit)
        )
        return msgspec.structs.replace(self, flags=tuple(dict.fromkeys((*self.flags, *wanted))))


def _changes_to(listing: str) -> Iterator[str]:
    """The flags that change one of the listed settings. Where gcc gives no state, all its forms may."""
    for negated, name, state in _SWITCH.findall(listing):
        if negated or state != "[enabled]":
            yield f"-f{name}"
        if negated or state != "[disabled]":
            yield f"-fno-{name}"
    for name, values, current in _CHOICE.findall(listing):
        yield from (name + value for value in values.split("|") if value != current)


def _matches(flag: str, globs: Strings) -> bool:
    return any(fnmatchcase(flag, glob) for glob in globs)


def draw_flags(pools: Sequence[Pool], choices: Choices, is_taken: Callable[[str], bool]) -> list[str]:
    """Asking `is_taken` may cost a build, so it is asked only about the flags that come up."""
    drawn: list[str] = []
    for pool in pools:
        # Code that is not run can show only a crash, so its pool must come up twice in a row.
        if choices.below(_STEPS) >= _STEPS * (1 - pool.chance ** (1 if pool.runs_here else 2)):
            count = choices.between(1, pool.most)
            drawn += islice(filter(is_taken, choices.sample(pool.flags, len(pool.flags))), count)
    return list(dict.fromkeys(drawn))
