"""Confirms the result of a shrink, and goes back through the earlier cases if it does not hold."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeVar

from fuzz.search import first_failing
from fuzz.subject import Source, Subject

Proof = TypeVar("Proof")


def last_confirmed(
    history: Sequence[Source], max_steps: int, confirm: Callable[[Subject], Proof | None]
) -> tuple[Subject, Proof] | None:
    """Return the latest case for which `confirm` gives a true value, and that value.

    The last case is tried first. If it does not hold, bisection finds the step at which the failure was lost.
    """

    @cache
    def confirmed(steps_back: int) -> tuple[Subject, Proof] | None:
        if steps_back == len(history):
            return None
        subject = Subject.of_any_text(history[-1 - steps_back], max_steps)
        return (subject, proof) if (proof := confirm(subject)) else None

    return confirmed(0) or confirmed(first_failing(len(history), lambda back: confirmed(back) is not None))
