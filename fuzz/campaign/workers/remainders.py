"""Looks for a second bug in a program whose failure has shrunk to a known one.

Shrinking keeps one failure and drops the rest of the program, and with it any other bug that the program met.
"""

from collections.abc import Iterator

from fuzz.campaign.triage.constructs import constructs_in
from fuzz.campaign.triage.likeness import PLAIN_CONSTRUCTS
from fuzz.edit.edit import Edit
from fuzz.failure import Cell, Failure, Kind
from fuzz.judge.judge import Judge
from fuzz.results.finding import Evidence
from fuzz.shrink.candidates.apply import apply_edit
from fuzz.shrink.candidates.view import View
from fuzz.subject import Subject


class Remainders:
    """The failures of one program that known bugs do not account for."""

    def __init__(self, judge: Judge, whole: Subject, first: Failure, known: Evidence) -> None:
        """`first` is a failure of the program `whole`, and `known` is the known failure that it shrank to."""
        self._judge, self._whole, self._first = judge, whole, first
        self._needed = set((known.cause and known.cause.constructs) or ()) - PLAIN_CONSTRUCTS
        self._explained: set[tuple[Cell, Kind]] = set()
        self.explain(first, known)

    def explain(self, failure: Failure, known: Evidence) -> None:
        """Marks as explained the cell that was examined, and each cell in which the shrunk program fails."""
        cells = (failure.witness.cell, *known.failure.cells)
        self._explained |= {(cell, failure.signature.kind) for cell in cells}

    def __iter__(self) -> Iterator[tuple[Subject, Failure]]:
        whole, first = self._whole, self._first
        for seen in self._judge.check(whole):
            for cell in seen.cells if seen.signature.family == first.signature.family else ():
                if (cell, seen.signature.kind) not in self._explained:
                    failures = self._judge.check_cell(whole, cell)
                    yield from (
                        (whole, each) for each in failures if each.signature.kind is seen.signature.kind
                    )
        for construct in sorted(self._needed) if whole.program and not whole.source.neighbours else ():
            if rest := _without(whole, construct):
                failures = self._judge.check(rest)
                yield from ((rest, each) for each in failures if each.signature.kind is not Kind.BETTER_CODE)


def _without(whole: Subject, construct: str) -> Subject | None:
    """The program without the statements that have this construct, or None if that cannot be run."""
    view = View(whole, whole.max_steps)
    source, _ = apply_edit(
        view, Edit.removing(each for each in view.statements if construct in constructs_in(each))
    )
    rest = source and Subject.of_any_text(source)
    return rest if rest and rest.conclusive and rest.text != whole.text else None
