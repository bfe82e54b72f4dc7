"""Which programs a campaign tests, against what, and for how long."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path

from fuzz.generate.profile import Profile
from fuzz.judge.judge import Judge
from fuzz.report.overview import Setting, Share
from fuzz.version import VERSION

DEFAULT_SECONDS = 60.0
DEFAULT_SHRINK_SECONDS = 120.0


@dataclass(frozen=True, slots=True)
class Bench:
    """What a worker sets up once and keeps for its life."""

    setting: Setting
    profile: Profile
    batch_size: int
    """The fewest programs that the targets like to get at once."""

    @staticmethod
    def of(targets: Sequence[str], faults: Sequence[str], profile: Profile) -> "Bench":
        """Opens the targets, so a wrong name or a missing compiler raises `SetupError` before any work."""
        # Whole paths, so that a report's command works in any folder.
        targets = tuple(
            sorted({os.path.abspath(name) if _is_description(name) else name for name in targets})
        )
        faults = tuple(sorted(set(faults)))
        with Judge(targets, faults) as judge:
            opened = judge.targets.values()
            profile = profile.without(frozenset().union(*(target.omitted_features for target in opened)))
            versions = {target.name: target.version for target in opened}
            setting = Setting(VERSION, targets, versions, faults, profile.fingerprint, _digest(targets))
            return Bench(setting, profile, max(target.batch_size for target in opened))


def _is_description(target: str) -> bool:
    return target.lower().endswith(".toml")


def _digest(targets: Sequence[str]) -> str:
    """Of the lines of the targets' files: their flags can change while the compiler's version stays."""
    files = sorted(Path(name).read_bytes().splitlines() for name in targets if _is_description(name))
    return blake2b(repr(files).encode(), digest_size=6).hexdigest() if files else "none"


@dataclass(frozen=True, slots=True)
class Bounds:
    """Totals for the whole campaign, however often it is resumed. The first to be reached ends it."""

    seconds: float | None = None
    count: int | None = None
    """Of all shards together."""
    fail_fast: bool = False


def program_index(share: Share, position: int) -> int:
    """The index in the whole campaign of a shard's program number `position`."""
    return position * share.shards + share.shard - 1


def programs_in(share: Share, count: int) -> int:
    """How many of a campaign's first `count` programs fall to this shard."""
    return len(range(share.shard - 1, count, share.shards))


def program_seed(share: Share, position: int) -> int:
    """Hashed, so that neighbouring seeds share no programs; 48 bits, which any JSON reader keeps exact."""
    digest = blake2b(f"{share.seed}/{program_index(share, position)}".encode(), digest_size=6).digest()
    return int.from_bytes(digest, "big")
