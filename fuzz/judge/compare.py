"""Compares the counters of the cells at one level with each other."""

from collections.abc import Iterator, Mapping, Sequence

from fuzz.failure import Cell, Kind, Mismatch
from fuzz.targets.base import CellResult


def disagreements(results: Sequence[CellResult]) -> Iterator[Mismatch]:
    """Gives a mismatch for each cell whose counters differ from those of the first cell at its level.

    The mismatch has no detail, since the counters that one bug upsets depend on the program.
    """
    first: dict[tuple[str, str], tuple[Cell, Mapping[str, int]]] = {}
    for result in results:
        if result.counters is None:
            continue
        cell, counters = first.setdefault(
            (result.cell.target, result.cell.level), (result.cell, result.counters)
        )
        own = result.counters
        pairs = {name: (own.get(name, 0), counters.get(name, 0)) for name in (*counters, *own)}
        if parts := [
            f"{name} is {here} here and {there}" for name, (here, there) in pairs.items() if here != there
        ]:
            yield Mismatch(Kind.COUNTERS_DISAGREE, result.cell, f"{', '.join(parts)} in {cell}")
