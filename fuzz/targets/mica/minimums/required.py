"""Collects the changes that the optimizer is required to make, and sums them into minimums."""

from collections.abc import Sequence
from dataclasses import dataclass

LOCAL_LEVELS = ("O1",)
"""The levels that number values only within a block."""
GLOBAL_LEVELS = ("O2", "O3")
"""The levels that number values across a whole routine."""


@dataclass(frozen=True, slots=True)
class Minimum:
    """The optimizer must count at least `count` changes for `counter` on these source lines together."""

    counter: str
    lines: tuple[int, ...]
    count: int
    reason: str


class RequiredChanges:
    def __init__(self) -> None:
        self._required: dict[tuple[str, str, int], Minimum] = {}

    def add(self, levels: Sequence[str], counter: str, line: int, reason: str) -> None:
        """Require one more change on a line. Callers must not add one instruction twice for a level."""
        for level in levels:
            before = self._required.get((level, counter, line))
            count, first_reason = (before.count + 1, before.reason) if before else (1, reason)
            self._required[level, counter, line] = Minimum(counter, (line,), count, first_reason)

    def add_among(self, level: str, minimum: Minimum) -> None:
        """Require changes that may fall on any of several lines, unless one already has a minimum."""
        keys = [(level, minimum.counter, line) for line in minimum.lines]
        if self._required.keys().isdisjoint(keys):
            self._required.update(dict.fromkeys(keys, minimum))

    def by_level(self) -> dict[str, list[Minimum]]:
        minimums: dict[str, list[Minimum]] = {}
        for (level, _, line), minimum in sorted(self._required.items()):
            if line == minimum.lines[0]:
                minimums.setdefault(level, []).append(minimum)
        return minimums
