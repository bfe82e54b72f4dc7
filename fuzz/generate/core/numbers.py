"""The one source of numbers, for literals and for inputs.

Bugs hide where numbers meet each other or an end of their type, so most numbers here are chosen to do that.
"""

import math
from collections.abc import Sequence
from functools import cache
from itertools import permutations

from fuzz.generate.core.choices import Choices
from mica.reference.arithmetic import wrap
from mica.tree import nodes, walk
from mica.tree.nodes import Number
from mica.tree.types import BOOLEAN, FLOAT64, Array, Scalar

_EXTREME_FLOATS = (
    *(2.0**63, -(2.0**63), 2.0**63 - 1024, -(2.0**63) - 2048, 2.0**64, 2.0**53, 2.0**52 + 1, 2.0**31),
    *(1e308, -1e308, 5e-324, 0.49999999999999994, 1e16),
)
_SMALL = (0, 0, 1, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 16, 100, -1, -1, -2, -3, -4, -8)
_NARROWER_WIDTHS = (7, 8, 15, 16, 31, 32)
_PLAIN_FLOATS = (0.0, -0.0, 1.0, -1.0, 2.0, 0.5, 0.0, -0.0, 1.0, 3.0, -2.0, 0.1, 2.5, 1.5, -0.5, 4.0)
_EDGE_FLOATS = (0.0, -0.0, math.nan, math.inf, -math.inf, 1.0, -1.0)
_OTHER_FLOATS = (0.1, 0.3, 0.5, -0.5, 1.5, 2.5, -2.5, 3.0, 5.0, 7.0, 49.0, -1 / 3, 1e-200, *_EXTREME_FLOATS)


class Numbers:
    """Draws the numbers of one program or one kernel. Each is often derived from an earlier one."""

    def __init__(self, choices: Choices, earlier: Sequence[object] = ()) -> None:
        self._choices = choices
        self._drawn = [value for value in earlier if isinstance(value, int)]

    def any(self, type: Scalar) -> Number:
        choices = self._choices
        if type is not FLOAT64:
            return self._noted(self._any_integer(type), type)
        if choices.chance(14):
            return choices.pick(_EXTREME_FLOATS)
        return choices.between(-4000, 4000) / 24 if choices.chance(6) else self.plain_float()

    def integer(self, type: Scalar, large_percent: int = 35) -> int:
        """Mostly a small number, for code that has many checked operations and should seldom overflow."""
        if not self._choices.chance(large_percent):
            return self._small(type) if type.signed else abs(self._small(type))
        for _ in range(4):
            if abs(value := wrap(self._any_integer(type), type)) > 16:
                break
        return self._noted(value, type)

    def plain_float(self) -> float:
        return self._choices.pick(_PLAIN_FLOATS)

    def count(self, type: Scalar) -> int:
        """A valid count for a shift."""
        choices, bits = self._choices, type.bits
        earlier = [value for value in self._drawn if 0 < value < bits]
        if earlier and choices.chance(50):
            other = choices.pick(earlier)
            return self._noted(
                choices.pick((other, other, bits - other, other - 1, (other + 1) % bits)), type
            )
        usual = (1, 1, 2, 3, bits - 1, bits - 1, bits - 1, bits // 2, 8 % bits, bits - 8)
        return self._noted(choices.pick(usual) if choices.chance(75) else choices.below(bits), type)

    def power(self, type: Scalar) -> int:
        """A power of two. In a signed type, the top bit gives the minimum."""
        return self._noted(1 << self._exponent(type), type)

    def mask(self, type: Scalar) -> int:
        return self._noted((2 << self._exponent(type)) - 1, type)

    def digit(self, type: Scalar) -> int:
        return self._noted(self._choices.between(1, 9), type)

    def input_token(self, type: Scalar, large_percent: int) -> str:
        choices = self._choices
        if type.is_integer:
            value = self.integer(type, large_percent)
            return f"{value:+03}" if choices.chance(3) else str(value)
        if choices.chance(large_percent // 2):
            return repr(choices.pick((math.nan, math.nan, math.inf, -math.inf, -0.0)))
        return repr(self.any(type))

    def bad_token(self, type: Scalar) -> str:
        """An input token that looks like a number of the type, and makes `read` trap."""
        if type.is_integer:
            return self._choices.pick((str(type.high + 1), str(type.low - 1), "1.0", "x", "-", "$1"))
        return self._choices.pick(("x", "1.5.2", "e5", "1e", "--1"))

    def _any_integer(self, type: Scalar) -> int:
        choices = self._choices
        if self._drawn and choices.chance(42):
            return self._related(choices.pick(self._drawn), type)
        match choices.below(11):
            case 0 | 1 | 2:
                return self._small(type)
            case 3 | 4 | 5 | 6:
                return int(choices.pick(special_values(type)[:8]))
            case 7 | 8:
                power = (1 << self._exponent(type)) * choices.pick((1, 1, 1, -1))
                return power + choices.pick((0, 0, -1, -1, 1))
            case 9:
                return type.bits + choices.pick((0, -1)) if choices.chance(50) else choices.between(-128, 255)
        return any_magnitude(choices, type)

    def _small(self, type: Scalar) -> int:
        value = self._choices.pick(_SMALL)
        return value if type.signed or value == -1 else abs(value)

    def _exponent(self, type: Scalar) -> int:
        choices, bits = self._choices, type.bits
        if choices.chance(40):
            return choices.between(1, 4)
        ends = [width for width in _NARROWER_WIDTHS if width < bits] + [bits - 1, bits - 2]
        return choices.pick(ends) if choices.chance(65) else choices.below(bits)

    def _related(self, other: int, type: Scalar) -> int:
        factor = self._choices.between(2, 5)
        values = [other, other, other, other + 1, other - 1, -other, ~other, other * factor, other // 2]
        values += type.high - other, type.low + other, type.high // (abs(other) or 1)
        if 0 <= other < type.bits:
            values += 1 << other, (1 << other) - 1, -1 << other, type.high >> other, type.bits - other
        return self._choices.pick(values)

    def _noted(self, value: int, type: Scalar) -> int:
        self._drawn.append(wrap(value, type))
        return self._drawn[-1]


def literals_in(program: nodes.Program) -> list[Number]:
    """The program's numeric literals, and the bounds of the arrays that it uses."""
    found: list[Number] = []
    for body in (*(each.body for each in program.routines), program.body):
        for node in walk.expressions_in(body):
            if isinstance(node, nodes.Literal) and node.type is not BOOLEAN:
                found.append(node.value)
            elif type(node.type) is Array:
                found += node.type.low, node.type.high
    return found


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
    """A number whose length in bits is drawn evenly, so that limits are also crossed by a lot."""
    value = choices.below(2 << choices.below(type.bits))
    return wrap(-value if type.signed and choices.chance(40) else value, type)


def telling_values(choices: Choices, type: Scalar, literals: Sequence[Number]) -> list[Number]:
    """Values of the type that are worth reading into a program that has these literals."""
    return [*edges(type), *edges(type), *critical_values(choices, type, literals)]


@cache
def edges(type: Scalar) -> tuple[Number, ...]:
    """The inputs at the ends and in the middle of the type, with the most telling first."""
    if type is FLOAT64:
        return _EDGE_FLOATS
    middle = (type.low, -1) if type.signed else (type.high // 2 + 1, type.high // 2)
    return (0, 1, type.high, *middle, 2, type.high - 1, wrap(middle[0] + 1, type))


def critical_values(choices: Choices, type: Scalar, literals: Sequence[Number]) -> list[Number]:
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
