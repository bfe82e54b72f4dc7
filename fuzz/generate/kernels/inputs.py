"""The candidate inputs of a kernel. They are chosen to meet its constants and the ends of its types."""

from collections.abc import Sequence
from itertools import product

from fuzz.generate.core.choices import Choices
from fuzz.generate.core.numbers import any_magnitude, critical_values, edges
from mica.reference.arithmetic import wrap
from mica.tree.nodes import Number
from mica.tree.types import FLOAT64, Scalar, Type, Vector

_TUPLES = 32
_BYTE_VALUES = 256
_LANES_TO_TRY = 80
"""A kernel on vectors gets about this many values for each operand, so fewer inputs if it has more lanes."""

Arguments = tuple[Number | tuple[Number, ...], ...]
"""A value for each parameter of a kernel. That of a vector is its lanes."""


def is_exhaustive(types: Sequence[Scalar]) -> bool:
    return len(types) == 1 and types[0].size == 1


def input_tuples(
    choices: Choices, types: Sequence[Scalar], literals: Sequence[Number]
) -> list[tuple[Number, ...]]:
    """Values for a kernel's parameters, in a random order: dozens, or all of them if there are 256."""
    if is_exhaustive(types):
        start, stride = choices.below(_BYTE_VALUES), 2 * choices.below(_BYTE_VALUES // 2) + 1
        return [(wrap(start + stride * number, types[0]),) for number in range(_BYTE_VALUES)]
    if not types:
        return [()]
    critical = {type: critical_values(choices, type, literals) for type in dict.fromkeys(types)}
    if len(types) == 1:
        values = [*edges(types[0]), *choices.sample(critical[types[0]], _TUPLES - 12)]
        if types[0] is not FLOAT64:
            own = (wrap(int(each) + offset, types[0]) for each in literals for offset in (-1, 0, 1))
            values += choices.sample([each for each in dict.fromkeys(own) if each not in values], 16)
        return [(value,) for value in choices.sample(values, len(values))]
    tuples = choices.sample(corners(types), _TUPLES // 2 - 2)
    while len(tuples) < _TUPLES:
        values = []
        small = choices.chance(20)
        for type in types:
            if values and type is types[0] and choices.chance(22):
                value = choices.pick((values[0], values[0], values[0] + 1, values[0] - 1, -values[0]))
            elif small or choices.chance(15):
                value = choices.between(-3 * type.signed, 9)
            elif literals and type is not FLOAT64 and choices.chance(20):
                value = int(choices.pick(literals)) + choices.pick((0, 0, 1, -1))
            else:
                value = choices.pick(edges(type) if choices.chance(25) else critical[type])
            values.append(float(value) if type is FLOAT64 else wrap(int(value), type))
        tuples.insert(choices.below(len(tuples) + 1), tuple(values))
    return tuples


def vector_inputs(choices: Choices, types: Sequence[Type], literals: Sequence[Number]) -> list[Arguments]:
    """The first input is random, to show a lane that goes astray. The others meet edges and each other."""
    lanes = [each.element if isinstance(each, Vector) else each for each in types]
    scalars = [each for each in lanes if isinstance(each, Scalar)]
    telling = {
        lane: [*edges(lane) * 3, *critical_values(choices, lane, literals)] for lane in dict.fromkeys(scalars)
    }

    def number(lane: Scalar, telling_percent: int) -> Number:
        if choices.chance(telling_percent):
            return choices.pick(telling[lane])
        if lane is FLOAT64:
            return choices.between(-4000, 4000) / 8
        return (
            any_magnitude(choices, lane)
            if choices.chance(telling_percent)
            else choices.between(lane.low, lane.high)
        )

    found: list[Arguments] = []
    longest = max(each.length for each in types if isinstance(each, Vector))
    for count in range(max(4, min(12, _LANES_TO_TRY // longest))):
        telling_percent = (0, 90, 50, 100)[count % 4]
        values: list[Number | tuple[Number, ...]] = []
        for type, lane in zip(types, scalars, strict=True):
            if not isinstance(type, Vector):
                values.append(number(lane, 50))
                continue
            # The last input of four has equal lanes, for the tests of whether all lanes pass.
            own = [number(lane, telling_percent) for _ in range(1 if count % 4 == 3 else type.length)]
            own *= type.length // len(own)
            if count and values and isinstance(first := values[0], tuple) and type is types[0]:
                own = [
                    theirs if choices.chance(25) else mine for mine, theirs in zip(own, first, strict=True)
                ]
            values.append(tuple(own))
        found.append(tuple(values))
    return found


def corners(types: Sequence[Scalar]) -> list[tuple[Number, ...]]:
    """Every combination of the first few `edges` of the types."""
    return list(product(*(edges(type)[: 3 if type is FLOAT64 else 5] for type in types)))
