"""Checks that fail by exactly one, for whatever value reaches them.

A range analysis that believes a value cannot get as far as it does will discharge such a check. The value
is not known while the program is being built, so the rehearsal sets the limit.
"""

from collections.abc import Callable

from fuzz.edit.copying import copy
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.operands import typed
from fuzz.generate.core.scope import Purity
from fuzz.generate.productions.integers import DIVISIONS, operators
from fuzz.generate.productions.loop_forms import conditional_form, counted, may_loop
from fuzz.generate.productions.ranges import confined
from fuzz.generate.productions.trap_expressions import edge_type
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import Conversion, Expression, Literal, Operator, Statement
from mica.tree.types import INT32, INT64, Scalar

TRAP_STATEMENT = Symbol.TRAP_STATEMENT


def _range_probe(b: Builder, value: Expression, upper: bool | None) -> Statement:
    moved = rules.binary(Operator.WRAPPING_ADD, typed(value, INT64), rules.integer(0))
    check = rules.convert(Conversion.AS, moved, INT32)
    b.notes.range_probes[check] = upper
    b.notes.meant_to_trap.add(check)
    return b.use(check)


def set_probe_limit(check: nodes.Convert, upper: bool | None, evaluate: Callable[[Expression], int]) -> None:
    """Make the check fail for the value that it gets now. With no side given, the value's sign picks it."""
    moved = check.operand
    assert isinstance(moved, nodes.Binary)
    value = evaluate(moved.left)
    upper = value > 0 if upper is None else upper
    if INT32.low <= value <= INT32.high:
        moved.right = Literal(INT64, (INT32.high + 1 if upper else INT32.low - 1) - value)


def _at_an_end(b: Builder, type: Scalar) -> Expression:
    """A value with a small range that an analysis can see, and at one end of that."""
    span = b.pick((1, 3, 7))
    low = b.pick((0, 0, 1, -span, -1)) if type.signed else b.choices.below(2)
    return typed(confined(b.from_input(type, (0, span)), low, low + span), type)


@production("probed_operation", TRAP_STATEMENT, 30)
def probed_operation(b: Builder) -> list[Statement] | None:
    if b.scope.effects is Purity.PURE:
        return None
    type = edge_type(b)
    value: Expression
    if b.chance(30):
        value = b.ranged(low := b.between(-4, 1), low + b.between(1, 4))
    else:
        left = (
            _at_an_end(b, type)
            if b.chance(55)
            else b.from_input(type, [each for each in b.numbers.edges(type) if each])
        )
        right = _at_an_end(b, type) if b.chance(35) else rules.integer(b.between(1, 5))
        value = rules.binary(
            b.pick([*operators(b), *(DIVISIONS if "division" in b.features else ())]), left, right
        )
    return [_range_probe(b, value, None)]


@production("probed_counter", TRAP_STATEMENT, 14, "loops")
def probed_counter(b: Builder) -> list[Statement] | None:
    """After its loop, a counter has gone as far as it can."""
    if not may_loop(b):
        return None
    loop, counter = conditional_form(b, list, at_bottom=b.chance(30))
    start = loop[0]
    assert isinstance(start, nodes.Assign)
    rising = isinstance(start.value, Literal) and start.value.value == 0
    return [*loop, _range_probe(b, rules.name(counter), rising)]


@production("probed_variable", TRAP_STATEMENT, 8)
def probed_variable(b: Builder) -> list[Statement]:
    """One that a branch or a loop may have changed, so that its range comes from a phi."""
    variable = rules.name(b.declare(type := b.integer_type(), "k", hidden=True))
    upward = b.chance(50)
    start = rules.assign(variable, rules.integer(b.between(4, 9)))
    operator = b.pick(
        (Operator.ADD, Operator.WRAPPING_ADD) if upward else (Operator.SUBTRACT, Operator.WRAPPING_SUBTRACT)
    )
    change: list[Statement] = [
        rules.assign(copy(variable), rules.binary(operator, copy(variable), typed(b.ranged(1, 2), type)))
    ]
    if may_loop(b) and b.chance(60):
        changing = counted(b, lambda: change)
    else:
        changing = [nodes.If(b.condition(), change, [])]
    return [start, *changing, _range_probe(b, copy(variable), upward)]
