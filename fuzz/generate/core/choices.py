"""The generator's one source of random choices, made from a seed or by Hypothesis."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


class Choices(ABC):
    """Callers put their simplest alternative at zero, since Hypothesis shrinks each choice towards zero."""

    @abstractmethod
    def below(self, limit: int) -> int:
        """A number from 0 to `limit - 1`."""

    def randrange(self, stop: int, /) -> int:
        """The same as `below`, under the name by which the printer's styles call it."""
        return self.below(stop)

    def between(self, low: int, high: int) -> int:
        return low + self.below(high - low + 1)

    def chance(self, percent: int) -> bool:
        return self.below(100) >= 100 - percent

    def pick(self, items: Sequence[Item]) -> Item:
        return items[self.below(len(items))]

    def sample(self, items: Sequence[Item], count: int) -> list[Item]:
        """Returns `count` distinct items in a random order, or all the items if there are fewer."""
        rest = list(items)
        return [rest.pop(self.below(len(rest))) for _ in range(min(count, len(rest)))]


class SeededChoices(Choices):
    def __init__(self, seed: int | str) -> None:
        # Only `random()` is promised to give the same numbers in every version of Python.
        self._random = random.Random(seed).random

    def below(self, limit: int) -> int:
        if limit <= 1 << 32:
            return int(self._random() * limit)
        return (self.below(limit >> 16) << 32 | self.below(1 << 32)) % limit
