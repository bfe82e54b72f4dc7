"""Profiles: which features programs may have, and how likely each production is."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from fuzz.errors import SetupError
from mica.tree.types import INTEGERS

MAX_SIZE = 5_000
TYPE_NAMES = tuple(type.name for type in INTEGERS)


@dataclass(frozen=True, slots=True)
class Idiom:
    name: str
    types: str
    """The table of its file in which it stands, which says what `T` may be."""
    text: str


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
    screened: int = 2
    """How many extra programs a campaign screens with each program, on a target's cheap cells."""
    idioms: tuple[Idiom, ...] = ()
    """The user's own, besides the built-in ones."""
    variations: int = 40
    """How many small variations of a corpus case one walk screens. With 0 a campaign makes none."""

    def as_table(self) -> dict[str, Any]:
        """All that decides its programs, under the keys of a profile's file."""
        lists = {key: list(getattr(self, key)) for key in ("always", "never", "integer_types")}
        return {
            "size": self.size,
            "inputs": self.inputs,
            "swarm": self.swarm,
            **lists,
            "screened": self.screened,
            "idioms": [[each.name, each.types, each.text] for each in self.idioms],
            "variations": self.variations,
            "weights": dict(self.weights),
        }

    def without(self, features: Iterable[str]) -> Profile:
        return replace(self, never=tuple(sorted({*self.never, *features})))

    def sized(self, statements: int | None) -> Profile:
        if statements is not None and not 1 <= statements <= MAX_SIZE:
            raise SetupError(f"a program's size must be from 1 to {MAX_SIZE} statements, not {statements}")
        return replace(self, size=statements or self.size)
