"""Operations that are safe only under a test. The test is exact, or too wide by one."""

from fuzz.edit.build import assign, binary, to, unary, when
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.scope import Purity
from fuzz.generate.grammar.productions.integers import operand
from fuzz.generate.grammar.productions.loop_forms import counted, may_loop
from fuzz.generate.grammar.productions.places import integer_within, some_array
from fuzz.generate.grammar.productions.trap_expressions import exactly
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import Conversion, Expression, Statement, Variable
from mica.tree.operators import DIVISIONS, SHIFTS
from mica.tree.types import INT8, Array, Scalar

TRAP_STATEMENT, STATEMENT = Symbol.TRAP_STATEMENT, Symbol.STATEMENT


@production("loose_guard", TRAP_STATEMENT, 12)
def loose_guard(b: Builder) -> list[Statement] | None:
    return _guarded(b, slack=1)


@production("guarded_operation", STATEMENT, 20, leaf=True)
def guarded_operation(b: Builder) -> list[Statement] | None:
    return _guarded(b, slack=0)


def _guarded(b: Builder, slack: int) -> list[Statement] | None:
    """An operation that is safe only under its guard, often in a loop. `slack` makes the guard too wide."""
    type = b.integer_type()
    operation: Expression
    variable = b.declare(type, "k", hidden=True)
    subject = rules.name(variable)
    base = some_array(b)
    match b.pick(("division", "division", "shifts", "arrays", "arrays", "narrowing")):
        case "division" if "division" in b.features:
            low, high = 1, type.high
            operation = binary(operand(b, type), b.pick(DIVISIONS), subject)
        case "shifts" if "shifts" in b.features:
            shifted = b.integer_type()
            low, high = 0, shifted.bits - 1
            operation = binary(to(shifted, operand(b, shifted)), b.pick(SHIFTS), subject)
        case "arrays" if base and isinstance(base.type, Array):
            low, high = base.type.low, base.type.high
            b.notes.meant_to_trap.add(element := rules.index(base, subject))
            operation = integer_within(b, element)
        case _ if b.chance(50) and type.size > 1:
            low, high = INT8.low, INT8.high
            operation = rules.convert(Conversion.AS, subject, INT8)
        case _:
            low, high = type.low, type.high - 2
            operation = binary(subject, "+", 2)
    low, high = max(low, type.low), min(high, type.high)
    if low > high:
        return None
    b.notes.meant_to_trap.add(operation)
    at_top = low == type.low or (high < type.high and b.chance(50))
    outside, inside = (min(high + 1, type.high), high) if at_top else (low - 1, low)
    value: Expression
    if b.chance(15):
        value = operand(b, type)
    elif b.scope.effects is Purity.PURE or b.chance(30):
        value = exactly(b, type, b.numbers.integer(type, 80) if b.chance(40) else outside)
    else:
        value = b.from_input(type, (outside,) if slack else (outside, inside))
    guard = _test(b, variable, low - (0 if at_top else slack), high + (slack if at_top else 0))
    b.budget -= 1

    def body() -> list[Statement]:
        use = b.use(operation)
        if b.chance(25):
            return [nodes.If(unary("not", guard), [], [use])]
        return [when(guard, [use])]

    looped = may_loop(b) and b.chance(70)
    return [assign(variable, value), *(counted(b, body) if looped else body())]


def _test(b: Builder, variable: Variable, low: int, high: int) -> Expression:
    """A test that the variable is within the bounds, in any of the ways to write it."""
    type = variable.type
    assert isinstance(type, Scalar)
    tests = []
    if (low, high) == (1, type.high) and b.chance(60):
        return binary(variable, "<>", 0)
    if low > type.low:
        tests.append(_at_most(b, rules.integer(low), rules.name(variable)))
    if high < type.high or not tests:
        tests.append(_at_most(b, rules.name(variable), rules.integer(min(high, type.high))))
    tests = b.choices.sample(tests, 2)
    return binary(tests[0], "and", tests[1]) if len(tests) == 2 else tests[0]


def _at_most(b: Builder, small: Expression, large: Expression) -> Expression:
    strict = b.chance(50)
    if strict and isinstance(small, nodes.Literal):
        small = rules.integer(int(small.value) - 1)
    elif strict and isinstance(large, nodes.Literal) and large.value < 2**63 - 1:
        large = rules.integer(int(large.value) + 1)
    else:
        strict = False
    if b.chance(50):
        return binary(large, ">" if strict else ">=", small)
    return binary(small, "<" if strict else "<=", large)
