"""Repeats a user's test, which may miss a failure now and then, or report one by accident."""

from collections.abc import Callable

from fuzz.subject import Subject

_CONFIRMING_PASSES, _CONFIRMING_MISSES = 4, 6
"""A result holds if it passes four times before it fails six times."""
_MORE_TRIES = 3


class RepeatedTest:
    """A predicate that calls the test as often as its behaviour so far makes necessary."""

    def __init__(self, test: Callable[[Subject], bool], tries: int) -> None:
        self._test = test
        self._passes = 1
        """A candidate is kept once it has passed this often."""
        self._tries = self._least_tries = tries
        """A candidate is refused once it has failed this often."""
        self._missed = False

    def __call__(self, subject: Subject) -> bool:
        return self._misses_before(self._passes, self._tries, subject) is not None

    def confirm(self, subject: Subject) -> bool:
        """Return whether the case passes too often for that to be an accident."""
        misses = self._misses_before(_CONFIRMING_PASSES, _CONFIRMING_MISSES * self._least_tries, subject)
        self._missed |= bool(misses)
        return misses is not None

    def distrust_passes(self) -> None:
        """Require one more pass of each candidate, since one was kept by accident."""
        self._passes += 1

    def adapt_to_misses(self) -> bool:
        """Allow more tries if the test has missed on a case that holds. Return whether that is a change."""
        if changes := self._missed and self._tries < _MORE_TRIES:
            self._tries = _MORE_TRIES
        return changes

    def _misses_before(self, passes: int, tries: int, subject: Subject) -> int | None:
        """Return how often the test failed before it had passed `passes` times, or None if it never did."""
        misses = 0
        while passes and misses < tries:
            if self._test(subject):
                passes -= 1
            else:
                misses += 1
        return None if passes else misses
