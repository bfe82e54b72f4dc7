"""What a campaign tested with. Only campaigns of one identity can be resumed or merged."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from fuzz.checkout.build import Digests, fingerprint

GENERATOR = "the generator"
_FILES_NAMED = 3


@dataclass(frozen=True, slots=True)
class Identity:
    """All that decides which program a seed gives, and what the verdict on it is."""

    version: str
    targets: tuple[str, ...]
    """The targets as `--target` gave them."""
    target_versions: dict[str, str]
    faults: tuple[str, ...]
    profile: dict[str, Any]
    """The profile, under the keys of a profile's file.

    From a journal of format 1 it has only `fingerprint`.
    """
    target_files: str = "none"
    """The fingerprint of the files that describe targets."""
    sources: dict[str, Digests] = field(default_factory=dict)
    """A digest of each source file of the generator, and of Mica and the emitters if they are used."""
    focus: tuple[str, ...] = ()
    """The changed lines that `--focus` aims at."""
    revision: str = field(default="", compare=False)
    """The git commit, which reports show. It is not compared, since two commits may have the same sources."""
    against: str | None = None
    """The old build, as `--against` takes it."""
    against_version: str = ""
    waived: tuple[str, ...] = ()
    chosen: str = ""
    """The fingerprint of the programs that `--from` gave."""

    @property
    def generator(self) -> str:
        """The build of the generator. A seed gives the same program only in the same build."""
        sources = self.sources.get(GENERATOR)
        return f"{self.version}+{fingerprint(sources)}" if sources else self.version

    @property
    def build(self) -> str:
        """The build of mica-fuzz, as reports name it."""
        return f"mica-fuzz {self.generator}" + (f" (commit {self.revision})" if self.revision else "")

    @property
    def compilers(self) -> list[str]:
        """Each target's name and version. A compiler's own version line may already start with its name."""
        versions = sorted(self.target_versions.items())
        return [
            version if version.startswith(f"{name} ") else f"{name} {version}" for name, version in versions
        ]

    @property
    def options(self) -> list[str]:
        """The options that give another command this campaign's faults and targets."""
        targets = self.targets if self.targets != ("mica",) else ()
        pairs = [*(("--fault", each) for each in self.faults), *(("--target", each) for each in targets)]
        return [word for pair in pairs for word in pair]

    def difference(self, other: Identity) -> str | None:
        """The first way in which this differs from the other, as words that follow "it has"."""
        return next(self._differences(other), None)

    def _differences(self, other: Identity) -> Iterator[str]:
        yield from _differing("version", self.version, other.version)
        yield from _differing("target", sorted(self.target_versions), sorted(other.target_versions))
        for part, mine in self.sources.items():
            theirs = other.sources.get(part, {})
            if changed := sorted(name for name in mine | theirs if mine.get(name) != theirs.get(name)):
                more = f" and {len(changed) - _FILES_NAMED} more" if changed[_FILES_NAMED:] else ""
                yield f"another build of {part}, which differs in {', '.join(changed[:_FILES_NAMED])}{more}"
        yield from _differing("target version", self.compilers, other.compilers)
        yield from _differing("a target file with the fingerprint", self.target_files, other.target_files)
        yield from _differing("fault", list(self.faults), list(other.faults))
        yield from _differing("--against", self.against_version or "none", other.against_version or "none")
        yield from _differing("--waive", list(self.waived), list(other.waived))
        yield from _differing("variations of", self.chosen or "the corpus", other.chosen or "the corpus")
        if self.focus != other.focus:
            yield f"another --focus, on {len(self.focus)} lines where this has {len(other.focus)}"
        ours, others = _settings(self.profile), _settings(other.profile)
        for key in ours | others:
            yield from _differing(
                f"a profile (--profile, --size) with {key}", ours.get(key, "unset"), others.get(key, "unset")
            )


def _settings(profile: dict[str, Any]) -> dict[str, str]:
    weights = {f"weights.{name}": weight for name, weight in profile.get("weights", {}).items()}
    return {key: json.dumps(value) for key, value in (profile | weights).items() if key != "weights"}


def _differing(what: str, mine: str | list[str], theirs: str | list[str]) -> Iterator[str]:
    if mine != theirs:
        one, other = (
            each if isinstance(each, str) else " and ".join(each) or "none" for each in (mine, theirs)
        )
        yield f"{what} {one}, not {other}"
