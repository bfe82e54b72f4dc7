"""Conditions."""

from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.grammar.productions.integers import operand
from mica.semantics import rules
from mica.tree import types
from mica.tree.nodes import COMPARISONS, Expression, Function, Literal, Operator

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
    return rules.binary(b.pick(COMPARISONS), left, right)


@production("float_comparison", BOOLEAN, 22, "floats", leaf=True)
def float_comparison(b: Builder) -> Expression:
    return rules.binary(b.pick(COMPARISONS), b.place(types.FLOAT64) or b.real(), b.real())


@production("comparison_at_an_end", BOOLEAN, 6)
def comparison_at_an_end(b: Builder) -> Expression:
    """Compares a value with an end of its range. An analysis that is off by one decides it wrongly."""
    low = b.between(-4, 4)
    high = low + b.pick((1, 2, 3, 7))
    value = b.ranged(low, high)
    end = b.pick((low, high))
    return rules.binary(
        b.pick(COMPARISONS), value, rules.integer(abs(end) if value.type is types.UINT64 else end)
    )


@production("logical_operation", BOOLEAN, 16)
def logical_operation(b: Builder) -> Expression:
    operator = (
        b.pick(COMPARISONS) if b.chance(12) else b.pick((Operator.AND, Operator.OR) * 2 + (Operator.XOR,))
    )
    return rules.binary(operator, b.condition(), b.condition())


@production("negation", BOOLEAN, 7)
def negation(b: Builder) -> Expression:
    return rules.unary(Function.NOT, b.condition())


@production("oddness", BOOLEAN, 7, leaf=True)
def oddness(b: Builder) -> Expression:
    return rules.unary(Function.ODD, operand(b, b.integer_type()))
