"""Short ways to build typed trees, for the generators, the mutations, the shrinker and the emitters.

A variable or a number may stand wherever an expression is expected, and an operator may be given by its
spelling. Everything goes through the typing rules, and raises `RuleError` if it breaks one.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import TypeAlias

from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import Conversion, Expression, Function, Literal, Number, Operator, Statement, Variable
from mica.tree.types import BOOLEAN, FLOAT64, INT64, Scalar, Type

Operand: TypeAlias = Expression | Variable | Number

# Values


def expression(operand: Operand) -> Expression:
    if isinstance(operand, Variable):
        return rules.name(operand)
    if isinstance(operand, int):
        return rules.integer(operand)
    return Literal(FLOAT64, operand) if isinstance(operand, float) else operand


def scalar_type(node: Expression | Variable) -> Scalar:
    assert isinstance(node.type, Scalar)
    return node.type


def zero(type: Scalar) -> Literal:
    return Literal(type, 0.0 if type is FLOAT64 else 0)


def literal(value: Number, type: Type) -> Expression:
    """An expression for the value. An infinity or a NaN has no literal, and becomes a division."""
    if type is BOOLEAN:
        return Literal(BOOLEAN, int(value))
    if type is not FLOAT64:
        return rules.integer(int(value))
    if math.isfinite(value):
        return Literal(FLOAT64, float(value))
    return binary(0 if math.isnan(value) else int(math.copysign(1, value)), "/", 0)


def token(value: Number) -> str:
    """The value as it is written in a program's input."""
    return "0" if repr(value) == "0.0" else repr(value)


def tokens(value: Number | tuple[Number, ...]) -> list[str]:
    """A scalar or a vector as it is written in a program's input."""
    return [*map(token, value)] if isinstance(value, tuple) else [token(value)]


# Operations


def binary(left: Operand, operator: str, right: Operand) -> nodes.Binary:
    """A number on the right of a float or a boolean becomes a literal of that type."""
    left = expression(left)
    if isinstance(right, int) and not scalar_type(left).is_integer:
        right = literal(right, left.type)
    return rules.binary(Operator(operator), left, expression(right))


def unary(function: str, operand: Operand) -> Expression:
    return rules.unary(Function(function), expression(operand))


def plus(value: Operand, amount: int) -> Expression:
    """The checked sum, written as a difference if the amount is negative."""
    if not amount:
        return expression(value)
    return binary(value, "-", -amount) if INT64.low < amount < 0 else binary(value, "+", amount)


def mix(total: Expression, value: Expression) -> Expression:
    """Combines two values without a trap, so that a change in either shows in the result."""
    if total.type is BOOLEAN:
        return binary(total, "xor", value)
    return binary(value, "-" if total.type is FLOAT64 else "-%", total)


def fits(value: Expression, type: Scalar) -> bool:
    """Whether the integer can be converted to the type without a trap, whatever the input."""
    return (
        type.low <= value.value <= type.high if isinstance(value, Literal) else type.holds(scalar_type(value))
    )


def to(type: Scalar, operand: Operand) -> Expression:
    """The value with exactly this type, also when it is printed as Mica. An integer wraps; a float is cut.

    A literal is always put in a cast, since a bare one would take the type of its neighbour.
    """
    value = expression(operand)
    if value.type is FLOAT64 and type.is_integer:
        value = unary("trunc", value)
    is_exact = value.type is type and not isinstance(value, Literal)
    return value if is_exact else rules.convert(Conversion.CAST, value, type)


def cast(operand: Expression, type: Scalar) -> Expression:
    """Like `to`, for a tree that is not printed as Mica. There a literal keeps the type that it is given."""
    if operand.type is type:
        return operand
    if isinstance(operand, Literal) and type.is_integer and fits(operand, type):
        return Literal(type, operand.value)
    return nodes.Convert(type, Conversion.CAST, operand)


# Conditions


def negation(condition: Expression) -> Expression:
    """Adds a `not`, or takes one away."""
    if isinstance(condition, nodes.Unary) and condition.function is Function.NOT:
        return condition.operand
    return unary("not", condition)


def opposite(condition: Expression) -> Expression:
    """Like `negation`, but a comparison gets the opposite operator. One of floats cannot, because of NaN."""
    if (
        isinstance(condition, nodes.Binary)
        and condition.operator.negated
        and condition.left.type is not FLOAT64
    ):
        return replace(condition, operator=condition.operator.negated)
    return negation(condition)


def any_of(*conditions: Expression) -> Expression:
    return reduce(lambda a, b: binary(a, "or", b), conditions) if conditions else Literal(BOOLEAN, 0)


def all_of(*conditions: Expression) -> Expression:
    return reduce(lambda a, b: binary(a, "and", b), conditions) if conditions else Literal(BOOLEAN, 1)


def outside(value: Expression, low: int, high: int) -> Expression:
    """Tests that the value is outside the range, leaving out any comparison that its type decides."""
    type = scalar_type(value)
    if low > type.high or high < type.low:
        return Literal(BOOLEAN, 1)
    below = [binary(value, "<", low)] if low > type.low else []
    above = [binary(value, ">", high)] if high < type.high else []
    return any_of(*below, *above)


def inside(value: Expression, low: int, high: int) -> Expression:
    type = scalar_type(value)
    if low == high:
        return binary(value, "=", low)
    from_low = [binary(value, ">=", low)] if low > type.low else []
    to_high = [binary(value, "<=", high)] if high < type.high else []
    return all_of(*from_low, *to_high)


# Statements


def assign(target: Expression | Variable, value: Operand) -> nodes.Assign:
    return rules.assign(expression(target), expression(value))


def when(condition: Expression, then: Sequence[Statement], otherwise: Sequence[Statement] = ()) -> nodes.If:
    return nodes.If(condition, list(then), list(otherwise))


def for_loop(
    counter: Variable, low: Operand, high: Operand, body: list[Statement], *, downward: bool = False
) -> nodes.For:
    """A `for` that takes the counter through the values from `low` to `high`, in either direction."""
    first, last = map(expression, (high, low) if downward else (low, high))
    return rules.for_loop(rules.name(counter), first, last, downward, body)


def invoke(routine: nodes.Routine, arguments: Sequence[Expression] = ()) -> nodes.Invoke:
    return nodes.Invoke(rules.call(routine, list(arguments)))


def write(*items: Expression) -> nodes.Write:
    return nodes.Write(list(items), newline=False)


def write_spaced(values: Sequence[Expression]) -> nodes.Write:
    """Prints the values on one line."""
    return nodes.Write([item for value in values for item in (" ", value)][1:])


def mixed_in(checksum: Variable, value: Operand) -> nodes.Assign:
    """Adds a value to a checksum. The odd factor lets one wrong value show, and prevents vectorizing."""
    return assign(checksum, binary(binary(checksum, "*%", 31), "+%", to(scalar_type(checksum), value)))
