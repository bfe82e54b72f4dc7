"""Trap expressions: for each kind of trap, an operation with operands just inside or outside its limit."""

import math

from fuzz.edit.build import binary, to, unary
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.numbers import edges
from fuzz.generate.core.ranges import confined
from fuzz.generate.core.scope import Purity
from fuzz.generate.grammar.productions.floats import non_finite
from fuzz.generate.grammar.productions.places import integer_within, some_array
from fuzz.generate.grammar.productions.ranges import types_for
from fuzz.generate.grammar.transforms.outline import outlined
from mica.reference.evaluator import Evaluator, Trapped
from mica.semantics import rules
from mica.tree.nodes import Conversion, Expression, Function, Literal, Operator
from mica.tree.operators import CHECKED, Sort
from mica.tree.types import FLOAT64, INT64, INTEGERS, UINT64, Array, Scalar, with_sign

TRAP_EXPRESSION = Symbol.TRAP_EXPRESSION
_TRIES = 6
_JUST_INT64 = (2.0**63 - 1024, -(2.0**63))
_PAST_INT64 = (2.0**63, 2.0**63, -(2.0**63) - 2048, math.nan, math.nan, math.inf, -math.inf)


def exactly(b: Builder, type: Scalar, number: int) -> Expression:
    """The number with that type: as a literal, or from the input, where the compiler cannot see it."""
    if b.scope.effects is Purity.PURE or b.chance(55):
        return to(type, number)
    return b.from_input(type, (number,))


def near(b: Builder, type: Scalar, fatal: int, safe: int) -> Expression:
    """One of two neighbouring numbers. It is mostly `fatal` if the builder wants traps, and else `safe`."""
    if b.chance(15):
        return to(type, b.ranged(min(fatal, safe), max(fatal, safe)))
    return exactly(b, type, fatal if b.chance(90 if b.wants_traps else 10) else safe)


def edge_type(b: Builder) -> Scalar:
    """Picks a type for a trap expression. It favours 64 bits, where a check has no wider type to use."""
    return b.pick((*INTEGERS, INT64, INT64, UINT64)) if b.chance(60) else b.integer_type()


@production("edge_of_operation", TRAP_EXPRESSION, 86, leaf=True)
def edge_of_operation(b: Builder) -> Expression:
    """Any operator or function that can trap. The reference finds where it begins to."""
    type = edge_type(b)
    signs: list[Operator | Function] = [*CHECKED, *b.operators(type), *b.functions(type)]
    sign = b.pick([each for each in signs if each.traps])
    for _ in range(_TRIES):
        other, varies_right = (
            b.numbers.power(type) if b.chance(35) else int(b.numbers.any(type)),
            b.chance(40),
        )
        probe = Literal(type, 0)
        if limit := _limit(b, _applied(sign, to(type, probe), to(type, other), varies_right), probe):
            return _applied(sign, near(b, type, *limit), exactly(b, type, other), varies_right)
    return binary(near(b, type, type.high, type.high - 1), "+", exactly(b, type, 1))


def _applied(sign: Operator | Function, value: Expression, other: Expression, swapped: bool) -> Expression:
    if isinstance(sign, Function):
        return unary(sign, value)
    return binary(other, sign, value) if swapped else binary(value, sign, other)


def _limit(b: Builder, operation: Expression, probe: Literal) -> tuple[int, int] | None:
    """Two neighbouring values of the probe, of which only the first makes the constant operation trap."""
    evaluate = Evaluator().evaluate

    def traps(value: int) -> bool:
        probe.value = value
        try:
            evaluate(operation)
        except Trapped:
            return True
        return False

    found = {traps(int(each)): int(each) for each in b.choices.sample(edges(probe.type), 8)}
    while len(found) == 2 and abs(found[True] - found[False]) > 1:
        middle = (found[True] + found[False]) // 2
        found[traps(middle)] = middle
    return (found[True], found[False]) if len(found) == 2 else None


@production("edge_of_quotient", TRAP_EXPRESSION, 28, "division", leaf=True)
def edge_of_quotient(b: Builder) -> Expression:
    type = with_sign(edge_type(b), True)
    if b.chance(30):
        return binary(exactly(b, type, type.low), "mod", exactly(b, type, -1))
    return binary(near(b, type, type.low, type.low + 1), "div", exactly(b, type, -1))


@production("edge_of_narrowing", TRAP_EXPRESSION, 14, leaf=True)
def edge_of_narrowing(b: Builder) -> Expression | None:
    source, target = edge_type(b), b.pick(INTEGERS)
    limits = [(target.low - 1, target.low), (target.high + 1, target.high)]
    limits = [each for each in limits if source.low <= each[0] <= source.high]
    return rules.convert(Conversion.AS, near(b, source, *b.pick(limits)), target) if limits else None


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
    return unary(b.pick(b.functions(FLOAT64, Sort.INTEGERS)), value)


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
