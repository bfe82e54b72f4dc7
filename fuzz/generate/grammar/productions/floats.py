"""Float expressions."""

from fuzz.edit.build import binary, to, unary
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from mica.semantics import rules
from mica.tree.nodes import Expression, Literal
from mica.tree.operators import ON_FLOATS
from mica.tree.types import FLOAT64

FLOAT = Symbol.FLOAT


@production("float_literal", FLOAT, 20, leaf=True)
def float_literal(b: Builder) -> Expression:
    return Literal(FLOAT64, b.numbers.any(FLOAT64))


@production("float_variable", FLOAT, 50, leaf=True)
def float_variable(b: Builder) -> Expression | None:
    return b.place(FLOAT64)


@production("float_constant", FLOAT, 4, "constants", leaf=True)
def float_constant(b: Builder) -> Expression | None:
    constants = [constant for constant in b.constants if isinstance(constant.value, float)]
    return rules.named_constant(b.pick(constants)) if constants else None


@production("non_finite", FLOAT, 3, leaf=True)
def non_finite(b: Builder) -> Expression:
    return binary(Literal(FLOAT64, b.pick((0.0, 1.0, -1.0))), "/", 0.0)


@production("float_arithmetic", FLOAT, 45)
def float_arithmetic(b: Builder) -> Expression:
    return binary(b.real(), b.pick(ON_FLOATS), b.integer() if b.chance(12) else b.real())


@production("float_function", FLOAT, 14)
def float_function(b: Builder) -> Expression:
    return unary(b.pick(b.functions(FLOAT64)), b.real())


@production("integer_to_float", FLOAT, 16)
def integer_to_float(b: Builder) -> Expression:
    if b.chance(25):
        return binary(b.integer(), "/", b.integer())
    return to(FLOAT64, b.integer())
