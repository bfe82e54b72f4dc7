"""The ways to put a loop around a body. Each ends within a few rounds, whatever the body does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fuzz.edit.build import to
from fuzz.generate.core.builder import Builder
from fuzz.generate.grammar.productions.integers import operand
from fuzz.generate.grammar.productions.ranges import confined
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Operator, Statement, Variable

_OPPOSITE = {
    Operator.LESS: Operator.GREATER_EQUAL,
    Operator.LESS_EQUAL: Operator.GREATER,
    Operator.GREATER: Operator.LESS_EQUAL,
    Operator.GREATER_EQUAL: Operator.LESS,
    Operator.NOT_EQUAL: Operator.EQUAL,
}
_MOST_ROUNDS = 24


def may_loop(b: Builder) -> bool:
    return "loops" in b.features and b.scope.rounds * 3 <= _MOST_ROUNDS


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
    if b.chance(50):
        return for_form(b, make_body)
    return conditional_form(b, make_body, at_bottom=b.chance(30))[0]


def for_form(b: Builder, make_body: Callable[[], list[Statement]]) -> list[Statement]:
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


def conditional_form(
    b: Builder, make_body: Callable[[], list[Statement]], *, at_bottom: bool, enterable: bool = False
) -> tuple[list[Statement], Variable]:
    """A `while` or a `repeat`, and its counter. A jump may enter the loop unless it is noted as sealed."""
    type, most = b.integer_type(), b.between(2, 3)
    rising, exact = enterable or b.chance(65), not enterable and b.chance(15)
    inclusive = not exact and b.chance(45)
    stride = 2 if not exact and (rising or type.signed) and b.chance(15) else 1
    # Where the counter may not go below zero, or must meet its limit, the first round has to be sure.
    near = 0 if rising or (type.signed and b.chance(60)) else 1
    least = near + int(at_bottom and (exact or not type.signed))
    far: Expression = rules.integer(near + most)
    if b.chance(70 if b.wants_traps else 50):
        with b.shallow():
            # A limit tested with `<>` must not change. A loop that should trap runs all its rounds.
            fixed = exact or b.wants_traps
            unknown = b.from_input(type, (3,) if b.wants_traps else range(4)) if fixed else operand(b, type)
        far = to(type, confined(unknown, least, least + 3))
    start, limit = (rules.integer(near), far) if rising else (far, rules.integer(near))
    step_last = not enterable and b.chance(30)
    shift = 0 if step_last else stride if rising else -stride
    with b.counter(type, "j") as counter, inside_loop(b, counter, near + shift, near + most + shift):
        test = _test(b, rules.name(counter), limit, rising, at_bottom, exact, inclusive)
        b.budget -= 1
        body = make_body()
    step_last &= not any(isinstance(each, nodes.Continue) for each in walk.statements(body))
    step = _step(b, counter, rising, stride)
    body.insert(len(body) if step_last else 0, step)
    loop = nodes.Repeat(body, test) if at_bottom else nodes.While(test, body)
    b.notes.loop_control.update((step, loop))
    if exact or step_last or not rising:
        b.notes.sealed.add(loop)
    return [rules.assign(rules.name(counter), start), loop], counter


def _test(
    b: Builder,
    counter: Expression,
    limit: Expression,
    rising: bool,
    at_bottom: bool,
    exact: bool,
    inclusive: bool,
) -> Expression:
    mirrored = b.chance(20)
    if exact:
        goes_on = Operator.NOT_EQUAL
    elif rising != mirrored:
        goes_on = Operator.LESS_EQUAL if inclusive else Operator.LESS
    else:
        goes_on = Operator.GREATER_EQUAL if inclusive else Operator.GREATER
    operands = (limit, counter) if mirrored else (counter, limit)
    test: Expression = rules.binary(_OPPOSITE[goes_on] if at_bottom else goes_on, *operands)
    if b.chance(25):
        both = (b.condition(), test) if b.chance(50) else (test, b.condition())
        test = rules.binary(Operator.OR if at_bottom else Operator.AND, *both)
    return test


def _step(b: Builder, counter: Variable, rising: bool, stride: int) -> Statement:
    if b.chance(75):
        return rules.increment(
            rules.name(counter), Operator.ADD if rising else Operator.SUBTRACT, rules.integer(stride)
        )
    operator = Operator.WRAPPING_ADD if rising else Operator.WRAPPING_SUBTRACT
    return rules.assign(
        rules.name(counter), rules.binary(operator, rules.name(counter), rules.integer(stride))
    )
