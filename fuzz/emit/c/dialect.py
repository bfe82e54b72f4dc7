"""The C that a compiler takes, as the [emitter] table of its target file describes it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Dialect:
    spellings: frozenset[str]
    int_bits: int
    write_character: str
    """In freestanding C, the only function that a program calls and does not define. Otherwise empty."""

    @property
    def is_freestanding(self) -> bool:
        return bool(self.write_character)
