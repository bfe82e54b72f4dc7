"""The expressions in a nest. Many are what processors have one vector instruction for, or nearly that.

Each production returns a value of any numeric type, which `Nest.element` converts.
"""

from fuzz.edit.build import assign, binary, expression, plus, scalar_type, to, unary, when
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.nests.builder import Nest
from fuzz.generate.nests.subscripts import Bounded, Subscript
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import COMPARISONS, Expression, Statement
from mica.tree.operators import BITWISE, CHECKED, DIVISIONS, ON_FLOATS, SHIFTS
from mica.tree.types import FLOAT64, INT32, INTEGERS, Scalar, with_sign


def wider(n: Nest, type: Scalar) -> Scalar | None:
    """A type that holds this one and is wider, mostly twice as wide."""
    types = [each for each in INTEGERS if each.size > type.size and each.holds(type)]
    return n.pick([*types, *[each for each in types if each.size == 2 * type.size] * 2]) if types else None


def narrower(n: Nest, type: Scalar) -> Scalar | None:
    types = [each for each in INTEGERS if each.size < type.size]
    usual = [each for each in types if each in n.integer_types or 2 * each.size == type.size]
    return n.pick(usual) if usual else None


def masked_subscript(n: Nest) -> Subscript:
    """A subscript that is loaded from an array, and masked to stay in range."""
    mask = (1 << n.between(2, n.data.length.bit_length() - 1)) - 1
    with n.shallow():
        value = n.saved(binary(to(INT32, n.element(n.usual_integer())), "and", mask))
    return Subscript(((1, Bounded(rules.name(value), 0, mask)),))


def _pair(n: Nest, type: Scalar, wide: Scalar) -> tuple[Expression, Expression]:
    with n.shallow():
        return to(wide, n.element(type)), to(wide, n.operand(type))


# Of any type


def loaded_element(n: Nest, type: Scalar) -> Expression:
    return n.memory.load(type)


def earlier_value(n: Nest, type: Scalar) -> Expression | None:
    """A value that an earlier statement has computed, or a `var` parameter that a store may change."""
    known = [each for each in n.values if scalar_type(each).is_integer or not type.is_integer]
    variable = n.pick(known) if known else n.memory.cell(type, writes=False) if n.chance(20) else None
    return rules.name(variable) if variable else None


def counter_value(n: Nest, type: Scalar) -> Expression | None:
    return n.pick(n.loops).counter.value if n.loops else None


def gather(n: Nest, type: Scalar) -> Expression:
    return n.memory.place(n.memory.access(type, subscripts=[masked_subscript(n)]))


def stencil(n: Nest, type: Scalar) -> Expression:
    """A weighted sum of neighbours, in one dimension or in two."""
    reach = n.pick((1, 2, 2, 2, 3, 4))
    access = n.memory.access(type, reach=reach)
    total = to(type, n.memory.place(access))
    for distance in sorted(n.choices.sample(range(1, reach + 1), n.between(1, 3))):
        neighbour = access.shifted(distance, n.choices.below(len(access.subscripts)))
        term = to(type, n.memory.place(neighbour))
        term = n.arithmetic(term, "*", expression(n.between(2, 5))) if n.chance(35) else term
        total = n.arithmetic(total, n.pick("++-"), term)
    return total


def selection(n: Nest, type: Scalar) -> Expression:
    chosen = n.local(type, "t")
    condition, first, second = n.condition(), n.element(type), n.operand(type)
    n.pending.append(when(condition, [assign(chosen, first)], [assign(chosen, second)]))
    return rules.name(chosen)


def minimum_or_maximum(n: Nest, type: Scalar) -> Expression:
    """The minimum or the maximum of two values. At times it takes both in turn, which is a clamp."""
    value = n.saved(n.element(type))
    for test in n.choices.sample((n.pick(("<", "<=")), n.pick((">", ">="))), n.pick((1, 1, 2))):
        with n.shallow():
            limit = n.saved(to(type, n.operand(type)))
        n.pending.append(when(binary(value, test, limit), [assign(value, limit)]))
    return rules.name(value)


for _symbol, _prefix in (Symbol.ELEMENT, ""), (Symbol.FLOAT_ELEMENT, "float_"):
    _needs = ("floats",) if _prefix else ()
    production(f"loaded_{_prefix}element", _symbol, 30, *_needs, leaf=True)(loaded_element)
    production(f"earlier_{_prefix}element", _symbol, 8, *_needs, leaf=True)(earlier_value)
    production(f"counter_as_{_prefix}element", _symbol, 2, *_needs, leaf=True)(counter_value)
    production(f"{_prefix}gather", _symbol, 2, *_needs)(gather)
    production(f"{_prefix}stencil", _symbol, 6, *_needs)(stencil)
    production(f"selected_{_prefix}element", _symbol, 5, *_needs)(selection)
    production(f"clamped_{_prefix}element", _symbol, 5, *_needs)(minimum_or_maximum)


# Integers


@production("element_arithmetic", Symbol.ELEMENT, 40)
def element_arithmetic(n: Nest, type: Scalar) -> Expression:
    sign = n.pick(("+", *CHECKED * 2, *BITWISE))
    left, right = n.element(type), n.operand(type)
    return n.arithmetic(*((right, sign, left) if n.chance(15) else (left, sign, right)))


@production("element_sign", Symbol.ELEMENT, 5)
def element_sign(n: Nest, type: Scalar) -> Expression:
    return unary(
        n.pick(("abs", "abs", "-", "not", n.pick(n.functions(type)))), n.element(with_sign(type, True))
    )


@production("element_shift", Symbol.ELEMENT, 9, "shifts")
def element_shift(n: Nest, type: Scalar) -> Expression:
    """A shift by a constant, an invariant or another element, or a rotation."""
    value, bits = n.element(type), type.bits
    if n.chance(20):
        saved, by = (
            n.saved(to(with_sign(type, False), value)),
            n.pick((8 % bits or 4, n.between(1, bits - 1))),
        )
        return binary(
            binary(saved, "shl", by), n.pick(("or", "or", "xor", "+%")), binary(saved, "shr", bits - by)
        )
    count = expression(n.pick((1, 2, bits - 1, bits // 2, n.between(1, bits - 1))))
    if n.chance(35):
        with n.shallow():
            other = n.usual_integer()
            count = binary(n.element(other) if n.chance(60) else n.invariant(other), "and", bits - 1)
    return binary(value, n.pick(("shr", *SHIFTS)), count)


@production("element_division", Symbol.ELEMENT, 6, "division")
def element_division(n: Nest, type: Scalar) -> Expression:
    divisor = expression(n.pick((2, 3, 4, 5, 7, 8, 10, 19, 64, 127, min(255, type.high), type.high)))
    if n.chance(20):
        divisor = expression(n.constant(type) or 1)
    elif n.chance(12):
        divisor = binary(binary(n.element(type), "and", 15), "+", 1)
    return binary(n.element(type), n.pick(("div", *DIVISIONS)), divisor)


@production("element_conversion", Symbol.ELEMENT, 8)
def element_conversion(n: Nest, type: Scalar) -> Expression:
    """A conversion from another width or sign, at times through a third type."""
    value = n.element(n.pick((n.integer_type(), with_sign(type, not type.signed))))
    return to(n.pick(INTEGERS), value) if n.chance(30) else value


@production("widening_operation", Symbol.ELEMENT, 7)
def widening_operation(n: Nest, type: Scalar) -> Expression | None:
    if not (narrow := narrower(n, type)):
        return None
    left, right = _pair(n, narrow, type)
    if n.chance(20):
        right = to(type, n.memory.load(with_sign(narrow, not narrow.signed)))
    return n.arithmetic(left, n.pick("**+-"), right)


@production("narrowing_operation", Symbol.ELEMENT, 7, "shifts")
def narrowing_operation(n: Nest, type: Scalar) -> Expression | None:
    """An average or the high half of a product, rounded or not, and at times with a shift that is one off."""
    if not (wide := wider(n, type)):
        return None
    left, right = _pair(n, type, wide)
    sign, shift = n.pick((("+", 1), ("+", 1), ("-", 1), ("*", type.bits), ("*", type.bits - 1)))
    shift += n.pick((0, 0, 0, 0, 1))
    return binary(plus(binary(left, sign, right), n.pick((0, 1 << shift - 1))), "shr", shift)


@production("absolute_difference", Symbol.ELEMENT, 4)
def absolute_difference(n: Nest, type: Scalar) -> Expression:
    narrow = n.pick((narrower(n, type) or type, type))
    if narrow.size < 4 and n.chance(60):
        left, right = _pair(n, narrow, INT32)
        return unary("abs", binary(left, "-", right))
    first, second = map(n.saved, _pair(n, narrow, narrow))
    result = n.local(narrow, "t")
    then, otherwise = assign(result, binary(first, "-", second)), assign(result, binary(second, "-", first))
    n.pending.append(when(binary(first, n.pick((">", ">=")), second), [then], [otherwise]))
    return rules.name(result)


@production("saturating_operation", Symbol.ELEMENT, 6)
def saturating_operation(n: Nest, type: Scalar) -> Expression:
    """A sum or difference that stops at the ends of its type, by a clamp or by a test for wrapping."""
    sign, wide = n.pick("+-"), wider(n, type)
    if wide and n.chance(60 if type.signed else 30):
        wide = with_sign(wide, True)
        left, right = _pair(n, type, wide)
        value = n.saved(n.element(wide) if n.chance(30) else binary(left, sign, right))
        for test, limit in n.choices.sample(((">", type.high), ("<", type.low)), n.pick((2, 2, 2, 1))):
            limit += n.pick((0, 0, 0, 0, 0, 1, -1))
            n.pending.append(when(binary(value, test, limit), [assign(value, limit)]))
        return rules.name(value)
    first, second = map(n.saved, _pair(n, type, type))
    result = n.saved(binary(first, f"{sign}%", second))
    if type.signed:
        other = binary(second, "xor", result if sign == "+" else first)
        wrapped = binary(binary(binary(first, "xor", result), "and", other), "<", 0)
        end = when(binary(first, "<", 0), [assign(result, type.low)], [assign(result, type.high)])
        n.pending.append(when(wrapped, [end]))
        return rules.name(result)
    test = n.pick(("<", "<", "<", "<="))
    wrapped = binary(result, test, first) if sign == "+" else binary(first, test, second)
    if n.chance(50):
        n.pending.append(when(wrapped, [assign(result, type.high if sign == "+" else 0)]))
        return rules.name(result)
    mask = to(type, unary("-", unary("ord", wrapped)))
    return binary(result, "or", mask) if sign == "+" else binary(result, "and", unary("not", mask))


@production("comparison_as_element", Symbol.ELEMENT, 5)
def comparison_as_element(n: Nest, type: Scalar) -> Expression:
    """The result of a comparison, used as 0 or 1, as a mask, or as a factor."""
    truth = unary("ord", n.condition())
    match n.choices.below(4):
        case 0:
            return truth
        case 1:
            return unary("-", truth)
        case 2:
            return binary(to(type, unary("-", truth)), "and", n.element(type))
    return n.arithmetic(n.element(type), n.pick("*+-"), to(type, truth))


@production("three_way_comparison", Symbol.ELEMENT, 2)
def three_way_comparison(n: Nest, type: Scalar) -> Expression:
    """Computes -1, 0 or 1 by two tests in any order. The result may be tested in its turn."""
    own = n.any_type()
    first, second = map(n.saved, _pair(n, own, own))
    result = n.local(INT32, "t")
    outcomes = [("=", 0), *n.choices.sample((("<", -1), (">", 1)), 2)]
    *tested, (_, last) = n.choices.sample(outcomes, 3) if n.chance(35) else outcomes
    chain: Statement = assign(result, last)
    for test, value in reversed(tested):
        chain = when(binary(first, test, second), [assign(result, value)], [chain])
    n.pending.append(chain)
    if n.chance(30):
        return rules.name(result)
    return unary("ord", binary(result, n.pick(COMPARISONS), n.pick((0, 0, 1, -1))))


@production("table_of_constants", Symbol.ELEMENT, 2)
def table_of_constants(n: Nest, type: Scalar) -> Expression | None:
    """A `case` or a chain of tests, for a compiler to make a table, a formula or a test of bits."""
    if n.lanes > 1:
        return None
    with n.shallow():
        key = n.saved(binary(n.element(n.usual_integer()), "and", n.pick((7, 7, 15))))
    result, labels = n.local(type, "t"), sorted(n.choices.sample(range(9), n.between(4, 8)))
    base, slope, two = n.between(0, 9), n.between(1, 13), (n.constant(type), n.constant(type))
    table = n.choices.below(3)
    values = {each: (base + slope * each, n.constant(type), n.pick(two))[table] for each in labels}
    arms = [nodes.Arm([(each, each)], [assign(result, value)]) for each, value in values.items()]
    chain: list[Statement] = [assign(result, n.constant(type))]
    if "case" in n.features and n.chance(60):
        chain = [nodes.Case(rules.name(key), arms, chain)]
    else:
        for label, arm in zip(labels[::-1], arms[::-1], strict=True):
            chain = [when(binary(key, "=", label), arm.body, chain)]
    n.pending += chain
    return rules.name(result)


@production("counter_near_overflow", Symbol.ELEMENT, 4, leaf=True)
def counter_near_overflow(n: Nest, type: Scalar) -> Expression | None:
    """An affine function of a counter, which would overflow in one more round."""
    counter = n.pick(n.loops).counter if n.loops else None
    own = type if type.signed and type.bits >= 32 else INT32
    if not counter or not 0 < (largest := max(counter.high, -counter.low)) < own.high // 2:
        return None
    factor = n.pick((own.high // largest, n.between(1, own.high // largest), n.between(1, 2)))
    scaled = binary(to(own, counter.value), "*", factor)
    highest = max(counter.high * factor, 0)
    return binary(own.low + highest, "-", scaled) if n.chance(30) else plus(scaled, own.high - highest)


@production("truncated_element", Symbol.ELEMENT, 2, "floats")
def truncated_element(n: Nest, type: Scalar) -> Expression:
    """Truncates a float. That is made from an integer of at most 32 bits, so that `trunc` cannot trap."""
    source = n.element(type if type.bits <= 32 else INT32)
    return unary("trunc", binary(source, "*", n.pick((0.5, 0.1, -0.75, 1.0))))


# Floats


@production("float_element_arithmetic", Symbol.FLOAT_ELEMENT, 40, "floats")
def float_element_arithmetic(n: Nest, type: Scalar) -> Expression:
    return binary(n.element(FLOAT64), n.pick((*"++-**", *ON_FLOATS)), n.operand(FLOAT64))


@production("float_element_function", Symbol.FLOAT_ELEMENT, 6, "floats")
def float_element_function(n: Nest, type: Scalar) -> Expression:
    value = n.element(FLOAT64)
    return unary("sqrt", unary("abs", value)) if n.chance(10) else unary(n.pick(("abs", "-", "sqr")), value)


@production("converted_element", Symbol.FLOAT_ELEMENT, 6, "floats", leaf=True)
def converted_element(n: Nest, type: Scalar) -> Expression:
    return n.element(n.integer_type())
