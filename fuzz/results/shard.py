"""Which of a seed's programs a campaign tests, and the seed of each."""

from __future__ import annotations

from dataclasses import dataclass
from math import gcd

from fuzz.generate.seeds import campaign_seed


@dataclass(frozen=True, slots=True)
class Shard:
    """The programs of one seed whose index is `number - 1` modulo `total`."""

    seed: int
    number: int = 1
    total: int = 1

    def __str__(self) -> str:
        return f"seed {self.seed}" + (f", shard {self.number}/{self.total}" if self.total > 1 else "")

    def overlaps(self, other: Shard) -> bool:
        return self.seed == other.seed and (self.number - other.number) % gcd(self.total, other.total) == 0

    def difference(self, other: Shard) -> str | None:
        if self.seed != other.seed:
            return f"seed {self.seed}, not {other.seed}"
        if self != other:
            return f"shard {self.number}/{self.total}, not {other.number}/{other.total}"
        return None


def program_index(shard: Shard, position: int) -> int:
    """The index in the whole campaign of a shard's program number `position`."""
    return position * shard.total + shard.number - 1


def programs_in(shard: Shard, count: int) -> int:
    """How many of a campaign's first `count` programs fall to this shard."""
    return len(range(shard.number - 1, count, shard.total))


def program_seed(shard: Shard, position: int) -> int:
    return campaign_seed(shard.seed, program_index(shard, position))
