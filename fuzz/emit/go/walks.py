"""Spells a loop with constant bounds as a walk along a slice, with `len` or `range`.

`prove` follows only an `int` that is compared with a length. So the walk counts in an `int` of its own, and
each index that is a linear function of the loop's variable is printed in terms of that.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from fuzz.emit.constants import Constants
from fuzz.emit.flat import Count
from fuzz.emit.go.slices import Slices, copy_of_counter, length_of, plus
from fuzz.emit.go.spelling import Spelling
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Statement, Storage, Variable
from mica.tree.types import Scalar

_LARGEST = 1 << 30
"""An `int` may have only 32 bits, so every number in a walk stays below this."""


@dataclass(frozen=True, slots=True)
class Linear:
    """`scale * counter + offset`, where the counter is an `int` that takes the values of `span`."""

    counter: str
    span: range
    scale: int = 1
    offset: int = 0

    def fits(self, type: Scalar) -> bool:
        products = [self.scale * each for each in (self.span[0], self.span[-1])]
        values = [each + self.offset for each in products]
        is_small = max(map(abs, (self.scale, self.offset, *products, *values))) < _LARGEST
        return is_small and type.low <= min(values) and max(values) <= type.high

    def __str__(self) -> str:
        return plus(self.counter if self.scale == 1 else f"{self.scale}*{self.counter}", self.offset)


@dataclass(frozen=True, slots=True)
class Walk:
    opening: str
    value: Linear
    """The value of the loop's own counter."""
    definition: str = ""
    """The line that defines the `int` in the body, if the opening does not."""


class Walks:
    def __init__(self, slices: Slices, constants: Constants) -> None:
        self._slices, self._constants = slices, constants
        self._values: dict[Variable, Linear] = {}
        """The variables that follow the counters of the walks around the statement that is being printed."""

    def linear(self, node: Expression) -> Linear | None:
        """The value in terms of a walk's counter, if it is linear in that and no step of it wraps."""
        found = None
        match node:
            case nodes.Name():
                return self._values.get(node.variable)
            case nodes.Convert():
                found = self.linear(node.operand)
            case nodes.Binary():
                found = self._combined(node)
            case _:
                return None
        return found if found and node.type.is_integer and found.fits(node.type) else None

    def _combined(self, node: nodes.Binary) -> Linear | None:
        is_first = self._constants.value(node.left) is not None
        known, other = (node.left, node.right) if is_first else (node.right, node.left)
        number = self._constants.value(known)
        if not isinstance(number, int) or not (term := self.linear(other)):
            return None
        match node.operator.removesuffix("%"):
            case "+":
                return replace(term, offset=term.offset + number)
            case "-" if is_first:
                return replace(term, scale=-term.scale, offset=number - term.offset)
            case "-":
                return replace(term, offset=term.offset - number)
            case "*" if number:
                return replace(term, scale=term.scale * number, offset=term.offset * number)
        return None

    @contextmanager
    def inside(self, loop: Count, value: Linear, *, only_if_kept: bool = True) -> Iterator[None]:
        """Gives this value to the loop's counter, and to the source's variable if the body keeps that."""
        outer, copy = self._values, copy_of_counter(loop)
        self._values = {**outer, loop.target.variable: value}
        if copy and not (only_if_kept and _may_change(copy, loop.body[1:])):
            self._values[copy] = value
        yield
        self._values = outer

    def plan(self, loop: Count) -> Walk | None:
        """A walk along the first slice whose index moves with the loop, if a spelling picks that."""
        chosen, ends = self._slices.chosen, [self._constants.value(each) for each in (loop.first, loop.last)]
        low, high = reversed(ends) if loop.downward else ends
        if Spelling.SLICES not in chosen or not isinstance(low, int) or not isinstance(high, int):
            return None
        if not -_LARGEST < low <= high < _LARGEST:
            return None
        value = Linear(f"At{len({each.counter for each in self._values.values()}) + 1}", range(low, high + 1))
        for array, shift in self._moving_indices(loop, value):
            positions = range(low + shift, high + shift + 1)
            is_within = not loop.downward and positions.start >= 0 and positions.stop <= length_of(array)
            if is_within and chosen.picks(Spelling.RANGES, array.name):
                return self._range(array, positions, Linear(value.counter, range(len(positions)), 1, low))
            if chosen.picks(Spelling.LENGTHS, array.name):
                style = chosen.style(Spelling.LENGTHS, 2 + is_within, array.name, low)
                return self._count(array, Linear(value.counter, positions, 1, -shift), loop.downward, style)
        return None

    def _moving_indices(self, loop: Count, value: Linear) -> list[tuple[Variable, int]]:
        """Each sliced array that is indexed by the loop's variable plus a constant, with that constant."""
        found = []
        with self.inside(loop, value, only_if_kept=False):
            for element in walk.expressions_in(loop.body):
                if isinstance(element, nodes.Index) and (array := self._slices.array(element.base)):
                    index = self.linear(element.index)
                    if index and (index.counter, index.scale) == (value.counter, 1):
                        found.append((array, index.offset))
        return found

    def _range(self, array: Variable, positions: range, value: Linear) -> Walk:
        end = self._slices.by_length(array, positions.stop) if positions.stop < length_of(array) else ""
        part = f"[{positions.start or ''}:{end}]" if positions.start or end else ""
        return Walk(f"for {value.counter} := range {self._slices.name(array)}{part} {{", value)

    def _count(self, array: Variable, value: Linear, downward: bool, style: int) -> Walk:
        """Style 0 names the last position, style 1 the one after it, and style 2 eats the slice up."""
        at, start, stop = value.counter, value.span.start, value.span.stop
        if style == 2:
            name, rest = self._slices.name(array), f"{at}Rest"
            test = f"len({rest}) > {length_of(array) - stop}"
            opening = f"for {rest} := {name}[{start}:]; {test}; {rest} = {rest}[1:] {{"
            return Walk(opening, value, f"{at} := len({name}) - len({rest})")
        end, equal = self._slices.by_length(array, stop - 1 + style), "" if style else "="
        if not downward:
            return Walk(f"for {at} := {start}; {at} <{equal} {end}; {at}++ {{", value)
        value = replace(value, span=range(start + style, stop + style), offset=value.offset - style)
        return Walk(f"for {at} := {end}; {at} >{equal} {start}; {at}-- {{", value)


def _may_change(variable: Variable, body: list[Statement]) -> bool:
    """A global may also change in a callee or through a `var` parameter."""
    calls = [each for each in walk.expressions_in(body) if isinstance(each, nodes.Call)]
    places = [each.target for each in walk.statements(body) if isinstance(each, nodes.Assign)]
    places += [place for call in calls for place in walk.var_arguments(call)]
    changed = {each.variable for each in places if isinstance(each, nodes.Name)}
    if variable.storage is Storage.GLOBAL and (
        calls or any(each.storage is Storage.VAR_PARAMETER for each in changed)
    ):
        return True
    return variable in changed or variable.storage is Storage.VAR_PARAMETER
