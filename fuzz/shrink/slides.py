"""Keeps a shrinking program from sliding into another bug that has the same signature.

The shrinker tries plainer operators and types. If a program still fails with `=` in place of `>=`, either any
comparison will do, or `=` has a bug of its own. A third comparison tells which of the two it is.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

from fuzz.subject import Source, Subject
from mica.syntax.lexer import tokens
from mica.tree.operators import Family, Operator
from mica.tree.types import BOOLEAN, SCALARS

_LIKELIEST = ("+%", "xor", "or", "-%", "<=", ">=", "<>", "int64", "int16", "uint32", "uint64")
"""These are the likeliest to keep a failure, so they are tried first."""
_FAMILIES = [
    sorted(words, key=lambda word: word not in _LIKELIEST)
    for words in (
        [each.value for each in Operator if each.family is not Family.COMPARISON],
        [each.value for each in Operator if each.family is Family.COMPARISON],
        [each.name for each in SCALARS if each is not BOOLEAN],
    )
]
"""The words that may stand in one another's place."""
_MOST_TRIES = 5


def is_no_slide(before: Source, after: Source, still_fails: Callable[[Source], bool]) -> bool:
    """Whether a failing candidate may be taken for the same bug as the program that it was made from."""
    swapped = _swapped_words(before.text, after.text)
    old, new = ({words[side] for words in swapped.values()} for side in (0, 1))
    family = next((each for each in _FAMILIES if old | new <= set(each)), None)
    if not swapped or family is None or len(new) > 1:
        return True
    thirds = [word for word in family if word not in old | new][:_MOST_TRIES]
    return any(map(still_fails, _with_each(after, swapped, thirds)))


def _swapped_words(before: str, after: str) -> dict[int, tuple[str, str]]:
    """The old and the new word at each offset of the new text, if no word was added or removed."""
    old, new = list(tokens(before)), list(tokens(after))
    if len(old) != len(new):
        return {}
    return {b.start: (a.text, b.text) for a, b in zip(old, new, strict=True) if a.text != b.text}


def _with_each(source: Source, swapped: dict[int, tuple[str, str]], words: list[str]) -> Iterator[Source]:
    for word in words:
        text = source.text
        for offset, (_, new) in reversed(swapped.items()):
            text = text[:offset] + word + text[offset + len(new) :]
        if Subject.of_any_text(other := replace(source, text=text)).program:
            yield other
