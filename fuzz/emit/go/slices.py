"""Spells arrays as slices, whose lengths Go's `prove` pass follows.

Every array keeps its own storage, so a copy of it is still a copy. A routine indexes the array `a` through
the slice `aS`, which it makes on entry, and a `var` parameter is itself a slice. A slice is always as long
as its array. So it has the same bounds checks, and `len` may stand for that constant anywhere.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence

from fuzz.emit.choices import ChosenSpellings
from fuzz.emit.go.spelling import Spelling
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Statement, Storage, Variable
from mica.tree.types import Array

# Without the space before the bracket, the counter of bounds checks would take it for an index.
HIDE = "//go:noinline\nfunc hide [T any](s []T) []T { return s }"
_HIDDEN = ("hide({0}[:])", "hide({0}[:])", "{0}[:len(hide({0}[:]))]", "hide({0}[:])[:{1}]")
"""The compiler knows nothing of the length, or only a limit, or it learns the length from a check."""


def length_of(array: Variable) -> int:
    assert isinstance(array.type, Array)
    return array.type.length


def plus(text: str, amount: int) -> str:
    return f"{text}{amount:+}" if amount else text


class Slices:
    """The slices of one routine."""

    def __init__(
        self, names: Mapping[Hashable, str], chosen: ChosenSpellings, body: Sequence[Statement] = ()
    ) -> None:
        self._names, self.chosen = names, chosen
        self.made: dict[Variable, str] = {}
        """The arrays of which the routine must make a slice, each with the name of that."""
        self._indexed = self._arrays_by_index(body) if Spelling.LENGTHS in chosen else {}

    def _arrays_by_index(self, body: Sequence[Statement]) -> dict[Variable, list[Variable]]:
        """For each variable, the sliced arrays in whose indices it stands."""
        found = defaultdict[Variable, list[Variable]](list)
        for element in walk.expressions_in(body):
            if isinstance(element, nodes.Index) and (array := self.array(element.base)):
                for variable in _variables(element.index):
                    found[variable].append(array)
        for loop in walk.statements(body):
            if isinstance(loop, nodes.For) and (copy := copy_of_counter(loop)):
                found[loop.target.variable] += found[copy]
        return found

    def is_sliced(self, variable: Variable) -> bool:
        return isinstance(variable.type, Array) and self.chosen.picks(Spelling.SLICES, variable.name)

    def is_parameter(self, variable: Variable) -> bool:
        """Whether it is a slice in place of a pointer."""
        return variable.storage is Storage.VAR_PARAMETER and self.is_sliced(variable)

    def array(self, node: Expression) -> Variable | None:
        """The variable, if the node is an array that has a slice."""
        return node.variable if isinstance(node, nodes.Name) and self.is_sliced(node.variable) else None

    def name(self, array: Variable) -> str:
        """Go refuses a variable that is not used, so ask only for a name that will be printed."""
        if self.is_parameter(array):
            return self._names[array]
        return self.made.setdefault(array, f"{self._names[array]}S")

    def value(self, array: Variable) -> str:
        """The expression that makes the slice."""
        if not self.chosen.picks(Spelling.HIDDEN_LENGTHS, array.name):
            return f"{self._names[array]}[:]"
        style = self.chosen.style(Spelling.HIDDEN_LENGTHS, len(_HIDDEN), array.name)
        return _HIDDEN[style].format(self._names[array], length_of(array))

    def by_length(self, array: Variable, number: int) -> str:
        """The number as an `int`, in terms of the slice's length."""
        return plus(f"len({self.name(array)})", number - length_of(array))

    def bounded_by(self, operand: Expression, number: int) -> Variable | None:
        """An array that a variable of the operand indexes, and whose length is within 1 of the number."""
        for variable in _variables(operand) if self._indexed else ():
            for array in self._indexed.get(variable, ()):
                if abs(number - length_of(array)) <= 1 and self.chosen.picks(Spelling.LENGTHS, array.name):
                    return array
        return None


def copy_of_counter(loop: nodes.For) -> Variable | None:
    """The source's loop variable, which gets the counter's value as each round begins."""
    match loop.body:
        case [nodes.Assign(target=nodes.Name() as copy, value=nodes.Name() as value), *_]:
            return copy.variable if value.variable is loop.target.variable else None
    return None


def _variables(node: Expression) -> list[Variable]:
    return [each.variable for each in walk.expressions([node]) if isinstance(each, nodes.Name)]
