"""Drops whole lines of the input. A program that reads one line for each round then runs few rounds."""

from dataclasses import replace

from fuzz.shrink.search import Search

_MOST_CHUNKS = 16


def drop_input_lines(search: Search) -> None:
    """Call this before the tree's passes: they are slower on a long input, and join its lines into one."""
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
