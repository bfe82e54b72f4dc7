"""Kernels made from idioms: each as it is, and with one thing changed."""

from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.idioms.library import TYPES, built_in_idioms
from fuzz.generate.kernels.expressions import scattered
from fuzz.generate.kernels.kernel import SEPARATOR, Holes, Kernel
from fuzz.generate.kernels.maker import Maker
from fuzz.generate.transforms.tokens import change_one_token

_TRIES = 3
_OWN_PERCENT = 30
"""The share of idioms that come from the profile's own files, if it has any."""


@production("idiom", Symbol.KERNEL, 34)
def idiom(maker: Maker) -> list[Kernel | None]:
    return [maker.kernel(*_next_idiom(maker))]


@production("changed_idiom", Symbol.KERNEL, 12)
def changed_idiom(maker: Maker) -> list[Kernel | None]:
    """A pattern that is matched too loosely takes this for the idiom."""
    code, holes = _next_idiom(maker)
    for _ in range(_TRIES):
        parts = code.split(SEPARATOR)
        at = maker.choices.below(len(parts))
        parts[at] = change_one_token(parts[at], maker.choices)
        if changed := maker.kernel(SEPARATOR.join(parts), holes):
            return [changed]
    return []


def _next_idiom(maker: Maker) -> tuple[str, Holes]:
    """With its holes filled."""
    own, built_in = maker.profile.idioms, built_in_idioms()
    chosen = (
        maker.pick(own)
        if own and maker.chance(_OWN_PERCENT)
        else built_in[scattered(maker.number, len(built_in))]
    )
    holes = maker.holes(TYPES[chosen.types])
    try:
        return holes.fill(chosen.text), holes
    except KeyError:
        # One of its choices has a hole that a float has no value for.
        return "x", holes
