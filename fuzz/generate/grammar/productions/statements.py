"""Simple statements: assignments, input and output."""

from fuzz.edit.build import assign, binary, mix, when
from fuzz.edit.copying import copy, copy_place
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.scope import Purity, parts
from fuzz.generate.grammar.productions.integers import operand
from fuzz.generate.grammar.productions.places import input_target
from fuzz.generate.grammar.transforms.observe import print_variables
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import Literal, Operator, Statement
from mica.tree.types import BOOLEAN, Array, Scalar

STATEMENT = Symbol.STATEMENT
_TEXTS = ("x = ", "it's", "", "é ", "{ (* // ", '"%d\\n"')


@production("assignment", STATEMENT, 36, leaf=True)
def assignment(b: Builder) -> list[Statement]:
    target = b.target()
    return [assign(target, b.value(target.type))]


@production("increment", STATEMENT, 8, leaf=True)
def increment(b: Builder) -> list[Statement]:
    target = b.target(type := b.integer_type())
    amount = b.integer(type) if b.chance(50) else rules.integer(1)
    if type.size < 8 and b.chance(15):
        amount = operand(b, b.pick([other for other in b.integer_types if other.size < 8] or [type]))
    return [rules.increment(target, b.pick((Operator.ADD, Operator.SUBTRACT)), amount)]


@production("whole_copy", STATEMENT, 9, leaf=True)
def whole_copy(b: Builder) -> list[Statement] | None:
    """Copies an array or a record. Often a part of the copy is stored to, copied on or loaded."""
    types = [type for type in b.scope.writable if not isinstance(type, Scalar)]
    if not types:
        return None
    type = b.pick(types)
    source = b.value(type)
    target = b.written(rules.name(b.declare(type))) if b.scope.callee and b.chance(30) else b.target(type)
    built: list[Statement] = [assign(target, source)]
    if b.chance(60):
        scalars = [(inner, path) for inner, path in parts(type) if isinstance(inner, Scalar)]
        inner, path = b.pick(scalars)
        part = b.follow(copy_place(target), path)
        store = assign(part, b.value(inner))
        built.insert(b.choices.below(2), store)
        if b.chance(50):
            onward = b.target(type)
            built.append(assign(onward, copy(target)))
            part = b.follow(copy_place(onward), path)
        built.append(b.use(copy(part)))
    return built


@production("scratch_buffer", STATEMENT, 12, "arrays", leaf=True)
def scratch_buffer(b: Builder) -> list[Statement] | None:
    """A long local array, which starts as zeros and moves the rest of the frame far away."""
    if b.scope.callee is None:
        return None
    array = Array(0, b.pick((39, 69, 599)), type := b.integer_type())
    buffer = rules.name(b.declare(array, "buffer", hidden=True))
    with b.shallow():
        stored, loaded = (b.follow(copy_place(buffer), (array,)) for _ in range(2))
        return [assign(stored, b.value(type)), b.use(loaded)]


@production("output", STATEMENT, 4, leaf=True)
def output(b: Builder) -> list[Statement] | None:
    if b.scope.effects is not Purity.ANY:
        return None
    items: list[nodes.Expression | str] = [b.value(b.scalar_type())]
    if b.chance(25):
        items += [b.pick(_TEXTS), b.value(b.scalar_type())]
    return [nodes.Write(items, newline=not b.chance(10))]


@production("checkpoint", STATEMENT, 8, leaf=True)
def checkpoint(b: Builder) -> list[Statement] | None:
    """Prints values before they are overwritten."""
    scalars = [variable for variable in b.scope.unobserved if isinstance(variable.type, Scalar)]
    return print_variables(b, scalars[-4:]) if scalars and b.scope.effects is Purity.ANY else None


@production("further_input", STATEMENT, 4, leaf=True)
def further_input(b: Builder) -> list[Statement] | None:
    if b.scope.effects is not Purity.ANY:
        return None
    return [nodes.Read([input_target(b)], b.chance(30))]


@production("ordered_access", STATEMENT, 34, leaf=True)
def ordered_access(b: Builder) -> list[Statement] | None:
    """A volatile or atomic variable is written, or read for a value that may not matter."""
    if not b.ordered or b.scope.effects is not Purity.ANY:
        return None
    place = rules.name(b.pick(b.ordered))
    assert isinstance(place.type, Scalar)
    match b.choices.below(4):
        case 0:
            return [assign(place, b.value(place.type))]
        case 1:
            return [assign(place, b.value(place.type)), b.use(copy(place))]
        case 2:
            return [b.use(mix(place, copy(place)))]
    return discard(b, place)


def discard(b: Builder, value: nodes.Expression) -> list[Statement]:
    """Statements that compute the value and then ignore it."""
    assert isinstance(value.type, Scalar)
    if isinstance(value, nodes.Call) and b.chance(50):
        return [nodes.Invoke(value)]
    if value.type.is_integer and not isinstance(value, Literal) and b.chance(40):
        operator = b.pick((Operator.MULTIPLY, Operator.AND, Operator.WRAPPING_MULTIPLY))
        return [b.use(binary(value, operator, 0))]
    if value.type is not BOOLEAN and b.chance(25):
        return [when(binary(value, "=", 1), [])]
    return [assign(b.declare(value.type, "unused", hidden=True), value)]
