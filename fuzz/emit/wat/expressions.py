"""Prints expressions as folded instructions."""

from collections.abc import Hashable, Mapping

from fuzz.edit.build import scalar_type
from fuzz.emit.flat import FLOAT_BITS
from fuzz.emit.wat import lanes
from fuzz.emit.wat.intrinsics import IntrinsicPrinter
from fuzz.emit.wat.memory import Region, Statics
from fuzz.emit.wat.values import constant, converted, is_value, loaded, narrowed, value_type
from mica.tree import nodes, walk
from mica.tree.nodes import (
    Conversion,
    Expression,
    Function,
    Literal,
    Operation,
    Operator,
    Place,
    Storage,
    Variable,
)
from mica.tree.operators import DIVISIONS, WRAPPING
from mica.tree.types import BOOLEAN, FLOAT64, INT32, Type

_WRAPPING = (*WRAPPING, Operator.SHL)
_ON_FLOATS = {Function.NEGATE: "neg", Function.ABS: "abs", Function.SQRT: "sqrt"}
TRUNCATIONS = (Function.TRUNC, Function.ROUND)
_LARGEST_EAGER = 8


def is_harmless(node: Expression) -> bool:
    """Whether it is short, and may be evaluated where Mica would skip it. That gives code with no branch."""
    for count, part in enumerate(walk.expressions([node])):
        divides = isinstance(part, nodes.Binary) and part.operator in DIVISIONS
        truncates = isinstance(part, nodes.Unary) and part.function in TRUNCATIONS
        loads = isinstance(part, nodes.Intrinsic) and part.operation is Operation.LOAD
        calls_or_indexes = isinstance(part, nodes.Call | nodes.Index)
        if count == _LARGEST_EAGER or divides or truncates or loads or calls_or_indexes:
            return False
    return True


class ExpressionPrinter(IntrinsicPrinter):
    def __init__(self, names: Mapping[Hashable, str], statics: Statics, frame: Region) -> None:
        super().__init__()
        self.names, self.statics, self.frame = names, statics, frame

    def scratch_local(self, type: Type) -> str:
        self.scratch[f"scratch.{value_type(type)}"] = value_type(type)
        return f"$scratch.{value_type(type)}"

    def register(self, place: Place) -> Variable | None:
        """The variable, if the place is a WebAssembly local or global. Any other place is in memory."""
        if not isinstance(place, nodes.Name) or place.variable.storage is Storage.VAR_PARAMETER:
            return None
        in_memory = place.variable in self.frame.offsets or place.variable in self.statics.offsets
        return None if in_memory else place.variable

    def is_lane_of_register(self, place: Place) -> bool:
        return isinstance(place, nodes.Index) and self.register(place.base) is not None

    def index(self, element: nodes.Index) -> str:
        return converted(self.code(element.index), scalar_type(element.index), INT32)

    def access(self, verb: str, variable: Variable) -> str:
        return f"{'global' if variable.storage is Storage.GLOBAL else 'local'}.{verb} ${self.names[variable]}"

    def locate(self, place: Place) -> tuple[str, int]:
        """The address, as a part that is computed, if any, and a constant."""
        if isinstance(place, nodes.Name):
            variable = place.variable
            if variable.storage is Storage.VAR_PARAMETER:
                return f"(local.get ${self.names[variable]})", 0
            if variable in self.frame.offsets:
                return "(local.get $frame)", self.frame.offsets[variable]
            return "", self.statics.offsets[variable]
        base, offset = self.locate(place.base)
        if isinstance(place, nodes.Member):
            return base, offset + place.field.offset
        if isinstance(place.index, Literal):
            return base, offset + int(place.index.value) * place.type.size
        step = self.index(place)
        if place.type.size != 1:
            step = f"(i32.mul {step} {constant(place.type.size)})"
        return f"(i32.add {base} {step})" if base else step, offset

    def address(self, place: Place) -> str:
        base, offset = self.locate(place)
        return f"(i32.add {base} {constant(offset)})" if base and offset else base or constant(offset)

    def offset_and_address(self, place: Place) -> tuple[str, str]:
        """The two parts of an access, since a lane's number stands between them. The first may be empty."""
        base, offset = self.locate(place)
        return (f"offset={offset} " if base and offset else ""), base or constant(offset)

    def memory_operand(self, place: Place) -> str:
        return "".join(self.offset_and_address(place))

    def code(self, node: Expression) -> str:
        match node:
            case Literal():
                return constant(node.value, node.type)
            case nodes.Binary():
                return self._binary(node)
            case nodes.Convert():
                source, wraps = scalar_type(node.operand), node.style is Conversion.CAST
                return converted(self.code(node.operand), source, node.type, wraps=wraps)
            case nodes.Unary():
                return self._unary(node)
            case nodes.Call():
                pairs = zip(node.routine.parameters, node.arguments, strict=True)
                arguments = [self._argument(parameter, argument) for parameter, argument in pairs]
                opcode = (
                    "i64.reinterpret_f64"
                    if node.routine is FLOAT_BITS
                    else f"call ${self.names[node.routine]}"
                )
                return f"({' '.join([opcode, *arguments])})"
            case nodes.Intrinsic():
                return self.intrinsic(node)
            case nodes.Index() if self.is_lane_of_register(node):
                if isinstance(node.index, Literal):
                    return lanes.extracted(self.code(node.base), int(node.index.value), scalar_type(node))
                return lanes.extracted_at(self.code(node.base), self.index(node), scalar_type(node))
        if variable := self.register(node):
            return f"({self.access('get', variable)})"
        return loaded(node.type, self.memory_operand(node))

    def _argument(self, parameter: Variable, argument: Expression) -> str:
        if parameter.storage is Storage.VAR_PARAMETER or not is_value(argument.type):
            assert isinstance(argument, Place)
            return self.address(argument)
        return self.code(argument)

    def _unary(self, node: nodes.Unary) -> str:
        operand, type, kind = self.code(node.operand), node.type, value_type(node.type)
        if type is FLOAT64:
            return f"(f64.{_ON_FLOATS[node.function]} {operand})"
        zero = constant(0, type)
        match node.function:
            case Function.NOT if type is BOOLEAN:
                return f"(i32.eqz {operand})"
            case Function.NOT:
                return f"({kind}.xor {operand} {constant(type.low + type.high, type)})"
            case Function.NEGATE:
                return f"({kind}.sub {zero} {operand})"
            case Function.ABS:
                local = self.scratch_local(type)
                negated, value = f"({kind}.sub {zero} (local.tee {local} {operand}))", f"(local.get {local})"
                return f"(select {negated} {value} ({kind}.lt_s {value} {zero}))"
            case Function.TRUNC:
                return f"(i64.trunc_f64_s {operand})"
            case Function.ROUND:
                return f"(i64.trunc_f64_s (f64.nearest {operand}))"
        assert node.function is Function.ORD
        return operand

    def _binary(self, node: nodes.Binary) -> str:
        operator, type = node.operator, scalar_type(node.left)
        left, right = self.code(node.left), converted(self.code(node.right), scalar_type(node.right), type)
        if node.short_circuits and not is_harmless(node.right):
            then, otherwise = (right, constant(0)) if operator is Operator.AND else (constant(1), right)
            return f"(if (result i32) {left} (then {then}) (else {otherwise}))"
        text = f"({value_type(type)}.{lanes.opcode(operator, type)} {left} {right})"
        return narrowed(text, type) if operator in _WRAPPING else text
