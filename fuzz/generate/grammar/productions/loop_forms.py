"""The ways to put a loop around a body. Each ends within a few rounds, whatever the body does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fuzz.edit.build import for_loop, to
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.loops import CountedLoop, Form
from fuzz.generate.core.ranges import confined
from fuzz.generate.grammar.productions.integers import operand
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Statement, Variable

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
    return conditional_form(b, make_body, at_bottom=b.chance(30))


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
    own = [variable for variable in b.scope.own if variable.type is type]
    ordinary = b.pick(own) if own and b.chance(10) else None
    with b.counter(type) as counter, inside_loop(b, ordinary or counter, low, high):
        return [for_loop(ordinary or counter, first, last, make_body(), downward=b.chance(25))]


def conditional_form(
    b: Builder, make_body: Callable[[], list[Statement]], *, at_bottom: bool, enterable: bool = False
) -> list[Statement]:
    """A `while` or a `repeat`. A jump may enter the loop unless it is noted as sealed."""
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
        also = b.condition() if b.chance(25) else None
        b.budget -= 1
        body = make_body()
    step_last &= not any(isinstance(each, nodes.Continue) for each in walk.statements(body))
    test = "<>" if exact else ("<" if rising else ">") + "=" * inclusive
    form: Form = "repeat" if at_bottom else "while"
    loop = CountedLoop(
        form, counter, start, limit, stride if rising else -stride, test, not step_last, True, also
    )
    built = loop.around(b, body)
    if exact or step_last or not rising:
        b.notes.sealed.add(built[-1])
    return built
