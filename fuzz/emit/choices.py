"""The choices among an emitter's spellings that a case stores, and how they are drawn.

A choice is the name of a spelling, which then applies wherever it keeps the meaning. With a seed, as in
`pointers:41`, it applies at about half of those sites. A site is picked by a hash of the seed and a key,
such as a variable's name, and never by its position. So it keeps its spelling while the rest is shrunk away.
"""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence, Set
from hashlib import blake2b
from typing import Any

from fuzz.emit.emitter import Emitter
from fuzz.files.toml_file import check_names
from fuzz.generate.core.choices import SeededChoices


class SpellingEmitter(Emitter):
    """A built-in emitter with spellings. The start-up proof leaves out those that its compiler refuses."""

    percents: Mapping[Any, tuple[int, int]]
    """How often a program draws each spelling, and how often it then uses the spelling at every site."""
    doubtful: Sequence[str]
    """The spellings that a compiler may lack."""

    def __init__(self, omit: Sequence[str]) -> None:
        check_names(omit, "spelling in 'omit' of [emitter]:", list(self.percents))
        self.spellings = frozenset[str](self.percents) - set(omit)

    @abstractmethod
    def probe(self, spellings: Iterable[str]) -> str:
        """A small program that uses these doubtful spellings, and no library."""

    def leave_out(self, spellings: Set[str]) -> None:
        self.spellings -= spellings

    def draw_spelling(self, seed: int) -> tuple[str, ...]:
        """Draws for every spelling, allowed or not, so that two targets agree on those that both allow."""
        choices, drawn = SeededChoices(f"spelling {seed}"), []
        for spelling, (percent, everywhere) in self.percents.items():
            wanted, whole, sites = choices.chance(percent), choices.chance(everywhere), choices.below(1000)
            if wanted and spelling in self.spellings:
                drawn.append(str(spelling) if whole else f"{spelling}:{sites}")
        return tuple(drawn)


class ChosenSpellings:
    """A case's choices. Those that the target lacks, or that are another emitter's, are ignored."""

    def __init__(self, stored: Iterable[str], allowed: Set[str]) -> None:
        self.spared: Set[object] = frozenset()
        """The parts of loops that should stay fit for a vectorizer.

        A spelling that would stop one passes its `site` to `picks`, and is not picked if that is among these.
        """
        parts = (choice.partition(":") for choice in stored)
        self._seeds = {name: seed for name, _, seed in parts if name in allowed}

    def __contains__(self, spelling: str) -> bool:
        return spelling in self._seeds

    def picks(self, spelling: str, *key: object, site: object = None) -> bool:
        """Whether the spelling is wanted at a site with this key."""
        seed = self._seeds.get(spelling)
        return (
            seed is not None
            and site not in self.spared
            and (not seed or _hash(spelling, seed, *key) % 2 == 0)
        )

    def style(self, spelling: str, count: int, *key: object) -> int:
        """Which of the spelling's `count` styles a site with this key gets."""
        # Stored choices depend on the exact words that are hashed.
        return _hash(spelling, self._seeds[spelling], "variant", *key) % count


def _hash(*parts: object) -> int:
    return int.from_bytes(blake2b(" ".join(map(str, parts)).encode(), digest_size=4).digest())
