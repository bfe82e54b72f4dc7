"""Loops, jumps out of them, and expressions that may be invariant in them."""

from fuzz.edit.build import binary, when
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.grammar.productions.integers import operand
from fuzz.generate.grammar.productions.loop_forms import conditional_form, counted, for_form, may_loop
from fuzz.generate.grammar.productions.redundancy import interference
from mica.tree import nodes
from mica.tree.nodes import Operator, Statement

STATEMENT = Symbol.STATEMENT


@production("for_loop", STATEMENT, 8, "loops")
def for_statement(b: Builder) -> list[Statement] | None:
    return for_form(b, b.body) if may_loop(b) else None


@production("while_loop", STATEMENT, 6, "loops")
def while_loop(b: Builder) -> list[Statement] | None:
    return conditional_form(b, b.body, at_bottom=False) if may_loop(b) else None


@production("repeat_loop", STATEMENT, 4, "loops")
def repeat_loop(b: Builder) -> list[Statement] | None:
    return conditional_form(b, b.body, at_bottom=True) if may_loop(b) else None


@production("loop_jump", STATEMENT, 14, "loops", leaf=True)
def loop_jump(b: Builder) -> list[Statement] | None:
    if not b.scope.loop_depth:
        return None
    jump = when(b.condition(), [nodes.Continue() if b.chance(45) else nodes.Break()])
    b.notes.skipping.add(jump)
    b.budget -= 1
    return [jump]


@production("invariant_loop", STATEMENT, 9, "loops")
def invariant_loop(b: Builder) -> list[Statement] | None:
    """An expression that does not use the counter. The rest of the body may or may not leave it invariant."""
    if not may_loop(b):
        return None
    cost = b.scope.cost
    type = b.scalar_type()
    with b.shallow(1):
        value = b.value(type)
        if type.is_integer and b.chance(60):
            operator = b.pick((Operator.MULTIPLY, Operator.XOR, Operator.WRAPPING_MULTIPLY, Operator.ADD))
            value = binary(operand(b, type), operator, operand(b, type))
    b.scope.cost += 3 * (b.scope.cost - cost)

    def body() -> list[Statement]:
        b.budget -= 1
        use = b.use(value)
        match b.choices.below(5):
            case 0:
                return [*b.body(1), use]
            case 1 | 2:
                return [use, *interference(b, value)]
        return [use]

    return counted(b, body)
