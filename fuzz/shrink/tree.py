"""Runs the passes in their order until nothing helps, and takes detours where they stall."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from fuzz.edit.edit import Edit
from fuzz.shrink.candidates.realize import realize
from fuzz.shrink.candidates.view import Pass, View
from fuzz.shrink.passes.schedule import FINISH, ONE_AT_A_TIME, OPENING, TIERS
from fuzz.shrink.passes.sideways import step_aside
from fuzz.shrink.search import Search
from fuzz.shrink.sweep import sweep
from fuzz.shrink.text.deletion import polish
from fuzz.shrink.text.layout import Layout
from fuzz.subject import Source, Subject

_WORTH_A_DETOUR = range(70, 400)
"""In tokens. A smaller case is good enough, and in a larger one a detour costs too many calls."""
_STEPS_ASIDE = 100
_TOKENS_ASIDE = 4
"""How far above the smallest case a detour may end, for the next to go on from there."""
_MOST_DETOURS_IN_VAIN = 10


class TreeShrinker:
    def __init__(self, search: Search, *, keeps_layout: bool) -> None:
        self.search = search
        self._keeps_layout = keeps_layout
        self._view = self._view_of_best()
        self._refused: defaultdict[Pass, set[int]] = defaultdict(set)
        self._stalled_on: dict[Pass, Subject] = {}

    def run(self) -> None:
        self._run_all(OPENING)
        self._settle()
        if not self._keeps_layout and self._take_detours():
            self._settle()

    def _settle(self) -> None:
        before = None
        while self.search.best is not before:
            before = self.search.best
            self._descend()
            self._run_all(FINISH)
            while not self._keeps_layout and polish(self.search):
                pass
            # An edit that was refused is not tried again until all else is done.
            self._forget_refusals()

    def _descend(self) -> None:
        while any(self._run_all(tier) for tier in TIERS):
            pass

    def _forget_refusals(self) -> None:
        self._refused.clear()
        self._stalled_on.clear()

    def _take_detours(self) -> bool:
        """Each walks sideways at random, and then runs the passes again. Whether they helped."""
        search, chance = self.search, Random(0)
        start, in_vain = search.smallest, 0
        while in_vain < _patience(least := search.smallest_size.tokens):
            for _ in range(_STEPS_ASIDE):
                view = self._current_view()
                if source := realize(view, step_aside(view, chance))[0]:
                    search.move_to(source)
            self._forget_refusals()
            self._descend()
            in_vain = 0 if search.size.tokens < least else in_vain + 1
            if search.size.tokens > least + _TOKENS_ASIDE:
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
            while self._sweep(propose, once) and once:
                pass
        return self.search.best is not before

    def _sweep(self, propose: Pass, once: bool) -> bool:
        search = self.search
        search.check_time()
        if self._stalled_on.get(propose) is search.best:
            return False
        improved = sweep(search, self._current_view(), propose, self._refused[propose], once=once)
        if not improved:
            self._stalled_on[propose] = search.best
        return improved


def printed_afresh(search: Search) -> Source | None:
    return realize(View(search.best, search.step_budget), Edit())[0] if search.best.program else None


def _patience(tokens: int) -> int:
    """How many detours in a row may gain nothing."""
    if tokens not in _WORTH_A_DETOUR:
        return 0
    return min(_MOST_DETOURS_IN_VAIN, 1 + (tokens - _WORTH_A_DETOUR.start) // 8)
