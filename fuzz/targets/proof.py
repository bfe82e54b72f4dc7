"""A target shows on a known program that it works, and that a wrong result would be seen."""

from collections.abc import Sequence

from fuzz.errors import SetupError
from fuzz.failure import Cell
from fuzz.subject import Source, Subject
from fuzz.targets.base import Abort, CellResult, Target

_INPUTS = ("7 3", "5 0")
_LINES = (
    ("", "program known; var a, b: int32;"),
    ("", "begin read(a, b); writeln('sum ', a + b + 2 * 20);"),
    ("floats", "writeln(sqrt(a + 2));"),
    ("traps", "b := b - 1; writeln(b as uint8);"),
    ("", "end."),
)
"""Each with the feature that it needs. Between them they use what emitted programs need of a library."""


def prove(target: Target) -> None:
    """Raises `SetupError`."""
    text = "".join(f"{line}\n" for feature, line in _LINES if feature not in target.omitted_features)
    known = Subject.parse(Source(text, _INPUTS))
    cells = target.cells(known)
    if not cells:
        raise SetupError(f"target {target.name} has no cell for a simple known program")
    results = target.run(known, cells)
    if _complaint(known, cells, results):
        # The first failure may have been a limit, met on a busy machine.
        results = target.run(known, cells, thorough=True)
    if complaint := _complaint(known, cells, results):
        raise SetupError(f"target {target.name} fails on a known program. {complaint}")

    # A stale build, or results that do not come from the compiler, would give the first program's again.
    changed = Subject.parse(Source(text.replace("20", "21"), _INPUTS))
    cells = target.cells(changed)[:1]
    if complaint := _complaint(changed, cells, target.run(changed, cells, thorough=True)):
        raise SetupError(f"target {target.name} does not show that a known program was changed. {complaint}")


def _complaint(subject: Subject, cells: Sequence[Cell], results: Sequence[CellResult]) -> str | None:
    if [result.cell for result in results] != list(cells):
        return "It does not give one result for each cell."
    for result in results:
        if result.abort:
            return f"At {result.cell.level}, {result.abort.message}"
        for index, expected in enumerate(subject.outcomes):
            actual = result.runs.get(index)
            if isinstance(actual, Abort):
                return f"At {result.cell.level}, {actual.message}"
            if actual != expected:
                found = f"{actual.output!r} and {actual.ending()}" if actual else "no run"
                wanted = f"{expected.output!r} and {expected.ending()}"
                return f"At {result.cell.level} it gives {found}, not {wanted}."
    return None
