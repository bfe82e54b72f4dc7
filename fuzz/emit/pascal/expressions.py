"""Prints expressions.

Free Pascal computes in 64 bits whatever the operands' types, so a result that fits its Mica type is right as
it stands, and one that wraps needs a cast. It folds constants without regard to their types, and floats in
extended precision, so every constant expression is printed as its value.
"""

import math
from fractions import Fraction
from typing import assert_never

from fuzz.edit.build import scalar_type
from fuzz.emit.code import Binding, Code, left_associative
from fuzz.emit.constants import Constants
from fuzz.emit.names import Names
from fuzz.emit.pascal.types import Types, first_index, scalar_name
from mica.tree import nodes
from mica.tree.nodes import COMPARISONS, Conversion, Expression, Function, Number, Operator
from mica.tree.operators import DIVISIONS, SHIFTS
from mica.tree.types import BOOLEAN, FLOAT64, INT64, UINT64, Array, Scalar

_ARITHMETIC_SHIFTS = {8: "SarShortint", 16: "SarSmallint", 32: "SarLongint", 64: "SarInt64"}


def number(value: Number, type: Scalar) -> str:
    """Prints a value without a cast, as a constant's definition or a `case` label needs it."""
    if type is BOOLEAN:
        return "true" if value else "false"
    if type is not FLOAT64:
        return "low(int64)" if value == INT64.low else str(int(value))
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "NegInfinity"
    # The digits are rounded to extended precision first, which is harmless unless they are near a tie.
    shortest = repr(float(value))
    return shortest if abs(Fraction(shortest) - Fraction(value)) <= math.ulp(value) / 5 else f"{value:.19e}"


def literal(value: Number, type: Scalar) -> Code:
    text = number(value, type)
    if type in (FLOAT64, UINT64):
        return cast(Code(text), type)
    return Code(text, Binding.LOOSE if text.startswith("-") else Binding.ATOM)


def cast(code: Code, type: Scalar) -> Code:
    return Code(f"{scalar_name(type)}({code.text})")


class ExpressionPrinter:
    def __init__(self, names: Names, types: Types) -> None:
        self.names, self.types = names, types
        self._constants = Constants()

    def converted(self, node: Expression) -> str:
        """Prints the node for a place where Pascal converts it to its type anyway, such as an assignment."""
        if (value := self._constants.value(node)) is not None and node.type is not FLOAT64:
            return number(value, scalar_type(node))
        if isinstance(node, nodes.Convert) and node.style is Conversion.IMPLICIT and node.type.is_integer:
            node = node.operand
        return self.code(node).text

    def code(self, node: Expression) -> Code:
        if (value := self._constants.value(node)) is not None:
            return literal(value, scalar_type(node))
        match node:
            case nodes.Name():
                return Code(self.names[node.variable])
            case nodes.Member():
                return Code(f"{self.code(node.base).text}.{self.types.field(node)}")
            case nodes.Index():
                return self._element(node)
            case nodes.Call():
                arguments = [self.converted(argument) for argument in node.arguments]
                return Code(f"{self.names[node.routine]}({', '.join(arguments)})")
            case nodes.Convert() if node.operand.type is node.type:
                return self.code(node.operand)
            case nodes.Convert():
                return cast(self.code(node.operand), node.type)
            case nodes.Unary():
                return self._unary(node)
            case nodes.Binary():
                return self._binary(node)
            case nodes.Literal():
                return literal(node.value, node.type)
            case nodes.Intrinsic():
                raise AssertionError("the lowering leaves none")
            case _:
                assert_never(node)

    def _element(self, node: nodes.Index) -> Code:
        array, base = node.base.type, self.code(node.base).text
        assert isinstance(array, Array)
        shift = array.low - first_index(array)
        if (value := self._constants.value(node.index)) is not None:
            return Code(f"{base}[{value - shift}]")
        index = self.code(node.index)
        if shift:
            index = _infix(index, "-", literal(shift, INT64 if shift <= INT64.high else UINT64))
        return Code(f"{base}[{index.text}]")

    def exactly_typed(self, node: Expression) -> Code:
        """Prints the node in exactly its own type, for an operation that depends on its operand's width."""
        code = self.code(node)
        return code if isinstance(node, nodes.Place | nodes.Call) else cast(code, scalar_type(node))

    def _unary(self, node: nodes.Unary) -> Code:
        if node.function is Function.NOT and node.type is not BOOLEAN:
            return cast(Code(f"not {self.exactly_typed(node.operand).text}"), node.type)
        operand = self.code(node.operand)
        match node.function:
            case Function.NOT:
                return Code(f"not {operand.at(Binding.ATOM)}", Binding.PRODUCT)
            case Function.NEGATE:
                negated = Code(f"-{operand.at(Binding.ATOM)}", Binding.LOOSE)
                return cast(negated, UINT64) if node.type is UINT64 else negated
        return Code(f"{node.function}({operand.text})")

    def _binary(self, node: nodes.Binary) -> Code:
        operator, type = node.operator, node.type
        if operator not in SHIFTS:
            code = _infix(self.code(node.left), operator.rstrip("%"), self.code(node.right))
            return cast(code, type) if operator.endswith("%") else code
        left, count = self.exactly_typed(node.left), self.code(node.right)
        if operator is Operator.SHR and type.signed:
            return Code(f"{_ARITHMETIC_SHIFTS[type.bits]}({left.text}, {count.text})")
        return cast(_infix(left, operator, count), type)


def _infix(left: Code, sign: str, right: Code) -> Code:
    if sign in COMPARISONS:
        return Code(f"{left.at(Binding.SUM)} {sign} {right.at(Binding.SUM)}", Binding.LOOSE)
    if sign.isalpha() and sign not in DIVISIONS:
        # Few readers know where these stand among the arithmetic operators.
        return Code(f"{left.at(Binding.ATOM)} {sign} {right.at(Binding.ATOM)}", Binding.LOOSE)
    return left_associative(left, sign, right, Binding.SUM if sign in ("+", "-") else Binding.PRODUCT)
