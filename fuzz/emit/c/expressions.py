"""Prints expressions. Each has Mica's value, in the type to which C promotes Mica's type."""

import math
from typing import assert_never

from fuzz.emit.build import scalar_type
from fuzz.emit.c.types import Types, scalar_name
from fuzz.emit.code import Binding, Code, left_associative
from fuzz.emit.names import Names
from mica.tree import nodes
from mica.tree.nodes import Conversion, Expression, Function, Literal, Number, Operator, Storage
from mica.tree.types import BOOLEAN, FLOAT64, INT32, INT64, UINT16, UINT32, UINT64, Array, Scalar

_SPELLINGS = {"div": "/", "mod": "%", "and": "&", "or": "|", "xor": "^", "=": "==", "<>": "!="}
_SPELLINGS |= {"shl": "<<", "shr": ">>", "+%": "+", "-%": "-", "*%": "*"}
_ON_BOOLEANS = {"&": "&&", "|": "||", "^": "!="}
_BINDINGS = {"+": Binding.SUM, "-": Binding.SUM} | dict.fromkeys("*/%", Binding.PRODUCT)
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


class ExpressionPrinter:
    def __init__(self, names: Names, types: Types) -> None:
        self.names, self.types = names, types

    def converted(self, node: Expression) -> str:
        """Prints the node for a place where C converts it to its type anyway, such as an assignment."""
        if isinstance(node, nodes.Convert) and node.style is Conversion.IMPLICIT and node.type.is_integer:
            node = node.operand
        return self._untyped(node).text

    def code(self, node: Expression) -> Code:
        match node:
            case Literal():
                return literal(node.value, node.type)
            case nodes.Name() if node.variable.storage is Storage.VAR_PARAMETER:
                return Code(f"*{self.names[node.variable]}", Binding.PREFIX)
            case nodes.Name():
                return Code(self.names[node.variable])
            case nodes.Member():
                return Code(self._member(node.base, self.types.field(node)))
            case nodes.Index():
                return self._element(node)
            case nodes.Call():
                return self._call(node)
            case nodes.Convert():
                operand, source = self.code(node.operand), scalar_type(node.operand)
                unchanged = node.type.holds(source) and _promoted(node.type) is _promoted(source)
                return operand if unchanged else cast(operand, node.type)
            case nodes.Unary():
                return self._unary(node)
            case nodes.Binary():
                return self._binary(node)
            case _:
                assert_never(node)

    def _untyped(self, node: Expression) -> Code:
        return literal(node.value, node.type, typed=False) if isinstance(node, Literal) else self.code(node)

    def _member(self, base: nodes.Place, name: str) -> str:
        code = self.code(base)
        return f"{code.text[1:]}->{name}" if code.binding is Binding.PREFIX else f"{code.text}.{name}"

    def _element(self, node: nodes.Index) -> Code:
        array = node.base.type
        assert isinstance(array, Array)
        wrapped = array in self.types.wrapped
        base = self._member(node.base, "at") if wrapped else self.code(node.base).at(Binding.ATOM)
        if isinstance(node.index, Literal):
            return Code(f"{base}[{node.index.value - array.low}]")
        index = self.code(node.index)
        if array.low == 0:
            return Code(f"{base}[{index.text}]")
        if INT64.low < array.low < 0:
            offset = f"+ {literal(-array.low, INT64, typed=False).text}"
        else:
            offset = f"- {literal(array.low, INT64 if array.low <= INT64.high else UINT64, typed=False).text}"
        return Code(f"{base}[{index.at(Binding.SUM)} {offset}]")

    def _call(self, node: nodes.Call) -> Code:
        arguments = []
        for parameter, argument in zip(node.routine.parameters, node.arguments, strict=True):
            text = self.converted(argument)
            if self.types.is_passed_by_address(parameter):
                text = text[1:] if text.startswith("*") else f"&{text}"
            arguments.append(text)
        return Code(f"{self.names[node.routine]}({', '.join(arguments)})")

    def _unary(self, node: nodes.Unary) -> Code:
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
        sign = _SPELLINGS.get(operator, operator.value)
        shifts = operator in (Operator.SHL, Operator.SHR)
        if _needs_unsigned(node):
            return cast(self._unsigned(node), type)
        typed_left = shifts or isinstance(node.right, Literal)
        left = self.code(node.left) if typed_left else self._untyped(node.left)
        right = self._untyped(node.right)
        if type is BOOLEAN:
            return self._logical(node, left, _ON_BOOLEANS.get(sign, sign), right)
        code = _infix(left, sign, right)
        return cast(code, type) if operator in _WRAPPING and type.bits < 32 else code

    def _unsigned(self, node: Expression) -> Code:
        """Prints the value in an unsigned type, where it may wrap. A chain of such operations stays there."""
        if not (isinstance(node, nodes.Binary) and _needs_unsigned(node)):
            return cast(self._untyped(node), UINT64 if node.type is INT64 else UINT32)
        as_it_is = node.operator is Operator.SHL or isinstance(node.right, Literal)
        right = self._untyped(node.right) if as_it_is else self._unsigned(node.right)
        return _infix(self._unsigned(node.left), _SPELLINGS[node.operator], right)

    def _logical(self, node: nodes.Binary, left: Code, sign: str, right: Code) -> Code:
        if sign not in ("&&", "||"):
            first = f"({left.text})" if left.text.startswith("!") else left.at(Binding.PREFIX)
            return Code(f"{first} {sign} {right.at(Binding.PREFIX)}", Binding.COMPARISON)
        chained = isinstance(node.left, nodes.Binary) and node.left.operator is node.operator
        first = left.text if chained else left.at(Binding.COMPARISON)
        return Code(f"{first} {sign} {right.at(Binding.COMPARISON)}", Binding.LOOSE)


def _needs_unsigned(node: nodes.Binary) -> bool:
    """Whether it wraps and would overflow a signed C type. An `int` has room for most narrow operands."""
    if node.operator not in _WRAPPING or node.type in (UINT32, UINT64):
        return False
    widest_product = node.type is UINT16 and node.operator is Operator.WRAPPING_MULTIPLY
    return node.type.bits >= 32 or node.operator is Operator.SHL or widest_product


def _infix(left: Code, sign: str, right: Code) -> Code:
    if sign in ("==", "!=", "<", "<=", ">", ">="):
        return Code(f"{left.at(Binding.SUM)} {sign} {right.at(Binding.SUM)}", Binding.COMPARISON)
    if sign not in _BINDINGS:
        return Code(f"{left.at(Binding.PREFIX)} {sign} {right.at(Binding.PREFIX)}", Binding.LOOSE)
    return left_associative(left, sign, right, _BINDINGS[sign])
