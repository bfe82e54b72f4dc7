"""Duplicates of an expression: exact, with the operands exchanged, or different in one small way."""

from fuzz.edit.build import binary, scalar_type, to, unary
from fuzz.edit.copying import copy
from fuzz.generate.core.builder import Builder
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import COMPARISONS, Conversion, Expression, Function, Literal
from mica.tree.operators import siblings
from mica.tree.types import FLOAT64, INTEGERS, Array, Scalar


def duplicate(b: Builder, original: Expression) -> Expression:
    """Returns an exact, commuted or near duplicate. That of an integer may have another integer type."""
    match b.choices.below(5):
        case 0 | 1:
            return copy(original)
        case 2:
            return commuted(original)
    return near_duplicate(b, original)


def commuted(original: Expression) -> Expression:
    """Exchanges the operands of any operator. If it does not commute, the two must not be merged."""
    node = copy(original)
    if isinstance(node, nodes.Binary):
        return binary(rules.as_written(node.right), node.operator, rules.as_written(node.left))
    return node


def near_duplicate(b: Builder, original: Expression) -> Expression:
    node = copy(original)
    match node:
        case nodes.Binary():
            return _near_binary(b, node)
        case nodes.Unary():
            operand, old = rules.as_written(node.operand), node.function
            alike = [each for each in b.functions(scalar_type(node.operand), old.gives) if each is not old]
            if old is not Function.RANDOM and not isinstance(operand, Literal):
                return unary(b.pick(alike or [old]), operand)
        case nodes.Convert() if node.type.is_integer:
            if b.chance(50):
                return to(_sibling_type(b, node.type), node.operand)
            node.style = Conversion.AS if node.style is Conversion.CAST else Conversion.CAST
        case nodes.Index():
            assert isinstance(node.base.type, Array)
            node.index = b.index(node.base.type)
        case nodes.Call() if node.arguments and node.routine.parameters[-1] not in (
            callee.depth for callee in b.callees
        ):
            last = node.routine.parameters[-1]
            if last.storage is nodes.Storage.VALUE_PARAMETER:
                with b.shallow():
                    node.arguments[-1] = rules.argument(last, b.value(last.type))
    return node


def _near_binary(b: Builder, node: nodes.Binary) -> Expression:
    operator, left, right = node.operator, rules.as_written(node.left), rules.as_written(node.right)
    type = node.left.type
    assert isinstance(type, Scalar)
    literal = right if isinstance(right, Literal) else left
    change = b.choices.below(4)
    if isinstance(literal, Literal) and (change == 0 or type is FLOAT64):
        literal.constant = None
        if literal.type is FLOAT64:
            literal.value = -literal.value
        else:
            literal.value = int(literal.value) ^ 1
    elif type.is_integer and change == 1:
        other = _sibling_type(b, type)
        left = to(other, left)
        if not (isinstance(right, Literal) and other.low <= right.value <= other.high):
            right = to(other, right)
    elif operator in COMPARISONS or type is not FLOAT64:
        operator = b.pick(siblings(operator) or [operator])
    return binary(left, operator, right)


def _sibling_type(b: Builder, type: Scalar) -> Scalar:
    """An integer type that differs in its sign or in its width, but not in both."""
    return b.pick([other for other in INTEGERS if (other.size == type.size) != (other.signed == type.signed)])
