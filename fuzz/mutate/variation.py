"""From a parent and a seed to a variation with its inputs."""

from collections.abc import Sequence
from dataclasses import replace

from fuzz.generate.core.profile import Profile
from fuzz.generate.sample import Sample, variation_of
from fuzz.subject import Source


def vary(parent: Source, seed: int, profile: Profile, donors: Sequence[Source] = ()) -> Sample | None:
    """The same arguments give the same variation. None if no valid one came out."""
    sample = variation_of(parent, seed)
    sample.source = replace(sample.source, spelling=parent.spelling, flags=parent.flags)
    return sample if sample.conclusive else None
