"""Compile errors, and how they are shown."""

import re
import unicodedata
from typing import Self

BYTE_ORDER_MARK = "\ufeff"
LINE_END = re.compile(r"\r\n?|\n")

_CONTEXT = 80
"""How many characters of a long source line are shown on each side of the caret."""
_LONG_WORD = re.compile(r"(\w{60})\w{4,}")


class CompileError(Exception):
    """The text is not a program. Lines and columns count from 1, and a column is a character."""

    def __init__(self, message: str, line: int, column: int) -> None:
        super().__init__(message, line, column)
        self.message = _LONG_WORD.sub(r"\1...", message)
        self.line = line
        self.column = column

    @classmethod
    def after(cls, before: str, message: str) -> Self:
        """An error at the character that follows the text `before`."""
        before = before.removeprefix(BYTE_ORDER_MARK)
        line = 1 + before.count("\n") + before.count("\r") - before.count("\r\n")
        return cls(message, line, len(before) - max(before.rfind("\n"), before.rfind("\r")))

    def __str__(self) -> str:
        return f"{self.line}:{self.column}: error: {self.message}"

    def render(self, path: str, text: str) -> str:
        """`FILE:LINE:COL: error: ...`, then the source line and a caret if `text` has that line."""
        heading = f"{path}:{self}"
        lines = LINE_END.split(text.removeprefix(BYTE_ORDER_MARK), self.line)
        if self.line > len(lines) or not lines[self.line - 1]:
            return heading
        left, right = lines[self.line - 1][: self.column - 1], lines[self.line - 1][self.column - 1 :]
        if len(left) > _CONTEXT:
            left = "..." + left[-_CONTEXT:]
        if len(right) > _CONTEXT:
            right = right[:_CONTEXT] + "..."
        left, right = _visible(left), _visible(right)
        return f"{heading}\n  {left}{right}\n  {' ' * sum(map(_width, left))}^"


def _visible(text: str) -> str:
    """The text with nothing in it that a terminal would hide or obey."""
    spaced = text.replace("\t", "    ")
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in spaced)


def _width(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
