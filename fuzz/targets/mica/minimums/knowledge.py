"""Holds the facts that the walk of a routine carries from one statement to the next."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from fuzz.targets.mica.minimums.footprints import Footprint, Region
from fuzz.targets.mica.minimums.guards import Guards
from fuzz.targets.mica.minimums.required import Site
from fuzz.targets.mica.minimums.values import Origins, Value


class Content(NamedTuple):
    region: Region
    value: Value
    load: Site | None = None
    """The load that found the value at this address. It is None if a store put the value there."""


@dataclass(slots=True)
class Knowledge:
    """The facts that hold at one point of a routine."""

    contents: dict[Hashable, Content] = field(default_factory=dict)
    """For each address, the value that a dominating access left there, if nothing can have overwritten it."""
    computed: dict[Hashable, tuple[Value, int]] = field(default_factory=dict)
    """The operations and checks that dominate this point, each with its line."""
    stored: dict[Hashable, Origins] = field(default_factory=dict)
    """For each location, the origins of what was stored there along one path to this point.

    One path is enough to show that a value is not a literal. A phi folds only to what every path brings, and
    a load is forwarded only from a store that lies on every path.
    """
    guards: Guards = field(default_factory=Guards)

    def copy(self) -> Knowledge:
        return Knowledge(self.contents.copy(), self.computed.copy(), self.stored.copy(), self.guards.copy())

    def forget(self, footprint: Footprint) -> None:
        """Drop the facts that code with this footprint may make false."""
        if footprint.labels:
            # A `goto` may come from anywhere, so nothing before is known to dominate.
            self.contents, self.computed, self.guards = {}, {}, Guards()
        elif footprint.writes or footprint.barrier:
            self.contents = {
                address: held
                for address, held in self.contents.items()
                if not footprint.may_write(held.region)
            }

    def move_past(self, footprint: Footprint, ends: list[Knowledge | None]) -> Knowledge | None:
        """Update the facts to hold after a compound statement, given those at the ends of its arms.

        Return None if no arm is sure to reach its end.
        """
        reached = [end for end in ends if end]
        if not reached:
            return None
        self.forget(footprint)
        self.stored = reached[0].stored.copy()
        for other in reached[1:]:
            for location, origins in self.stored.items():
                if origins is None:
                    self.stored[location] = other.stored.get(location, frozenset())
        return self
