"""The registry of mutations. A new mutation is one decorated function in `mutations/`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from fuzz.generate.core.features import FEATURES
from fuzz.mutate.draft import Draft

Change: TypeAlias = Callable[[Draft], None]


@dataclass(frozen=True, slots=True)
class Mutation:
    name: str
    weight: int
    needs: frozenset[str]
    change: Change
    """It changes the draft in place. To decline, it raises `Declined` or `RuleError` before any change."""


MUTATIONS: dict[str, Mutation] = {}


def mutation(weight: int, *needs: str) -> Callable[[Change], Change]:
    """Registers the function under its own name, for variations that may have the features it `needs`.

    A mutation of a rare construct has a large weight, because a test that has one is usually about it.
    """

    def register(change: Change) -> Change:
        name = change.__name__
        assert name not in MUTATIONS and FEATURES.keys() >= set(needs), name
        MUTATIONS[name] = Mutation(name, weight, frozenset(needs), change)
        return change

    return register
