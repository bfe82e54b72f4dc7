"""Integer expressions."""

from fuzz.edit.build import to
from fuzz.edit.copying import copy
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.scope import Purity
from mica.semantics import rules
from mica.tree.nodes import Conversion, Expression, Function, Literal, Operator
from mica.tree.types import INTEGERS, Scalar

INTEGER = Symbol.INTEGER
CHECKED = (Operator.ADD, Operator.SUBTRACT, Operator.MULTIPLY)
WRAPPING = (Operator.WRAPPING_ADD, Operator.WRAPPING_SUBTRACT, Operator.WRAPPING_MULTIPLY)
BITWISE = (Operator.AND, Operator.OR, Operator.XOR)
DIVISIONS = (Operator.DIV, Operator.MOD)
SHIFTS = (Operator.SHL, Operator.SHR)


def operators(b: Builder) -> tuple[Operator, ...]:
    """Every integer operator that the program may use."""
    optional = (DIVISIONS if "division" in b.features else ()) + (SHIFTS if "shifts" in b.features else ())
    return CHECKED + WRAPPING + BITWISE + optional


def operand(b: Builder, type: Scalar) -> Expression:
    """An integer expression that is not a bare literal, so that not everything folds."""
    built = b.integer(type)
    return (b.place(type) or to(type, built)) if isinstance(built, Literal) else built


def either_way(
    b: Builder, operator: Operator, left: Expression, right: Expression, swapped_percent: int = 25
) -> Expression:
    if b.chance(swapped_percent):
        left, right = right, left
    return rules.binary(operator, left, right)


def _operation(b: Builder, operator: Operator, type: Scalar) -> Expression:
    return either_way(b, operator, operand(b, type), b.integer(type), swapped_percent=20)


@production("integer_literal", INTEGER, 20, leaf=True)
def integer_literal(b: Builder, type: Scalar) -> Expression:
    literal = rules.integer(b.numbers.integer(type, 45))
    literal.hexadecimal = literal.value > 9 and b.chance(25)
    return literal


@production("integer_variable", INTEGER, 48, leaf=True)
def integer_variable(b: Builder, type: Scalar) -> Expression | None:
    return b.place(type)


@production("variable_of_another_type", INTEGER, 9, leaf=True)
def variable_of_another_type(b: Builder, type: Scalar) -> Expression | None:
    return b.place(b.integer_type())


@production("loop_variable", INTEGER, 8, leaf=True)
def loop_variable(b: Builder, type: Scalar) -> Expression | None:
    return rules.name(b.pick(b.scope.ranges)[0]) if b.scope.ranges else None


@production("integer_constant", INTEGER, 4, "constants", leaf=True)
def integer_constant(b: Builder, type: Scalar) -> Expression | None:
    constants = [constant for constant in b.constants if isinstance(constant.value, int)]
    if not constants:
        return None
    literal = rules.named_constant(b.pick(constants))
    return rules.unary(Function.NEGATE, literal) if abs(literal.value) < 2**63 and b.chance(20) else literal


@production("checked_arithmetic", INTEGER, 36)
def checked_arithmetic(b: Builder, type: Scalar) -> Expression:
    return _operation(b, b.pick(CHECKED), type)


@production("wrapping_arithmetic", INTEGER, 14)
def wrapping_arithmetic(b: Builder, type: Scalar) -> Expression:
    return _operation(b, b.pick(WRAPPING), type)


@production("bitwise_operation", INTEGER, 16)
def bitwise_operation(b: Builder, type: Scalar) -> Expression:
    return _operation(b, b.pick(BITWISE), type)


@production("division", INTEGER, 14, "division")
def division(b: Builder, type: Scalar) -> Expression:
    return _operation(b, b.pick(DIVISIONS), type)


@production("shift", INTEGER, 10, "shifts")
def shift(b: Builder, type: Scalar) -> Expression:
    count = b.integer() if b.chance(20) else b.ranged(0, type.bits - 1)
    return rules.binary(b.pick(SHIFTS), operand(b, type), count)


@production("integer_function", INTEGER, 9)
def integer_function(b: Builder, type: Scalar) -> Expression:
    functions = (Function.NOT, Function.NEGATE, Function.ABS, Function.SQR, Function.NEGATE, Function.ABS)
    return rules.unary(Function.PLUS if b.chance(4) else b.pick(functions), operand(b, type))


@production("conversion", INTEGER, 12)
def conversion(b: Builder, type: Scalar) -> Expression:
    """Often by way of any other type, which changes the width or the sign twice."""
    value = operand(b, b.integer_type())
    if b.chance(50):
        value = to(b.pick(INTEGERS), value)
    return rules.convert(b.pick((Conversion.CAST, Conversion.AS)), value, type)


@production("ordinal", INTEGER, 4)
def ordinal(b: Builder, type: Scalar) -> Expression:
    return rules.unary(Function.ORD, b.condition())


@production("rounding", INTEGER, 5, "floats")
def rounding(b: Builder, type: Scalar) -> Expression:
    return rules.unary(b.pick((Function.TRUNC, Function.ROUND)), b.real())


@production("random_number", INTEGER, 6, "random")
def random_number(b: Builder, type: Scalar) -> Expression | None:
    if b.scope.effects is not Purity.ANY:
        return None
    return rules.unary(Function.RANDOM, b.ranged(1, 100) if b.chance(70) else b.integer())


@production("constant_operation", INTEGER, 8)
def constant_operation(b: Builder, type: Scalar) -> Expression:
    """For the folder: any operation on boundary values, at the type's own width."""
    left, right = (rules.integer(b.numbers.integer(type, 70)) for _ in range(2))
    if b.chance(20):
        return rules.unary(b.pick((Function.NOT, Function.NEGATE, Function.ABS)), to(type, left))
    operator = b.pick((Operator.WRAPPING_ADD, Operator.WRAPPING_SUBTRACT, *operators(b)))
    if operator in SHIFTS:
        right = rules.integer(b.choices.below(type.bits))
    return rules.binary(operator, to(type, left), right)


@production("near_identity", INTEGER, 9)
def near_identity(b: Builder, type: Scalar) -> Expression:
    """Any operator with 0, 1, -1, a power of two or the same operand, whether or not that is an identity."""
    value, operator = operand(b, type), b.pick(operators(b))
    assert isinstance(value.type, Scalar)
    ones = -1 if value.type.signed else value.type.high
    other = copy(value) if b.chance(20) else rules.integer(b.pick((0, 0, 1, 1, ones, 2, 8)))
    return either_way(b, operator, value, other)


@production("edge_operation", INTEGER, 3)
def edge_operation(b: Builder, type: Scalar) -> Expression:
    return b.trap_expression()
