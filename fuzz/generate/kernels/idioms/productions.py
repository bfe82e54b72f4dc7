"""Kernels made from idioms: each as it is, and with one thing changed."""

from contextlib import suppress
from functools import cache

from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.profile import Idiom
from fuzz.generate.core.tokens import change_one_token
from fuzz.generate.kernels.expressions import parts_for, scattered
from fuzz.generate.kernels.holes import Holes
from fuzz.generate.kernels.idioms.library import TYPES, built_in_idioms, own_input
from fuzz.generate.kernels.kernel import Kernel, joined
from fuzz.generate.kernels.maker import Maker
from fuzz.generate.kernels.text import SEPARATOR, parse_idiom

_PARTS = 4
_OWN_PERCENT = 30
"""The share of idioms that come from the profile's own files, if it has any."""


@production("idiom", Symbol.KERNEL, 34)
def idiom(maker: Maker) -> Kernel | None:
    return _kernel_of_next_idiom(maker, changed=False)


@production("changed_idiom", Symbol.KERNEL, 10)
def changed_idiom(maker: Maker) -> Kernel | None:
    """An idiom with one token changed. An optimizer whose pattern is too loose takes it for the idiom."""
    return _kernel_of_next_idiom(maker, changed=True)


@cache
def _round_of_idioms() -> list[Idiom]:
    """The built-in idioms, in which one with more alternatives is listed more often."""

    def turns(text: str) -> int:
        return 1 + min(3, (text.count("|") + 2 * text.count("OP") + text.count("CMP")) // 4)

    return [each for each in built_in_idioms() if each.types != "vector" for _ in range(turns(each.text))]


def _kernel_of_next_idiom(maker: Maker, *, changed: bool) -> Kernel | None:
    own = [each for each in maker.profile.idioms if each.types != "vector"]
    chosen = next_idiom(maker, own, _round_of_idioms())
    return kernel_of_idiom(maker, chosen, maker.holes(TYPES[chosen.types]), changed=changed)


def next_idiom(maker: Maker, own: list[Idiom], built_in: list[Idiom]) -> Idiom:
    if own and maker.chance(_OWN_PERCENT):
        return maker.pick(own)
    return built_in[scattered(maker.number, len(built_in))]


def kernel_of_idiom(maker: Maker, chosen: Idiom, holes: Holes, *, changed: bool) -> Kernel | None:
    kernels: dict[str, Kernel] = {}
    for _ in range(parts_for(holes.type, _PARTS)):
        # One of a float idiom's alternatives may have a hole that only integers have a value for.
        with suppress(KeyError):
            code = holes.fill(chosen.text)
            code = _changed(code, maker) if changed else code
            kernel = None if code in kernels else maker.kernel(code, holes, parse=parse_idiom)
            if kernel and not own_input(kernel):
                if not kernel.parts:
                    return kernel
                kernels[code] = kernel
        holes.redraw()
    return joined(list(kernels.values()))


def _changed(code: str, maker: Maker) -> str:
    pieces = code.split(SEPARATOR)
    at = maker.choices.below(len(pieces))
    pieces[at] = change_one_token(pieces[at], maker.choices)
    return SEPARATOR.join(pieces)
