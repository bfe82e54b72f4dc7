"""Prints expressions as release 0.1 did, for cases that have no spelling.

A case shows a compiler's bug only while its C stays the same, so nothing here may change. Each expression has
Mica's value, in the type to which a 32-bit `int` promotes Mica's type.
"""

import math
from typing import assert_never

from fuzz.edit.build import scalar_type
from fuzz.emit.c.arithmetic import infix, scalar_name
from fuzz.emit.c.expressions import SIGNS, ExpressionPrinter, as_long_long, logical
from fuzz.emit.code import Binding, Code
from mica.tree import nodes
from mica.tree.nodes import Conversion, Expression, Function, Literal, Number, Operator
from mica.tree.types import BOOLEAN, FLOAT64, INT32, INT64, UINT16, UINT32, UINT64, Scalar

_WRAPPING = (Operator.WRAPPING_ADD, Operator.WRAPPING_SUBTRACT, Operator.WRAPPING_MULTIPLY, Operator.SHL)
_SUFFIXES = {UINT32: "u", INT64: "LL", UINT64: "ULL"}


def literal(value: Number, type: Scalar, *, typed: bool = True) -> Code:
    """With `typed=False` a small integer gets no suffix, for places where C converts it anyway."""
    if type is BOOLEAN:
        return Code("true" if value else "false")
    if type is FLOAT64:
        if math.isnan(value):
            return Code("(double)NAN", Binding.PREFIX)
        text = repr(float(value)).replace("inf", "HUGE_VAL")
    elif value == type.low and type.signed and type.bits >= 32:
        return Code(f"INT{type.bits}_MIN")
    else:
        text = str(int(value)) + (_SUFFIXES.get(type, "") if typed or abs(value) > INT32.high else "")
    return Code(text, Binding.PREFIX if text.startswith("-") else Binding.ATOM)


def cast(code: Code, type: Scalar) -> Code:
    return Code(f"({scalar_name(type)}){code.at(Binding.PREFIX)}", Binding.PREFIX)


def _promoted(type: Scalar) -> Scalar:
    return INT32 if type.bits < 32 else type


class ReleasedPrinter(ExpressionPrinter):
    def typed(self, node: Expression) -> Code:
        return self.code(node)

    def long_long(self, node: Expression) -> str:
        return as_long_long(self.code(node), scalar_type(node))

    def converted(self, node: Expression) -> Code:
        if isinstance(node, nodes.Convert) and node.style is Conversion.IMPLICIT and node.type.is_integer:
            node = node.operand
        return self._untyped(node)

    def code(self, node: Expression) -> Code:
        match node:
            case Literal():
                return literal(node.value, node.type)
            case nodes.Name() | nodes.Member() | nodes.Index():
                return self.place(node)
            case nodes.Call():
                return self._call(node)
            case nodes.Convert():
                operand, source = self.code(node.operand), scalar_type(node.operand)
                unchanged = node.type.holds(source) and _promoted(node.type) is _promoted(source)
                return operand if unchanged else cast(operand, node.type)
            case nodes.Unary():
                return self._prefixed(node)
            case nodes.Binary():
                return self._binary(node)
            case _:
                assert_never(node)

    def _untyped(self, node: Expression) -> Code:
        return literal(node.value, node.type, typed=False) if isinstance(node, Literal) else self.code(node)

    def _sum(self, index: Expression, shift: int) -> str:
        if isinstance(index, Literal):
            return str(index.value + shift)
        code, low = self.code(index), -shift
        if low == 0:
            return code.text
        if INT64.low < low < 0:
            return f"{code.at(Binding.SUM)} + {literal(-low, INT64, typed=False).text}"
        term = literal(low, INT64 if low <= INT64.high else UINT64, typed=False)
        return f"{code.at(Binding.SUM)} - {term.text}"

    def _prefixed(self, node: nodes.Unary) -> Code:
        operand, type = self.code(node.operand), node.type
        match node.function:
            case Function.NEGATE:
                return Code(f"-{operand.at(Binding.ATOM)}", Binding.PREFIX)
            case Function.NOT:
                code = Code(f"{'!' if type is BOOLEAN else '~'}{operand.at(Binding.PREFIX)}", Binding.PREFIX)
                return cast(code, type) if type.is_integer and not type.signed and type.bits < 32 else code
            case Function.ABS:
                name = "fabs" if type is FLOAT64 else "llabs" if type is INT64 else "abs"
                return Code(f"{name}({operand.text})")
            case Function.SQRT:
                return Code(f"sqrt({operand.text})")
            case Function.ROUND:
                return Code(f"llrint({operand.text})")
        return cast(operand, type)

    def _binary(self, node: nodes.Binary) -> Code:
        operator, type = node.operator, scalar_type(node.left)
        sign = SIGNS.get(operator, operator.value)
        shifts = operator in (Operator.SHL, Operator.SHR)
        if _needs_unsigned(node):
            return cast(self._unsigned(node), type)
        typed_left = shifts or isinstance(node.right, Literal)
        left = self.code(node.left) if typed_left else self._untyped(node.left)
        right = self._untyped(node.right)
        if type is BOOLEAN:
            return logical(node, left, right)
        code = infix(left, sign, right)
        return cast(code, type) if operator in _WRAPPING and type.bits < 32 else code

    def _unsigned(self, node: Expression) -> Code:
        """Prints the value in an unsigned type, where it may wrap. A chain of such operations stays there."""
        if not (isinstance(node, nodes.Binary) and _needs_unsigned(node)):
            return cast(self._untyped(node), UINT64 if node.type is INT64 else UINT32)
        as_it_is = node.operator is Operator.SHL or isinstance(node.right, Literal)
        right = self._untyped(node.right) if as_it_is else self._unsigned(node.right)
        return infix(self._unsigned(node.left), SIGNS[node.operator], right)


def _needs_unsigned(node: nodes.Binary) -> bool:
    """Whether it wraps and would overflow a signed C type. An `int` has room for most narrow operands."""
    if node.operator not in _WRAPPING or node.type in (UINT32, UINT64):
        return False
    widest_product = node.type is UINT16 and node.operator is Operator.WRAPPING_MULTIPLY
    return node.type.bits >= 32 or node.operator is Operator.SHL or widest_product
