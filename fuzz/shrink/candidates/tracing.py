"""Instrumented runs of the reference interpreter. Passes learn from them without calling the predicate."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

from mica.reference.evaluator import Address
from mica.reference.interpreter import Interpreter, Jump
from mica.tree import nodes
from mica.tree.nodes import Number, Place, Statement


class TracedRun(Interpreter):
    """A run that records which target of a `read` takes each token of the input.

    `given` is an input text, or a queue of tokens for each target. With queues, a target gets the same tokens
    however many other reads were added or removed.
    """

    def __init__(
        self, program: nodes.Program, given: str | Mapping[Place, Sequence[str]], steps: int
    ) -> None:
        super().__init__(program, given if isinstance(given, str) else "", steps)
        self.consumed: list[tuple[Place, str]] = []
        self._input = self.tokens
        self._queues: dict[Place, Iterator[str]] | None = None
        if not isinstance(given, str):
            self._queues = {target: iter(tokens) for target, tokens in given.items()}
        self._plain_read = self.executors[nodes.Read]
        self.executors[nodes.Read] = self._noted_read

    def skip(self, skipped: Collection[Statement]) -> None:
        self.intercept(lambda statement: statement not in skipped)

    def intercept(self, before: Callable[[Statement], bool]) -> None:
        """Call `before` ahead of each statement, and skip the statement if it returns false."""

        def guarded(execute: Callable[[Any], Jump]) -> Callable[[Any], Jump]:
            return lambda statement: execute(statement) if before(statement) else None

        self.executors = {kind: guarded(execute) for kind, execute in self.executors.items()}

    def _noted_read(self, node: nodes.Read) -> None:
        for target in node.targets:
            token = next(self._input if self._queues is None else self._queues[target], "0")
            self.consumed.append((target, token))
            self.tokens = (one for one in (token,))
            self._plain_read(nodes.Read([target], line=node.line))


class Snapshot(TracedRun):
    """A run that records the values of some places when control reaches a chosen statement."""

    def __init__(self, program: nodes.Program, text: str, steps: int) -> None:
        super().__init__(program, text, steps)
        self.values: dict[Place, Number] = {}
        self.reads_before = 0
        self._places: dict[tuple[int, int], Place] = {}
        self.touched: set[Place] = set()
        """The elements and fields, among the recorded places, that the run uses afterwards."""

    def take(self, point: Statement, places: Sequence[Place], *, last: bool) -> None:
        """Run the program, and record the places at the first arrival at `point`, or at the `last`."""

        def note(statement: Statement) -> bool:
            if statement is point and (last or not self.values):
                self._places = {}
                addresses = {place: self.locate(place) for place in places}
                self.values = {place: self.load(place, address) for place, address in addresses.items()}
                self._places = {(id(memory), at): place for place, (memory, at) in addresses.items()}
                self.reads_before = len(self.consumed)
                self.touched = set()
            return True

        self.intercept(note)
        self.run()

    def locate(self, node: Any) -> Address:
        memory, offset = super().locate(node)
        place = self._places.get((id(memory), offset))
        if place is not None and place.type is node.type:
            self.touched.add(place)
        return memory, offset
