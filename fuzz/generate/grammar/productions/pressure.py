"""More values alive than there are registers, across calls, divisions, shifts and back edges."""

from fuzz.edit.build import assign, binary, mix, to
from fuzz.edit.copying import copy
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.ranges import confined
from fuzz.generate.core.scope import Purity
from fuzz.generate.grammar.productions.integers import operand
from fuzz.generate.grammar.productions.loop_forms import counted, may_loop
from fuzz.generate.grammar.productions.places import integer_within
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import Expression, Literal, Operator, Statement, Storage, Variable
from mica.tree.operators import WRAPPING
from mica.tree.types import FLOAT64, Array, Scalar


def _distinct(b: Builder, type: Scalar, number: int) -> Expression:
    """A cheap value that is unlike the others, and that no optimizer can know."""
    with b.shallow():
        if type is FLOAT64:
            return binary(b.place(type) or b.real(), "+", Literal(type, number + 0.5))
        operator = b.pick((Operator.XOR, *WRAPPING))
        return binary(to(type, operand(b, type)), operator, 2 * number + 3)


@production("long_lived_values", Symbol.STATEMENT, 50, "pressure", leaf=True)
def long_lived_values(b: Builder) -> list[Statement] | None:
    if b.used["long_lived_values"] or b.scope.callee is None:
        return None
    # It is large, so a program gets only one. Counting it now keeps a second out of its own body.
    b.used["long_lived_values"] += 1
    type = FLOAT64 if "floats" in b.features and b.chance(30) else b.integer_type()
    count = b.between(12, 17) if type is FLOAT64 else b.between(6, 15)
    held = [rules.name(b.declare(type, "h", hidden=True)) for _ in range(count)]
    built: list[Statement] = [assign(name, _distinct(b, type, number)) for number, name in enumerate(held)]

    waiting = _waiting_element(b, built)

    def body() -> list[Statement]:
        changed = b.choices.sample(held, b.between(0, 3))
        b.budget -= len(changed)
        steps = [assign(copy(name), mix(copy(name), copy(b.pick(held)))) for name in changed]
        return [*steps, *b.body(2)]

    built += counted(b, body) if may_loop(b) and b.chance(50) else body()
    total: Expression = copy(held[0])
    for name in b.choices.sample(held[1:], count):
        total = mix(total, copy(name))
    parameters = [each for each in b.scope.callee.routine.parameters if isinstance(each.type, Scalar)]
    return [*built, *b.use_all([total, *waiting, *map(rules.name, parameters[:2])])]


def _waiting_element(b: Builder, built: list[Statement]) -> list[Expression]:
    """An element of a new array parameter, to be loaded later, so that its base and index stay alive.

    The statement that computes its index is put first in `built`.
    """
    callee = b.scope.callee
    assert callee
    arrays = [
        each.type for each in b.outermost if isinstance(each, nodes.TypeName) and isinstance(each.type, Array)
    ]
    # The arguments of a recursive call may have been written already.
    if not arrays or callee.depth:
        return []
    by_reference = "var_parameters" in b.features and callee.effects is not Purity.PURE and b.chance(50)
    array = b.pick(arrays)
    storage = Storage.VAR_PARAMETER if by_reference else Storage.VALUE_PARAMETER
    callee.routine.parameters.append(parameter := Variable(b.fresh_name("p"), array, storage))
    with b.shallow():
        value = confined(operand(b, b.integer_type()), array.low, array.high)
        index = rules.name(b.declare(value.type, "k", hidden=True))
        built.insert(0, assign(index, value))
        return [integer_within(b, rules.index(rules.name(parameter), copy(index)))]
