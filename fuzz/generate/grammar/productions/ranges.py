"""Integer expressions that stay between two bounds, each for a reason that a range analysis can follow.

Each can reach its ends, so asking for a range one too wide tests that analysis where it is most fragile.
"""

from fuzz.edit.build import binary, to, unary
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.ranges import moved, whole_bits, widened
from fuzz.generate.core.scope import Purity
from mica.semantics import rules
from mica.tree.nodes import Expression, Literal
from mica.tree.types import INT64, INTEGERS, UINT8, Scalar

RANGED = Symbol.RANGED
_WIDEST = 100


def types_for(*numbers: int) -> list[Scalar]:
    """The integer types that hold the numbers, the narrowest first."""
    return [type for type in INTEGERS if type.low <= min(numbers) and max(numbers) <= type.high]


def _variable(b: Builder, type: Scalar | None = None) -> Expression:
    type = type or b.integer_type()
    if b.wants_traps and b.scope.effects is not Purity.PURE and b.chance(60):
        return b.from_input(type, (-1, -1, -5, type.low, type.high) if type.signed else (0, type.high))
    # An element here would need an index in turn, and so on without end.
    whole = [part for part in b.scope.readable.get(type, ()) if not part[1]]
    if whole and (b.room < 0 or b.chance(70)):
        return b.reach(b.pick(whole))
    return to(type, b.integer(type) if b.room >= 0 else rules.integer(b.numbers.integer(type)))


@production("literal_in_range", RANGED, 30, leaf=True)
def literal_in_range(b: Builder, low: int, high: int) -> Expression:
    return rules.integer(b.pick((low, high)) if b.chance(50) else b.between(low, high))


@production("masked", RANGED, 16, leaf=True)
def masked(b: Builder, low: int, high: int) -> Expression:
    span = min(high - low, _WIDEST)
    value = binary(_variable(b), "and", span)
    return moved(value, 0, span, b.pick((low, high - span)))


@production("remainder", RANGED, 10, "division", leaf=True)
def remainder(b: Builder, low: int, high: int) -> Expression | None:
    span, value = min(high - low, _WIDEST), _variable(b)
    assert isinstance(value.type, Scalar)
    if not value.type.signed:
        return moved(binary(value, "mod", span + 1), 0, span, low)
    half = span // 2
    if half == 0 or high > INT64.high or low <= INT64.low + half:
        return None
    divisor = rules.integer(-half - 1 if b.chance(20) else half + 1)
    return moved(binary(value, "mod", divisor), -half, half, b.pick((low, high - 2 * half)))


@production("known_variable", RANGED, 60, leaf=True)
def known_variable(b: Builder, low: int, high: int) -> Expression | None:
    """The variable of a loop or a guard, shifted or mirrored."""
    fitting = [known for known in b.scope.ranges if known[2] - known[1] <= high - low]
    if not fitting or max(-low, high) > 2**62:
        return None
    variable, first, last = b.pick(fitting)
    value = rules.name(variable)
    if max(-first, last) > 2**61:
        return None
    if b.chance(15):
        wide = widened(value, first, last, low, high, first + high)
        return binary(first + high, "-", wide)
    return moved(value, first, last, b.pick((low, high - last + first)))


@production("sum_of_ranges", RANGED, 6)
def sum_of_ranges(b: Builder, low: int, high: int) -> Expression | None:
    """A sum, or a row times a length plus a column."""
    span = min(high - low, _WIDEST)
    if span < 2 or max(-low, high) > 2**62:
        return None
    factor = b.between(1, span // 2 + 1)
    rows = b.between(1, max(1, (span - 1) // factor))
    subtract = b.chance(25)
    left = _computed(b.ranged(0, rows), low, high)
    if factor > 1:
        left = binary(left, "*", factor)
    rest = high - rows * factor
    if subtract:
        return binary(left, "-", _computed(b.ranged(-rest, -low), low, high))
    return binary(left, "+", _computed(b.ranged(low, rest), low, high))


def _computed(value: Expression, low: int, high: int) -> Expression:
    """Casts the value to a signed type that has room for arithmetic on the range."""
    reach = max(-low, high, _WIDEST)
    return value if isinstance(value, Literal) else widened(value, -reach, reach)


@production("top_bits", RANGED, 3, "shifts")
def top_bits(b: Builder, low: int, high: int) -> Expression | None:
    bits = whole_bits(min(high - low, _WIDEST))
    type = b.integer_type()
    if bits == 0 or high > INT64.high or low < -(2**62):
        return None
    value = binary(_variable(b, type), "shr", type.bits - bits)
    first = -(1 << bits - 1) if type.signed else 0
    return moved(value, first, first + (1 << bits) - 1, low)


@production("quotient", RANGED, 2, "division")
def quotient(b: Builder, low: int, high: int) -> Expression | None:
    span = min(high - low, _WIDEST)
    if span == 0:
        return None
    divisor = 255 // (span + 1) + 1
    value = binary(to(UINT8, _variable(b)), "div", divisor)
    return moved(value, 0, 255 // divisor, low)


@production("truth_value", RANGED, 3)
def truth_value(b: Builder, low: int, high: int) -> Expression | None:
    if low == high:
        return None
    return moved(unary("ord", b.condition()), 0, 1, b.pick((low, high - 1)))


@production("reshaped_range", RANGED, 4)
def reshaped_range(b: Builder, low: int, high: int) -> Expression | None:
    """A range that passes through a negation, a complement, an absolute value, an `or` or a conversion."""
    if max(-low, high) > 2**62:
        return None
    match b.choices.below(5):
        case 0:
            return unary("-", _computed(b.ranged(-high, -low), low, high))
        case 1:
            return unary("not", _computed(b.ranged(~high, ~low), low, high))
        case 2:
            span = high - low
            return moved(unary("abs", _computed(b.ranged(-span, span // 2), 0, span)), 0, span, low)
        case 3:
            mask = (1 << whole_bits(min(high - low, _WIDEST))) - 1
            left, right = (_computed(b.ranged(0, limit), 0, mask) for limit in (mask, mask // 2))
            return moved(binary(left, b.pick(("or", "xor")), right), 0, mask, low)
    return to(b.pick(types_for(low, high)), b.ranged(low, high))


@production("narrowest", RANGED, 8)
def narrowest(b: Builder, low: int, high: int) -> Expression | None:
    """A value of the narrowest type that holds the range, so that its top bit is often set."""
    types = types_for(low, high)
    return to(types[0], b.ranged(low, high)) if types else None
