"""Loops, and the statements that make sense only in a loop."""

from fuzz.edit.build import assign, binary, when
from fuzz.edit.copying import copy
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.grammar.productions.integers import operand
from fuzz.generate.grammar.productions.loop_forms import conditional_form, counted, for_form, may_loop
from fuzz.generate.grammar.productions.redundancy import interference
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import Expression, Operator, Statement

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


@production("rotation", STATEMENT, 16, "loops")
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
        built.append(assign(ring[-1], value))
    if b.chance(65):
        ring.insert(0, b.declare(type, "w", hidden=True))

    def body() -> list[Statement]:
        names = [rules.name(variable) for variable in ring]
        moves: list[Statement] = [assign(names[at], copy(names[at + 1])) for at in range(len(ring) - 1)]
        last: Expression = copy(names[0])
        if type.is_integer and b.chance(40):
            last = binary(last, "+%", b.between(1, 9))
        b.budget -= len(ring)
        return [*moves, assign(names[-1], last), *(b.body(1) if b.chance(30) else ())]

    built += counted(b, body)
    return built + [b.use(rules.name(variable)) for variable in b.choices.sample(ring, 2)]
