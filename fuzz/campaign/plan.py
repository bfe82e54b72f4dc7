"""Which programs a campaign tests, against what, and for how long."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b

from fuzz.checkout import build
from fuzz.checkout.version import VERSION
from fuzz.errors import SetupError
from fuzz.generate.core.profile import Profile
from fuzz.guide.parents import Parent
from fuzz.judge.judge import Judge
from fuzz.results.identity import GENERATOR, Identity
from fuzz.targets.base import Target
from fuzz.targets.external.specs import TargetSpec

DEFAULT_SECONDS = 60.0
DEFAULT_SHRINK_SECONDS = 120.0


@dataclass(frozen=True, slots=True)
class WorkerConfig:
    """What a worker sets up once and keeps for its life."""

    identity: Identity
    profile: Profile
    batch_size: int
    """The largest number of programs that any of the targets builds together."""

    def require_same_build(self, judge: Judge) -> None:
        """Raises `SetupError` in a worker whose code or compilers are not those of the campaign's start."""
        versions = {name: target.version for name, target in judge.targets.items()}
        here = replace(self.identity, target_versions=versions, sources=_sources(judge.targets.values()))
        here = replace(here, against_version=judge.comparison.old if judge.comparison else "")
        if difference := here.difference(self.identity):
            raise SetupError(f"a worker does not match the campaign: it has {difference}")

    @staticmethod
    def of(
        targets: Sequence[str],
        faults: Sequence[str],
        profile: Profile,
        focus: tuple[str, ...] = (),
        against: str | None = None,
        waived: Sequence[str] = (),
        chosen: Sequence[Parent] = (),
    ) -> "WorkerConfig":
        """Opens the targets, so a wrong name or a missing compiler raises `SetupError` before any work."""
        targets = sorted(set(map(_lasting_name, targets)))
        with Judge(targets, sorted(set(faults)), against=against, waived=waived) as judge:
            opened = judge.targets.values()
            profile = profile.without(frozenset().union(*(target.omitted_features for target in opened)))
            identity = replace(identity_of(judge, targets, against), profile=profile.as_table(), focus=focus)
            if chosen:
                sources = {repr(parent.source): "" for parent in chosen}
                identity = replace(identity, chosen=build.fingerprint(sources))
            return WorkerConfig(identity, profile, max(target.batch_size for target in opened))


def identity_of(judge: Judge, targets: Sequence[str], against: str | None) -> Identity:
    """Returns the identity of what the judge tests. It was opened with `targets` and `against`."""
    opened, comparison = judge.targets.values(), judge.comparison
    return Identity(
        VERSION,
        tuple(map(_lasting_name, targets)),
        {target.name: target.version for target in opened},
        judge.faults,
        {},
        _digest([*targets, against] if against and "mica" not in targets else targets),
        _sources(opened),
        revision=build.git_revision(),
        against=(comparison.pinned or _lasting_name(against)) if comparison and against else None,
        against_version=comparison.old if comparison else "",
        waived=tuple(sorted({name for target in opened for name in target.waived})),
    )


def _lasting_name(target: str) -> str:
    """A target file gets its absolute path, so that a report's command works in any folder."""
    return str(spec.absolute()) if (spec := TargetSpec.parse(target)) else target


def _sources(targets: Collection[Target]) -> dict[str, build.Digests]:
    sources = {GENERATOR: build.generator_sources()}
    for target in targets:
        for part, digests in target.sources().items():
            sources[part] = sources.get(part, {}) | digests
    return sources


def _digest(targets: Sequence[str]) -> str:
    """Digests the target files, whose flags can change while the compiler's version stays the same."""
    specs = filter(None, map(TargetSpec.parse, targets))
    files = sorted(each.path.read_bytes().splitlines() for each in specs if not each.is_built_in)
    return blake2b(repr(files).encode(), digest_size=6).hexdigest() if files else "none"


@dataclass(frozen=True, slots=True)
class Bounds:
    """Limits on the whole campaign, however often it is resumed. The first to be reached ends it."""

    seconds: float | None = None
    count: int | None = None
    """The number of programs in all shards together."""
    fail_fast: bool = False
