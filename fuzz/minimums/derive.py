"""What the optimizer's rules guarantee for a program. Nothing here runs or imports the optimizer."""

from dataclasses import dataclass

from fuzz.subject import Subject


@dataclass(frozen=True, slots=True)
class Minimum:
    """The changes that a counter counts on these lines number at least `count`."""

    counter: str
    lines: tuple[int, ...]
    count: int
    reason: str


def derive_minimums(subject: Subject) -> dict[str, list[Minimum]]:
    """By level. Two minimums of one counter and level share no line, so their counts add up."""
    return {}
