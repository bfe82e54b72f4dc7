"""Decides from a seed whether its program is from the grammar, of nests, of vectors or of which kernels.

A seed's remainder by `PERIOD` is its serial number. A campaign's programs have consecutive serial numbers,
as consecutive seeds do. Productions that take their cases in turn use it to go on from program to program.
"""

from collections.abc import Set
from hashlib import blake2b

from fuzz.generate.core.profile import Profile

_BLOCK = 3
"""In each block of this many consecutive serial numbers, one gives a program of kernels."""
PERIOD = _BLOCK << 22
_SEEDS = 1 << 48
"""Seeds stay below this, so that any JSON reader keeps them exact."""
_NESTS_OR_VECTORS_PERCENT = 66
"""The share of the seeds without kernels that give nests or vectors."""
_VECTORS_PERCENT = 50
"""The share of those that give vectors."""
_FEW_PERCENTS = {"grammar": 7, "nests": 7, "vectors": 2}
"""The share of each kind that `with_few` keeps. Vectors as arrays cost as much as ten other programs."""
_ATTEMPTS = 50


def campaign_seed(first: int, index: int) -> int:
    """The seed of a campaign's program. It is hashed, so that neighbouring campaigns share no programs."""
    return _seed(_hashed(f"{first}/{index}"), _hashed(f"{first}") + index)


def kernel_number(seed: int, profile: Profile) -> int | None:
    """The number of the seed's program among those of kernels, or None if it comes from the grammar."""
    if "kernels" in profile.always:
        return seed % PERIOD
    block, place = divmod(seed % PERIOD, _BLOCK)
    return block if place == _place_of_kernels(block) else None


def allows_nests(profile: Profile) -> bool:
    return {"nests", "routines", "loops", "arrays"}.isdisjoint(profile.never)


def gives_nests(seed: int, profile: Profile) -> bool:
    """Whether the seed's program is one of nests. If a profile always wants kernels too, it gets both."""
    if not allows_nests(profile) or gives_vectors(seed, profile):
        return False
    return ("nests" in profile.always and "kernels" not in profile.always) or _has_room(seed, profile)


def gives_vectors(seed: int, profile: Profile) -> bool:
    """Whether the seed's program is one of vectors. If a profile always wants nests too, it gets both."""
    if not {"vectors", "kernels", "routines", "loops"}.isdisjoint(profile.never):
        return False
    is_drawn = _hashed(f"vectors {seed}") % 100 < _VECTORS_PERCENT
    if "vectors" in profile.always:
        return is_drawn or "nests" not in profile.always
    return is_drawn and "nests" not in profile.always and _has_room(seed, profile)


def _gives_grammar(seed: int, profile: Profile) -> bool:
    return kernel_number(seed, profile) is None and not (
        gives_nests(seed, profile) or gives_vectors(seed, profile)
    )


def _has_room(seed: int, profile: Profile) -> bool:
    is_free = "nests" in profile.always or kernel_number(seed, profile) is None
    return is_free and _hashed(f"nests {seed}") % 100 < _NESTS_OR_VECTORS_PERCENT


def with_few(seed: int, profile: Profile, kinds: Set[str] = frozenset({"nests", "vectors"})) -> int:
    """Replaces most seeds that give these kinds of program, for a compiler that does little with them.

    The seed is changed, and not its program, so that a seed means the same for every target and language.
    """
    tests = {"nests": gives_nests, "vectors": gives_vectors, "grammar": _gives_grammar}
    unwanted = [tests[kind] for kind in kinds if _hashed(f"few {seed}") % 100 >= _FEW_PERCENTS[kind]]
    if not tests.keys().isdisjoint(profile.always):
        return seed
    others = (_seed(_hashed(f"{seed}-{attempt}"), seed) if attempt else seed for attempt in range(_ATTEMPTS))
    # The profile may allow no other kind.
    return next((each for each in others if not any(gives(each, profile) for gives in unwanted)), seed)


def screening_seeds(seed: int, profile: Profile, *, only_kernels: bool = True) -> list[int]:
    """The seeds of the programs that are screened with this one. Their kernel numbers are consecutive too."""
    seeds = []
    for each in range(profile.screened):
        number = seed % PERIOD * profile.screened + each
        if only_kernels and "kernels" not in profile.always:
            number %= PERIOD // _BLOCK
            number = number * _BLOCK + _place_of_kernels(number)
        seeds.append(_seed(_hashed(f"{seed}+{each}"), number))
    return seeds


def _place_of_kernels(block: int) -> int:
    """Which seed of the block gives kernels. It varies, or else one of three shards would get them all."""
    return _hashed(f"block {block}") % _BLOCK


def _seed(random: int, serial: int) -> int:
    return random % (_SEEDS // PERIOD) * PERIOD + serial % PERIOD


def _hashed(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=6).digest(), "big")
