"""Other ways to write the same program, chosen at random."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from mica.syntax.lexer import TOKEN
from mica.syntax.printing.page import Page

_Option = TypeVar("_Option")

_LINE_ENDS = (("\n",), ("\r\n",), ("\r",), ("\n", "\r\n", "\r"))
_REMARKS = ("", "note", " it's ", "end.", "x := 1;", "größe ≤ 10", "'", "\t", "1..2", "//")
_NESTED = {"{": ("{ inner }", "(*", "*)"), "(*": ("(* inner *)", "{", "}"), "//": ("{", "}", "(*", "*)")}


class Choices(Protocol):
    """`random.Random` is one."""

    def randrange(self, stop: int, /) -> int: ...


class Style:
    """A random manner of writing. Each kind of variation gets its own frequency, which may be zero."""

    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self.line_ends = self.pick(_LINE_ENDS)
        self.line_breaks = self.pick((0, 5, 20, 60))
        self.joined_lines = self.pick((0, 0, 30, 100))
        self.spaces = self.pick((0, 10, 40))
        self.comments = self.pick((0, 3, 15))
        self.letter_case = self.pick((0, 20, 100))
        self.spellings = self.pick((0, 15, 50))

    def pick(self, options: Sequence[_Option]) -> _Option:
        return options[self._choices.randrange(len(options))]

    def chance(self, percent: int) -> bool:
        return percent > 0 and self._choices.randrange(100) >= 100 - percent

    def varies(self) -> bool:
        """Whether to use other tokens than the canonical ones, at one place that allows it."""
        return self.chance(self.spellings)


class StyledPage(Page):
    """Changes letter case and what lies between tokens."""

    def __init__(self, style: Style) -> None:
        super().__init__()
        self._style = style

    def put(self, text: str) -> None:
        style = self._style
        done = 0
        for match in TOKEN.finditer(text):
            self.pieces.append(text[done : match.start()])
            done = match.end()
            if style.chance(style.comments):
                self._comment()
            if style.chance(style.line_breaks):
                self._line_end()
            if style.chance(style.spaces):
                self.pieces.append(style.pick((" ", "  ", "\t")))
            token = match[0]
            if token[0] != "'" and style.chance(style.letter_case):
                token = style.pick((str.upper, str.lower, str.title, str.swapcase))(token)
            self.pieces.append(token)
        self.pieces.append(text[done:])

    def new_line(self, indent: int) -> None:
        if self._style.chance(self._style.joined_lines):
            self.pieces.append(" ")
        else:
            self._line_end()
            self.pieces.append("  " * indent)

    def _line_end(self) -> None:
        ends = self._style.line_ends
        end = self._style.pick(ends)
        # Among mixed line ends, a CR directly before an LF would make one line of two.
        self.pieces.append(end + " " if end == "\r" and len(ends) > 1 else end)
        self.line += 1

    def _comment(self) -> None:
        style = self._style
        opening, closing = style.pick((("{", "}"), ("(*", "*)"), ("//", "")))
        self.pieces.append(f" {opening} {style.pick(_REMARKS + _NESTED[opening])} ")
        if not closing or style.chance(25):
            self._line_end()
        self.pieces.append(closing)
