"""Instrumented runs of the reference interpreter. Passes learn from them without calling the predicate."""

from collections.abc import Mapping, Sequence
from typing import Any

from mica.reference.evaluator import Address
from mica.reference.hooks import HookedRun, Proceed
from mica.tree import nodes
from mica.tree.nodes import Number, Place, Statement


def run_from_queues(program: nodes.Program, queues: Mapping[Place, Sequence[str]], steps: int) -> HookedRun:
    """Prepare a run in which each target of a `read` takes its tokens from a queue of its own.

    A target then gets the same tokens however many other reads were added or removed.
    """
    left = {target: iter(tokens) for target, tokens in queues.items()}
    return HookedRun(program, "", steps, on_token=lambda target, _read, _token: next(left[target], "0"))


class Snapshot:
    """A run that records the values of some places when control reaches a chosen statement."""

    def __init__(self, program: nodes.Program, text: str, steps: int) -> None:
        self._run = HookedRun(program, text, steps, on_locate=self._note_use)
        self.consumed = self._run.taken
        self.values: dict[Place, Number] = {}
        self.reads_before = 0
        self._places: dict[tuple[int, int], Place] = {}
        self.touched: set[Place] = set()
        """The elements and fields, among the recorded places, that the run uses afterwards."""

    def take(self, point: Statement, places: Sequence[Place], *, last: bool) -> None:
        """Run the program, and record the places at the first arrival at `point`, or at the `last`."""
        run = self._run

        def note(statement: Statement, proceed: Proceed) -> Any:
            if statement is point and (last or not self.values):
                self._places = {}
                addresses = {place: run.locate(place) for place in places}
                self.values = {place: run.load(place, address) for place, address in addresses.items()}
                self._places = {(id(memory), at): place for place, (memory, at) in addresses.items()}
                self.reads_before = len(self.consumed)
                self.touched = set()
            return proceed(statement)

        run.around({type(point): note})
        run.run()

    def _note_use(self, node: Place, address: Address) -> None:
        place = self._places.get((id(address[0]), address[1]))
        if place is not None and place.type is node.type:
            self.touched.add(place)
