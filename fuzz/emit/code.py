"""The text of an expression, which knows when it needs parentheses."""

from enum import IntEnum
from typing import NamedTuple


class Binding(IntEnum):
    """Levels of precedence. There are fewer than in C, which adds the parentheses that `-Wall` asks for."""

    LOOSE = 0
    COMPARISON = 1
    SUM = 2
    PRODUCT = 3
    PREFIX = 4
    ATOM = 5


class Code(NamedTuple):
    text: str
    binding: Binding = Binding.ATOM

    def at(self, binding: Binding) -> str:
        """The text, in parentheses if it binds more loosely than its place needs."""
        return self.text if self.binding >= binding else f"({self.text})"


def left_associative(left: Code, sign: str, right: Code, binding: Binding) -> Code:
    return Code(f"{left.at(binding)} {sign} {right.at(Binding(binding + 1))}", binding)
