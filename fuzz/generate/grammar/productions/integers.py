"""Integer expressions."""

from fuzz.edit.build import binary, to, unary
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.scope import Purity
from mica.semantics import rules
from mica.tree.nodes import Conversion, Expression, Literal
from mica.tree.operators import BITWISE, CHECKED, DIVISIONS, SHIFTS, WRAPPING, Sort
from mica.tree.types import BOOLEAN, FLOAT64, INTEGERS, Scalar

INTEGER = Symbol.INTEGER


def operand(b: Builder, type: Scalar) -> Expression:
    """An integer expression that is not a bare literal, so that not everything folds."""
    built = b.integer(type)
    return (b.place(type) or to(type, built)) if isinstance(built, Literal) else built


def _operation(b: Builder, operator: str, type: Scalar) -> Expression:
    left, right = operand(b, type), b.integer(type)
    return binary(right, operator, left) if b.chance(20) else binary(left, operator, right)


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
    return unary("-", literal) if abs(literal.value) < 2**63 and b.chance(20) else literal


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
    return binary(operand(b, type), b.pick(SHIFTS), count)


@production("integer_function", INTEGER, 9)
def integer_function(b: Builder, type: Scalar) -> Expression:
    return unary(b.pick(("-", "abs", *b.functions(type))), operand(b, type))


@production("conversion", INTEGER, 12)
def conversion(b: Builder, type: Scalar) -> Expression:
    """A cast or an `as`. It often goes through a third type, so that the width or the sign changes twice."""
    value = operand(b, b.integer_type())
    if b.chance(50):
        value = to(b.pick(INTEGERS), value)
    return rules.convert(b.pick((Conversion.CAST, Conversion.AS)), value, type)


@production("ordinal", INTEGER, 4)
def ordinal(b: Builder, type: Scalar) -> Expression:
    return unary(b.pick(b.functions(BOOLEAN, Sort.INTEGERS)), b.condition())


@production("rounding", INTEGER, 5, "floats")
def rounding(b: Builder, type: Scalar) -> Expression:
    return unary(b.pick(b.functions(FLOAT64, Sort.INTEGERS)), b.real())


@production("random_number", INTEGER, 6, "random")
def random_number(b: Builder, type: Scalar) -> Expression | None:
    if b.scope.effects is not Purity.ANY:
        return None
    return unary("random", b.ranged(1, 100) if b.chance(70) else b.integer())


@production("edge_operation", INTEGER, 5)
def edge_operation(b: Builder, type: Scalar) -> Expression:
    return b.trap_expression()
