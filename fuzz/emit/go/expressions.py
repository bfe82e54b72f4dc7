"""Prints types and expressions. Go promotes nothing and wraps at every width, as a flat program expects."""

import math
from collections.abc import Hashable, Mapping

from fuzz.edit.build import cast, scalar_type
from fuzz.emit.code import Binding, Code
from fuzz.emit.constants import Constants
from fuzz.emit.go import bits
from fuzz.emit.go.slices import Slices, length_of
from fuzz.emit.go.spelling import Spelling
from fuzz.emit.go.walks import Walks
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Function, Number, Operation, Operator, Storage, Variable
from mica.tree.operators import SHIFTS
from mica.tree.types import BOOLEAN, FLOAT64, INT32, Array, Record, Scalar, Type, with_sign

_SIGNS = {"div": "/", "mod": "%", "and": "&", "or": "|", "xor": "^", "=": "==", "<>": "!="}
_SIGNS |= {"shl": "<<", "shr": ">>", "+%": "+", "-%": "-", "*%": "*"}
_ON_BOOLEANS = {"&": "&&", "|": "||", "^": "!=", "==": "==", "!=": "!="}
_RESLICED = (
    "[{index}:][0]",
    "[:{length}][{index}]",
    "[{index}:{length}][0]",
    "[:{length}:{length}][{index}]",
)
"""Ways to index a slice that fail for the same indices as the plain one."""


class ExpressionPrinter:
    def __init__(self, names: Mapping[Hashable, str], needs: set[str], slices: Slices) -> None:
        """The printer adds to `needs` each helper and package that it names."""
        self.names, self.needs, self.slices = names, needs, slices
        self.read: set[Variable] = set()
        self._constants = Constants()
        self.walks = Walks(slices, self._constants)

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
                if self.slices.is_parameter(node.variable):
                    name = f"(*{self.type(node.type)})({name})"
                return Code(f"*{name}", Binding.PREFIX) if is_pointer(node.variable) else Code(name)
            case nodes.Index():
                return self._element(node)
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
            case nodes.Intrinsic():
                return self._intrinsic(node)
        assert isinstance(node, nodes.Binary)
        return self._binary(node)

    def _base(self, place: nodes.Place) -> str:
        """An array or a record needs no `*`, since Go follows such a pointer by itself."""
        return self.code(place).text.removeprefix("*")

    def _element(self, node: nodes.Index) -> Code:
        chosen, name = self.slices.chosen, walk.root_variable(node).name
        array, number = self.slices.array(node.base), self._constants.value(node.index)
        base = self.slices.name(array) if array else self._base(node.base)
        index = str(self.walks.linear(node.index) or self.code(node.index).text)
        if array and number == length_of(array) - 1 and chosen.picks(Spelling.LENGTHS, name):
            index = self.slices.by_length(array, length_of(array) - 1)
        site = name, type(node.index).__name__
        # With a bracket in the index, the counter of bounds checks would take the slicing for an index.
        if "[" not in index and chosen.picks(Spelling.RESLICING, *site):
            style = chosen.style(Spelling.RESLICING, len(_RESLICED), *site)
            assert isinstance(node.base.type, Array)
            return Code(base + _RESLICED[style].format(index=index, length=node.base.type.length))
        return Code(f"{base}[{index}]")

    def _argument(self, parameter: Variable, argument: Expression) -> str:
        if self.slices.is_parameter(parameter):
            assert isinstance(argument, nodes.Place)
            array = self.slices.array(argument)
            return self.slices.name(array) if array else f"{self._base(argument)}[:]"
        text = self.code(argument).text
        if not is_pointer(parameter):
            return text
        return text[1:] if text.startswith("*") else f"&{text}"

    def _intrinsic(self, node: nodes.Intrinsic) -> Code:
        operation, type = node.operation, scalar_type(node)
        if operation not in bits.IN_PACKAGE:
            texts = ", ".join(self.code(each).text for each in node.arguments)
            # Go's own `min` of constants is a constant, which must not wrap or divide by zero later.
            varies = any(self._constants.value(each) is None for each in node.arguments)
            is_built_in = operation in (Operation.MIN, Operation.MAX) and varies
            if is_built_in and self.slices.chosen.picks(Spelling.BUILT_IN_MIN, type):
                return Code(f"{operation}({texts})")
            return self.call(bits.helper_name(operation, type), texts)
        value, *counts = node.arguments
        arguments = [self.code(cast(value, with_sign(type, False))).text]
        for count in counts:
            known = self._constants.value(count)
            text = f"int({self.code(count).text})" if known is None else str(known % type.bits)
            arguments.append("-" * (operation is Operation.ROTR) + text)
        call = self.call(f"bits.{bits.IN_PACKAGE[operation]}{type.bits}", ", ".join(arguments))
        return Code(f"{type}({call.text})")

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

    def _operands(self, node: nodes.Binary) -> tuple[Code, Code]:
        if node.operator in SHIFTS:
            return self.typed(node.left), self.code(node.right)
        if by_length := self._against_length(node, node.left, node.right):
            return by_length
        if node.type is BOOLEAN and (by_length := self._against_length(node, node.right, node.left)):
            return by_length[1], by_length[0]
        return self.code(node.left), self.code(node.right)

    def _against_length(
        self, node: nodes.Binary, operand: Expression, limit: Expression
    ) -> tuple[Code, Code] | None:
        """Prints the limit with `len`, if it tests or reduces an index and is near its slice's length."""
        type, number = scalar_type(operand), self._constants.value(limit)
        limits = node.type is BOOLEAN or node.operator in (Operator.MOD, Operator.AND)
        if not (limits and type.is_integer and isinstance(number, int)):
            return None
        if not (array := self.slices.bounded_by(operand, number)):
            return None
        length = self.slices.by_length(array, number)
        if node.type is BOOLEAN and INT32.holds(type):
            position = self.walks.linear(operand) or f"int({self.code(operand).text})"
            return Code(str(position), Binding.SUM), Code(length, Binding.SUM)
        return self.code(operand), Code(f"{type}({length})")

    def _binary(self, node: nodes.Binary) -> Code:
        sign = _SIGNS.get(node.operator, node.operator.value)
        left, right = self._operands(node)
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
