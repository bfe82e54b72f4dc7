"""Prints the bit built-ins and the operations on vectors in GNU C.

A signed lane must not overflow, so an operation that may wrap is made in unsigned lanes. The result stays
unsigned until an operation needs its sign, which saves most casts.
"""

from abc import abstractmethod
from typing import NamedTuple

from fuzz.emit.c.arithmetic import SIGNS, Value, infix
from fuzz.emit.c.places import PlacePrinter, address
from fuzz.emit.c.vector_types import Operand, type_name, unaligned_name, unsigned
from fuzz.emit.code import Binding, Code
from mica.reference.arithmetic import EXACT, wrap
from mica.semantics.intrinsic_rules import constant_lanes
from mica.tree import nodes, walk
from mica.tree.intrinsics import Form, Operation
from mica.tree.nodes import Expression, Intrinsic, Number, Operator, Place
from mica.tree.types import FLOAT64, Array, Scalar, Vector, lane_of

_ARITHMETIC = (Operation.WRAPPING_ADD, Operation.WRAPPING_SUBTRACT, Operation.WRAPPING_MULTIPLY)
_WRAPPING = (*_ARITHMETIC, Operation.SHL)
_BITWISE = (Operation.AND, Operation.OR, Operation.XOR, Operation.NOT)
_LONGEST_LISTED_SPLAT = 4


class _Lanes(NamedTuple):
    code: Code
    type: Operand | None
    """Its C type, whose signedness may not be the node's. None for a comparison's, which has no name."""


def _type(node: Expression) -> Operand:
    assert isinstance(node.type, Scalar | Vector)
    return node.type


def _cast(lanes: _Lanes, type: Operand) -> Code:
    if lanes.type is type:
        return lanes.code
    return Code(f"({type_name(type)}){lanes.code.at(Binding.PREFIX)}", Binding.PREFIX)


def _is_mask(node: Expression) -> bool:
    """Whether each lane is sure to have all its bits or none."""
    if not isinstance(node, Intrinsic):
        return False
    return node.operation.form is Form.COMPARISON or (
        node.operation in _BITWISE and all(map(_is_mask, node.arguments))
    )


def _exact_range(node: Expression) -> tuple[int, int] | None:
    """Bounds on integer lanes that come of constants and widened lanes, and that cannot wrap on the way."""
    if lanes := constant_lanes(node):
        return int(min(lanes)), int(max(lanes))
    if not isinstance(node, Intrinsic):
        return None
    lane, source = lane_of(_type(node)), node.arguments[0].type
    if node.operation is Operation.CONVERT and isinstance(source, Vector) and source.element.is_integer:
        corners = [source.element.low, source.element.high]
    elif node.operation in _ARITHMETIC and (left := _exact_range(node.arguments[0])):
        right = _exact_range(node.arguments[1]) or (lane.low, lane.high)
        corners = [EXACT[Operator(node.operation)](one, other) for one in left for other in right]
    else:
        return None
    return (min(corners), max(corners)) if lane.low <= min(corners) and max(corners) <= lane.high else None


def _repeated_constant(node: Expression) -> Number | None:
    lanes = constant_lanes(node)
    return lanes[0] if lanes and len(set(map(repr, lanes))) == 1 else None


class IntrinsicPrinter(PlacePrinter):
    @abstractmethod
    def typed(self, node: Expression) -> Code:
        """A scalar in the type to which C promotes the node's."""

    @abstractmethod
    def converted(self, node: Expression) -> Code:
        """Prints the node for a place where C converts it to its type anyway."""

    def vector(self, node: Expression, type: Operand | None = None) -> Code:
        """Prints a vector in its own type, or in this one of the other signedness."""
        type = type or _type(node)
        if (lanes := constant_lanes(node)) is not None:
            return self._constant(lanes, type)
        return _cast(self._lanes(node), type)

    def scalar_intrinsic(self, node: Intrinsic) -> Value:
        assert isinstance(node.type, Scalar)
        if node.operation is Operation.LANE:
            code = Code(f"{self.vector(node.arguments[0]).at(Binding.ATOM)}[{node.numbers[0]}]")
        else:
            code = self._by_recipe(node)
        return self.arithmetic.of(code, node.type)

    def _operand(self, node: Expression) -> Code:
        return self.vector(node) if isinstance(node.type, Vector) else self.typed(node)

    def _by_recipe(self, node: Intrinsic) -> Code:
        operands, source = [self._operand(each) for each in node.arguments], _type(node.arguments[0])
        if node.operation is Operation.REINTERPRET:
            return self.plan.inlines.reinterpret(source, _type(node), operands[0])
        return self.plan.inlines.apply(node.operation, source, operands, node.numbers)

    def _lanes(self, node: Expression) -> _Lanes:
        type = node.type
        assert isinstance(type, Vector)
        if isinstance(node, Place):
            return _Lanes(self.place(node), type)
        assert isinstance(node, Intrinsic)
        operation, first = node.operation, node.arguments[0]
        match operation:
            case Operation.BUILD | Operation.SPLAT:
                return _Lanes(self._built(node, type), type)
            case Operation.CONVERT | Operation.REINTERPRET if _has_same_bits(_type(first), type):
                return self._lanes(first)
            case Operation.CONVERT:
                return _Lanes(_converted(self.vector(first), type), type)
            case Operation.SELECT:
                return _Lanes(self._select(node, type), type)
            case Operation.LOAD:
                return _Lanes(self._load(node, type), type)
            case Operation.NOT:
                lanes = self._lanes(first)
                return _Lanes(Code(f"~{lanes.code.at(Binding.PREFIX)}", Binding.PREFIX), lanes.type)
            case Operation.NEGATE:
                operand = self.vector(first, unsigned(type))
                return _Lanes(Code(f"-{operand.at(Binding.ATOM)}", Binding.PREFIX), unsigned(type))
        return self._infix(node) if operation.is_infix else _Lanes(self._by_recipe(node), type)

    def _infix(self, node: Intrinsic) -> _Lanes:
        """One operand may be written as a scalar, if it is a constant with equal lanes."""
        operation, type = node.operation, _type(node.arguments[0])
        parts = [None if constant_lanes(each) else self._lanes(each) for each in node.arguments]
        if operation in _WRAPPING:
            type = type if _exact_range(node) else unsigned(type)
        elif operation in _BITWISE:
            type = next((each.type for each in parts if each and each.type), type)
        codes = [
            _cast(part, type) if part else self.vector(each, type)
            for part, each in zip(parts, node.arguments, strict=True)
        ]
        for at in (1,) if operation in (Operation.SHL, Operation.SHR) else (1, 0):
            if (number := _repeated_constant(node.arguments[at])) is not None:
                codes[at] = self._number(number, type)
                break
        code = infix(codes[0], SIGNS.get(operation, operation.value), codes[1])
        return _Lanes(code, None if operation.form is Form.COMPARISON else type)

    def _number(self, number: Number, type: Operand) -> Code:
        lane = lane_of(type)
        return self.arithmetic.literal(number if lane is FLOAT64 else wrap(int(number), lane), lane).code

    def _constant(self, lanes: list[Number], type: Operand) -> Code:
        numbers = [self._number(each, type) for each in lanes]
        if len(set(numbers)) == 1 and len(numbers) > _LONGEST_LISTED_SPLAT and numbers[0].text != "0":
            return _splat(numbers[0], type)
        while len(numbers) > 1 and numbers[-1].text == "0":
            numbers.pop()
        return Code(f"({type_name(type)}){{{', '.join(each.text for each in numbers)}}}")

    def _built(self, node: Intrinsic, type: Vector) -> Code:
        if (lanes := constant_lanes(node)) is not None:
            return self._constant(lanes, type)
        if node.operation is Operation.BUILD:
            return Code(
                f"({type_name(type)}){{{', '.join(self.converted(each).text for each in node.arguments)}}}"
            )
        (scalar,) = node.arguments
        code = self.typed(scalar) if type.element is FLOAT64 else self.converted(scalar)
        # Compilers refuse a scalar whose type is wider than the lanes.
        if not (isinstance(scalar, nodes.Name) and self.slot(scalar) is None):
            code = _cast(_Lanes(code, None), type.element)
        return _splat(code, type)

    def _select(self, node: Intrinsic, type: Vector) -> Code:
        condition, *arms = node.arguments
        assert isinstance(condition.type, Vector)
        mask = self._lanes(condition)
        if not _is_mask(condition):
            mask = _Lanes(infix(mask.code, "!=", Code("0")), None)
        wanted = type.mask if type.element is FLOAT64 else type
        if condition.type.size != type.size:
            mask = _Lanes(_converted(_cast(mask, condition.type.mask), wanted), wanted)
        return self.plan.inlines.apply(node.operation, type, [_cast(mask, wanted), *map(self.vector, arms)])

    def _load(self, node: Intrinsic, type: Vector) -> Code:
        """It needs no `memcpy`, which freestanding C lacks."""
        array, index = node.arguments
        assert isinstance(array, Place) and isinstance(array.type, Array)
        start = address(self.element(array, index, -array.type.low))
        qualifier = "volatile" if walk.root_variable(array).ordering else "const"
        return Code(f"*({qualifier} {unaligned_name(type)} *){start}", Binding.PREFIX)


def _has_same_bits(source: Operand, result: Vector) -> bool:
    return unsigned(source) is unsigned(result)


def _converted(operand: Code, type: Vector) -> Code:
    return Code(f"__builtin_convertvector({operand.text}, {type_name(type)})")


def _splat(scalar: Code, type: Operand) -> Code:
    """Adding 0.0 to -0.0 would lose its sign, and subtracting 0.0 does not."""
    zeros = Code(f"({type_name(type)}){{0}}")
    return infix(scalar, "-", zeros) if lane_of(type) is FLOAT64 else infix(zeros, "+", scalar)
