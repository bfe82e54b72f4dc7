"""Profiles: which features programs may have, and how likely each production is."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from fuzz.errors import SetupError
from fuzz.generate.core.aliases import FEATURE_ALIASES
from mica.tree.types import INTEGERS

MAX_SIZE = 5_000
TYPE_NAMES = tuple(type.name for type in INTEGERS)


@dataclass(frozen=True, slots=True)
class Profile:
    name: str = field(default="default", repr=False)
    size: int = 50
    """Statements in a program; programs come out a little larger."""
    inputs: int = 4
    swarm: bool = True
    """Each program draws its own subset of the features, and its own weights."""
    always: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    integer_types: tuple[str, ...] = TYPE_NAMES
    weights: tuple[tuple[str, int], ...] = ()

    def as_table(self) -> dict[str, Any]:
        """All that decides its programs, under the keys of a profile's file."""
        lists = {key: list(getattr(self, key)) for key in ("always", "never", "integer_types")}
        return {
            "size": self.size,
            "inputs": self.inputs,
            "swarm": self.swarm,
            **lists,
            "weights": dict(self.weights),
        }

    def without(self, features: Iterable[str]) -> Profile:
        current = (FEATURE_ALIASES.get(name, name) for name in features)
        return replace(self, never=tuple(sorted({*self.never, *current})))

    def sized(self, statements: int | None) -> Profile:
        if statements is not None and not 1 <= statements <= MAX_SIZE:
            raise SetupError(f"a program's size must be from 1 to {MAX_SIZE} statements, not {statements}")
        return replace(self, size=statements or self.size)
