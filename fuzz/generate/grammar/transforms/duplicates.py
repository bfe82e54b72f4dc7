"""Duplicates of an expression: exact, with the operands exchanged, or different in one small way."""

from fuzz.edit.build import to
from fuzz.edit.copying import copy
from fuzz.generate.core.builder import Builder
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import COMPARISONS, Conversion, Expression, Function, Literal, Operator
from mica.tree.types import FLOAT64, INTEGERS, Array, Scalar

WRAPPING_FORMS = {
    Operator.ADD: Operator.WRAPPING_ADD,
    Operator.SUBTRACT: Operator.WRAPPING_SUBTRACT,
    Operator.MULTIPLY: Operator.WRAPPING_MULTIPLY,
}
_PAIRS = [
    *WRAPPING_FORMS.items(),
    (Operator.DIV, Operator.MOD),
    (Operator.SHL, Operator.SHR),
    (Operator.AND, Operator.OR),
]
_SIBLING = dict(_PAIRS) | {second: first for first, second in _PAIRS}
_SIBLING_FUNCTION = {
    Function.TRUNC: Function.ROUND,
    Function.ROUND: Function.TRUNC,
    Function.NEGATE: Function.ABS,
    Function.ABS: Function.NEGATE,
}


def duplicate(b: Builder, original: Expression) -> Expression:
    """An integer's duplicate may have another integer type. Any other keeps its type."""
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
        return rules.binary(node.operator, rules.as_written(node.right), rules.as_written(node.left))
    return node


def near_duplicate(b: Builder, original: Expression) -> Expression:
    node = copy(original)
    match node:
        case nodes.Binary():
            return _near_binary(b, node)
        case nodes.Unary():
            return rules.unary(
                _SIBLING_FUNCTION.get(node.function, node.function), rules.as_written(node.operand)
            )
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
    elif operator in COMPARISONS:
        operator = b.pick(COMPARISONS)
    elif type is not FLOAT64:
        operator = _SIBLING.get(operator, operator)
    return rules.binary(operator, left, right)


def _sibling_type(b: Builder, type: Scalar) -> Scalar:
    """An integer type that differs in its sign or in its width, but not in both."""
    return b.pick([other for other in INTEGERS if (other.size == type.size) != (other.signed == type.signed)])
