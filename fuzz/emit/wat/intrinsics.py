"""Prints bit built-ins and operations on vectors. A whole tree of them stays on the operand stack."""

import re
from abc import ABC, abstractmethod

from fuzz.edit import build
from fuzz.emit.wat import lanes
from fuzz.emit.wat.bits import on_scalars
from fuzz.emit.wat.values import (
    VECTOR_BYTES,
    converted,
    layout,
    loaded,
    sign,
    value_type,
    vector_constant,
)
from mica.semantics.intrinsic_rules import constant_lanes
from mica.tree import nodes
from mica.tree.intrinsics import COUNTED, Form, Operation
from mica.tree.nodes import Expression, Intrinsic, Literal, Place
from mica.tree.types import INT32, Scalar, lane_of, with_sign

_OPERAND = re.compile(r"\{(\d)\}")
_REPEATABLE = re.compile(r"\((local\.get|\w+\.const) [^()]*\)")


def is_printed(node: Intrinsic) -> bool:
    """Whether WebAssembly has instructions for it. Its vectors must fit in a `v128`."""
    if node.operation is Operation.CONVERT:
        return lanes.conversion(lane_of(node.arguments[0].type), lane_of(node.type)) is not None
    return node.operation.form in (Form.SPECIAL, Form.REDUCTION) or _template(node) is not None


def _template(node: Intrinsic) -> tuple[str, list[Expression]] | None:
    """The template and the operands of an operation on scalars, or of one that works lane by lane."""
    operation, operands, lane = node.operation, node.arguments, lane_of(node.arguments[0].type)
    if isinstance(node.type, Scalar):
        template = on_scalars(operation, lane)
    elif operation in COUNTED and (count := _in_every_lane(operands[-1])):
        template, operands = lanes.by_one_count(operation, lane), [operands[0], build.cast(count, INT32)]
    else:
        template = lanes.on_lanes(operation, lane)
    return (template, operands) if template else None


def _in_every_lane(count: Expression) -> Expression | None:
    """The scalar that all lanes of a count hold. Flattening has masked the count of a shift."""
    match count:
        case Intrinsic(operation=Operation.SPLAT):
            return count.arguments[0]
        case Intrinsic(operation=Operation.BUILD) if len(set(constant_lanes(count) or ())) == 1:
            return count.arguments[0]
        case Intrinsic(operation=Operation.AND):
            left, right = map(_in_every_lane, count.arguments)
            return left and right and nodes.Binary(lane_of(count.type), nodes.Operator.AND, left, right)
    return None


def _is_comparison(node: Expression) -> bool:
    return isinstance(node, Intrinsic) and node.operation.form is Form.COMPARISON


class IntrinsicPrinter(ABC):
    def __init__(self) -> None:
        self.scratch: dict[str, str] = {}
        """The locals that the routine needs besides its variables, with their value types."""

    @abstractmethod
    def code(self, node: Expression) -> str: ...

    @abstractmethod
    def memory_operand(self, place: Place) -> str: ...

    def _filled(self, template: str, *operands: tuple[str, str]) -> str:
        """Each operand is a text and its value type. One that is repeated is kept in a new local."""
        texts = [text for text, _ in operands]

        def operand(found: re.Match[str]) -> str:
            text = texts[number := int(found[1])]
            if template.count(found[0]) == 1 or _REPEATABLE.fullmatch(text):
                return text
            name = f"kept.{len(self.scratch)}"
            self.scratch[name], texts[number] = operands[number][1], f"(local.get ${name})"
            return f"(local.tee ${name} {text})"

        return _OPERAND.sub(operand, template)

    def intrinsic(self, node: Intrinsic) -> str:
        if node.operation.form is Form.REDUCTION:
            return self._reduction(node)
        if node.operation.form is Form.SPECIAL:
            return self._special(node)
        found = _template(node)
        assert found, "the lowering leaves only what `is_printed` accepts"
        template, operands = found
        return self._filled(template, *((self.code(each), value_type(each.type)) for each in operands))

    def _reduction(self, node: Intrinsic) -> str:
        """Combines the upper half of the lanes with the lower, until one is left."""
        (vector,), lane = node.arguments, lane_of(node.type)
        text, joins = self.code(vector), node.operation.combines_with
        if _is_comparison(vector) and vector.type.size == VECTOR_BYTES:
            tests = {Operation.OR: "v128.any_true", Operation.AND: f"{layout(lane)}.all_true"}
            if joins in tests:
                return converted(f"(i32.sub (i32.const 0) ({tests[joins]} {text}))", INT32, lane)
            if joins is Operation.WRAPPING_ADD:
                count = f"(i32.popcnt ({layout(lane)}.bitmask {text}))"
                return converted(f"(i32.sub (i32.const 0) {count})", INT32, lane)
        template, half = lanes.on_lanes(joins, lane), vector.type.size // lane.size
        assert template
        while half := half // 2:
            upper = lanes.shuffled("{0}", "{0}", range(half, 2 * half), lane)
            text = self._filled(template.format("{0}", upper), (text, "v128"))
        return lanes.extracted(text, 0, lane)

    def _special(self, node: Intrinsic) -> str:
        first, lane = node.arguments[0], lane_of(node.type)
        match node.operation:
            case Operation.BUILD | Operation.SPLAT:
                return self._built(node)
            case Operation.LOAD:
                return loaded(node.type, self._first_loaded(node))
            case Operation.LANE:
                return lanes.extracted(self.code(first), node.numbers[0], lane)
            case Operation.SHUFFLE:
                length = first.type.size // lane.size
                gap = VECTOR_BYTES // lane.size - length
                numbers = (each + gap * (each >= length) for each in node.numbers)
                return lanes.shuffled(self.code(first), self.code(node.arguments[1]), numbers, lane)
            case Operation.SELECT:
                _, then, otherwise = node.arguments
                return f"(v128.bitselect {self.code(then)} {self.code(otherwise)} {self._mask(first, lane)})"
            case Operation.CONVERT:
                return self._converted(first, lane)
        assert node.operation is Operation.REINTERPRET
        if isinstance(node.type, Scalar):
            return lanes.extracted(self.code(first), 0, lane)
        if isinstance(first.type, Scalar):
            return f"({layout(first.type)}.splat {self.code(first)})"
        return self.code(first)

    def _built(self, node: Intrinsic) -> str:
        lane, values = lane_of(node.type), node.arguments
        if node.operation is Operation.SPLAT and not isinstance(values[0], Literal):
            return f"({layout(lane)}.splat {self.code(values[0])})"
        text = vector_constant([each.value if isinstance(each, Literal) else 0 for each in values], lane)
        for number, value in enumerate(values):
            if not isinstance(value, Literal):
                text = lanes.replaced(text, number, lane, self.code(value))
        return text

    def _first_loaded(self, load: Intrinsic) -> str:
        array, index = load.arguments
        assert isinstance(array, Place)
        return self.memory_operand(nodes.Index(lane_of(load.type), array, index))

    def _mask(self, mask: Expression, lane: Scalar) -> str:
        """Gives lanes of this width, with all bits set where the mask's lane is not 0."""
        own, text = with_sign(lane_of(mask.type), True), self.code(mask)
        if not _is_comparison(mask):
            text = f"({layout(own)}.ne {text} {vector_constant([0], own)})"
        return lanes.resized(text, own, with_sign(lane, True))

    def _converted(self, vector: Expression, target: Scalar) -> str:
        source = lane_of(vector.type)
        extends = target.is_integer and target.size == 2 * source.size and vector.type.size == 8
        if extends and isinstance(vector, Intrinsic) and vector.operation is Operation.LOAD:
            return f"(v128.load{source.bits}x{8 // source.size}{sign(source)} {self._first_loaded(vector)})"
        template = lanes.conversion(source, target)
        assert template
        return template.format(self.code(vector))
