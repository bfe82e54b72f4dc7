"""Statements that choose: `if`, `case` and early exits."""

from fuzz.edit.build import when
from fuzz.edit.copying import copy
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.grammar.productions.integers import operand
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import Statement
from mica.tree.types import FLOAT64, Scalar

STATEMENT = Symbol.STATEMENT


@production("branch", STATEMENT, 16)
def branch(b: Builder) -> list[Statement]:
    condition = b.condition()
    return [nodes.If(condition, b.body(), b.body(2) if b.chance(45) else [])]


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
