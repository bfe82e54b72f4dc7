"""The grammar as a Hypothesis strategy."""

from hypothesis import strategies

from fuzz.generate.core.choices import Choices
from fuzz.generate.core.grammar import Symbol
from fuzz.generate.profile_file import load_profile
from fuzz.generate.sample import Sample, build_sample, sample_of_nests
from fuzz.generate.seeds import PERIOD, allows_nests


class _DrawnChoices(Choices):
    def __init__(self, draw: strategies.DrawFn) -> None:
        self._draw = draw

    def below(self, limit: int) -> int:
        return self._draw(strategies.integers(0, limit - 1)) if limit > 1 else 0


def programs(*, size: int = 12, profile: str | None = None) -> strategies.SearchStrategy[Sample]:
    """Valid programs of about `size` statements that end. Each has `.text`, `.inputs` and `.outcomes`."""
    chosen = load_profile(profile).sized(size)

    @strategies.composite
    def sample(draw: strategies.DrawFn) -> Sample:
        choices = _DrawnChoices(draw)
        if "nests" in chosen.always and allows_nests(chosen):
            return sample_of_nests(choices, chosen)
        if "vectors" in chosen.always:
            return build_sample(choices, chosen, choices.below(PERIOD), None, Symbol.VECTOR_KERNEL)
        of_kernels = "kernels" in chosen.always or choices.chance(33)
        return build_sample(choices, chosen, choices.below(PERIOD) if of_kernels else None)

    return sample()
