"""Shrinks a tree: runs the passes until none helps, then tries random walks to escape the local minimum."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from fuzz.edit.edit import Edit
from fuzz.shrink.batches import run_pass
from fuzz.shrink.candidates.apply import apply_edit
from fuzz.shrink.candidates.view import Pass, View
from fuzz.shrink.passes.neutral import neutral_edit
from fuzz.shrink.passes.schedule import FINISH, ONE_AT_A_TIME, OPENING, TIERS
from fuzz.shrink.passes.variables import rename
from fuzz.shrink.search import Search
from fuzz.shrink.text.deletion import delete_token_stretch
from fuzz.shrink.text.layout import Layout
from fuzz.subject import Source, Subject

_WORTH_A_WALK = range(70, 400)
"""The sizes in tokens at which to walk. A smaller case is good enough; a larger costs too many calls."""
_EDITS_PER_WALK = 100
_MOST_TOKENS_OF_GROWTH = 4
"""The next walk starts where the last one ended, unless that is more than this above the smallest case."""
_MOST_FRUITLESS_WALKS = 10


class TreeShrinker:
    def __init__(self, search: Search, *, keeps_layout: bool) -> None:
        self.search = search
        self._keeps_layout = keeps_layout
        self._view = self._view_of_best()
        self._refused: defaultdict[Pass, set[int]] = defaultdict(set)
        self._stalled_on: dict[Pass, Subject] = {}

    def run(self) -> None:
        self._run_all(OPENING)
        self._shrink_to_fixed_point()
        if not self._keeps_layout and self._take_random_walks():
            self._shrink_to_fixed_point()

    def _shrink_to_fixed_point(self) -> None:
        before = None
        while self.search.best is not before:
            before = self.search.best
            self._run_tiers()
            self._run_all(FINISH if self.search.keep_names else (*FINISH, rename))
            while not self._keeps_layout and delete_token_stretch(self.search):
                pass
            # An edit that was refused is not tried again until all else is done.
            self._forget_refusals()

    def _run_tiers(self) -> None:
        while any(self._run_all(tier) for tier in TIERS):
            pass

    def _forget_refusals(self) -> None:
        self._refused.clear()
        self._stalled_on.clear()

    def _take_random_walks(self) -> bool:
        """Alternate random neutral edits with the passes, and return whether that found a smaller case."""
        search, random = self.search, Random(0)
        start, fruitless = search.smallest, 0
        while fruitless < _fruitless_walks_allowed(least := search.smallest_size.tokens):
            for _ in range(_EDITS_PER_WALK):
                view = self._current_view()
                if source := apply_edit(view, neutral_edit(view, random))[0]:
                    search.move_to(source)
            self._forget_refusals()
            self._run_tiers()
            fruitless = 0 if search.size.tokens < least else fruitless + 1
            if search.size.tokens > least + _MOST_TOKENS_OF_GROWTH:
                search.return_to_smallest()
        search.return_to_smallest()
        return search.smallest is not start

    def _current_view(self) -> View:
        if self._view.subject is not self.search.best:
            self._view = self._view_of_best()
        return self._view

    def _view_of_best(self) -> View:
        best = self.search.best
        plain = printed_afresh(self.search) if self._keeps_layout else None
        return View(best, self.search.step_budget, Layout.between(plain.text, best.text) if plain else None)

    def _run_all(self, passes: Sequence[Pass]) -> bool:
        before = self.search.best
        for propose in passes:
            once = propose in ONE_AT_A_TIME
            while self._run_pass(propose, once) and once:
                pass
        return self.search.best is not before

    def _run_pass(self, propose: Pass, once: bool) -> bool:
        search = self.search
        search.check_time()
        if self._stalled_on.get(propose) is search.best:
            return False
        improved = run_pass(search, self._current_view(), propose, self._refused[propose], once=once)
        if not improved:
            self._stalled_on[propose] = search.best
        return improved


def printed_afresh(search: Search) -> Source | None:
    """Return the best case as the printer writes it, or None if it does not parse."""
    return apply_edit(View(search.best, search.step_budget), Edit())[0] if search.best.program else None


def _fruitless_walks_allowed(tokens: int) -> int:
    """Return how many walks in a row may gain nothing before a case of this size is left as it is."""
    if tokens not in _WORTH_A_WALK:
        return 0
    return min(_MOST_FRUITLESS_WALKS, 1 + (tokens - _WORTH_A_WALK.start) // 8)
