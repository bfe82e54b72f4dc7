"""Pools of flags, from which each of a campaign's builds draws a few to add to its levels' arguments."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Annotated

import msgspec

from fuzz.files.toml_file import Strings, Switch, between
from fuzz.generate.core.choices import Choices
from fuzz.targets.processor import has_features

_STEPS = 1_000_000
"""A pool's chance may be finer than the whole percents that `Choices.chance` takes."""


class Pool(msgspec.Struct, frozen=True):
    flags: Strings = ()
    """Each is one argument, or several with spaces between them, and is drawn and dropped as a whole."""
    levels: Strings = ()
    chance: Annotated[float, msgspec.Meta(ge=0, le=1, description="a number from 0 to 1")] = 0.5
    most: Annotated[int, between(1, 100)] = 1
    optional: Switch = False
    """Whether a flag that the compiler refuses is left out. Otherwise it is a mistake in the file."""
    needs: Strings = ()
    """The processor's features that the code may use. Without them it is built, and not run."""

    @property
    def runs_here(self) -> bool:
        return has_features(self.needs)


def draw_flags(pools: Sequence[Pool], choices: Choices, is_taken: Callable[[str], bool]) -> list[str]:
    """Asking `is_taken` may cost a build, so it is asked only about the flags that come up."""
    drawn: list[str] = []
    for pool in pools:
        if choices.below(_STEPS) >= _STEPS * (1 - pool.chance):
            count = choices.between(1, pool.most)
            drawn += islice(filter(is_taken, choices.sample(pool.flags, len(pool.flags))), count)
    return list(dict.fromkeys(drawn))
