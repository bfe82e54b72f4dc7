"""Expressions and memory: the half of the interpreter that computes values."""

import math
import struct
from collections.abc import Callable
from typing import Any, TypeAlias

from mica.limits import deep_recursion
from mica.outcome import Access, TrapKind
from mica.reference import arithmetic
from mica.reference.arithmetic import EXACT, WRAPPING
from mica.reference.intrinsics import Lanes, compute
from mica.tree import nodes
from mica.tree.nodes import Expression, Function, Number, Operation, Operator
from mica.tree.types import BOOLEAN, FLOAT64, SCALARS, VECTORS, Array, Scalar, Vector

Address: TypeAlias = tuple[bytearray, int]
TrapSite: TypeAlias = Expression | nodes.Increment | nodes.Read


class _VectorCodec(struct.Struct):
    """Packs and unpacks a tuple of lanes as one value, so that a vector is loaded as a scalar is."""

    def pack(self, *values: Any) -> bytes:
        return super().pack(*values[0])

    def pack_into(self, buffer: Any, offset: int, *values: Any) -> None:
        super().pack_into(buffer, offset, *values[0])

    def unpack_from(self, buffer: Any, offset: int = 0) -> tuple[Lanes]:
        return (super().unpack_from(buffer, offset),)


_CODES = dict(zip(SCALARS, "bBhHiIqQdB", strict=True))
CODECS: dict[Any, struct.Struct] = {
    **{type: struct.Struct("<" + code) for type, code in _CODES.items()},
    **{type: _VectorCodec(f"<{type.length}{_CODES[type.element]}") for type in VECTORS.values()},
}
_DECIDED_BY = {Operator.AND: 0, Operator.OR: 1}
_SHIFTS = frozenset({Operator.SHL, Operator.SHR})


class Trapped(Exception):
    def __init__(self, kind: TrapKind, node: TrapSite) -> None:
        super().__init__(kind)
        self.kind = kind
        self.node = node


class Evaluator:
    def __init__(self) -> None:
        self.addresses: dict[nodes.Variable, Address] = {}
        """Where each variable is. A call rebinds its routine's variables, and restores them at its end."""
        self.accesses: list[Access] = []
        self.written = 0
        self.random_state = 0
        self.evaluators: dict[type, Callable[[Any], Any]] = {
            nodes.Literal: self._literal,
            nodes.Name: self._name,
            nodes.Index: self._part,
            nodes.Member: self._part,
            nodes.Unary: self._unary,
            nodes.Binary: self._binary,
            nodes.Convert: self._convert,
            nodes.Intrinsic: self._intrinsic,
        }

    def evaluate(self, node: Expression) -> Any:
        """The value of a scalar, or the tuple of a vector's lanes."""
        return self.evaluators[type(node)](node)

    def trap(self, kind: TrapKind, node: TrapSite) -> Any:
        """End the run. With a hook it may go on, and this returns the node's value or an index's address."""
        raise Trapped(kind, node)

    def locate(self, node: Any) -> Address:
        if type(node) is nodes.Name:
            return self.addresses[node.variable]
        memory, offset = self.locate(node.base)
        if type(node) is nodes.Member:
            return memory, offset + node.field.offset
        array = node.base.type
        index = self.evaluators[type(node.index)](node.index)
        if array.low <= index <= array.high:
            return memory, offset + (index - array.low) * node.type.size
        address: Address = self.trap(TrapKind.BOUNDS, node)
        return address

    def load(self, place: nodes.Place, address: Address) -> Any:
        value = CODECS[place.type].unpack_from(*address)[0]
        if type(place) is nodes.Name and place.variable.ordering:
            self._note_access(place.variable, False, value)
        return value

    def store(self, place: nodes.Place, address: Address, value: Number) -> None:
        CODECS[place.type].pack_into(address[0], address[1], value)
        if type(place) is nodes.Name and place.variable.ordering:
            self._note_access(place.variable, True, value)

    def copy_of(self, node: Expression) -> bytearray:
        """New memory that holds the value of an expression of any type."""
        if isinstance(node.type, Scalar | Vector):
            return bytearray(CODECS[node.type].pack(self.evaluators[type(node)](node)))
        memory, offset = self.locate(node)
        return memory[offset : offset + node.type.size]

    def _note_access(self, variable: nodes.Variable, is_write: bool, value: Number) -> None:
        # Only a report's test has a volatile vector, and nothing compares its accesses.
        if not isinstance(variable.type, Scalar):
            return
        shown = arithmetic.show(value, variable.type)
        self.accesses.append(Access(self.written, is_write, variable.name.lower(), shown))

    def _literal(self, node: nodes.Literal) -> Number:
        return node.value

    def _name(self, node: nodes.Name) -> Any:
        variable = node.variable
        memory, offset = self.addresses[variable]
        value = CODECS[node.type].unpack_from(memory, offset)[0]
        if variable.ordering:
            self._note_access(variable, False, value)
        return value

    def _part(self, node: nodes.Index | nodes.Member) -> Any:
        memory, offset = self.locate(node)
        return CODECS[node.type].unpack_from(memory, offset)[0]

    def _binary(self, node: nodes.Binary) -> Any:
        operator, result = node.operator, node.type
        left = self.evaluators[type(node.left)](node.left)
        if result is BOOLEAN and _DECIDED_BY.get(operator) == left:
            return left
        right = self.evaluators[type(node.right)](node.right)
        if not result.is_integer:
            return EXACT[operator](left, right)
        if operator in _SHIFTS and not 0 <= right < result.bits:
            return self.trap(TrapKind.RANGE, node)
        value = EXACT[operator](left, right)
        if type(value) is TrapKind:
            return self.trap(value, node)
        if result.low <= value <= result.high:
            return value
        if operator in WRAPPING:
            return arithmetic.wrap(value, result)
        return self.trap(TrapKind.OVERFLOW, node)

    def _intrinsic(self, node: nodes.Intrinsic) -> Any:
        if node.operation is not Operation.LOAD:
            return compute(node, [self.evaluators[type(each)](each) for each in node.arguments])
        base, subscript = node.arguments
        (memory, offset), index, array = self.locate(base), self.evaluate(subscript), base.type
        assert isinstance(array, Array)
        if not array.low <= index <= array.high - node.numbers[0] + 1:
            return self.trap(TrapKind.BOUNDS, node)
        return CODECS[node.type].unpack_from(memory, offset + (index - array.low) * array.element.size)[0]

    def _convert(self, node: nodes.Convert) -> Any:
        value = self.evaluators[type(node.operand)](node.operand)
        result = node.type
        if result is FLOAT64:
            return float(value)
        if result.low <= value <= result.high:
            return value
        if node.style is nodes.Conversion.CAST:
            return arithmetic.wrap(value, result)
        return self.trap(TrapKind.RANGE, node)

    def _unary(self, node: nodes.Unary) -> Any:
        value = self.evaluators[type(node.operand)](node.operand)
        result, misfit = node.type, TrapKind.OVERFLOW
        match node.function:
            case Function.NOT:
                return result.low + result.high - value
            case Function.NEGATE:
                value = -value
            case Function.ABS:
                value = abs(value)
            case Function.SQR:
                value = value * value
            case Function.SQRT:
                value = arithmetic.square_root(value)
            case Function.ODD:
                value = value % 2
            case Function.ORD:
                value = int(value)
            case Function.TRUNC | Function.ROUND:
                misfit = TrapKind.RANGE
                if not math.isfinite(value):
                    return self.trap(misfit, node)
                value = round(value) if node.function is Function.ROUND else math.trunc(value)
            case Function.RANDOM:
                if value <= 0:
                    return self.trap(TrapKind.RANGE, node)
                self.random_state, drawn = arithmetic.split_mix(self.random_state)
                value = drawn % value
        if result is FLOAT64 or result.low <= value <= result.high:
            return value
        return self.trap(misfit, node)


def evaluate_constant(expression: Expression) -> Number:
    """The value of an expression with no variable, call or `random` in it. Raises `Trapped`."""
    with deep_recursion():
        value: Number = Evaluator().evaluate(expression)
    return value if expression.type is FLOAT64 else int(value)
