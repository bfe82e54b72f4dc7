"""Prints types and expressions. Go promotes nothing and wraps at every width, as a flat program expects."""

import math
from collections.abc import Hashable, Mapping

from fuzz.edit.build import scalar_type
from fuzz.emit.code import Binding, Code
from fuzz.emit.constants import Constants
from mica.tree import nodes
from mica.tree.nodes import Expression, Function, Number, Storage, Variable
from mica.tree.operators import SHIFTS
from mica.tree.types import BOOLEAN, FLOAT64, Array, Record, Scalar, Type

_SIGNS = {"div": "/", "mod": "%", "and": "&", "or": "|", "xor": "^", "=": "==", "<>": "!="}
_SIGNS |= {"shl": "<<", "shr": ">>", "+%": "+", "-%": "-", "*%": "*"}
_ON_BOOLEANS = {"&": "&&", "|": "||", "^": "!=", "==": "==", "!=": "!="}


class ExpressionPrinter:
    def __init__(self, names: Mapping[Hashable, str], needs: set[str]) -> None:
        """The printer adds to `needs` each helper and package that it names."""
        self.names, self.needs = names, needs
        self.read: set[Variable] = set()
        self._constants = Constants()

    def type(self, type: Type) -> str:
        if isinstance(type, Array):
            return f"[{type.length}]{self.type(type.element)}"
        return self.names[type] if isinstance(type, Record) else "bool" if type is BOOLEAN else type.name

    def call(self, function: str, argument: str) -> Code:
        self.needs.add(function.partition(".")[0])
        return Code(f"{function}({argument})")

    def number(self, value: Number, type: Scalar) -> Code:
        """Prints an untyped constant, or an expression for a value that no constant has, such as NaN."""
        if type is BOOLEAN:
            return Code("true" if value else "false")
        text = repr(float(value) if type is FLOAT64 else int(value))
        if math.isnan(value):
            return self.call("math.NaN", "")
        if math.isinf(value):
            return self.call("math.Inf", "1" if value > 0 else "-1")
        if text == "-0.0":
            return self.call("math.Copysign", "0, -1")
        return Code(text, Binding.PREFIX if value < 0 else Binding.ATOM)

    def typed(self, node: Expression) -> Code:
        """Prints the node with its type, for a place where Go would give a constant another."""
        code = self.code(node)
        return code if self._constants.value(node) is None else Code(f"{self.type(node.type)}({code.text})")

    def code(self, node: Expression) -> Code:
        # Go evaluates constants exactly, and refuses one that wraps, so they are evaluated here.
        if (value := self._constants.value(node)) is not None:
            return self.number(value, scalar_type(node))
        match node:
            case nodes.Name():
                self.read.add(node.variable)
                name = self.names[node.variable]
                return Code(f"*{name}", Binding.PREFIX) if is_pointer(node.variable) else Code(name)
            case nodes.Index():
                return Code(f"{self._base(node.base)}[{self.code(node.index).text}]")
            case nodes.Member():
                return Code(f"{self._base(node.base)}.{self.names[node.field]}")
            case nodes.Call():
                pairs = zip(node.routine.parameters, node.arguments, strict=True)
                arguments = [self._argument(parameter, argument) for parameter, argument in pairs]
                return Code(f"{self.names[node.routine]}({', '.join(arguments)})")
            case nodes.Convert():
                operand = self.code(node.operand)
                return operand if node.operand.type is node.type else Code(f"{node.type}({operand.text})")
            case nodes.Unary():
                return self._unary(node)
        assert isinstance(node, nodes.Binary)
        return self._binary(node)

    def _base(self, place: nodes.Place) -> str:
        """An array or a record needs no `*`, since Go follows such a pointer by itself."""
        return self.code(place).text.removeprefix("*")

    def _argument(self, parameter: Variable, argument: Expression) -> str:
        text = self.code(argument).text
        if not is_pointer(parameter):
            return text
        return text[1:] if text.startswith("*") else f"&{text}"

    def _unary(self, node: nodes.Unary) -> Code:
        operand = self.code(node.operand)
        match node.function:
            case Function.NEGATE | Function.NOT:
                sign = "-" if node.function is Function.NEGATE else "!" if node.type is BOOLEAN else "^"
                return Code(sign + operand.at(Binding.ATOM), Binding.PREFIX)
            case Function.ABS:
                return self.call("math.Abs" if node.type is FLOAT64 else f"abs{node.type.bits}", operand.text)
            case Function.SQRT:
                return self.call("math.Sqrt", operand.text)
            case Function.ORD:
                return self.call("ord", operand.text)
            case Function.ROUND:
                operand = self.call("math.RoundToEven", operand.text)
        return Code(f"int64({operand.text})")

    def _binary(self, node: nodes.Binary) -> Code:
        sign = _SIGNS.get(node.operator, node.operator.value)
        left = self.typed(node.left) if node.operator in SHIFTS else self.code(node.left)
        right = self.code(node.right)
        if node.left.type is BOOLEAN and sign in _ON_BOOLEANS:
            sign = _ON_BOOLEANS[sign]
        elif node.left.type is BOOLEAN:
            left, right = self.call("ord", left.text), self.call("ord", right.text)
        if sign in ("&&", "||"):
            chained = isinstance(node.left, nodes.Binary) and node.left.operator is node.operator
            first = left.text if chained else left.at(Binding.COMPARISON)
            return Code(f"{first} {sign} {right.at(Binding.COMPARISON)}", Binding.LOOSE)
        if node.type is BOOLEAN:
            return Code(f"{left.at(Binding.SUM)} {sign} {right.at(Binding.SUM)}", Binding.COMPARISON)
        text = f"{left.at(Binding.PREFIX)} {sign} {right.at(Binding.PREFIX)}"
        # Only an explicit conversion keeps Go from fusing a product with a sum. A quotient may become one.
        return Code(f"float64({text})") if node.type is FLOAT64 and sign in "*/" else Code(text, Binding.SUM)


def is_pointer(variable: Variable) -> bool:
    return variable.storage is Storage.VAR_PARAMETER
