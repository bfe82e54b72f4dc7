"""Hands out a shard's programs in batches, each program once, until a bound is reached."""

from collections import deque
from math import ceil

from fuzz.campaign.state import Totals
from fuzz.results.shard import programs_in

_BATCH_SECONDS = 0.75
"""The CPU time to aim at for a batch: long enough to spare the coordinator, and short enough to lose."""


class Schedule:
    def __init__(self, totals: Totals, batch_size: int, *, start_small: bool = False) -> None:
        """With `start_small`, batches hold one program each until the first of them has ended."""
        self._totals = totals
        self._unit = batch_size
        self._size = 1 if start_small else batch_size
        self._gaps = deque(totals.done.gaps())
        self._next = totals.done.end
        count = totals.bounds.count
        self.total = None if count is None else programs_in(totals.shards[0], count)

    @property
    def exhausted(self) -> bool:
        return not self._gaps and self._bound_reached()

    def take(self, slots: int, *, fresh: bool = True) -> range | None:
        """Returns the next batch, if any. Without `fresh`, it only fills the gaps that an interruption left.

        Gaps are filled even after a bound has been reached, so that no program is skipped.
        """
        if self._gaps:
            gap = self._gaps.popleft()
            if rest := gap[self._size :]:
                self._gaps.appendleft(rest)
            return gap[: self._size]
        if not fresh or self._bound_reached():
            return None
        size = self._size
        if self.total is not None:
            size = min(size, ceil((self.total - self._next) / slots))
        self._next += size
        return range(self._next - size, self._next) or None

    def learn(self, programs: int, cpu_seconds: float) -> None:
        """Sizes the next batches. With `--fail-fast` they stay as small as the targets allow."""
        if self._totals.bounds.fail_fast:
            self._size = self._unit
        else:
            fitting = min(_BATCH_SECONDS * programs / max(cpu_seconds, 0.001), 4 * self._size)
            self._size = max(1, int(fitting // self._unit)) * self._unit

    def _bound_reached(self) -> bool:
        seconds = self._totals.bounds.seconds
        out_of_time = seconds is not None and self._next > 0 and self._totals.generating_seconds >= seconds
        return out_of_time or (self.total is not None and self._next >= self.total)
