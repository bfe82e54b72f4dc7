"""Hands out the survey of a campaign's parents in pieces, and makes the guide from the results.

The survey depends only on the parents and the compiler, so each start does it again and it is never saved.
"""

from fuzz.campaign.state import Contents
from fuzz.campaign.tasks import Survey
from fuzz.guide.choice import Guide
from fuzz.guide.survey import Reach

_PIECE = 40


class Surveying:
    def __init__(self, contents: Contents) -> None:
        self.guide: Guide | None = None
        """None until every piece is done."""
        self._parents, self._explored = contents.parents, contents.explored
        self._identity = contents.totals.identity
        self._firsts = iter(range(0, len(self._parents), _PIECE))
        self._reaches: dict[int, Reach] = {}
        self._conclude()

    def take(self) -> Survey | None:
        if (first := next(self._firsts, None)) is None:
            return None
        return Survey(first, tuple(parent.source for parent in self._parents[first : first + _PIECE]))

    def record(self, task: Survey, reaches: list[Reach]) -> None:
        """Raises `SetupError` if `--from` names a case that cannot be varied."""
        self._reaches.update(enumerate(reaches, task.first))
        self._conclude()

    def give_up(self, task: Survey, reason: str) -> None:
        """Leaves out a piece that ends its workers. The corpus check reports the case that does so."""
        self.record(task, [Reach(obstacle=reason)] * len(task.sources))

    def _conclude(self) -> None:
        if len(self._reaches) == len(self._parents):
            reaches = [self._reaches[index] for index in range(len(self._parents))]
            is_chosen, is_focused = bool(self._identity.chosen), bool(self._identity.focus)
            self.guide = Guide.of(
                self._parents, reaches, self._explored, is_chosen=is_chosen, is_focused=is_focused
            )
