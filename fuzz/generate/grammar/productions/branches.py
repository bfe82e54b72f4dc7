"""Statements that choose: `if`, `case` and early exits."""

from fuzz.edit.build import assign, when
from fuzz.edit.copying import copy, copy_place
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.grammar.productions.integers import operand
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Statement
from mica.tree.types import FLOAT64, Scalar

STATEMENT = Symbol.STATEMENT


@production("branch", STATEMENT, 16)
def branch(b: Builder) -> list[Statement]:
    condition = b.condition()
    return [nodes.If(condition, b.body(), b.body(2) if b.chance(45) else [])]


@production("selection", STATEMENT, 6)
def selection(b: Builder) -> list[Statement]:
    """A chain of `if`s assigns one variable, so that its phi has several inputs, some of them equal."""
    target = b.target()
    with b.shallow(1):
        values = [b.value(target.type) for _ in range(2)]
        chain: list[Statement] = [assign(target, values[0])]
        for _ in range(b.between(1, 3)):
            arm: list[Statement] = [assign(copy(target), copy(b.pick(values)))]
            chain = [nodes.If(b.condition(), arm, chain)]
    b.budget -= sum(1 for _ in walk.statements(chain)) - 1
    return [*chain, b.use(copy(target))]


@production("case_statement", STATEMENT, 14, "case")
def case_statement(b: Builder) -> list[Statement]:
    values: list[int]
    if b.chance(8):
        selector, values = b.condition(), [0, 1]
    elif b.chance(70):
        low = b.between(-3, 3)
        selector, values = b.ranged(low, low + 4), list(range(low - 1, low + 6))
    else:
        selector = operand(b, type := b.integer_type())
        values = sorted({b.numbers.integer(type) for _ in range(7)})
    assert isinstance(selector.type, Scalar) and selector.type is not FLOAT64
    values = [value for value in values if selector.type.low <= value <= selector.type.high] or [0]
    labels = []
    while values:
        span = b.pick((1, 1, 2, 3))
        taken, values = values[:span], values[span:]
        labels.append((taken[0], taken[-1]))
    labels = b.choices.sample(labels, b.between(2, 4))
    arms = []
    while labels:
        count = b.pick((1, 1, 2))
        arms.append(nodes.Arm(labels[:count], b.body(1)))
        labels = labels[count:]
    return [nodes.Case(selector, arms, b.body(1) if b.chance(50) else [])]


@production("early_exit", STATEMENT, 7)
def early_exit(b: Builder) -> list[Statement] | None:
    """One conditional `exit` or several. In a function they often return the same value."""
    callee = b.scope.callee
    if callee is None and not b.chance(5):
        return None
    result = callee and callee.routine.result
    with b.shallow(1):
        value = rules.coerce(b.value(result.type), result.type) if result and b.chance(85) else None
        count = b.pick((1, 2, 2, 3)) if callee else 1
        exits = [when(b.condition(), [nodes.Exit(value and copy(value))]) for _ in range(count)]
    b.notes.skipping.update(exits)
    b.budget -= count
    return list(exits)


@production("lookup", STATEMENT, 6, "routines", "case")
def lookup(b: Builder) -> list[Statement] | None:
    """A `case` gives a routine's variable one literal on several arms, which so share a phi input."""
    if b.scope.callee is None:
        return None
    target = rules.name(b.declare(type := b.integer_type(), hidden=True))
    usual = rules.integer(b.numbers.integer(type))
    with b.shallow(1):
        other = b.value(type)
    values = b.choices.sample([usual, usual, other, b.pick((usual, other))], 4)
    *bodies, otherwise = ([assign(copy_place(target), copy(value))] for value in values)
    arms = [nodes.Arm([(label, label)], list(body)) for label, body in enumerate(bodies)]
    b.budget -= len(values)
    return [nodes.Case(b.ranged(0, 3), arms, list(otherwise)), b.use(target)]
