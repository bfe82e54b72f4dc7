"""Drops whole lines of the input. In a program that reads a line in each round, most rounds then go."""

from dataclasses import replace

from fuzz.shrink.search import Search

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
    search.drop_items(
        search.best.inputs[0].splitlines(),
        lambda lines: replace(search.best.source, inputs=("\n".join(lines),)),
        most_chunks=_MOST_CHUNKS,
    )
