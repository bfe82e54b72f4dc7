"""Carries what a failure needs of a text's layout, which the tree does not hold, over to each candidate."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import takewhile

from mica.syntax.lexer import tokens
from mica.syntax.printer import print_program
from mica.tree import nodes

_CONTEXT = 40
"""How many tokens on each side say where a quirk belongs."""


@dataclass(frozen=True, slots=True)
class Quirk:
    """A comment, a line break, a spelling or spare brackets: `text`, in place of some printed pieces."""

    start: int
    stop: int
    text: str


@dataclass(frozen=True, slots=True)
class Layout:
    """How a text differs from its program as the printer writes it."""

    pieces: Sequence[str] = ()
    """Of the printed text: a gap, a token, a gap, and so on."""
    quirks: Sequence[Quirk] = ()

    @staticmethod
    def between(printed: str, written: str, *, same_tokens: bool = False) -> Layout:
        """With `same_tokens`, where the texts have other tokens, only the gaps between those are kept."""
        plain = _pieces(printed)
        quirks = []
        for start, stop, odd in _aligned(plain, _pieces(written)):
            if not same_tokens or len(odd) == stop - start == 1:
                quirks.append(Quirk(start, stop, "".join(odd)))
            else:
                quirks.append(Quirk(start, start + 1, " ".join(odd[::2]) or " "))
        return Layout(plain, [q for q in quirks if q.text != "".join(plain[q.start : q.stop])])

    @property
    def text(self) -> str:
        return _spliced(self.pieces, self.quirks)

    def applied_to(self, printed: str) -> str:
        """Each quirk goes where most of the tokens around it are still the same."""
        if not self.quirks:
            return printed
        pieces = _pieces(printed)
        moved = []
        for quirk in self.quirks:
            length, covered = quirk.stop - quirk.start, _tokens_in(self.pieces, quirk.start, quirk.stop)
            starts = range(quirk.start % 2, len(pieces) - length + 1, 2)
            fitting = [start for start in starts if _tokens_in(pieces, start, start + length) == covered]
            if fitting:
                start = self._likeliest(quirk, pieces, fitting)
                moved.append(Quirk(start, start + length, quirk.text))
        return _spliced(pieces, sorted(moved, key=lambda quirk: quirk.start))

    def reduced(self, holds: Callable[[str], bool]) -> Layout:
        """Without the quirks that `holds` can do without. They go in runs that halve."""
        quirks, length = list(self.quirks), len(self.quirks)
        while length > 1:
            length = (length + 1) // 2
            for start in reversed(range(0, len(quirks), length)):
                fewer = quirks[:start] + quirks[start + length :]
                if holds(_spliced(self.pieces, fewer)):
                    quirks = fewer
        return replace(self, quirks=quirks)

    def _likeliest(self, quirk: Quirk, pieces: Sequence[str], starts: Sequence[int]) -> int:
        old_before, old_after = _surroundings(self.pieces, quirk.start, quirk.stop)

        def likeness(start: int) -> int:
            before, after = _surroundings(pieces, start, start + quirk.stop - quirk.start)
            return (1 + _shared(before, old_before)) * (1 + _shared(after, old_after))

        return max(starts, key=likeness)


def _pieces(text: str) -> list[str]:
    pieces: list[str] = []
    end = 0
    for token in tokens(text):
        pieces += text[end : token.start], token.text
        end = token.end
    return [*pieces, text[end:]]


def _aligned(plain: list[str], odd: list[str]) -> Iterator[tuple[int, int, list[str]]]:
    """Each range of plain pieces, with the odd ones that stand for it. Changed tokens include gaps."""
    words, odd_words = ([token.lower() for token in pieces[1::2]] for pieces in (plain, odd))
    done = odd_done = 0
    for first, odd_first, count in SequenceMatcher(None, words, odd_words, False).get_matching_blocks():
        start, odd_start = 2 * first + 1, 2 * odd_first + 1
        yield done, start, odd[odd_done:odd_start]
        for offset in range(2 * count - 1):
            yield start + offset, start + offset + 1, [odd[odd_start + offset]]
        done, odd_done = start + 2 * count - 1, odd_start + 2 * count - 1


def _spliced(pieces: Sequence[str], quirks: Sequence[Quirk]) -> str:
    parts: list[str] = []
    done = 0
    for quirk in quirks:
        parts += *pieces[done : quirk.start], quirk.text
        done = max(done, quirk.stop)
    return "".join([*parts, *pieces[done:]])


def _tokens_in(pieces: Sequence[str], start: int, stop: int) -> Sequence[str]:
    return pieces[start | 1 : stop : 2]


def _surroundings(pieces: Sequence[str], start: int, stop: int) -> tuple[Sequence[str], Sequence[str]]:
    """The tokens before a range and those after it, nearest first."""
    reach = 2 * _CONTEXT
    return _tokens_in(pieces, max(0, start - reach), start)[::-1], _tokens_in(pieces, stop, stop + reach)


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def printed(program: nodes.Program, *, headed: bool) -> str:
    """The heading is optional, and has the first line to itself."""
    text = print_program(program)
    return text if headed else text.partition("\n")[2].lstrip()
