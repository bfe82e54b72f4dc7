"""Builds the condition under which an operation traps. The condition itself is always defined."""

from typing import assert_never

from fuzz.edit.build import all_of, any_of, binary, cast, outside, scalar_type
from mica.outcome import TrapKind
from mica.tree import nodes
from mica.tree.nodes import Expression, Function, Operator
from mica.tree.operators import DIVISIONS, SHIFTS
from mica.tree.types import INT64, UINT32, UINT64

Operation = nodes.Binary | nodes.Unary | nodes.Convert


def trap_condition(operation: Operation, kind: TrapKind) -> Expression:
    """The operands are literals or variables, so the condition may use each several times."""
    type = operation.type
    match operation:
        case nodes.Convert():
            return outside(operation.operand, type.low, type.high)
        case nodes.Unary(function=Function.TRUNC | Function.ROUND, operand=value):
            edge = 2.0**63
            return any_of(binary(value, "<>", value), binary(value, "<", -edge), binary(value, ">=", edge))
        case nodes.Unary(operand=value):
            return binary(value, "=", type.low) if type.signed else binary(value, "<>", 0)
        case nodes.Binary(operator=operator) if operator in SHIFTS:
            return outside(operation.right, 0, type.bits - 1)
        case nodes.Binary(operator=operator, left=left, right=right) if operator in DIVISIONS:
            if kind is TrapKind.DIVIDE:
                return binary(right, "=", 0)
            return all_of(binary(left, "=", type.low), binary(right, "=", -1))
        case nodes.Binary():
            return _overflows(operation.left, operation.operator, operation.right)
        case _:
            assert_never(operation)


def _overflows(left: Expression, operator: Operator, right: Expression) -> Expression:
    type = scalar_type(left)
    if operator is Operator.SUBTRACT and not type.signed:
        return binary(left, "<", right)
    if type.bits < 64:
        wide = UINT64 if type is UINT32 else INT64
        exact = binary(cast(left, wide), operator, cast(right, wide))
        return outside(exact, type.low, type.high) if type.signed else binary(exact, ">", type.high)
    wrapped = binary(left, f"{operator}%", right)
    if operator is Operator.MULTIPLY:
        lost = all_of(binary(left, "<>", 0), binary(binary(wrapped, "div", left), "<>", right))
        if not type.signed:
            return lost
        return any_of(all_of(binary(left, "=", -1), binary(right, "=", type.low)), lost)
    if not type.signed:
        return binary(wrapped, "<", left)
    # The sign is wrong if it differs from that of both terms.
    other = binary(right, "xor", wrapped if operator is Operator.ADD else left)
    return binary(binary(binary(left, "xor", wrapped), "and", other), "<", 0)
