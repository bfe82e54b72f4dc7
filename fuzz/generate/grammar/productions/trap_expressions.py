"""Trap expressions: for each kind of trap, an operation with operands just inside or outside its limit."""

import math

from fuzz.edit.build import binary, to, unary
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.ranges import confined
from fuzz.generate.core.scope import Purity
from fuzz.generate.grammar.productions.floats import non_finite
from fuzz.generate.grammar.productions.integers import either_way, operand
from fuzz.generate.grammar.productions.places import integer_within, some_array
from fuzz.generate.grammar.productions.ranges import types_for
from fuzz.generate.grammar.transforms.outline import outlined
from mica.semantics import rules
from mica.tree.nodes import Conversion, Expression, Literal, Operator
from mica.tree.operators import DIVISIONS, SHIFTS
from mica.tree.types import FLOAT64, INT32, INT64, INTEGERS, UINT64, Array, Scalar, with_sign

TRAP_EXPRESSION = Symbol.TRAP_EXPRESSION
_JUST_INT64 = (2.0**63 - 1024, -(2.0**63))
_PAST_INT64 = (2.0**63, 2.0**63, -(2.0**63) - 2048, math.nan, math.nan, math.inf, -math.inf)


def exactly(b: Builder, type: Scalar, number: int) -> Expression:
    """The number with that type: as a literal, or from the input, where the compiler cannot see it."""
    if b.scope.effects is Purity.PURE or b.chance(55):
        return to(type, number)
    return b.from_input(type, (number,))


def near(b: Builder, type: Scalar, fatal: int, safe: int) -> Expression:
    """One of two neighbouring numbers: mostly `fatal` if the builder wants traps, and otherwise `safe`."""
    if b.chance(15):
        return to(type, b.ranged(min(fatal, safe), max(fatal, safe)))
    return exactly(b, type, fatal if b.chance(90 if b.wants_traps else 10) else safe)


def edge_type(b: Builder) -> Scalar:
    """A trap expression makes its own operands, so it may have any type. 64-bit checks are the hardest."""
    return b.pick((*INTEGERS, INT64, INT64, UINT64)) if b.chance(60) else b.integer_type()


@production("edge_of_sum", TRAP_EXPRESSION, 18, leaf=True)
def edge_of_sum(b: Builder) -> Expression:
    type = edge_type(b)
    upward, negated = b.chance(50), type.signed and b.chance(30)
    amount = b.pick((1, 1, 2, 100, type.high // 2 + 1))
    safe = type.high - amount if upward else type.low + amount
    left = near(b, type, safe + (1 if upward else -1), safe)
    right = exactly(b, type, -amount if negated else amount)
    if upward != negated:
        return either_way(b, "+", left, right)
    return binary(left, "-", right)


@production("edge_of_product", TRAP_EXPRESSION, 22, leaf=True)
def edge_of_product(b: Builder) -> Expression:
    type = edge_type(b)
    if b.chance(15):
        root = math.isqrt(type.high)
        return unary("sqr", near(b, type, root + 1, root))
    power = 1 << b.between(1, type.bits - 2)
    factor = b.pick((2, 4, power, power, 3, 10, *((-2, -3) if type.signed else ())))
    end = type.low if type.signed and b.chance(50) else type.high
    sign = -1 if (end < 0) != (factor < 0) else 1
    safe = abs(end) // abs(factor)
    left = near(b, type, sign * (safe + 1), sign * safe)
    return either_way(b, "*", left, exactly(b, type, factor))


@production("edge_of_negation", TRAP_EXPRESSION, 8, leaf=True)
def edge_of_negation(b: Builder) -> Expression:
    type = edge_type(b)
    if not type.signed:
        return unary("-", near(b, type, 1, 0))
    value = near(b, type, type.low, type.low + 1)
    if b.chance(25):
        return either_way(b, "*", value, exactly(b, type, -1))
    return unary(b.pick(("-", "abs")), value)


@production("division_by_about_zero", TRAP_EXPRESSION, 28, "division", leaf=True)
def division_by_about_zero(b: Builder) -> Expression:
    type = b.integer_type()
    return binary(b.integer(type), b.pick(DIVISIONS), near(b, type, 0, 1))


@production("edge_of_quotient", TRAP_EXPRESSION, 28, "division", leaf=True)
def edge_of_quotient(b: Builder) -> Expression:
    type = with_sign(edge_type(b), True)
    if b.chance(30):
        return binary(exactly(b, type, type.low), "mod", exactly(b, type, -1))
    return binary(near(b, type, type.low, type.low + 1), "div", exactly(b, type, -1))


@production("edge_of_shift", TRAP_EXPRESSION, 10, "shifts", leaf=True)
def edge_of_shift(b: Builder) -> Expression:
    type = b.integer_type()
    if b.chance(60):
        count = near(b, edge_type(b), type.bits, type.bits - 1)
    else:
        count = exactly(b, INT64, b.pick((-1, 256, 2**32))) if b.wants_traps else near(b, INT32, -1, 0)
    return binary(to(type, operand(b, type)), b.pick(SHIFTS), count)


@production("edge_of_narrowing", TRAP_EXPRESSION, 14, leaf=True)
def edge_of_narrowing(b: Builder) -> Expression | None:
    source, target = edge_type(b), b.pick(INTEGERS)
    edges = [(target.low - 1, target.low), (target.high + 1, target.high)]
    edges = [edge for edge in edges if source.low <= edge[0] <= source.high]
    return rules.convert(Conversion.AS, near(b, source, *b.pick(edges)), target) if edges else None


def _wrapped(b: Builder, type: Scalar, high: int) -> Expression:
    downward = b.chance(70)
    value = near(b, type, 0, 1) if downward else near(b, type, 3, 0)
    small = to(type, confined(value, 0, high))
    if downward:
        return binary(small, "-%", 1)
    operator = b.pick((Operator.WRAPPING_ADD, Operator.WRAPPING_MULTIPLY))
    return binary(small, operator, type.high)


@production("edge_of_array", TRAP_EXPRESSION, 20, "arrays", leaf=True)
def edge_of_array(b: Builder) -> Expression | None:
    base = some_array(b)
    if base is None:
        return None
    array = base.type
    assert isinstance(array, Array)
    span = b.between(1, array.length)
    match b.choices.below(5):
        case 0:
            index = b.ranged(array.high + 1 - span, array.high + 1)
        case 1:
            index = b.ranged(array.low - 1, array.low - 1 + span)
        case 2 | 3:
            fatal, safe = b.pick(((array.high + 1, array.high), (array.low - 1, array.low)))
            index = near(b, b.pick(types_for(fatal, safe)), fatal, safe)
        case _:
            index = _wrapped(b, b.pick(INTEGERS), max(1, min(array.high + 1, 100)))
    element = rules.index(base, index)
    b.notes.meant_to_trap.add(element)
    return integer_within(b, element)


@production("edge_of_rounding", TRAP_EXPRESSION, 30, "floats", leaf=True)
def edge_of_rounding(b: Builder) -> Expression:
    number = b.pick(_PAST_INT64 if b.chance(90 if b.wants_traps else 10) else _JUST_INT64)
    value: Expression
    if b.scope.effects is not Purity.PURE and b.chance(65):
        value = b.from_input(FLOAT64, (number,))
    else:
        value = Literal(FLOAT64, number) if math.isfinite(number) else non_finite(b)
    return unary(b.pick(("trunc", "round")), value)


@production("trap_in_callee", TRAP_EXPRESSION, 26, "routines")
def trap_in_callee(b: Builder) -> Expression:
    """A trap expression that is outlined once or twice."""
    trap_expression = b.trap_expression()
    for _ in range(b.between(1, 2)):
        trap_expression = outlined(b, trap_expression) or trap_expression
    return trap_expression


@production("edge_of_random", TRAP_EXPRESSION, 4, "random", leaf=True)
def edge_of_random(b: Builder) -> Expression | None:
    if b.scope.effects is not Purity.ANY:
        return None
    return unary("random", b.ranged(b.pick((0, -1)), 1))
