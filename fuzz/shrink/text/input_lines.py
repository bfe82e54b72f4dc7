"""Drops whole lines of the input. In a program that reads a line in each round, most rounds then go."""

from collections.abc import Iterator
from dataclasses import replace

from fuzz.shrink.search import Search
from fuzz.subject import Source

_MOST_CHUNKS = 16


def drop_input_lines(search: Search) -> None:
    """It comes before the passes over the tree, which cost more for each round and join the lines."""
    source = search.best.source
    if not any("\n" in text.strip() for text in source.inputs):
        return
    if len(source.inputs) > 1 and not search.adopt_any(
        replace(source, inputs=(text,)) for text in source.inputs
    ):
        return
    while search.adopt_any(_fewer_lines(search.best.source)):
        pass


def _fewer_lines(source: Source) -> Iterator[Source]:
    """The input with one half of its lines, or else without a quarter of them, an eighth, and so on."""
    lines = source.inputs[0].splitlines()
    for chunks in (2, 4, 8, _MOST_CHUNKS):
        length = -(-len(lines) // chunks)
        for start in reversed(range(0, len(lines), length or 1)):
            yield replace(source, inputs=("\n".join(lines[:start] + lines[start + length :]),))
