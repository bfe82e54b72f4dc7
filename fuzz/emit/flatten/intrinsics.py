"""Rewrites the operations on vectors that C and LLVM IR leave undefined for some lanes, so that none is."""

from dataclasses import replace

from mica.semantics.intrinsic_rules import constant_lanes, construct, intrinsic
from mica.tree.nodes import Expression, Intrinsic, Literal, Operation
from mica.tree.types import FLOAT64, Vector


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


def with_floats_in_range(conversion: Intrinsic, floats: Expression) -> Intrinsic:
    """`floats` is the conversion's operand, in a form that is safe to repeat."""
    assert isinstance(conversion.type, Vector)
    above, below = (Literal(FLOAT64, each) for each in conversion.type.element.float_bounds)
    tests = [intrinsic(Operation.GREATER, [floats, above]), intrinsic(Operation.LESS, [floats, below])]
    fitting = intrinsic(Operation.SELECT, [intrinsic(Operation.AND, tests), floats, Literal(FLOAT64, 0.0)])
    return construct(conversion.type, [fitting])
