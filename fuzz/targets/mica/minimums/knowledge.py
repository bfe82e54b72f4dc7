"""What is known at one point of a routine."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field

from fuzz.targets.mica.minimums.footprints import Footprint
from fuzz.targets.mica.minimums.regions import Region
from fuzz.targets.mica.minimums.values import Sources, Value


@dataclass(slots=True)
class Knowledge:
    contents: dict[Hashable, tuple[Region, Value]] = field(default_factory=dict)
    """By address: what a dominating access left there, with no possible write since on any path."""
    computed: dict[Hashable, Value] = field(default_factory=dict)
    """The operations and checks that dominate this point."""
    stored: dict[Hashable, Sources] = field(default_factory=dict)
    """What was stored in each variable or field along one path to this point.

    One path is enough to show that a value is no literal. A phi folds only to what every path brings, and
    a load is forwarded only from a store that lies on every path.
    """

    def copy(self) -> Knowledge:
        return Knowledge(self.contents.copy(), self.computed.copy(), self.stored.copy())

    def forget(self, footprint: Footprint) -> None:
        if footprint.labels:
            # A `goto` may come from anywhere, so nothing before is known to dominate.
            self.contents, self.computed = {}, {}
        elif footprint.writes or footprint.barrier:
            self.contents = {
                address: held for address, held in self.contents.items() if not footprint.may_write(held[0])
            }

    def move_past(self, footprint: Footprint, ends: list[Knowledge | None]) -> Knowledge | None:
        """Go on after a statement, given what is known at the ends of its arms. None if none is reached."""
        reached = [end for end in ends if end]
        if not reached:
            return None
        self.forget(footprint)
        self.stored = reached[0].stored.copy()
        for other in reached[1:]:
            for cell, sources in self.stored.items():
                if sources is None:
                    self.stored[cell] = other.stored.get(cell, frozenset())
        return self
