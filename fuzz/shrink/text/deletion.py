"""Shrinks by deleting pieces of text. This serves when there is no tree, or the passes gain nothing more."""

import re
from collections.abc import Iterator
from dataclasses import replace

from fuzz.shrink.search import Search
from fuzz.shrink.text.layout import printed
from fuzz.subject import Source
from mica.syntax.errors import CompileError
from mica.syntax.lexer import scan, tokens
from mica.syntax.parser import parse

_LINES = re.compile(r"[^\n]*\n|[^\n]+")
_WORDS = re.compile(r"\w+\s*|\W\s*")
_CHARACTERS = re.compile(r".", re.DOTALL)
_LONGEST_STRETCH = 4
_MOST_TOKENS_TO_SEARCH = 200


def shrink_text(search: Search) -> None:
    """Delete inputs, lines, brackets, tokens and characters until none can go. Candidates need not parse."""
    before = None
    while search.best is not before:
        before = search.best
        while search.adopt_any(_plainer(search.best.source), any_text=True):
            pass
        for unit in _LINES, _WORDS, _CHARACTERS:
            while unit is _WORDS and search.adopt_any(_unbracketed(search.best.source), any_text=True):
                pass
            search.drop_items(
                unit.findall(search.best.text),
                lambda pieces: replace(search.best.source, text="".join(pieces)),
                any_text=True,
                sliding=_LONGEST_STRETCH,
            )
            # Characters are many: turn to them only when the larger pieces are all needed.
            if unit is _WORDS and search.best is not before:
                break


def delete_token_stretch(search: Search) -> bool:
    """Delete a short stretch of tokens from a small program, if what is left is valid."""
    source = search.best.source
    words, _ = scan(source.text)

    def candidates() -> Iterator[Source]:
        for length in range(2 * _LONGEST_STRETCH, 0, -1):
            for start in range(len(words) - length + 1):
                try:
                    program = parse(" ".join(words[:start] + words[start + length :]))
                except CompileError:
                    continue
                yield replace(source, text=printed(program, headed=words[0].lower() == "program"))

    return len(words) <= _MOST_TOKENS_TO_SEARCH and search.adopt_any(candidates())


def _plainer(source: Source) -> Iterator[Source]:
    yield replace(source, passes=())
    for text in ("", *source.inputs):
        yield replace(source, inputs=(text,))


def _unbracketed(source: Source) -> Iterator[Source]:
    """Remove a pair of brackets, or replace what is between them by `0`. Outer pairs come first."""
    text, opened, pairs = source.text, [], []
    for token in tokens(text):
        if token.text in ("(", "["):
            opened.append(token.start)
        elif token.text in (")", "]") and opened:
            pairs.append((opened.pop(), token.start))
    for start, end in sorted(pairs):
        yield replace(source, text=f"{text[: start + 1]}0{text[end:]}")
        yield replace(source, text=f"{text[:start]} {text[start + 1 : end]} {text[end + 1 :]}")
