"""The data of a program of nests: its inputs, and its arrays with the loops that fill and check them.

The C emitter knows those loops by the names of their routines, and mostly keeps the optimizer out of them.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isqrt, prod

from fuzz.edit.build import assign, binary, for_loop, invoke, mixed_in, plus, scalar_type, to, unary, when
from fuzz.edit.copying import copy
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.choices import Choices
from fuzz.generate.core.swarm import Swarm
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import Expression, Number, Place, Statement, Storage, Variable
from mica.tree.types import FLOAT64, INT32, INT64, UINT64, Array, Field, Record, Scalar, Type, with_sign

_LENGTHS = (40, 47, 48, 56, 63, 64, 64, 65, 67, 71, 72, 80, 80, 96, 100, 127, 128, 130, 160, 200, 257, 300)
"""The lengths of arrays. Most are at or next to a multiple of a machine vector's length."""
_SHORT_LENGTHS = (8, 9, 12, 16, 16, 17, 20, 24)
_MATRIX_ELEMENTS = 200
_MULTIPLIER = 6364136223846793005
"""The multiplier of the 64-bit linear congruential generator that fills the arrays."""


@dataclass(eq=False)
class DataArray:
    """A vector, a matrix, or a vector of records."""

    variable: Variable
    lengths: tuple[int, ...]
    element: Scalar | Record
    is_filled: bool
    """Whether it gets pseudo-random values at the start. If not, it starts as zeros."""

    @cached_property
    def types(self) -> list[Scalar]:
        """The type of its elements, or the types of their fields."""
        if isinstance(self.element, Scalar):
            return [self.element]
        return [each.type for each in self.element.fields if isinstance(each.type, Scalar)]

    @property
    def scalars(self) -> int:
        return prod(self.lengths) * len(self.types)

    def places(self, counters: Sequence[Variable]) -> list[Place]:
        """The element that the counters select, or each of its fields."""

        def element() -> Place:
            place: Place = rules.name(self.variable)
            for counter in counters:
                place = rules.index(place, rules.name(counter))
            return place

        if isinstance(self.element, Scalar):
            return [element()]
        return [rules.member(element(), each.name) for each in self.element.fields]


class Data(Builder):
    """The builder of the main program, which owns the inputs and the arrays that the nests share."""

    def __init__(self, choices: Choices, swarm: Swarm, runs: int) -> None:
        super().__init__(choices, swarm)
        self.runs = runs
        self.length = choices.pick(_LENGTHS if "large_arrays" in swarm.features else _SHORT_LENGTHS)
        """The length of most vectors."""
        self.rows = choices.between(2, isqrt(self.length) // 2 + 2)
        self.columns = min(2 * self.length, _MATRIX_ELEMENTS) // self.rows
        """The rounds of the short loop and the long loop of a nest."""
        self.side = choices.between(12, 18) if "large_arrays" in swarm.features else 5
        """The rounds of each loop over a square matrix."""
        self.arrays: list[DataArray] = []
        """The arrays of the current section of the program."""
        self.unchecked: dict[DataArray, None] = {}
        """The arrays that have been written since their last checksum."""
        self.steps = 0
        """An upper bound on the steps that the current section takes in the reference."""

    def input(self, type: Scalar, values: Sequence[Number]) -> Variable:
        """A global that has one of the values in each run. Nothing but the program's `read` writes it."""
        for variable, known in self.inputs.values.items():
            if variable.type is type and list(known) == list(values):
                return variable
        return self.from_input(type, values).variable

    def length_for(self, span: int) -> int:
        """A length of at least `span`. Few lengths are used, as each needs loops to fill and check it."""
        length = self.length
        usual = (self.rows + 1, self.columns + 2, self.side + 1, length, length + length // 4, 2 * length + 4)
        fitting = [each for each in usual if span <= each <= 2 * span + 2]
        return min(fitting) if fitting and self.choices.chance(93) else span

    def new_array(self, lengths: tuple[int, ...], types: Sequence[Scalar], *, filled: bool) -> DataArray:
        """Declares an array. If several types are given, its elements are records with such fields."""
        element: Scalar | Record = types[0]
        if len(types) > 1:
            name = self.fresh_name("Item")
            element = Record([Field(f"f{at}", each) for at, each in enumerate(types)], name)
            self.outermost.append(nodes.TypeName(name, element))
        type: Type = element
        for length in reversed(lengths):
            type = Array(0, length - 1, type)
        self.arrays.append(DataArray(self.declare(type, "a", hidden=True), lengths, element, filled))
        self.steps += 2 * self.arrays[-1].scalars * filled
        return self.arrays[-1]

    def mark_written(self, array: DataArray) -> None:
        if array not in self.unchecked:
            self.steps += (3 if FLOAT64 in array.types else 2) * array.scalars
        self.unchecked[array] = None

    def fill(self) -> list[Statement]:
        """Gives the current section's arrays pseudo-random values, from a seed in the input."""
        arrays = [each for each in self.arrays if each.is_filled]
        if not arrays:
            return []
        state = Variable("state", UINT64, Storage.LOCAL)
        routine = nodes.Routine(self.fresh_name("fill"), [], None, [state])

        def visit(places: list[Place]) -> list[Statement]:
            stores = [assign(place, self._random_value(scalar_type(place), state)) for place in places]
            return [assign(state, binary(binary(state, "*%", _MULTIPLIER), "+%", 1)), *stores]

        seed = self.input(UINT64, [self.choices.below(1 << 32) for _ in range(self.runs)])
        routine.body = [assign(state, seed), *_over_elements(routine, arrays, visit)]
        self.outermost.append(routine)
        return [invoke(routine)]

    def _random_value(self, type: Scalar, state: Variable) -> Expression:
        """An element's first value. An array has small values, large ones, or ones near an end."""
        choices = self.choices
        width = 20 if type is FLOAT64 else type.bits
        bits = choices.pick((width // 2 - 1, width // 2 - 1, width - 2, width, width, 2, 3, 5))
        signed = type.signed or type is FLOAT64
        noise = to(with_sign(INT64, signed), binary(state, "*%", 2 * choices.below(1 << 30) + 1))
        if "shifts" in self.features:
            value = binary(noise, "shr", 64 - bits)
        else:
            value = binary(noise, "and", min((1 << bits) - 1, scalar_type(noise).high))
        if type is FLOAT64:
            return binary(value, "*", choices.pick((0.25, 1.0, 0.1)))
        if bits < width - 2 and choices.chance(15):
            room = 1 << bits
            return to(type, plus(value, choices.pick((type.high - room, type.low + room))))
        return to(type, value)

    def check(self, arrays: Iterable[DataArray]) -> list[Statement]:
        """Prints a checksum of those of the arrays that have been written since their last."""
        due = [each for each in arrays if each in self.unchecked]
        if not due:
            return []
        checksum, total = Variable("sum", UINT64, Storage.LOCAL), Variable("total", FLOAT64, Storage.LOCAL)
        routine = nodes.Routine(self.fresh_name("check"), [], None, [checksum])
        shown: list[Expression | str] = [rules.name(checksum)]
        if any(FLOAT64 in each.types for each in due):
            routine.declarations.append(total)
            shown += " ", rules.name(total)

        def note(place: Place) -> Statement:
            if place.type is not FLOAT64:
                return mixed_in(checksum, place)
            # One NaN or huge number in the total would hide all the others.
            added = assign(total, binary(binary(total, "*", 1.001), "+", copy(place)))
            return when(binary(unary("abs", place), "<", 1e30), [added], [mixed_in(checksum, 1)])

        routine.body = _over_elements(routine, due, lambda places: [*map(note, places)])
        routine.body.append(nodes.Write(shown))
        self.outermost.append(routine)
        for each in due:
            del self.unchecked[each]
        return [invoke(routine)]


def _over_elements(
    routine: nodes.Routine, arrays: Sequence[DataArray], visit: Callable[[list[Place]], list[Statement]]
) -> list[Statement]:
    """Loops over every element. Arrays of the same lengths share loops, whose counters are declared here."""
    counters = [Variable(name, INT32, Storage.LOCAL) for name in "ij"]
    routine.declarations += counters[: max(len(each.lengths) for each in arrays)]
    nests: list[Statement] = []
    for lengths in dict.fromkeys(each.lengths for each in arrays):
        own = counters[: len(lengths)]
        body = visit([place for each in arrays if each.lengths == lengths for place in each.places(own)])
        for counter, length in reversed(list(zip(own, lengths, strict=True))):
            body = [for_loop(counter, 0, length - 1, body)]
        nests += body
    return nests
