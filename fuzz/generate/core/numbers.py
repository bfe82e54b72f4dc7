"""The numbers of one program. Its literals and inputs come from one small set, so they are often equal."""

import math

from fuzz.generate.core.choices import Choices
from mica.reference.arithmetic import wrap
from mica.tree.nodes import Number
from mica.tree.types import Scalar

_SMALL = (0, 1, 2, 3, 1, 0, 4, 5, 7, 8, -1, -1, -2, -3, 10, 16, -7, 100)
_WIDTHS = (7, 8, 15, 16, 31, 32, 63)
_FLOATS = (0.0, 1.0, -0.0, -1.0, 2.0, 0.5, 0.0, -0.0, 1.5, 2.5, -2.5, -0.5, 3.0, 0.1, 10.0)
EXTREME_FLOATS = (
    *(2.0**63, -(2.0**63), 2.0**63 - 1024, -(2.0**63) - 2048, 2.0**64, 2.0**53, 2.0**52 + 1, 2.0**31),
    *(1e308, -1e308, 5e-324, 0.49999999999999994, 1e16),
)


class Numbers:
    def __init__(self, choices: Choices) -> None:
        self.choices = choices
        self._favourites: list[int] = []

    def integer(self, type: Scalar, boundary_percent: int = 35) -> int:
        choices = self.choices
        if not choices.chance(boundary_percent):
            value = choices.pick(_SMALL)
            return value if type.signed else abs(value)
        if self._favourites and choices.chance(30):
            value = choices.pick(self._favourites) + choices.pick((0, 0, 1, -1))
        else:
            value = self._boundary(type)
            self._favourites.append(value)
        return wrap(value, type)

    def _boundary(self, type: Scalar) -> int:
        choices = self.choices
        match choices.below(8):
            case 0 | 1:
                return choices.pick((type.high, type.low, type.high - 1, type.low + 1, type.high, type.low))
            case 2:
                return choices.between(type.low, type.high)
            case 3:
                power = choices.below(type.bits)
            case _:
                power = choices.pick([width for width in _WIDTHS if width < type.bits][-4:])
        return ((1 << power) + choices.pick((0, -1, 0, 1))) * choices.pick((1, 1, 1, -1))

    def finite_float(self) -> float:
        choices = self.choices
        if choices.chance(12):
            return choices.pick(EXTREME_FLOATS)
        return choices.between(-4000, 4000) / 24 if choices.chance(12) else choices.pick(_FLOATS)

    def small_values(self, type: Scalar) -> list[Number]:
        """Small nonzero numbers, on which checked operations seldom trap and so need no repair."""
        numbers = [self.choices.between(1, 11) for _ in range(4)]
        return [*numbers] if type.is_integer else [number / 4 for number in numbers]

    def input_token(self, type: Scalar, boundary_percent: int) -> str:
        choices = self.choices
        if type.is_integer:
            value = self.integer(type, boundary_percent)
            return f"{value:+03}" if choices.chance(3) else str(value)
        if choices.chance(boundary_percent // 2):
            return repr(choices.pick((math.nan, math.nan, math.inf, -math.inf, -0.0)))
        return repr(self.finite_float())

    def bad_token(self, type: Scalar) -> str:
        """An input token that looks like a number of the type, and makes `read` trap."""
        if type.is_integer:
            return self.choices.pick((str(type.high + 1), str(type.low - 1), "1.0", "x", "-", "$1"))
        return self.choices.pick(("x", "1.5.2", "e5", "1e", "--1"))
