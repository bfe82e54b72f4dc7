"""Rewrites the operations on vectors that C and LLVM IR leave undefined for some lanes, so that none is."""

from dataclasses import replace
from typing import Any

from mica.semantics.intrinsic_rules import constant_lanes, construct, intrinsic
from mica.tree.nodes import Expression, Intrinsic, Literal, Number, Operation
from mica.tree.types import FLOAT64, Scalar, Type, Vector


def with_count_in_range(shift: Intrinsic) -> Intrinsic:
    value, count = shift.arguments
    assert isinstance(shift.type, Vector)
    lane = shift.type.element
    if isinstance(count, Intrinsic) and constant_lanes(count):
        literals = (each for each in count.arguments if isinstance(each, Literal))
        count = replace(count, arguments=[Literal(lane, each.value % lane.bits) for each in literals])
    else:
        count = intrinsic(Operation.AND, [count, Literal(lane, lane.bits - 1)])
    return replace(shift, arguments=[value, count])


def converts_floats_to_integers(node: Intrinsic) -> bool:
    source, result = node.arguments[0].type, node.type
    if node.operation is not Operation.CONVERT or not isinstance(source, Vector):
        return False
    return source.element is FLOAT64 and isinstance(result, Vector) and result.element.is_integer


def defined_between(node: Intrinsic) -> tuple[Number, Number] | None:
    """The two numbers that each lane of the last operand must lie strictly between, if there are such."""
    if not isinstance(node.type, Vector):
        return None
    if node.operation in (Operation.SHL, Operation.SHR):
        return -1, node.type.element.bits
    return node.type.element.float_bounds if converts_floats_to_integers(node) else None


def constant(type: Type, value: Any) -> Expression:
    """A value of the reference, which is a number or a vector's lanes. A flat program may hold any float."""
    if isinstance(type, Vector):
        return Intrinsic(type, Operation.BUILD, [Literal(type.element, each) for each in value])
    assert isinstance(type, Scalar)
    return Literal(type, value)


def with_floats_in_range(conversion: Intrinsic, floats: Expression) -> Intrinsic:
    """`floats` is the conversion's operand, in a form that is safe to repeat."""
    assert isinstance(conversion.type, Vector)
    above, below = (Literal(FLOAT64, each) for each in conversion.type.element.float_bounds)
    tests = [intrinsic(Operation.GREATER, [floats, above]), intrinsic(Operation.LESS, [floats, below])]
    fitting = intrinsic(Operation.SELECT, [intrinsic(Operation.AND, tests), floats, Literal(FLOAT64, 0.0)])
    return construct(conversion.type, [fitting])
