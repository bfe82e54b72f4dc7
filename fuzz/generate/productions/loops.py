"""Loops. Each ends within a few rounds, whatever its body does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fuzz.generate.builder import Builder, typed
from fuzz.generate.grammar import Symbol, production
from fuzz.generate.productions.hazards import integer_within, some_array
from fuzz.generate.productions.integers import operand
from fuzz.generate.productions.ranges import confined
from fuzz.generate.productions.redundancy import disturbance
from fuzz.generate.twins import copy
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Operator, Statement, Variable
from mica.tree.types import INT8, INT32, Array, Scalar

STATEMENT = Symbol.STATEMENT
_MOST_ROUNDS = 24


def may_loop(b: Builder) -> bool:
    return b.scope.rounds * 3 <= _MOST_ROUNDS


@contextmanager
def inside_loop(b: Builder, variable: Variable, low: int, high: int) -> Iterator[None]:
    scope = b.scope
    rounds, scope.rounds = scope.rounds, scope.rounds * max(1, high - low + 1)
    scope.loop_depth += 1
    scope.ranges.append((variable, low, max(low, high)))
    yield
    scope.ranges.pop()
    scope.loop_depth -= 1
    scope.rounds = rounds


def counted(b: Builder, make_body: Callable[[], list[Statement]]) -> list[Statement]:
    """A loop of any kind around the body. It may have no round at all."""
    return _for(b, make_body) if b.chance(60) else _conditional(b, make_body, b.chance(35))


def _for(b: Builder, make_body: Callable[[], list[Statement]]) -> list[Statement]:
    type = b.integer_type()
    span = b.between(1, 3)
    low = (
        b.pick((type.high - span, type.low)) if b.chance(12) else b.pick((0, 1, 0, -2 if type.signed else 2))
    )
    high = low + span
    first: Expression = rules.integer(low)
    last: Expression = rules.integer(high)
    with b.shallow():
        match b.choices.below(8):
            case 0 | 1 | 2:
                last = confined(operand(b, type), low, high)
                if span == 3 and low < type.high - span:
                    first = rules.integer(low := low + 1)
            case 3:
                first = confined(operand(b, type), low, high)
                last = rules.integer(high := high - 1)
            case 4 if b.chance(25):
                first, last = last, first
    downward = b.chance(25)
    if downward:
        first, last = last, first
    own = [variable for variable in b.scope.own if variable.type is type]
    ordinary = b.pick(own) if own and b.chance(10) else None
    with b.counter(type) as counter, inside_loop(b, ordinary or counter, low, high):
        return [rules.for_loop(rules.name(ordinary or counter), first, last, downward, make_body())]


def _conditional(b: Builder, make_body: Callable[[], list[Statement]], at_bottom: bool) -> list[Statement]:
    """The counter only ever rises, and does so first in each round, so no jump can make the loop endless."""
    type, most = b.integer_type(), b.between(2, 4)
    with b.shallow():
        limit = typed(confined(operand(b, type), 0, most), type) if b.chance(40) else rules.integer(most)
    with b.counter(type) as counter, inside_loop(b, counter, 1, most):
        start = rules.assign(rules.name(counter), rules.integer(0))
        step = rules.increment(rules.name(counter), Operator.ADD, rules.integer(1))
        b.anchored.add(step)
        b.budget -= 1
        test: Expression = rules.binary(
            Operator.GREATER_EQUAL if at_bottom else Operator.LESS, rules.name(counter), limit
        )
        if b.chance(40):
            both = (b.condition(), test) if b.chance(50) else (test, b.condition())
            test = rules.binary(Operator.OR if at_bottom else Operator.AND, *both)
        body = [step, *make_body()]
    return [start, nodes.Repeat(body, test) if at_bottom else nodes.While(test, body)]


@production(STATEMENT, 12, "loops")
def for_loop(b: Builder) -> list[Statement] | None:
    return _for(b, b.body) if may_loop(b) else None


@production(STATEMENT, 6, "loops")
def while_loop(b: Builder) -> list[Statement] | None:
    return _conditional(b, b.body, False) if may_loop(b) else None


@production(STATEMENT, 4, "loops")
def repeat_loop(b: Builder) -> list[Statement] | None:
    return _conditional(b, b.body, True) if may_loop(b) else None


@production(STATEMENT, 14, "loops", leaf=True)
def loop_jump(b: Builder) -> list[Statement] | None:
    if not b.scope.loop_depth:
        return None
    jump = nodes.If(b.condition(), [nodes.Continue() if b.chance(45) else nodes.Break()], [])
    b.seldom.add(jump)
    b.budget -= 1
    return [jump]


def over_array(b: Builder, base: nodes.Place, low: int, high: int) -> list[Statement]:
    """A loop that takes the elements from `low` to `high`."""
    type = next(type for type in (b.integer_type(), INT8, INT32) if type.low <= low and high <= type.high)
    with b.counter(type) as counter, inside_loop(b, counter, low, high):
        element = rules.index(base, rules.name(counter))
        b.hazards.add(element)
        writable = any(part[0] is walk.root_variable(base) for part in b.scope.writable.get(base.type, ()))
        if writable and b.chance(50):
            body: list[Statement] = [rules.assign(b.written(element), b.value(element.type))]
        else:
            body = [b.use(integer_within(b, element))]
        b.budget -= 1
        if b.chance(30):
            body += b.body(1)
    downward = b.chance(25)
    first, last = (high, low) if downward else (low, high)
    return [rules.for_loop(rules.name(counter), rules.integer(first), rules.integer(last), downward, body)]


@production(STATEMENT, 7, "loops", "arrays")
def array_loop(b: Builder) -> list[Statement] | None:
    base = some_array(b) if may_loop(b) else None
    if base is None:
        return None
    assert isinstance(base.type, Array)
    return over_array(b, base, base.type.low, base.type.high)


@production(STATEMENT, 9, "loops")
def invariant_loop(b: Builder) -> list[Statement] | None:
    """An expression that cannot see the counter. The rest of the body may or may not leave it invariant."""
    if not may_loop(b):
        return None
    cost = b.scope.cost
    type = b.scalar_type()
    with b.shallow(1):
        value = b.value(type)
        if type.is_integer and b.chance(60):
            operator = b.pick((Operator.MULTIPLY, Operator.XOR, Operator.WRAPPING_MULTIPLY, Operator.ADD))
            value = rules.binary(operator, operand(b, type), operand(b, type))
    b.scope.cost += 3 * (b.scope.cost - cost)

    def body() -> list[Statement]:
        b.budget -= 1
        use = b.use(value)
        match b.choices.below(5):
            case 0:
                return [*b.body(1), use]
            case 1 | 2:
                return [use, *disturbance(b, value)]
        return [use]

    return counted(b, body)


@production(STATEMENT, 4, "loops")
def rotation(b: Builder) -> list[Statement] | None:
    """Variables that pass their values on in each round, so that phis depend on each other."""
    type = b.scalar_type()
    if not may_loop(b) or not (b.scope.callee or b.chance(20)):
        return None
    ring = b.choices.sample([variable for variable in b.scope.own if variable.type is type], b.between(2, 3))
    built: list[Statement] = []
    while len(ring) < 2:
        with b.shallow(1):
            value = b.value(type)
        ring.append(b.declare(type))
        built.append(rules.assign(rules.name(ring[-1]), value))
    if b.chance(65):
        ring.insert(0, b.declare(type, "w", hidden=True))

    def body() -> list[Statement]:
        names = [rules.name(variable) for variable in ring]
        moves: list[Statement] = [rules.assign(names[at], copy(names[at + 1])) for at in range(len(ring) - 1)]
        last: Expression = copy(names[0])
        if isinstance(type, Scalar) and type.is_integer and b.chance(40):
            last = rules.binary(Operator.WRAPPING_ADD, last, rules.integer(b.between(1, 9)))
        b.budget -= len(ring)
        return [*moves, rules.assign(names[-1], last), *(b.body(1) if b.chance(30) else ())]

    built += counted(b, body)
    return built + [b.use(rules.name(variable)) for variable in b.choices.sample(ring, 2)]
