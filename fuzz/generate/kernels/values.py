"""The constants of a kernel, and its inputs. Both are chosen to meet each other and the ends of the type."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import permutations, product

from fuzz.generate.core.choices import Choices
from fuzz.generate.core.numbers import EXTREME_FLOATS
from mica.reference.arithmetic import wrap
from mica.tree.nodes import Number
from mica.tree.types import FLOAT64, Scalar

_SMALL = (0, 1, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 16, 100, -1, -1, -2, -3, -4, -8)
_NARROWER_WIDTHS = (7, 8, 15, 16, 31, 32)
_PLAIN_FLOATS = (0.0, -0.0, 1.0, -1.0, 2.0, 0.5, 0.0, -0.0, 1.0, 3.0, -2.0, 0.1, 2.5, 1.5, -0.5, 4.0)
_EDGE_FLOATS = (0.0, -0.0, math.nan, math.inf, -math.inf, 1.0, -1.0)
_OTHER_FLOATS = (0.1, 0.3, 0.5, -0.5, 1.5, 2.5, -2.5, 3.0, 5.0, 7.0, 49.0, -1 / 3, 1e-200, *EXTREME_FLOATS)
_TUPLES = 32
_BYTE_VALUES = 256


class Constants:
    """Draws the constants of one kernel. Each is often derived from one that was drawn before."""

    def __init__(self, choices: Choices, type: Scalar, earlier: Sequence[Number] = ()) -> None:
        self._choices, self._type = choices, type
        self._drawn = [value for value in earlier if isinstance(value, int)]

    def forget(self, kept: list[int]) -> None:
        self._drawn = kept

    def any(self) -> Number:
        choices, type = self._choices, self._type
        if type is FLOAT64:
            return choices.pick(EXTREME_FLOATS if choices.chance(15) else _PLAIN_FLOATS)
        if self._drawn and choices.chance(42):
            return self._noted(self._related(choices.pick(self._drawn)))
        match choices.below(11):
            case 0 | 1 | 2:
                value = choices.pick(_SMALL)
                return self._noted(value if type.signed or value == -1 else abs(value))
            case 3 | 4 | 5 | 6:
                value = int(choices.pick(special_values(type)[:8]))
            case 7 | 8:
                value = (1 << self._exponent()) * choices.pick((1, 1, 1, -1)) + choices.pick(
                    (0, 0, -1, -1, 1)
                )
            case 9:
                value = (
                    type.bits + choices.pick((0, -1)) if choices.chance(50) else choices.between(-128, 255)
                )
            case _:
                value = any_magnitude(choices, type)
        return self._noted(value)

    def count(self) -> int:
        """A valid count for a shift."""
        choices, bits = self._choices, self._type.bits
        earlier = [value for value in self._drawn if 0 < value < bits]
        if earlier and choices.chance(50):
            other = choices.pick(earlier)
            return self._noted(choices.pick((other, other, bits - other, other - 1, (other + 1) % bits)))
        usual = (1, 1, 2, 3, bits - 1, bits - 1, bits - 1, bits // 2, 8 % bits, bits - 8)
        return self._noted(choices.pick(usual) if choices.chance(75) else choices.below(bits))

    def power(self) -> int:
        """A power of two. In a signed type, the top bit gives the minimum."""
        return self._noted(1 << self._exponent())

    def mask(self) -> int:
        return self._noted((2 << self._exponent()) - 1)

    def small(self) -> int:
        return self._noted(self._choices.between(1, 9))

    def _exponent(self) -> int:
        choices, bits = self._choices, self._type.bits
        if choices.chance(40):
            return choices.between(1, 4)
        ends = [width for width in _NARROWER_WIDTHS if width < bits] + [bits - 1, bits - 2]
        return choices.pick(ends) if choices.chance(65) else choices.below(bits)

    def _related(self, other: int) -> int:
        type, factor = self._type, self._choices.between(2, 5)
        values = [other, other, other, other + 1, other - 1, -other, ~other, other * factor, other // 2]
        values += type.high - other, type.low + other, type.high // (abs(other) or 1)
        if 0 <= other < type.bits:
            values += 1 << other, (1 << other) - 1, -1 << other, type.high >> other, type.bits - other
        return self._choices.pick(values)

    def _noted(self, value: int) -> int:
        self._drawn.append(wrap(value, self._type))
        return self._drawn[-1]


@cache
def special_values(type: Scalar) -> tuple[Number, ...]:
    """The constants that compilers treat apart. The first eight are the ends of the type and its middle."""
    if type is FLOAT64:
        return (0.0, -0.0, 1.0, -1.0, 2.0, 0.5, 3.0, -2.0, 0.1, 1e308, 5e-324)
    top = 1 << type.bits - 1
    narrower = [(1 << width) - less for width in _NARROWER_WIDTHS if width < type.bits - 1 for less in (0, 1)]
    values = (0, 1, -1, top, top - 1, top + 1, -2, 2, 3, 7, -3, top // 2, -top // 2, *narrower[-6:])
    return tuple(wrap(value, type) for value in values)


def any_magnitude(choices: Choices, type: Scalar) -> int:
    """Each number of significant bits is as likely, so that limits are also crossed by a lot."""
    value = choices.below(2 << choices.below(type.bits))
    return wrap(-value if type.signed and choices.chance(40) else value, type)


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
    pools = {type: _pool(choices, type, literals) for type in dict.fromkeys(types)}
    if len(types) == 1:
        values = [*_edges(types[0]), *choices.sample(pools[types[0]], _TUPLES - 12)]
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
                value = choices.pick(_edges(type) if choices.chance(25) else pools[type])
            values.append(float(value) if type is FLOAT64 else wrap(int(value), type))
        tuples.insert(choices.below(len(tuples) + 1), tuple(values))
    return tuples


def corners(types: Sequence[Scalar]) -> list[tuple[Number, ...]]:
    """Every combination of the types' most telling values."""
    return list(product(*(_edges(type)[: 3 if type is FLOAT64 else 5] for type in types)))


def telling_values(choices: Choices, type: Scalar, literals: Sequence[Number]) -> list[Number]:
    """Inputs for any program that has these literals."""
    return [*_edges(type), *_edges(type), *_pool(choices, type, literals)]


@cache
def _edges(type: Scalar) -> tuple[Number, ...]:
    """The most telling come first."""
    if type is FLOAT64:
        return _EDGE_FLOATS
    middle = (type.low, -1) if type.signed else (type.high // 2 + 1, type.high // 2)
    return (0, 1, type.high, *middle, 2, type.high - 1, wrap(middle[0] + 1, type))


def _pool(choices: Choices, type: Scalar, literals: Sequence[Number]) -> list[Number]:
    """The values at which an operation with one of the literals, or with two, changes its behaviour."""
    if type is FLOAT64:
        near = [
            float(each) for value in literals for each in (value, -value, math.nextafter(value, math.inf))
        ]
        return [*near, *_OTHER_FLOATS, *(choices.between(-4000, 4000) / 24 for _ in range(4))]
    constants = choices.sample(list(dict.fromkeys(int(each) for each in literals if math.isfinite(each))), 4)
    values = [any_magnitude(choices, type) for _ in range(6)]
    values += [choices.between(type.low, type.high), 3, 7, -2, -7, type.bits - 1, type.bits]
    widths = [width for width in _NARROWER_WIDTHS if width < type.bits - 1][-4:]
    values += [(1 << width) + choices.pick((0, -1, 1)) for width in widths]
    if type.size == 8:
        # Halfway between two floats, or next to it.
        for top in type.high.bit_length() - 1, choices.between(53, 63):
            values.append((1 << top) + (choices.pick((1, 1, 3)) << top - 53) + choices.pick((1, 1, 0, -1)))
    turning_points: list[int] = []
    for constant in constants:
        values += constant - 1, constant, constant + 1, -constant, constant * choices.between(-3, 5)
        turning_points += type.high - constant, type.low + constant, type.low - constant
        if abs(constant) > 1:
            turning_points += (
                type.high // constant,
                type.low // constant,
                type.high - type.high % constant - 1,
            )
        if 0 < constant < type.bits:
            turning_points += (1 << constant) - 1, type.high >> constant
    for first, second in permutations(constants[:3], 2):
        turning_points += (
            first - second,
            first + second,
            first * second,
            first // (second or 1),
            first ^ second,
        )
    for point in choices.sample(turning_points, 10):
        values += point, point + choices.pick((1, 1, -1))
    return list(dict.fromkeys(wrap(value, type) for value in values))
