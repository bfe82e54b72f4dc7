"""The ways to write one program in C, and the choices among them that a case stores.

A choice is the name of a spelling, which then applies wherever it keeps the meaning. With a seed, as in
`pointers:41`, it applies at about half of those sites. A site is picked by a hash of the seed and a key,
such as a variable's name, and never by its position. So it keeps its spelling while the rest is shrunk away.
"""

from collections.abc import Iterable, Set
from difflib import get_close_matches
from enum import StrEnum
from hashlib import blake2b

from fuzz.generate.core.choices import Choices


class Spelling(StrEnum):
    SIGNED = "signed"
    COMPOUND = "compound-assignment"
    CONDITIONAL = "conditional"
    CONST = "const"
    RESTRICT = "restrict"
    LINKAGE = "linkage"
    POINTERS = "pointers"
    DOUBLE_POINTERS = "double-pointers"
    MOVING_POINTERS = "moving-pointers"
    WALKING_POINTERS = "walking-pointers"
    CHOSEN_POINTERS = "chosen-pointers"
    BIT_FIELDS = "bit-fields"
    UNIONS = "unions"
    FLOAT = "float"
    IN_LOOPS = "in-loops"
    WIDE_BIT_FIELDS = "wide-bit-fields"
    PACKED = "packed"
    ALIGNED = "aligned"
    INLINING = "inlining"
    INT128 = "int128"
    OVERFLOW = "overflow-builtins"
    UNREACHABLE = "unreachable"


EXTENSIONS = frozenset(
    {
        Spelling.WIDE_BIT_FIELDS,
        Spelling.PACKED,
        Spelling.ALIGNED,
        Spelling.INLINING,
        Spelling.INT128,
        Spelling.OVERFLOW,
        Spelling.UNREACHABLE,
    }
)
"""The spellings that need more than C11."""

_PERCENTS = {
    Spelling.SIGNED: (60, 80),
    Spelling.COMPOUND: (60, 70),
    Spelling.CONDITIONAL: (50, 60),
    Spelling.CONST: (40, 60),
    Spelling.RESTRICT: (50, 70),
    Spelling.LINKAGE: (40, 30),
    Spelling.POINTERS: (30, 15),
    Spelling.DOUBLE_POINTERS: (15, 10),
    Spelling.MOVING_POINTERS: (15, 10),
    Spelling.WALKING_POINTERS: (35, 60),
    Spelling.BIT_FIELDS: (25, 40),
    Spelling.UNIONS: (20, 20),
    Spelling.FLOAT: (35, 70),
    Spelling.WIDE_BIT_FIELDS: (15, 40),
    Spelling.PACKED: (25, 60),
    Spelling.ALIGNED: (20, 30),
    Spelling.INLINING: (60, 60),
    Spelling.INT128: (15, 20),
    Spelling.OVERFLOW: (25, 20),
    Spelling.UNREACHABLE: (25, 30),
    Spelling.IN_LOOPS: (15, 100),
    Spelling.CHOSEN_POINTERS: (30, 60),
}
"""How often a program draws each spelling, and how often it then uses the spelling at every site."""


def draw(choices: Choices, allowed: Set[Spelling]) -> tuple[str, ...]:
    """The dice are thrown for every spelling, so that targets agree on the spellings that they both allow."""
    drawn = []
    for spelling, (percent, everywhere) in _PERCENTS.items():
        wanted, whole, sites = choices.chance(percent), choices.chance(everywhere), choices.below(1000)
        if wanted and spelling in allowed:
            drawn.append(spelling.value if whole else f"{spelling}:{sites}")
    return tuple(drawn)


def misspelt_choice(stored: Iterable[str]) -> str | None:
    """Names a choice that is nearly one of C's. Any other unknown one may be another emitter's."""
    known = list(Spelling)
    for name in (choice.partition(":")[0] for choice in stored):
        if name not in known and (close := get_close_matches(name.lower(), known, 1, cutoff=0.75)):
            return f"C has no spelling '{name}'; did you mean '{close[0]}'?"
    return None


class ChosenSpellings:
    """A case's choices. Those that the target lacks, or that are another emitter's, are ignored."""

    def __init__(self, stored: Iterable[str], allowed: Set[Spelling]) -> None:
        self.spared: Set[object] = frozenset()
        """The parts of loops that should stay fit for a vectorizer.

        A spelling that would stop one passes its `site` to `picks`, and is not picked if that is among these.
        """
        parts = (choice.partition(":") for choice in stored)
        self._seeds = {name: seed for name, _, seed in parts if name in allowed}

    def __contains__(self, spelling: Spelling) -> bool:
        return spelling in self._seeds

    def picks(self, spelling: Spelling, *key: object, site: object = None) -> bool:
        """Whether the spelling is wanted at a site with this key."""
        seed = self._seeds.get(spelling)
        return (
            seed is not None
            and site not in self.spared
            and (not seed or _hash(spelling, seed, *key) % 2 == 0)
        )

    def style(self, spelling: Spelling, count: int, *key: object) -> int:
        """Which of the spelling's `count` styles a site with this key gets."""
        # Stored choices depend on the exact words that are hashed.
        return _hash(spelling, self._seeds[spelling], "variant", *key) % count


def _hash(*parts: object) -> int:
    return int.from_bytes(blake2b(" ".join(map(str, parts)).encode(), digest_size=4).digest())
