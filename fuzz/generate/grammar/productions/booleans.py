"""Conditions."""

from fuzz.edit.build import binary, unary
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.grammar.productions.integers import operand
from mica.tree import types
from mica.tree.nodes import COMPARISONS, Expression, Literal
from mica.tree.operators import ON_BOOLEANS, Sort

BOOLEAN = Symbol.BOOLEAN


@production("boolean_literal", BOOLEAN, 3, leaf=True)
def boolean_literal(b: Builder) -> Expression:
    return Literal(types.BOOLEAN, b.choices.below(2))


@production("boolean_variable", BOOLEAN, 10, leaf=True)
def boolean_variable(b: Builder) -> Expression | None:
    return b.place(types.BOOLEAN)


@production("integer_comparison", BOOLEAN, 55, leaf=True)
def integer_comparison(b: Builder) -> Expression:
    type = b.integer_type()
    left, right = operand(b, type), b.integer(type)
    if b.chance(12):
        left, right = right, left
    return binary(left, b.pick(COMPARISONS), right)


@production("float_comparison", BOOLEAN, 22, "floats", leaf=True)
def float_comparison(b: Builder) -> Expression:
    return binary(b.place(types.FLOAT64) or b.real(), b.pick(COMPARISONS), b.real())


@production("logical_operation", BOOLEAN, 16)
def logical_operation(b: Builder) -> Expression:
    operator = b.pick(COMPARISONS) if b.chance(12) else b.pick(("and", "or", *ON_BOOLEANS))
    return binary(b.condition(), operator, b.condition())


@production("negation", BOOLEAN, 7)
def negation(b: Builder) -> Expression:
    return unary(b.pick(b.functions(types.BOOLEAN)), b.condition())


@production("oddness", BOOLEAN, 7, leaf=True)
def oddness(b: Builder) -> Expression:
    type = b.integer_type()
    return unary(b.pick(b.functions(type, Sort.BOOLEANS)), operand(b, type))
