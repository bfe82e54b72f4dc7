"""Operations on the edge of each kind of trap: some inputs just pass, and some just fail."""

import math

from fuzz.generate.builder import Builder, cast, typed
from fuzz.generate.grammar import Symbol, production
from fuzz.generate.numbers import EXTREME_FLOATS
from fuzz.generate.productions.floats import non_finite
from fuzz.generate.productions.integers import DIVISIONS, SHIFTS, operand
from fuzz.generate.productions.ranges import confined
from fuzz.generate.scope import Effects
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import Conversion, Expression, Function, Literal, Operator
from mica.tree.types import FLOAT64, INT64, INTEGERS, UINT64, Array, Scalar

HAZARD = Symbol.HAZARD


def near(b: Builder, type: Scalar, number: int) -> Expression:
    """At the type, and now the number itself, now one beside it."""
    if b.chance(35):
        return cast(rules.integer(number), type)
    low = max(type.low, min(number - b.choices.below(2), type.high - 1))
    return typed(b.ranged(low, low + 1), type)


def _signed_type(b: Builder) -> Scalar:
    size = b.integer_type().size
    return next(type for type in INTEGERS if type.signed and type.size == size)


@production(HAZARD, 20, leaf=True)
def edge_of_sum(b: Builder) -> Expression:
    type = b.integer_type()
    upward, negated = b.chance(50), type.signed and b.chance(30)
    left = near(b, type, type.high if upward else type.low)
    right = near(b, type, -1 if negated else 1)
    return rules.binary(Operator.ADD if upward != negated else Operator.SUBTRACT, left, right)


@production(HAZARD, 10, leaf=True)
def edge_of_product(b: Builder) -> Expression:
    type = b.integer_type()
    if b.chance(25):
        return rules.unary(Function.SQR, near(b, type, math.isqrt(type.high) + 1))
    factor = b.pick((2, 3, 16, -1, -2) if type.signed else (2, 3, 16))
    end = type.low if type.signed and b.chance(50) else type.high
    left = near(
        b, type, max(type.low, min(type.high, (abs(end) // abs(factor) + 1) * (-1 if end < 0 else 1)))
    )
    return rules.binary(Operator.MULTIPLY, left, near(b, type, factor))


@production(HAZARD, 8, leaf=True)
def edge_of_negation(b: Builder) -> Expression:
    type = b.integer_type()
    if not type.signed:
        return rules.unary(Function.NEGATE, near(b, type, 1))
    return rules.unary(b.pick((Function.NEGATE, Function.ABS)), near(b, type, type.low))


@production(HAZARD, 20, "division", leaf=True)
def division_by_about_zero(b: Builder) -> Expression:
    type = b.integer_type()
    return rules.binary(b.pick(DIVISIONS), b.integer(type), near(b, type, 0))


@production(HAZARD, 12, "division", leaf=True)
def edge_of_quotient(b: Builder) -> Expression:
    type = _signed_type(b)
    return rules.binary(b.pick((*DIVISIONS, Operator.DIV)), near(b, type, type.low), near(b, type, -1))


@production(HAZARD, 10, "shifts", leaf=True)
def edge_of_shift(b: Builder) -> Expression:
    type = b.integer_type()
    low = b.pick((type.bits - 1, type.bits - 1, -1, 255, 2**32))
    return rules.binary(b.pick(SHIFTS), typed(operand(b, type), type), b.ranged(low, low + 1))


@production(HAZARD, 16, leaf=True)
def edge_of_narrowing(b: Builder) -> Expression:
    type = b.integer_type()
    if type is UINT64 or (type is not INT64 and b.chance(50)):
        value = b.ranged(type.low - 1, type.low + b.choices.below(3))
    else:
        value = b.ranged(type.high - b.choices.below(3), type.high + 1)
    return rules.convert(Conversion.AS, value, type)


@production(HAZARD, 8, leaf=True)
def wrapped_around(b: Builder) -> Expression:
    """A small value that wraps past an end of its type, then narrowed as if it had stayed small."""
    type = b.integer_type()
    return rules.convert(Conversion.AS, _wrapped(b, type, 3), b.pick(INTEGERS))


def _wrapped(b: Builder, type: Scalar, high: int) -> Expression:
    small = typed(confined(operand(b, type), 0, high) if b.chance(50) else b.ranged(0, high), type)
    if b.chance(70):
        return rules.binary(Operator.WRAPPING_SUBTRACT, small, rules.integer(1))
    operator = b.pick((Operator.WRAPPING_ADD, Operator.WRAPPING_MULTIPLY))
    return rules.binary(operator, small, rules.integer(type.high))


def some_array(b: Builder) -> nodes.Place | None:
    arrays = [type for type in b.scope.readable if isinstance(type, Array)]
    return b.place(b.pick(arrays)) if arrays else None


def integer_within(b: Builder, place: nodes.Place) -> Expression:
    """An integer that comes from the place, whatever its type."""
    while not isinstance(place.type, Scalar):
        if isinstance(place.type, Array):
            place = rules.index(place, b.index(place.type))
        else:
            place = rules.member(place, b.pick(place.type.fields).name)
    if place.type.is_integer:
        return place
    truth = rules.binary(Operator.LESS, place, rules.integer(1)) if place.type is FLOAT64 else place
    return rules.unary(Function.ORD, truth)


@production(HAZARD, 30, "arrays", leaf=True)
def edge_of_array(b: Builder) -> Expression | None:
    base = some_array(b)
    if base is None:
        return None
    array = base.type
    assert isinstance(array, Array)
    span = b.between(1, array.length)
    match b.choices.below(5):
        case 0 | 1:
            index = b.ranged(array.high + 1 - span, array.high + 1)
        case 2 | 3:
            index = b.ranged(array.low - 1, array.low - 1 + span)
        case _:
            index = _wrapped(b, b.pick(INTEGERS), max(1, min(array.high + 1, 100)))
    element = rules.index(base, index)
    b.hazards.add(element)
    return integer_within(b, element)


@production(HAZARD, 8, "floats", leaf=True)
def edge_of_rounding(b: Builder) -> Expression:
    value: Expression = non_finite(b) if b.chance(25) else Literal(FLOAT64, b.pick(EXTREME_FLOATS[:4]))
    if b.chance(60):
        value = rules.binary(Operator.MULTIPLY, value, b.ranged(0, 1))
    return rules.unary(b.pick((Function.TRUNC, Function.ROUND)), value)


@production(HAZARD, 4, "random", leaf=True)
def edge_of_random(b: Builder) -> Expression | None:
    if b.scope.effects is not Effects.ANY:
        return None
    return rules.unary(Function.RANDOM, b.ranged(b.pick((0, -1)), 1))
