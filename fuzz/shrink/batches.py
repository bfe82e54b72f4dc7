"""Runs one pass: tries its edits in batches, halves a batch that fails, and keeps those that succeed."""

from collections.abc import Iterator
from dataclasses import dataclass

from fuzz.edit.edit import Edit
from fuzz.shrink.candidates.apply import apply_edit
from fuzz.shrink.candidates.view import Pass, View
from fuzz.shrink.search import Search
from fuzz.subject import Source
from mica.tree.nodes import Expression, Statement

_SMALLEST_TO_HALVE = 4


@dataclass(frozen=True, slots=True)
class _Attempt:
    """A candidate, with the point from which to go on if it succeeds.

    With several threads, later candidates have already been drawn by then, and must be made again.
    """

    edit: Edit
    survivors: set[Statement | Expression]
    halves: tuple[list[Edit], ...]
    """The parts of failed batches that are still to be tried."""
    position: int
    """The index of the pass's next proposal."""
    earlier_singles: int
    """How many single edits were tried before this candidate."""


def run_pass(search: Search, view: View, propose: Pass, refused: set[int], *, once: bool) -> bool:
    """Try the edits that a pass proposes, and return whether the best case improved.

    With `once`, stop at the first success. Edits whose fingerprints are in `refused` are skipped, and those
    that the predicate refuses are added to it.
    """
    proposals = iter(propose(view))
    drawn: list[list[Edit]] = []
    accepted: _Attempt | None = None
    singles: list[tuple[Edit, Source]] = []

    def attempts(halves: tuple[list[Edit], ...], position: int) -> Iterator[tuple[Source | None, _Attempt]]:
        while True:
            search.check_time()
            if halves:
                batch, halves = halves[0], halves[1:]
            else:
                if position == len(drawn):
                    if (proposal := next(proposals, None)) is None:
                        return
                    drawn.append(proposal if isinstance(proposal, list) else [proposal])
                batch, position = drawn[position], position + 1
            edits = [edit for edit in batch if not accepted or _applies(edit, accepted.survivors)]
            edits = [edit for edit in edits if view.fingerprints.of_edit(edit) not in refused]
            if not edits:
                continue
            whole = Edit.merged([accepted.edit, *edits] if accepted else edits)
            source, survivors = apply_edit(view, whole)
            yield source, _Attempt(whole, survivors, halves, position, len(singles))
            if len(edits) > 1:
                halves = *_split(edits), *halves
            elif source:
                singles.append((edits[0], source))

    remaining = attempts((), 0)
    while success := search.adopt_first(remaining):
        accepted, remaining = success, attempts(success.halves, success.position)
        del singles[success.earlier_singles :]
        if once:
            break
    refused.update(view.fingerprints.of_edit(edit) for edit, source in singles if source in search.rejected)
    return accepted is not None


def _applies(edit: Edit, survivors: set[Statement | Expression]) -> bool:
    """Return whether an edit still has something to change, given the nodes that earlier edits left."""
    if not edit.statements and not edit.expressions:
        return True
    return not (survivors.isdisjoint(edit.statements) and survivors.isdisjoint(edit.expressions))


def _split(edits: list[Edit]) -> list[list[Edit]]:
    if len(edits) < _SMALLEST_TO_HALVE:
        return [[edit] for edit in edits]
    return [edits[: len(edits) // 2], edits[len(edits) // 2 :]]
