"""Fills the holes in a kernel's text: its types, constants, operators and alternatives."""

import re
from functools import partial

from fuzz.generate.core import lanes
from fuzz.generate.core.choices import Choices
from fuzz.generate.core.numbers import Numbers
from mica.tree.operators import BITWISE, COMPARISONS, ON_FLOATS, ON_INTEGERS, SHIFTS, WRAPPING
from mica.tree.types import FLOAT64, INT64, INTEGERS, Scalar, Vector, with_sign

_HOLE = re.compile(r"\b(?:[CKPMN]\d|CMP\d?|OP\d?|T|U|Wide|Narrow|Signed|Unsigned|Opposite|W|MIN|MAX|LO|HI)\b")
_MASK_HOLE = re.compile(r"\b(?:S\d|EVENS|ODDS|LOWS|HIGHS)\b")
_CHOICE = re.compile(r"\{([^{}]*\|[^{}]*)\}")
_MAYBE_WRAPPING = re.compile(r"(?<=[-+*])\?")
_SUM = re.compile(r"\((-?\d{1,20}) ([-+]) (-?\d{1,20})\)")
"""Matches `(3 - 1)`. `fill` folds it, since a literal takes its neighbour's type and a sum does not."""


class Holes:
    """The values of one kernel's holes. A hole has the same value wherever it stands."""

    def __init__(self, choices: Choices, type: Scalar, other: Scalar) -> None:
        self.choices, self.type = choices, type
        self.numbers = Numbers(choices)
        self.values: dict[str, object] = {"T": type.name, "U": other.name}
        self._wraps = type is not FLOAT64 and choices.chance(50)

    def fill(self, text: str) -> str:
        """Raises `KeyError` for a hole that the type has no value for, such as `W` for a float."""
        while _CHOICE.search(text):
            text = _CHOICE.sub(lambda found: self.choices.pick(found[1].split("|")), text)
        text = _MAYBE_WRAPPING.sub("%" if self._wraps else "", text)
        text = _HOLE.sub(lambda found: str(self[found[0]]), text)
        return _SUM.sub(lambda found: f"({int(found[1]) + int(found[2] + '1') * int(found[3])})", text)

    def redraw(self) -> None:
        """Prepares for another part of the kernel. The types stay, and most other holes are drawn again."""
        self._wraps = self.type is not FLOAT64 and self.choices.chance(60)
        kept = [name for name in self.values if name in ("T", "U") or self.choices.chance(30)]
        self.values = {name: self.values[name] for name in kept}
        self.numbers = Numbers(self.choices, list(self.values.values()))

    def __getitem__(self, hole: str) -> object:
        if hole not in self.values:
            self.values[hole] = self._draw(hole)
        return self.values[hole]

    def _draw(self, hole: str) -> object:
        choices, type, numbers = self.choices, self.type, self.numbers
        match hole.rstrip("0123456789"):
            case "CMP":
                return choices.pick(COMPARISONS)
            case "OP":
                return choices.pick(ON_FLOATS if type is FLOAT64 else ON_INTEGERS)
            case "C":
                return numbers.any(type)
            case "LO":
                return choices.pick((0, 0, 0, 1, 1, -2 if type.signed else 2))
            case "HI":
                return int(str(self["LO"])) + choices.pick((3, 3, 7, 1, 2, 4, 9, 15))
        if type is FLOAT64:
            raise KeyError(hole)
        match hole.rstrip("0123456789"):
            case "K":
                return numbers.count(type)
            case "P":
                return numbers.power(type)
            case "M":
                return numbers.mask(type)
            case "N":
                return numbers.digit(type)
            case "Wide":
                wider = [each for each in INTEGERS if each.size > type.size and each.holds(type)]
                return choices.pick(wider or [with_sign(INT64, type.signed)]).name
            case "Narrow":
                return choices.pick([each for each in INTEGERS if each.size < max(type.size, 2)]).name
            case "Signed" | "Unsigned" | "Opposite":
                return with_sign(type, hole == "Signed" or (hole == "Opposite" and not type.signed)).name
        return {"W": type.bits, "MIN": type.low, "MAX": type.high}[hole]


class VectorHoles(Holes):
    """For a kernel in which `T` is a vector. The types near `T` are vectors too, and `U` stays a scalar."""

    def __init__(self, choices: Choices, vector: Vector, other: Scalar) -> None:
        super().__init__(choices, vector.element, other)
        self.vector, self.values["T"], self._wraps = vector, vector.name, True

    def fill(self, text: str) -> str:
        return _MASK_HOLE.sub(lambda found: str(self[found[0]]), super().fill(text))

    def redraw(self) -> None:
        super().redraw()
        self._wraps = True

    def _draw(self, hole: str) -> object:
        choices, vector, length = self.choices, self.vector, self.vector.length
        match hole.rstrip("0123456789"):
            case "OP":
                return choices.pick((*WRAPPING, *BITWISE, *SHIFTS))
            case "Wide" | "Narrow" | "Signed" | "Unsigned" | "Opposite":
                lane = str(super()._draw(hole))
                doubled = f"{lane.rstrip('0123456789')}{2 * self.type.bits}"
                # Instructions widen to twice the width, and a wider vector might not exist.
                is_doubled = hole == "Wide" and self.type.size < 8 and (vector.size > 8 or choices.chance(50))
                return f"{doubled if is_doubled else lane}x{length}"
            case "C" | "K" | "P" | "M" | "N" if choices.chance(30):
                draw = partial(super()._draw, hole)
                return lanes.written(vector, lanes.constant(choices, vector, lambda: int(str(draw()))))
            case "S":
                return ", ".join(map(str, lanes.shuffle_mask(choices, vector, length)))
            case "EVENS" | "ODDS":
                return ", ".join(map(str, range(hole == "ODDS", 2 * length, 2)))
            case "LOWS" | "HIGHS":
                half = [at + length // 2 * (hole == "HIGHS") for at in range(length // 2)]
                return ", ".join(map(str, [*half, *(at + length for at in half)]))
        return super()._draw(hole)
