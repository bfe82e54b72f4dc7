"""A nest's accesses: their subscripts, the arrays that they fit, and the names by which it reaches those."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from fuzz.edit.build import assign, binary, scalar_type, to
from fuzz.generate.nests.data import DataArray
from fuzz.generate.nests.subscripts import Bounded, Subscript
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import Place, Statement, Storage, Variable
from mica.tree.types import INT32, Record, Scalar

if TYPE_CHECKING:
    from fuzz.generate.nests.builder import Nest

_FULL_LENGTHS = 8
"""When a section's arrays are as large as this many vectors, it reuses them: filling more takes too long."""


@dataclass(frozen=True, slots=True)
class Access:
    array: DataArray
    name: Variable
    """The array itself, or a `var` parameter that is the array or one of its rows."""
    subscripts: tuple[Subscript, ...]
    field: int = 0
    lanes: Sequence[int] = (0,)
    """How far each statement of a group is from this access: in elements, or in a record's fields."""

    @property
    def type(self) -> Scalar:
        return self.array.types[self.field]

    def shifted(self, amount: int, dimension: int = -1) -> Access:
        subscripts = list(self.subscripts)
        subscripts[dimension] = subscripts[dimension].shifted(amount)
        return replace(self, subscripts=tuple(subscripts))

    def place(self, lane: int = 0) -> Place:
        element, distance = self.array.element, self.lanes[lane % len(self.lanes)]
        place: Place = rules.name(self.name)
        for subscript in (self if isinstance(element, Record) else self.shifted(distance)).subscripts:
            place = rules.index(place, subscript.build())
        if isinstance(element, Record):
            return nodes.Member(self.type, place, element.fields[self.field + distance])
        return place


class Memory:
    def __init__(self, nest: Nest) -> None:
        self._nest, self._data = nest, nest.data
        self.read: dict[DataArray, None] = {}
        self.written: dict[DataArray, None] = {}
        """The arrays that the current loop writes, as `read` has those that it reads."""
        self.changed: dict[DataArray, None] = {}
        """The arrays that any of the nest's loops writes."""
        self.accesses: dict[nodes.Expression, Access] = {}
        """The access from which each place was made, so that a group can make it again for another lane."""
        self.by_reference = "var_parameters" in nest.features and nest.chance(40)
        self._odd_percent = nest.pick((0, 0, 0, 12, 30))
        """How often a subscript is of a kind that is hard to vectorize. One is often enough to prevent it."""
        self._transposes_percent = nest.pick((0, 0, 10, 25, 100))
        """How often an access goes down a column. If all do, a compiler may interchange the loops."""
        self._has_copies = not self.by_reference and nest.chance(15)
        self._copies: dict[DataArray, Variable] = {}
        """The locals and value parameters that stand in for arrays."""
        self._parameters: dict[DataArray, list[Variable]] = {}

    def begin_loop(self) -> None:
        """Forgets the last loop's accesses, since the next may use its arrays without a dependence."""
        self.read, self.written = {}, {}

    def load(self, type: Scalar) -> Place:
        """An element, which has the type unless the arrays have grown too many."""
        return self.place(self.access(type))

    def target(self, type: Scalar) -> Place:
        return self.place(self.access(type, writes=True))

    def place(self, access: Access) -> Place:
        place = access.place()
        self.accesses[place] = access
        return place

    def access(
        self,
        type: Scalar,
        *,
        writes: bool = False,
        reads: bool = False,
        reach: int = 0,
        width: int = 0,
        subscripts: Sequence[Subscript] = (),
    ) -> Access:
        """Plans a load or a store, with room to shift it by `reach` in each dimension.

        It has a lane for each statement of the current group, or else `width` lanes that are mostly in order.
        """
        nest, reads = self._nest, reads or not writes
        lanes = [0] if subscripts else self._lanes(width or nest.lanes, mostly_in_order=writes or width > 0)
        in_records = not subscripts and max(lanes) < 4 and self._wants_records()
        wanted = [replace(each, extra=reach) for each in subscripts or self._subscripts(writes, in_records)]
        if not in_records:
            wanted[-1] = replace(wanted[-1], extra=reach + max(lanes))
        spans = tuple(each.span for each in wanted)
        fields = max(lanes) + 1 if in_records else 0
        array = self._existing(type, spans, fields, writes, reads) or self._new(type, spans, fields, reads)
        if reads:
            self.read[array] = None
        if writes:
            self.written[array] = self.changed[array] = None
        lengths = array.lengths[-len(spans) :]
        fitted = tuple(each.within(length) for each, length in zip(wanted, lengths, strict=True))
        field = nest.pick(_first_fields(array, type, fields) or _first_fields(array, None, fields))
        return Access(array, self._name(array, is_row=len(spans) < len(array.lengths)), fitted, field, lanes)

    def _wants_records(self) -> bool:
        nest = self._nest
        if "records" not in nest.features or len(nest.loops) != 1:
            return False
        return nest.loops[0].rounds * 2 <= self._data.length and nest.chance(30)

    def _lanes(self, count: int, *, mostly_in_order: bool) -> list[int]:
        """Draws each lane's offset. Unless they are mostly in order, some may be repeated or left out."""
        nest, lanes = self._nest, range(count)
        if len(lanes) == 1 or nest.chance(88 if mostly_in_order else 60):
            return [*lanes]
        turn = nest.between(1, len(lanes) - 1)
        orders = [
            lanes[::-1],
            [(at + turn) % len(lanes) for at in lanes],
            nest.choices.sample(lanes, len(lanes)),
        ]
        if not mostly_in_order:
            orders += (
                [at ^ 1 for at in lanes],
                [at // 2 for at in lanes],
                [0],
                [nest.pick(lanes) for _ in lanes],
            )
        return [*nest.pick(orders)]

    def _subscripts(self, writes: bool, in_records: bool) -> list[Subscript]:
        nest = self._nest
        # The largest is cut down to what makes the access end with its array.
        offset = nest.pick((0, 0, 0, 0, 0, 0, 1, 1, -1, 2, 3, 4, 8, self._data.length))
        if not nest.loops:
            start = ((1, nest.unknown(INT32, 0, 4)),) if nest.chance(15) else ()
            return [Subscript(start, offset * nest.pick((1, nest.lanes)))]
        *outer, loop = nest.loops
        counter = loop.counter
        factor = loop.stride if not in_records and (nest.lanes > 1 or nest.chance(60)) else 1
        terms = [(-factor if nest.chance(self._odd_percent) else factor, counter)]
        if nest.chance(7):
            terms.append((1, nest.unknown(scalar_type(counter.model), 0, nest.pick((1, 3, 8)))))
        elif nest.chance(self._odd_percent // 2):
            terms = [(1, self._irregular(counter, loop.stride))]
        inner = Subscript(tuple(terms), offset)
        if not outer:
            return [inner]
        other = nest.pick(outer).counter
        row = Subscript(((1, other),), nest.pick((0, 0, 0, 1, -1)))
        flat = Subscript(((inner.span + nest.lanes - 1 + nest.pick((0, 0, 1)), other), *terms), offset)
        diagonal = Subscript(((nest.pick((1, 1, 2, -1)), other), *terms), offset)
        if nest.chance(self._transposes_percent):
            return [inner, row]
        layouts = [[row, inner]] * 5 + [[flat], [flat], [diagonal], [inner]]
        return nest.pick(layouts if writes else [*layouts, [inner], [inner], [row], [row]])

    def _irregular(self, counter: Bounded, stride: int) -> Bounded:
        """A subscript that is not affine, or whose stride only the input tells."""
        nest, high = self._nest, counter.high
        if counter.low < 0 or high > 2 * self._data.length:
            return counter
        mask = (1 << nest.between(1, max(high.bit_length() - 1, 1))) - 1
        factor = nest.unknown(INT32, 1, stride)
        forms = [
            Bounded(binary(counter.value, "and", mask), 0, mask),
            Bounded(binary(counter.value, "xor", 1), 0, high | 1),
            *[Bounded(binary(to(INT32, counter.value), "*", factor.value), 0, high * factor.high)] * 2,
        ]
        if "division" in nest.features:
            forms.append(Bounded(binary(counter.value, "div", 2), 0, high // 2))
        return nest.pick(forms)

    def _existing(
        self, type: Scalar, spans: tuple[int, ...], fields: int, writes: bool, reads: bool
    ) -> DataArray | None:
        """Picks an array to reuse. It is seldom one that the loop writes, which would stop a vectorizer."""
        nest, data = self._nest, self._data
        crowded = sum(each.scalars for each in data.arrays) > _FULL_LENGTHS * max(data.length, 40)
        if not crowded and nest.chance(15 if reads else 50):
            return None
        # Two `var` parameters seem independent to the compiler, and may be one array all the same.
        avoided = {} if nest.chance(self._odd_percent + 15 * self.by_reference) else self.written
        avoided = {**avoided, **self.read} if writes and avoided is self.written else avoided
        ranks = (len(spans), 2) if self.by_reference else (len(spans),)
        fitting = [
            each
            for each in data.arrays
            if each not in avoided
            and len(each.lengths) in ranks
            and all(span <= length for span, length in zip(spans[::-1], each.lengths[::-1], strict=False))
            and isinstance(each.element, Record) == bool(fields)
            and (each.is_filled or each in data.unchecked or each in self.changed or not reads)
            and _first_fields(each, None if crowded else type, fields)
            and (type.is_integer == all(own.is_integer for own in each.types))
        ]
        exact = [each for each in fitting if _first_fields(each, type, fields)]
        return nest.pick(exact or fitting) if fitting else None

    def _new(self, type: Scalar, spans: tuple[int, ...], fields: int, reads: bool) -> DataArray:
        nest, data = self._nest, self._data
        lengths = tuple(map(data.length_for, spans))
        if len(spans) == 1 and not fields and spans[0] <= data.length and nest.chance(90):
            lengths = (data.length,)
        types = [type] * (max(fields, 2) + nest.pick((0, 0, 1)) if fields else 1)
        if fields and type.is_integer and nest.chance(30):
            types.insert(nest.pick((0, len(types))), data.integer_type())
        if self.by_reference and len(spans) == 1 and not fields and nest.chance(35):
            lengths = (2, *lengths)
        return data.new_array(lengths, types, filled=reads or nest.chance(30))

    def _name(self, array: DataArray, *, is_row: bool) -> Variable:
        """The variable by which the nest reaches the array. The input picks rows, to hide overlaps."""
        nest = self._nest
        if self._has_copies:
            return self._copy(array)
        if not is_row and not (self.by_reference and nest.chance(85)):
            return array.variable
        argument: Place = rules.name(array.variable)
        if is_row:
            rows = [nest.between(0, 1) % array.lengths[0] for _ in range(self._data.runs)]
            argument = rules.index(argument, rules.name(self._data.input(INT32, rows)))
        parameters = self._parameters.setdefault(array, [])
        known = [each for each in parameters if each.type == argument.type]
        if known and nest.chance(35):
            return nest.pick(known)
        parameters.append(nest.parameter(argument, Storage.VAR_PARAMETER))
        return parameters[-1]

    def _copy(self, array: DataArray) -> Variable:
        nest, original = self._nest, array.variable
        if array not in self._copies and nest.chance(30):
            self._copies[array] = nest.parameter(rules.name(original))
        elif array not in self._copies:
            self._copies[array] = nest.local(original.type, "b")
            if array.is_filled or array in self._data.unchecked:
                nest.start.append(assign(self._copies[array], original))
        return self._copies[array]

    def copied_back(self) -> list[Statement]:
        """What must follow the nest, if it has worked on copies."""
        return [assign(array.variable, copy) for array, copy in self._copies.items() if array in self.changed]

    def cell(self, type: Scalar, *, writes: bool) -> Variable | None:
        """A scalar `var` parameter that is an element of an array which the nest uses."""
        nest = self._nest
        arrays = [each for each in (*self.read, *self.written) if each.element is type]
        if not self.by_reference or not arrays:
            return None
        array = nest.pick(arrays)
        place: Place = rules.name(array.variable)
        for length in array.lengths:
            places = [nest.choices.below(length) for _ in range(self._data.runs)]
            place = rules.index(place, rules.name(self._data.input(INT32, places)))
        if writes:
            self.changed[array] = None
        return nest.parameter(place, Storage.VAR_PARAMETER)


def _first_fields(array: DataArray, type: Scalar | None, count: int) -> list[int]:
    """Where `count` neighbouring fields of one type begin; of this type, if one is given."""
    types, count = array.types, max(count, 1)
    return [
        at
        for at in range(len(types) - count + 1)
        if all(each is (type or types[at]) for each in types[at : at + count])
    ]
