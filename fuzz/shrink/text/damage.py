"""Splits a text that does not parse into a valid program, which can shrink as a tree, and a damaged piece."""

from dataclasses import dataclass

from fuzz.subject import Source, Subject
from mica.syntax.errors import LINE_END, CompileError
from mica.syntax.lexer import tokens
from mica.syntax.parser import parse

_MARK = "{damage}"
_REACH = 24
"""How many tokens the damage may take up on each side of the diagnostic."""
_LONGEST_TEXT = 20_000
"""A longer text is not split, because each attempt parses all of it."""


@dataclass(frozen=True, slots=True)
class Damage:
    program: str
    """The valid text, with a comment in place of the damaged piece. The shrinker keeps that comment as
    layout.
    """
    piece: str

    def restored(self, program: str) -> str | None:
        """Put the damaged piece back in place of the comment, or return None if that is not there once."""
        return program.replace(_MARK, self.piece) if program.count(_MARK) == 1 else None


def isolate(text: str) -> Damage | None:
    """Find the shortest stretch of tokens near the diagnostic without which the text is valid."""
    offset = _offset_of_error(text)
    if offset is None or len(text) > _LONGEST_TEXT or _MARK in text:
        return None
    found = list(tokens(text))
    at = next((index for index, token in enumerate(found) if token.end > offset), len(found))
    firsts, lasts = range(max(0, at - _REACH), at + 1), range(max(0, at - 1), min(len(found), at + _REACH))
    stretches = [(first, last) for first in firsts for last in lasts if first <= last]
    for first, last in sorted(stretches, key=lambda ends: ends[1] - ends[0]):
        start, end = found[first].start, found[last].end
        program = text[:start] + _MARK + text[end:]
        if Subject.of_any_text(Source(program)).program:
            return Damage(program, text[start:end])
    return None


def _offset_of_error(text: str) -> int | None:
    try:
        parse(text)
    except CompileError as error:
        starts = [0, *(end.end() for end in LINE_END.finditer(text))]
        return starts[min(error.line, len(starts)) - 1] + error.column - 1
    except Exception:
        # The failure may be that the parser crashes.
        return None
    return None
