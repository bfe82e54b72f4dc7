"""The changes that are owed, gathered into minimums."""

from collections.abc import Sequence
from dataclasses import dataclass

LOCAL = ("O1",)
GLOBAL = ("O2", "O3")


@dataclass(frozen=True, slots=True)
class Minimum:
    """The changes that a counter counts on these lines number at least `count`."""

    counter: str
    lines: tuple[int, ...]
    count: int
    reason: str


class OwedChanges:
    def __init__(self) -> None:
        self._owed: dict[tuple[str, str, int], Minimum] = {}

    def owe(self, levels: Sequence[str], counter: str, line: int, reason: str) -> None:
        """One more change on a line. No instruction may be entered twice for a level."""
        for level in levels:
            before = self._owed.get((level, counter, line))
            count, first_reason = (before.count + 1, before.reason) if before else (1, reason)
            self._owed[level, counter, line] = Minimum(counter, (line,), count, first_reason)

    def owe_among(self, level: str, minimum: Minimum) -> None:
        """Changes that may fall on any of several lines. They are dropped if one of those is taken."""
        keys = [(level, minimum.counter, line) for line in minimum.lines]
        if self._owed.keys().isdisjoint(keys):
            self._owed.update(dict.fromkeys(keys, minimum))

    def by_level(self) -> dict[str, list[Minimum]]:
        minimums: dict[str, list[Minimum]] = {}
        for (level, _, line), minimum in sorted(self._owed.items()):
            if line == minimum.lines[0]:
                minimums.setdefault(level, []).append(minimum)
        return minimums
