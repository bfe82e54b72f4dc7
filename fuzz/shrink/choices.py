"""Drops the spellings and flags that were drawn for a program, until its failure needs each that is left."""

from dataclasses import replace

from fuzz.shrink.search import Search
from fuzz.subject import COMPLETE


def drop_choices(search: Search) -> bool:
    """Return whether any choice was dropped."""
    before = search.best.source
    marks = tuple(each for each in before.flags if each[1] == COMPLETE)
    flags = [each for each in before.flags if each not in marks]
    search.drop_items(flags, lambda rest: replace(search.best.source, flags=marks + rest))
    search.drop_items(before.spelling, lambda rest: replace(search.best.source, spelling=rest))
    # A spelling's seed picks the places where it applies. Without one it applies everywhere, and the failure
    # then survives more changes to the program.
    for seeded in [each for each in search.best.source.spelling if ":" in each]:
        source = search.best.source
        spelling = (each.partition(":")[0] if each == seeded else each for each in source.spelling)
        search.adopt_any([replace(source, spelling=tuple(spelling))])
    return search.best.source != before
