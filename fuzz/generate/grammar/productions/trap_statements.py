"""Trap statements: a trap expression that is used, unused, in a loop, or never reached."""

from fuzz.edit.build import assign, binary, to, unary, when
from fuzz.edit.copying import copy
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.scope import Purity
from fuzz.generate.grammar.productions.loop_forms import counted, may_loop
from fuzz.generate.grammar.productions.places import input_target
from fuzz.generate.grammar.productions.statements import discard
from fuzz.generate.grammar.productions.trap_expressions import exactly, near
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Operator, Statement
from mica.tree.types import INT32

TRAP_STATEMENT, STATEMENT = Symbol.TRAP_STATEMENT, Symbol.STATEMENT


def trap_statement(b: Builder) -> list[Statement]:
    built: list[Statement] = b.expand(TRAP_STATEMENT, False)
    return built


@production("used_trap", TRAP_STATEMENT, 40, leaf=True)
def used_trap(b: Builder) -> list[Statement]:
    trap_expression = b.trap_expression()
    if isinstance(trap_expression, nodes.Convert) and b.chance(60):
        narrowed = assign(b.target(trap_expression.type), trap_expression.operand)
        b.notes.meant_to_trap.add(narrowed.value)
        return [narrowed]
    return [b.use(trap_expression)]


@production("unused_trap", TRAP_STATEMENT, 32)
def unused_trap(b: Builder) -> list[Statement]:
    return discard(b, b.trap_expression())


@production("trap_in_loop", TRAP_STATEMENT, 18, "loops")
def trap_in_loop(b: Builder) -> list[Statement] | None:
    """An invariant trap expression: first in the body, after output or another trap, or under a test."""
    if not may_loop(b):
        return None
    trap_expression = b.trap_expression()

    def body() -> list[Statement]:
        use = b.use(trap_expression)
        match b.choices.below(6):
            case 0:
                return [use]
            case 1:
                return [when(b.condition(), [use])]
            case 2:
                return [b.use(b.trap_expression()), use]
            case 3 if b.scope.effects is Purity.ANY:
                return [nodes.Write([b.value(b.scalar_type())]), use]
        return [*b.body(1), use]

    return counted(b, body)


@production("edge_of_increment", TRAP_STATEMENT, 5)
def edge_of_increment(b: Builder) -> list[Statement]:
    type, upward = b.integer_type(), b.chance(50)
    variable = rules.name(b.declare(type, "w", hidden=True))
    end = type.high if upward else type.low
    amount = to(type if type.size == 8 or b.chance(60) else INT32, exactly(b, type, 1))
    step = rules.increment(copy(variable), Operator.ADD if upward else Operator.SUBTRACT, amount)
    b.notes.meant_to_trap.add(step)
    return [assign(variable, near(b, type, end, end - 1 if upward else end + 1)), step, b.use(copy(variable))]


@production("bad_input", TRAP_STATEMENT, 3)
def bad_input(b: Builder) -> list[Statement] | None:
    if b.scope.effects is not Purity.ANY:
        return None
    read = nodes.Read([input_target(b)])
    b.notes.meant_to_trap.add(read)
    return [read]


@production("unreached_trap", STATEMENT, 26, leaf=True)
def unreached_trap(b: Builder) -> list[Statement] | None:
    """An operation that would trap, in code that this input never runs. It must not be speculated."""
    if b.scope.effects is Purity.PURE:
        return None
    budget, wants_traps, b.wants_traps = b.budget, b.wants_traps, True
    with b.shallow(1):
        use = b.use(b.trap_expression())
    b.wants_traps = wants_traps
    never = binary(zero := b.from_input(INT32, (0,)), ">", 0)
    guarded = when(never, [use])
    built: list[Statement] = [guarded]
    if may_loop(b):
        match b.choices.below(6):
            case 0 | 1:
                with b.counter(INT32, "j") as counter:
                    step = rules.increment(rules.name(counter), Operator.ADD, rules.integer(1))
                loop = nodes.While(binary(counter, "<", zero), [use, step])
                built = [assign(counter, 0), loop]
            case 2:
                skip = when(unary("not", never), [nodes.Break()])
                built = counted(b, lambda: [skip, use])
            case 3 | 4:
                built = counted(b, lambda: [guarded])
    b.notes.sealed.update(walk.statements(built))
    return b.pay_for(built, budget)
