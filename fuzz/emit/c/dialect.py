"""The C that a compiler takes, as the [emitter] table of its target file describes it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Dialect:
    spellings: frozenset[str]
    int_bits: int
    write_character: str
    """In freestanding C, the only function that a program calls and does not define. Otherwise empty."""
    assumptions: tuple[tuple[str, bool], ...] = ()
    """Whether the conditions of `#if` that contain each text hold. Only a report's test assumes any."""

    @property
    def is_freestanding(self) -> bool:
        return bool(self.write_character)
