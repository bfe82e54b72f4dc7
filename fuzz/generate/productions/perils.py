"""Statements around an operation that may trap: plain, unused, second in line, guarded, or in a loop."""

from fuzz.generate.builder import Builder, typed
from fuzz.generate.grammar import Symbol, production
from fuzz.generate.productions.hazards import integer_within, near, some_array
from fuzz.generate.productions.integers import DIVISIONS, SHIFTS, operand
from fuzz.generate.productions.loops import counted, may_loop, over_array
from fuzz.generate.productions.statements import discard
from fuzz.generate.scope import Effects
from fuzz.generate.twins import WRAPPING, copy, twin
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Conversion, Expression, Operator, Statement, Variable
from mica.tree.types import BOOLEAN, INT8, INT32, Array, Scalar

PERIL, STATEMENT = Symbol.PERIL, Symbol.STATEMENT


def peril(b: Builder) -> list[Statement]:
    built: list[Statement] = b.expand(PERIL, False)
    return built


@production(PERIL, 20, leaf=True)
def plain_hazard(b: Builder) -> list[Statement]:
    hazard = b.hazard()
    if isinstance(hazard, nodes.Convert) and b.chance(60):
        narrowed = rules.assign(b.target(hazard.type), hazard.operand)
        b.hazards.add(narrowed.value)
        return [narrowed]
    return [b.use(hazard)]


@production(PERIL, 18)
def unused_hazard(b: Builder) -> list[Statement]:
    return discard(b, b.hazard())


@production(PERIL, 8)
def two_hazards(b: Builder) -> list[Statement]:
    """The first trap must stay the first."""
    first, second = b.hazard(), b.hazard()
    assert isinstance(first.type, Scalar)
    if b.chance(50):
        return [b.use(rules.binary(Operator.XOR, typed(first, first.type), typed(second, first.type)))]
    held = rules.name(b.declare(first.type, "w", hidden=True))
    return [rules.assign(held, first), b.use(second), b.use(copy(held))]


@production(PERIL, 10)
def hazard_after_its_twin(b: Builder) -> list[Statement]:
    """The twin that comes first cannot trap, or need not run."""
    hazard = b.hazard()
    earlier = copy(hazard)
    if isinstance(earlier, nodes.Binary) and earlier.operator in WRAPPING:
        earlier.operator = WRAPPING[earlier.operator]
    elif isinstance(earlier, nodes.Convert):
        earlier.style = Conversion.CAST
    elif b.chance(50):
        earlier = twin(b, hazard)
    else:
        return [nodes.If(b.condition(), [b.use(earlier)], []), b.use(hazard)]
    return [b.use(earlier), b.use(hazard)]


@production(PERIL, 18, "loops")
def hazard_in_loop(b: Builder) -> list[Statement] | None:
    """An invariant one: first in the body, behind something that must come first, or under a condition."""
    if not may_loop(b):
        return None
    hazard = b.hazard()

    def body() -> list[Statement]:
        use = b.use(hazard)
        match b.choices.below(6):
            case 0:
                return [use]
            case 1:
                return [nodes.If(b.condition(), [use], [])]
            case 2:
                return [b.use(b.hazard()), use]
            case 3 if b.scope.effects is Effects.ANY:
                return [nodes.Write([b.value(b.scalar_type())]), use]
        return [*b.body(1), use]

    return counted(b, body)


@production(PERIL, 8, "loops", "arrays")
def loop_past_the_end(b: Builder) -> list[Statement] | None:
    base = some_array(b) if may_loop(b) else None
    if base is None:
        return None
    assert isinstance(base.type, Array)
    low, high = base.type.low, base.type.high
    return over_array(b, base, low - 1, high) if b.chance(40) else over_array(b, base, low, high + 1)


@production(PERIL, 10, "arrays")
def merged_index(b: Builder) -> list[Statement] | None:
    """An index that is right on one path and wrong on another."""
    base = some_array(b)
    if base is None:
        return None
    array = base.type
    assert isinstance(array, Array)
    index = rules.name(b.declare(INT32, "k", hidden=True))
    values = [b.ranged(array.low, array.high), rules.integer(b.pick((array.low - 1, array.high + 1)))]
    first, second = (rules.assign(copy(index), value) for value in b.choices.sample(values, 2))
    element = rules.index(base, index)
    b.hazards.add(element)
    return [first, nodes.If(b.condition(), [second], []), b.use(integer_within(b, element))]


@production(PERIL, 12)
def loose_guard(b: Builder) -> list[Statement] | None:
    return _guarded(b, slack=1)


@production(PERIL, 5)
def edge_of_increment(b: Builder) -> list[Statement]:
    type, upward = b.integer_type(), b.chance(50)
    variable = rules.name(b.declare(type, "w", hidden=True))
    amount = typed(b.ranged(0, 1), type if type.size == 8 or b.chance(60) else INT32)
    step = rules.increment(copy(variable), Operator.ADD if upward else Operator.SUBTRACT, amount)
    b.hazards.add(step)
    return [
        rules.assign(variable, near(b, type, type.high if upward else type.low)),
        step,
        b.use(copy(variable)),
    ]


@production(PERIL, 3)
def bad_input(b: Builder) -> list[Statement] | None:
    if b.scope.effects is not Effects.ANY:
        return None
    type = b.scalar_type()
    read = nodes.Read([b.target(b.integer_type() if type is BOOLEAN else type)])
    b.hazards.add(read)
    return [read]


@production(STATEMENT, 5)
def averted_peril(b: Builder) -> list[Statement]:
    """Where no trap is wanted, only the hazards that never fire are left as they are."""
    built = peril(b)
    b.budget -= sum(1 for _ in walk.statements(built)) - len(built)
    return built


@production(STATEMENT, 12)
def guarded_operation(b: Builder) -> list[Statement] | None:
    return _guarded(b, slack=0)


def _guarded(b: Builder, slack: int) -> list[Statement] | None:
    """An operation that is safe only under its guard, often in a loop. Slack makes the guard too wide."""
    type = b.integer_type()
    operation: Expression
    variable = b.declare(type, "k", hidden=True)
    subject = rules.name(variable)
    base = some_array(b)
    match b.pick(("division", "division", "shifts", "arrays", "arrays", "narrowing")):
        case "division" if "division" in b.features:
            low, high = 1, type.high
            operation = rules.binary(b.pick(DIVISIONS), operand(b, type), subject)
        case "shifts" if "shifts" in b.features:
            shifted = b.integer_type()
            low, high = 0, shifted.bits - 1
            operation = rules.binary(b.pick(SHIFTS), typed(operand(b, shifted), shifted), subject)
        case "arrays" if base and isinstance(base.type, Array):
            low, high = base.type.low, base.type.high
            b.hazards.add(element := rules.index(base, subject))
            operation = integer_within(b, element)
        case _ if b.chance(50) and type.size > 1:
            low, high = INT8.low, INT8.high
            operation = rules.convert(Conversion.AS, subject, INT8)
        case _:
            low, high = type.low, type.high - 2
            operation = rules.binary(Operator.ADD, subject, rules.integer(2))
    low, high = max(low, type.low), min(high, type.high)
    if low > high:
        return None
    b.hazards.add(operation)
    at_top = low == type.low or (high < type.high and b.chance(50))
    edge = min(high + 1, type.high) if at_top else low - 1
    if b.chance(30):
        value = operand(b, type)
    else:
        value = rules.integer(b.numbers.integer(type, 80)) if b.chance(20) else near(b, type, edge)
    guard = _test(b, variable, low - (0 if at_top else slack), high + (slack if at_top else 0))
    b.budget -= 1

    def body() -> list[Statement]:
        use = b.use(operation)
        if b.chance(25):
            return [nodes.If(rules.unary(nodes.Function.NOT, guard), [], [use])]
        return [nodes.If(guard, [use], [])]

    looped = "loops" in b.features and may_loop(b) and b.chance(50)
    return [rules.assign(rules.name(variable), value), *(counted(b, body) if looped else body())]


def _test(b: Builder, variable: Variable, low: int, high: int) -> Expression:
    """That the variable is within the bounds, in any of the ways to write it."""
    type = variable.type
    assert isinstance(type, Scalar)
    tests = []
    if (low, high) == (1, type.high) and b.chance(60):
        return rules.binary(Operator.NOT_EQUAL, rules.name(variable), rules.integer(0))
    if low > type.low:
        tests.append(_at_most(b, rules.integer(low), rules.name(variable)))
    if high < type.high or not tests:
        tests.append(_at_most(b, rules.name(variable), rules.integer(min(high, type.high))))
    tests = b.choices.sample(tests, 2)
    return rules.binary(Operator.AND, tests[0], tests[1]) if len(tests) == 2 else tests[0]


def _at_most(b: Builder, small: Expression, large: Expression) -> Expression:
    strict = b.chance(50)
    if strict and isinstance(small, nodes.Literal):
        small = rules.integer(int(small.value) - 1)
    elif strict and isinstance(large, nodes.Literal) and large.value < 2**63 - 1:
        large = rules.integer(int(large.value) + 1)
    else:
        strict = False
    if b.chance(50):
        return rules.binary(Operator.GREATER if strict else Operator.GREATER_EQUAL, large, small)
    return rules.binary(Operator.LESS if strict else Operator.LESS_EQUAL, small, large)
