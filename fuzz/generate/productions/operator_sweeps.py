"""A few operations on two variables, run over many values and printed at once.

Running code costs far less than compiling it. So an exercise often stands in a loop that reads new operands
in each round, and every operation in it meets most pairs of edge values.
"""

from fuzz.edit.copying import copy
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.operands import cast, typed, with_sign
from fuzz.generate.core.scope import Purity
from fuzz.generate.productions.floats import ARITHMETIC, near_float_identity
from fuzz.generate.productions.integers import (
    BITWISE,
    WRAPPING,
    constant_operation,
    near_identity,
    operand,
    operators,
)
from fuzz.generate.productions.loop_forms import inside_loop, literal_for, may_loop
from fuzz.generate.productions.trap_expressions import edge_type
from fuzz.generate.transforms.duplicates import commuted, near_duplicate
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import COMPARISONS, Conversion, Expression, Function, Literal, Operator, Statement
from mica.tree.types import BOOLEAN, FLOAT64, INT8, INT32, INT64, INTEGERS, UINT8, UINT64, Scalar

OPERATOR_SWEEP = Symbol.OPERATOR_SWEEP
_ROUNDS = 4


@production("operator_sweep", Symbol.STATEMENT, 90, leaf=True)
def operator_sweep(b: Builder) -> list[Statement] | None:
    if b.scope.effects is Purity.PURE:
        return None
    type = FLOAT64 if "floats" in b.features and b.chance(50) else edge_type(b)
    values = b.numbers.tame(type) if type.is_integer and b.chance(30) else b.numbers.edges(type)
    budget = b.budget

    def work(operands: list[nodes.Variable]) -> list[Statement]:
        built: list[Statement] = []
        with b.focus(operands), b.shallow():
            for _ in range(b.between(2, 3)):
                built += b.expand(OPERATOR_SWEEP, False, type)
        return built

    if not (b.scope.effects is Purity.ANY and may_loop(b) and b.chance(60)):
        return b.pay_for(work([b.from_input(type, values).variable for _ in range(2)]), budget)
    operands = [b.declare(type, "x", hidden=True) for _ in range(2)]
    b.inputs.values.update(dict.fromkeys(operands, values))
    with b.counter(INT32) as counter, inside_loop(b, counter, 1, _ROUNDS):
        body = [nodes.Read([rules.name(variable) for variable in operands]), *work(operands)]
    return b.pay_for([literal_for(counter, 1, _ROUNDS, body)], budget)


def _variable(b: Builder, type: Scalar) -> Expression:
    place = b.place(type)
    assert place
    return place


def _pair(b: Builder, type: Scalar) -> tuple[Expression, Expression]:
    """The two variables in either order, or one of them and a literal."""
    first, second = (b.reach(part) for part in b.choices.sample(b.scope.readable[type][:2], 2))
    if b.chance(60):
        return first, second
    if type is FLOAT64:
        return first, Literal(type, b.pick((0.0, -0.0)) if b.chance(50) else b.numbers.finite_float())
    return first, rules.integer(b.numbers.integer(type, 60))


def _binary(b: Builder, type: Scalar) -> Expression:
    return rules.binary(b.pick(ARITHMETIC if type is FLOAT64 else operators(b)), *_pair(b, type))


@production("operations", OPERATOR_SWEEP, 16, leaf=True)
def operations(b: Builder, type: Scalar) -> list[Statement]:
    def operation() -> Expression:
        match b.choices.below(5):
            case 0:
                return _binary(b, type)
            case 1:
                return rules.binary(b.pick(COMPARISONS), *_pair(b, type))
            case 2:
                return b.operation(BOOLEAN if b.chance(50) else b.scalar_type())
        return b.operation(type)

    return b.use_all([operation() for _ in range(3)])


@production("immediates", OPERATOR_SWEEP, 26)
def immediates(b: Builder, type: Scalar) -> list[Statement] | None:
    """Literal operands, which a backend folds into its instructions if they fit."""
    if type is FLOAT64:
        return None
    chosen = b.choices.sample([*WRAPPING, *BITWISE, *BITWISE, b.pick(COMPARISONS), b.pick(operators(b))], 4)
    return b.use_all(
        [rules.binary(each, _variable(b, type), rules.integer(b.numbers.immediate(type))) for each in chosen]
    )


@production("constant_operations", OPERATOR_SWEEP, 22)
def constant_operations(b: Builder, type: Scalar) -> list[Statement]:
    """For the folder. A narrow type leaves it most to get wrong."""
    return b.use_all([constant_operation(b, b.pick((*INTEGERS, INT8, UINT8))) for _ in range(4)])


@production("nested_operators", OPERATOR_SWEEP, 22)
def nested_operators(b: Builder, type: Scalar) -> list[Statement]:
    """Two operators together, for the parser's precedence and a backend's compound patterns."""

    def inner() -> Expression:
        match b.choices.below(4):
            case 0 if type.is_integer:
                wider = [each for each in INTEGERS if each.holds(type) and each is not type]
                return rules.convert(Conversion.AS, _variable(b, type), b.pick(wider or [type]))
            case 1:
                functions = (Function.NEGATE, Function.ABS if type is FLOAT64 else Function.NOT)
                value = _variable(b, type)
                for function in b.choices.sample(functions, b.between(1, 2)):
                    value = rules.unary(function, value)
                return value
        return _binary(b, type)

    def outer() -> Expression:
        operands = (_variable(b, type), inner()) if b.chance(65) else (inner(), _variable(b, type))
        return rules.binary(b.pick(ARITHMETIC if type is FLOAT64 else (*WRAPPING, *operators(b))), *operands)

    return b.use_all([outer() for _ in range(3)])


@production("between_integer_and_float", OPERATOR_SWEEP, 10, "floats")
def between_integer_and_float(b: Builder, type: Scalar) -> list[Statement]:
    """Numbers that the other kind of type does not quite hold."""
    values = [
        cast(b.from_input(wide, [b.numbers.between_floats(wide) for _ in range(4)]), FLOAT64)
        for wide in (INT64, UINT64)
    ]
    halves = b.from_input(FLOAT64, [b.between(-7, 7) / 2 for _ in range(4)])
    return b.use_all([*values, rules.unary(b.pick((Function.TRUNC, Function.ROUND)), halves)])


@production("identities", OPERATOR_SWEEP, 22)
def identities(b: Builder, type: Scalar) -> list[Statement]:
    return b.use_all(
        [near_float_identity(b) if type is FLOAT64 else near_identity(b, type) for _ in range(3)]
    )


@production("duplicate_family", OPERATOR_SWEEP, 30, "duplicates")
def duplicate_family(b: Builder, type: Scalar) -> list[Statement]:
    """An operation, commuted and nearly the same. The same second operation may make each a chain."""
    value = _binary(b, type) if b.chance(75) else b.operation(type)
    family = b.choices.sample([value, commuted(value), near_duplicate(b, value), near_duplicate(b, value)], 3)
    if b.chance(30):
        operator = Operator.MULTIPLY if type is FLOAT64 else b.pick((*WRAPPING, Operator.XOR))
        family = [
            member if member.type is BOOLEAN else rules.binary(operator, member, rules.integer(3))
            for member in family
        ]
    return b.use_all(family)


@production("related_tests", OPERATOR_SWEEP, 14, "duplicates")
def related_tests(b: Builder, type: Scalar) -> list[Statement]:
    """Comparisons of the same operands, where the first may or may not decide the others."""
    left, right = _pair(b, type)

    def test() -> Expression:
        built = rules.binary(b.pick(COMPARISONS), copy(left), copy(right))
        return commuted(built) if b.chance(25) else built

    def arm() -> list[Statement]:
        return [nodes.If(test(), [b.use(_variable(b, type))], []) for _ in range(b.between(1, 2))]

    return [nodes.If(test(), arm() if b.chance(35) else [], arm())]


@production("tested_operand", OPERATOR_SWEEP, 14)
def tested_operand(b: Builder, type: Scalar) -> list[Statement] | None:
    """On each side of a comparison, an operation that the comparison may or may not make safe."""
    if type is FLOAT64:
        return None
    left, right = _pair(b, type)

    def arm() -> list[Statement]:
        steps = [
            rules.binary(operator, copy(left), rules.integer(1) if b.chance(80) else copy(right))
            for operator in (Operator.WRAPPING_ADD, Operator.WRAPPING_SUBTRACT, b.pick(operators(b)))
        ]
        return b.use_all(steps)

    test = rules.binary(b.pick((*COMPARISONS, Operator.LESS, Operator.GREATER)), left, right)
    return [nodes.If(commuted(test) if b.chance(25) else test, arm(), arm())]


@production("conversion_chain", OPERATOR_SWEEP, 26)
def conversion_chain(b: Builder, type: Scalar) -> list[Statement] | None:
    """Changes of sign and width, some by way of a variable. The last is made in two ways."""
    if type is FLOAT64:
        return None
    built: list[Statement] = []
    value = typed(operand(b, type), type)
    for _ in range(b.between(1, 2)):
        type = with_sign(type, not type.signed) if b.chance(50) else b.pick(INTEGERS)
        value = rules.convert(Conversion.CAST if b.chance(80) else Conversion.AS, value, type)
    if b.chance(75):
        place = b.target(type) if type in b.scope.writable and b.chance(50) else rules.name(b.anywhere(type))
        built.append(rules.assign(place, value))
        value = copy(place)
    targets = [*INTEGERS, *([FLOAT64] if "floats" in b.features else [])]
    return built + b.use_all([cast(copy(value), target) for target in b.choices.sample(targets, 2)])
