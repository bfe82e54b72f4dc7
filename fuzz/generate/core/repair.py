"""Changes an operation in place so that it no longer traps. The program stays valid."""

from collections.abc import Collection

from fuzz.edit.build import assign, binary, scalar_type, to, unary
from fuzz.edit.copying import copy
from fuzz.generate.core.ranges import confined
from mica.outcome import TrapKind
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Conversion, Expression, Function, Literal, Operator, Statement
from mica.tree.types import FLOAT64, Array


def prevent_trap(node: Expression, kind: TrapKind) -> bool:
    """Makes the node unable to trap in this way. Returns True if it now wraps and is otherwise the same."""
    match node:
        case nodes.Convert():
            node.style = Conversion.CAST
            return True
        case nodes.Index():
            assert isinstance(node.base.type, Array)
            node.index = confined(node.index, node.base.type.low, node.base.type.high)
        case nodes.Intrinsic(operation=nodes.Operation.LOAD, arguments=[base, index]):
            assert isinstance(base.type, Array)
            node.arguments[1] = confined(index, base.type.low, base.type.high - node.numbers[0] + 1)
        case nodes.Unary() if node.operand.type is FLOAT64:
            node.operand = binary(unary("ord", binary(rules.as_written(node.operand), ">", 0.0)), "*", 2.5)
        case nodes.Unary(function=Function.RANDOM):
            node.operand = rules.coerce(confined(rules.as_written(node.operand), 1, 64), node.type)
        case nodes.Unary():
            node.function = Function.NOT
        case nodes.Binary() if kind is TrapKind.RANGE:
            node.right = confined(node.right, 0, node.type.bits - 1)
        case nodes.Binary(right=Literal()) if kind is TrapKind.DIVIDE:
            node.right = Literal(node.type, 3)
        case nodes.Binary() if kind is TrapKind.DIVIDE:
            node.right = rules.coerce(binary(rules.as_written(node.right), "or", 1), node.type)
        case nodes.Binary():
            wrapping = node.operator.wrapping
            node.operator = wrapping or (Operator.MOD if node.operator is Operator.DIV else Operator.XOR)
            return wrapping is not None
    return False


def replace_increments(program: nodes.Program, overflowing: Collection[Statement]) -> None:
    """An `inc` or a `dec` has no wrapping form, so each that overflows becomes an assignment."""
    for body in walk.statement_lists(program) if overflowing else ():
        for index, old in enumerate(body):
            if old in overflowing and isinstance(old, nodes.Increment):
                assert old.operator.wrapping
                total = binary(copy(old.target), old.operator.wrapping, rules.as_written(old.amount))
                body[index] = assign(old.target, to(scalar_type(old.target), total))
