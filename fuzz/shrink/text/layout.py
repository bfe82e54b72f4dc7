"""Carries the layout that a failure needs, such as a comment, over to each candidate printed from a tree."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import takewhile

from fuzz.search import fewest
from mica.syntax.lexer import tokens
from mica.syntax.printer import print_program
from mica.tree import nodes

_CONTEXT = 40
"""How many tokens on each side of a difference are compared to find its place in another text."""


@dataclass(frozen=True, slots=True)
class Difference:
    """The written text has `text` in place of the printed pieces from `start` up to `stop`.

    It may be a comment, a line break, another spelling or spare brackets.
    """

    start: int
    stop: int
    text: str


@dataclass(frozen=True, slots=True)
class Layout:
    """How a text differs from its program as the printer writes it."""

    pieces: Sequence[str] = ()
    """The printed text, split into a gap, a token, a gap, and so on."""
    differences: Sequence[Difference] = ()

    @staticmethod
    def between(printed: str, written: str, *, same_tokens: bool = False) -> Layout:
        """Compare two texts of a program. With `same_tokens`, keep no difference that changes a token."""
        plain = _pieces(printed)
        differences = []
        for start, stop, pieces in _aligned(plain, _pieces(written)):
            if not same_tokens or len(pieces) == stop - start == 1:
                differences.append(Difference(start, stop, "".join(pieces)))
            else:
                differences.append(Difference(start, start + 1, " ".join(pieces[::2]) or " "))
        return Layout(plain, [one for one in differences if one.text != "".join(plain[one.start : one.stop])])

    @property
    def text(self) -> str:
        return _spliced(self.pieces, self.differences)

    def applied_to(self, printed: str) -> str:
        """Put each difference into another printed text, where the tokens around it match best."""
        if not self.differences:
            return printed
        pieces = _pieces(printed)
        moved = []
        for difference in self.differences:
            length, covered = (
                difference.stop - difference.start,
                _tokens_in(self.pieces, difference.start, difference.stop),
            )
            starts = range(difference.start % 2, len(pieces) - length + 1, 2)
            fitting = [start for start in starts if _tokens_in(pieces, start, start + length) == covered]
            if fitting:
                start = self._likeliest(difference, pieces, fitting)
                moved.append(Difference(start, start + length, difference.text))
        return _spliced(pieces, sorted(moved, key=lambda difference: difference.start))

    def reduced(self, holds: Callable[[str], bool]) -> Layout:
        """Drop the differences without which `holds` is still true of the text."""
        needed = fewest(self.differences, lambda rest: holds(_spliced(self.pieces, rest)))
        return replace(self, differences=list(needed))

    def _likeliest(self, difference: Difference, pieces: Sequence[str], starts: Sequence[int]) -> int:
        old_before, old_after = _surroundings(self.pieces, difference.start, difference.stop)

        def likeness(start: int) -> int:
            before, after = _surroundings(pieces, start, start + difference.stop - difference.start)
            return (1 + _shared(before, old_before)) * (1 + _shared(after, old_after))

        return max(starts, key=likeness)


def _pieces(text: str) -> list[str]:
    pieces: list[str] = []
    end = 0
    for token in tokens(text):
        pieces += text[end : token.start], token.text
        end = token.end
    return [*pieces, text[end:]]


def _aligned(plain: list[str], written: list[str]) -> Iterator[tuple[int, int, list[str]]]:
    """Yield each range of printed pieces, with the written pieces that correspond to it.

    A range in which the tokens differ includes the gaps on both sides.
    """
    words, written_words = ([token.lower() for token in pieces[1::2]] for pieces in (plain, written))
    done = written_done = 0
    for first, written_first, count in SequenceMatcher(
        None, words, written_words, False
    ).get_matching_blocks():
        start, written_start = 2 * first + 1, 2 * written_first + 1
        yield done, start, written[written_done:written_start]
        for offset in range(2 * count - 1):
            yield start + offset, start + offset + 1, [written[written_start + offset]]
        done, written_done = start + 2 * count - 1, written_start + 2 * count - 1


def _spliced(pieces: Sequence[str], differences: Sequence[Difference]) -> str:
    parts: list[str] = []
    done = 0
    for difference in differences:
        parts += *pieces[done : difference.start], difference.text
        done = max(done, difference.stop)
    return "".join([*parts, *pieces[done:]])


def _tokens_in(pieces: Sequence[str], start: int, stop: int) -> Sequence[str]:
    return pieces[start | 1 : stop : 2]


def _surroundings(pieces: Sequence[str], start: int, stop: int) -> tuple[Sequence[str], Sequence[str]]:
    """Return the tokens before a range and those after it, nearest first."""
    reach = 2 * _CONTEXT
    return _tokens_in(pieces, max(0, start - reach), start)[::-1], _tokens_in(pieces, stop, stop + reach)


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def printed(program: nodes.Program, *, headed: bool) -> str:
    """Print a program, leaving out its `program` heading unless `headed` is true."""
    text = print_program(program)
    return text if headed else text.partition("\n")[2].lstrip()
