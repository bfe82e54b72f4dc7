"""Kernels made from idioms: each as it is, and with one thing changed."""

from contextlib import suppress
from functools import cache

from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.profile import Idiom
from fuzz.generate.core.tokens import change_one_token
from fuzz.generate.kernels.expressions import scattered, variants_for
from fuzz.generate.kernels.idioms.library import TYPES, built_in_idioms
from fuzz.generate.kernels.kernel import SEPARATOR, Kernel, is_simple
from fuzz.generate.kernels.maker import Maker

_TRIES = 3
_VARIANTS = 4
_OWN_PERCENT = 30
"""The share of idioms that come from the profile's own files, if it has any."""


@production("idiom", Symbol.KERNEL, 34)
def idiom(maker: Maker) -> list[Kernel | None]:
    return [_kernel_of_next_idiom(maker, changed=False)]


@production("changed_idiom", Symbol.KERNEL, 10)
def changed_idiom(maker: Maker) -> list[Kernel | None]:
    """A pattern that is matched too loosely takes this for the idiom."""
    return [next(filter(None, (_kernel_of_next_idiom(maker, changed=True) for _ in range(_TRIES))), None)]


@cache
def _round_of_idioms() -> list[Idiom]:
    """An idiom with more choices in it stands more often."""

    def turns(text: str) -> int:
        return 1 + min(3, (text.count("|") + 2 * text.count("OP") + text.count("CMP")) // 4)

    return [each for each in built_in_idioms() for _ in range(turns(each.text))]


def _kernel_of_next_idiom(maker: Maker, *, changed: bool) -> Kernel | None:
    own, built_in = maker.profile.idioms, _round_of_idioms()
    if own and maker.chance(_OWN_PERCENT):
        chosen = maker.pick(own)
    else:
        chosen = built_in[scattered(maker.number, len(built_in))]
    holes = maker.holes(TYPES[chosen.types])
    codes = []
    for number in range(variants_for(holes.type, _VARIANTS) if is_simple(chosen.text) else 1):
        if number:
            holes.redraw()
        # One of a float idiom's choices may have a hole that only integers have a value for.
        with suppress(KeyError):
            code = holes.fill(chosen.text)
            codes.append(_changed(code, maker) if changed else code)
    codes = list(dict.fromkeys(codes))
    if len(codes) == 1:
        return maker.kernel(codes[0], holes)
    return maker.variants([code for code in codes if is_simple(code)], holes)


def _changed(code: str, maker: Maker) -> str:
    parts = code.split(SEPARATOR)
    at = maker.choices.below(len(parts))
    parts[at] = change_one_token(parts[at], maker.choices)
    return SEPARATOR.join(parts)
