"""Compares the cells' results with the reference's, and their counters with each other."""

from collections.abc import Iterator, Mapping, Sequence

from fuzz.failure import Cell, Kind, Mismatch
from fuzz.subject import Subject
from fuzz.targets.base import Abort, CellResult
from fuzz.targets.difference import difference


def wrong_behaviour(subject: Subject, results: Sequence[CellResult]) -> Iterator[Mismatch]:
    for result in results:
        if result.abort:
            yield Mismatch(result.abort.kind, result.cell, result.abort.message, result.abort.detail)
        for index, actual in result.runs.items():
            if isinstance(actual, Abort):
                yield Mismatch(actual.kind, result.cell, actual.message, actual.detail, index)
            elif actual != (expected := subject.executions[index].outcome):
                kind, message = difference(expected, actual)
                yield Mismatch(kind, result.cell, message, run=index)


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
