"""C's promotions and conversions, followed so closely that a cast appears only where it changes something.

Each value knows its C type and its least and greatest number. An operator is printed as it is if the type
in which C would apply it holds its operands and its result. The width of `int` is a parameter.
"""

import math
from dataclasses import dataclass, replace

from fuzz.emit.code import Binding, Code, left_associative
from mica.reference.arithmetic import wrap
from mica.tree.nodes import Number
from mica.tree.types import BOOLEAN, FLOAT64, INTEGERS, VOID, Scalar

FLOAT32 = Scalar("float32", 4)
INT128 = Scalar("int128", 16, True, True, -(1 << 127), (1 << 127) - 1)
UINT128 = Scalar("uint128", 16, True, False, 0, (1 << 128) - 1)
SIGNS = {"div": "/", "mod": "%", "and": "&", "or": "|", "xor": "^", "=": "==", "<>": "!="}
SIGNS |= {"shl": "<<", "shr": ">>", "+%": "+", "-%": "-", "*%": "*"}
"""C's operators, where they differ from Mica's."""

_NAMES = {FLOAT64: "double", FLOAT32: "float", BOOLEAN: "bool", VOID: "void"}
_NAMES |= {INT128: "__int128", UINT128: "unsigned __int128"}
_INTEGERS = {(each.bits, each.signed): each for each in (*INTEGERS, INT128, UINT128)}
_BINDINGS = {"+": Binding.SUM, "-": Binding.SUM} | dict.fromkeys("*/%", Binding.PRODUCT)
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_SHIFTS = ("<<", ">>")


def scalar_name(type: Scalar) -> str:
    return _NAMES.get(type) or f"{type.name}_t"


def integer(bits: int, *, signed: bool) -> Scalar:
    return _INTEGERS[bits, signed]


def infix(left: Code, sign: str, right: Code) -> Code:
    if sign in _COMPARISONS:
        return Code(f"{left.at(Binding.SUM)} {sign} {right.at(Binding.SUM)}", Binding.COMPARISON)
    if sign not in _BINDINGS:
        return Code(f"{left.at(Binding.PREFIX)} {sign} {right.at(Binding.PREFIX)}", Binding.LOOSE)
    return left_associative(left, sign, right, _BINDINGS[sign])


def conditional(test: Code, then: Code, otherwise: Code) -> Code:
    first, second, third = (each.at(Binding.COMPARISON) for each in (test, then, otherwise))
    return Code(f"{first} ? {second} : {third}", Binding.LOOSE)


@dataclass(frozen=True, slots=True)
class Value:
    code: Code
    type: Scalar
    """Its C type, after promotion."""
    low: int = 0
    high: int = 0
    is_literal: bool = False
    operation: tuple[Code, str, Code] | None = None
    """If the value is one binary operation: its two operands, and the sign between them."""

    def fits(self, type: Scalar) -> bool:
        return type.low <= self.low and self.high <= type.high


class Arithmetic:
    def __init__(self, int_bits: int, *, has_library: bool) -> None:
        self.int = integer(int_bits, signed=True)
        self._infinity, self._nan = (
            ("HUGE_VAL", "(double)NAN") if has_library else ("(1.0 / 0.0)", "(0.0 / 0.0)")
        )

    def promoted(self, type: Scalar) -> Scalar:
        return self.int if type.bits < self.int.bits else type

    def of(self, code: Code, type: Scalar) -> Value:
        """Any value of the type."""
        return Value(code, self.promoted(type), type.low, type.high)

    def literal(self, number: Number, type: Scalar, *, typed: bool = False) -> Value:
        """A number that fits an `int` is printed as one, unless `typed` asks for its own type."""
        if type is BOOLEAN:
            return Value(Code("true" if number else "false"), self.int, int(number), int(number))
        if type is FLOAT64:
            text = self._nan if math.isnan(number) else repr(float(number)).replace("inf", self._infinity)
            return Value(Code(text, Binding.PREFIX if text[0] in "-(" else Binding.ATOM), type)
        whole = int(number)
        type = self.promoted(type) if typed or abs(whole) > self.int.high else self.int
        if type.signed and whole == type.low:
            code = Code(f"INT{type.bits}_MIN")
        else:
            length = "" if type.bits == self.int.bits else "L" * (type.bits // 32)
            suffix = length if type.signed else f"U{length}" if length else "u"
            code = Code(f"{whole}{suffix}", Binding.PREFIX if whole < 0 else Binding.ATOM)
        return Value(code, type, whole, whole, is_literal=True)

    def cast(self, value: Value, type: Scalar) -> Value:
        if value.is_literal and type in INTEGERS:
            return self.literal(wrap(value.low, type), type, typed=True)
        cast = self.of(Code(f"({scalar_name(type)}){value.code.at(Binding.PREFIX)}", Binding.PREFIX), type)
        return (
            replace(cast, low=value.low, high=value.high)
            if value.type.is_integer and value.fits(type)
            else cast
        )

    def checked(self, left: Value, sign: str, right: Value, type: Scalar) -> Value:
        """An operation whose operands and result are known to lie in the type."""
        low, high = _result(left, sign, right, type)
        # The lowest number mod -1 is undefined. Flattening has seen to that only from 32 bits up.
        if sign == "%" and type.bits < 32 and high > type.high:
            type = integer(2 * type.bits, signed=True)
        if max(low, type.low) <= min(high, type.high):
            low, high = max(low, type.low), min(high, type.high)
        else:
            low, high = type.low, type.high
        left, right = self._holding(left, sign, right, type, low, high)
        return _operation(left, sign, right, _common(left, sign, right), low, high)

    def wrapping(self, left: Value, sign: str, right: Value, type: Scalar) -> Value:
        """An operation that is right modulo the size of the type, if its operands are."""
        low, high = _result(left, sign, right, type)
        common = _common(left, sign, right)
        if _is_exact(left, sign, right, type, low, high) and (sign != "<<" or left.low >= 0):
            return _operation(left, sign, right, common, low, high)
        if common.signed or common.bits < type.bits:
            common = integer(max(common.bits, type.bits), signed=False)
            if right.is_literal and right.low >= 0 and sign != "<<":
                right = self.cast(right, common)
            else:
                left = self.cast(left, common)
        if sign == "&" and low >= 0:
            return _operation(left, sign, right, common, low, high)
        return _operation(left, sign, right, common, common.low, common.high)

    def compared(self, left: Value, sign: str, right: Value, type: Scalar) -> Value:
        left, right = self._holding(left, sign, right, type, 0, 0)
        return self.of(infix(left.code, sign, right.code), BOOLEAN)

    def either(self, test: Code, then: Value, otherwise: Value, type: Scalar) -> Code:
        if type.is_integer:
            then, otherwise = self._holding(then, "?", otherwise, type, 0, 0)
        return conditional(test, then.code, otherwise.code)

    def negated(self, value: Value, type: Scalar) -> Value:
        """Prints `-value`. The caller knows that the result lies in the type."""
        low, high = sorted(max(type.low, min(type.high, -edge)) for edge in (value.low, value.high))
        if not value.type.low <= low <= high <= value.type.high:
            value = self.cast(value, self.promoted(type))
        return Value(Code(f"-{value.code.at(Binding.ATOM)}", Binding.PREFIX), value.type, low, high)

    def complement(self, value: Value, type: Scalar) -> Value:
        """Prints `~value`, which is right only modulo the size of the type."""
        if not value.type.signed and value.type.bits < type.bits:
            value = self.cast(value, type)
        ones = value.type.low + value.type.high
        code = Code(f"~{value.code.at(Binding.PREFIX)}", Binding.PREFIX)
        return Value(code, value.type, ones - value.high, ones - value.low)

    def _holding(
        self, left: Value, sign: str, right: Value, type: Scalar, low: int, high: int
    ) -> tuple[Value, Value]:
        """Converts as few operands as makes the operation exact. A literal needs only a suffix."""
        if _is_exact(left, sign, right, type, low, high):
            return left, right
        first, second = (self.cast(each, self.promoted(type)) for each in (left, right))
        if sign in _SHIFTS:
            return first, right
        tries = [(left, second), (first, right)] if right.is_literal else [(first, right), (left, second)]
        return next(
            (each for each in tries if _is_exact(each[0], sign, each[1], type, low, high)), (first, second)
        )


def _operation(left: Value, sign: str, right: Value, type: Scalar, low: int, high: int) -> Value:
    return Value(infix(left.code, sign, right.code), type, low, high, operation=(left.code, sign, right.code))


def _common(left: Value, sign: str, right: Value) -> Scalar:
    """The type in which C applies the operator."""
    if sign in _SHIFTS:
        return left.type
    return max(left.type, right.type, key=lambda type: (type.bits, not type.signed))


def _is_exact(left: Value, sign: str, right: Value, type: Scalar, low: int, high: int) -> bool:
    common = _common(left, sign, right)
    right_fits = min(right.high, type.bits - 1) < common.bits if sign in _SHIFTS else right.fits(common)
    return right_fits and left.fits(common) and common.low <= low and high <= common.high


def _result(left: Value, sign: str, right: Value, type: Scalar) -> tuple[int, int]:
    """Bounds on the mathematical result. Those of a remainder cover the quotient too, as C requires."""
    ones, others = (left.low, left.high), (right.low, right.high)
    if sign in _SHIFTS:
        others = (min(max(right.low, 0), type.bits - 1), max(min(right.high, type.bits - 1), 0))
    match sign:
        case "+":
            return left.low + right.low, left.high + right.high
        case "-":
            return left.low - right.high, left.high - right.low
        case "*":
            corners = [one * other for one in ones for other in others]
        case "<<":
            corners = [one << other for one in ones for other in others]
        case ">>":
            corners = [one >> other for one in ones for other in others]
        case "/" | "%":
            corners = [0, *ones, *(-one for one in ones if right.low < 0)]
        case "&" if left.low >= 0 or right.low >= 0:
            corners = [0, min(each.high for each in (left, right) if each.low >= 0)]
        case _:
            size = 1 << max((~edge if edge < 0 else edge).bit_length() for edge in (*ones, *others))
            corners = [-size if min(left.low, right.low) < 0 else 0, size - 1]
    return min(corners), max(corners)
