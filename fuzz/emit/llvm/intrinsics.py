"""Prints the bit built-ins and the operations on vectors.

Each operation is told which of its lanes are used. With the spelling `unused-lanes` a shuffle passes on only
those that it picks, and the others may then be poison.
"""

from collections.abc import Collection, Sequence
from typing import TypeAlias

from fuzz.emit.llvm.flags import constant, is_not_negative
from fuzz.emit.llvm.integers import BY_SIGN, OPCODES, Rows
from fuzz.emit.llvm.places import PlacePrinter
from fuzz.emit.llvm.spelling import Spelling
from fuzz.emit.llvm.types import lane_count, literal, mangled, shaped, value_type, vector_constant
from mica.semantics.intrinsic_rules import constant_lanes
from mica.tree import nodes
from mica.tree.intrinsics import Form, Operation
from mica.tree.nodes import Expression, Intrinsic, Literal, Place
from mica.tree.types import FLOAT64, Scalar, Vector, lane_of

Used: TypeAlias = Collection[int]
"""The numbers of the lanes whose values matter. A scalar has the one lane 0."""

ON_FLOATS = {"+": "fadd", "-": "fsub", "*": "fmul", "/": "fdiv"}
ON_FLOATS |= {"=": "oeq", "<>": "une", "<": "olt", "<=": "ole", ">": "ogt", ">=": "oge"}
_NAMES = {"popcount": "ctpop", "clz": "ctlz", "ctz": "cttz", "rotl": "fshl", "rotr": "fshr"}
_LOGICAL = (Operation.AND, Operation.OR, Operation.XOR, Operation.NOT)


def _all_lanes(node: Expression) -> Used:
    return range(lane_count(node.type))


def _is_mask(node: Expression) -> bool:
    """Whether each lane is 0 or -1 by its making, so that it can be computed in `i1`."""
    if not isinstance(node, Intrinsic) or not lane_of(node.type).signed:
        return False
    keeps_masks = node.operation in (*_LOGICAL, Operation.CONVERT, Operation.SHUFFLE)
    return node.operation.form is Form.COMPARISON or (keeps_masks and all(map(_is_mask, node.arguments)))


class IntrinsicPrinter(PlacePrinter):
    def lanes(self, node: Expression, used: Used | None = None) -> str:
        """The value of a vector or a scalar, at the width of its type."""
        if not isinstance(node, Intrinsic):
            return self.exact(node)
        used = _all_lanes(node) if used is None else used
        if _is_mask(node):
            mask = f"{shaped(node.type, 'i1')} {self._mask(node, used)}"
            return self.function.define(f"sext {mask} to {value_type(node.type)}")
        if node.operation.form is Form.SPECIAL:
            return self._special(node, used)
        if node.operation.form is Form.REDUCTION:
            return self._reduction(node)
        if node.operation.is_infix:
            return self._infix(node, used)
        return self._function_of_lanes(node, used)

    def _typed(self, node: Expression, used: Used | None = None) -> str:
        return f"{value_type(node.type)} {self.lanes(node, used)}"

    def _rows(self, node: Intrinsic, used: Used) -> Rows:
        """The operands of each used lane in the runs. None if they are not known."""
        known = None if self.is_plain else self.plan.facts.arguments(node)
        if known is None or isinstance(node.arguments[0].type, Scalar):
            return known
        return {lanes for row in known for at, lanes in enumerate(zip(*row, strict=True)) if at in used}

    def _splat(self, node: Expression, number: int, bits: int) -> str:
        """A constant with the node's number of lanes."""
        text = constant(number, bits)
        is_vector = isinstance(node.type, Vector)
        return vector_constant(f"i{bits}", [text] * lane_count(node.type)) if is_vector else text

    def _infix(self, node: Intrinsic, used: Used) -> str:
        """A comparison gives lanes of `i1`."""
        operation, (first, second) = node.operation, node.arguments
        lane, rows = lane_of(first.type), self._rows(node, used)
        # A bad divisor is undefined behaviour even in a lane that is not used.
        is_division = operation in (Operation.DIV, Operation.MOD)
        operands = f"{self._typed(first, used)}, {self.lanes(second, None if is_division else used)}"
        is_comparison = operation.form is Form.COMPARISON
        if lane is FLOAT64:
            results = () if is_comparison or rows is None else self.seen(node) or ()
            numbers = None if rows is None else [each for row in (*rows, *results) for each in row]
            return self.on_floats(ON_FLOATS[operation], is_comparison, operands, numbers, node)
        if rows and operation in (Operation.SHL, Operation.SHR):
            rows = {(number, count % lane.bits) for number, count in rows}
        signs = self._rows(node, _all_lanes(node)) if is_division else rows
        opcode = OPCODES.get(operation) or BY_SIGN[operation][self._is_signed(node, signs)]
        if is_comparison:
            opcode, operands = "icmp", f"{opcode} {operands}"
        result = shaped(node.type, "i1") if is_comparison else value_type(node.type)
        return self.flagged(self.disjoint(opcode, rows, node), operands, result, lane.bits, rows, node)

    def _is_signed(self, node: Intrinsic, rows: Rows) -> bool:
        lane = lane_of(node.arguments[0].type)
        if rows and self.picks(Spelling.OTHER_SIGN, node):
            return lane.signed ^ all(is_not_negative(each, 0, lane.bits) for row in rows for each in row)
        return lane.signed

    def _function_of_lanes(self, node: Intrinsic, used: Used) -> str:
        operation, type, lane = node.operation, value_type(node.type), lane_of(node.type)
        operands, rows = [self.lanes(each, used) for each in node.arguments], self._rows(node, used)
        name, first, last = _NAMES.get(operation, str(operation)), operands[0], []
        match operation:
            case Operation.MULHI:
                return self._high_half(node, operands)
            case Operation.NOT:
                return self.function.define(f"xor {type} {first}, {self._splat(node, -1, lane.bits)}", "not")
            case Operation.NEGATE if lane is FLOAT64:
                return self.function.define(f"fneg {type} {first}")
            case Operation.NEGATE:
                pairs = None if rows is None else [(0, number) for (number,) in rows]
                return self.flagged("sub", f"{type} zeroinitializer, {first}", type, lane.bits, pairs, node)
            case Operation.ABS if lane is FLOAT64:
                name = "fabs"
            case Operation.ABS if not lane.signed:
                return first
            case Operation.BSWAP if lane.size == 1:
                return first
            case Operation.ABS | Operation.CLZ | Operation.CTZ:
                spelling, edge = (Spelling.NSW, lane.low) if name == "abs" else (Spelling.ZERO_POISON, 0)
                is_poison = rows is not None and (edge,) not in rows and self.picks(spelling, node)
                last = [f"i1 {constant(is_poison, 1)}"]
            case Operation.ROTL | Operation.ROTR:
                operands.insert(0, first)
            case Operation.MIN | Operation.MAX:
                name = "us"[self._is_signed(node, rows)] + name
            case Operation.ADDSAT | Operation.SUBSAT:
                name = f"{'us'[lane.signed]}{name[:3]}.sat"
        arguments = (f"{type} {each}" for each in operands)
        return self.intrinsic(type, f"{name}.{mangled(node.type)}", *arguments, *last)

    def _high_half(self, node: Intrinsic, operands: Sequence[str]) -> str:
        define, type, lane = self.function.define, value_type(node.type), lane_of(node.type)
        wide = shaped(node.type, f"i{2 * lane.bits}")
        left, right = (define(f"{'zs'[lane.signed]}ext {type} {each} to {wide}") for each in operands)
        product = self.checked("mul", f"{wide} {left}, {right}", lane.signed, node)
        high = define(f"lshr {wide} {product}, {self._splat(node, lane.bits, 2 * lane.bits)}")
        return define(f"trunc {wide} {high} to {type}")

    def _reduction(self, node: Intrinsic) -> str:
        (vector,), name = node.arguments, node.operation.removeprefix("reduce")
        type = value_type(node.type)
        if name in ("and", "or", "xor") and _is_mask(vector):
            mask = f"{shaped(vector.type, 'i1')} {self._mask(vector, _all_lanes(vector))}"
            bit = self.intrinsic("i1", f"vector.reduce.{name}.v{lane_count(vector.type)}i1", mask)
            return self.function.define(f"sext i1 {bit} to {type}")
        sign = "us"[lane_of(node.type).signed] if name in ("min", "max") else ""
        return self.intrinsic(type, f"vector.reduce.{sign}{name}.{mangled(vector.type)}", self._typed(vector))

    def _mask(self, node: Expression, used: Used) -> str:
        """Lanes of `i1` that say which of the vector's lanes are not zero."""
        define, type = self.function.define, shaped(node.type, "i1")
        if not _is_mask(node):
            return define(f"icmp ne {self._typed(node, used)}, zeroinitializer")
        assert isinstance(node, Intrinsic)
        if node.operation.form is Form.COMPARISON:
            return self._infix(node, used)
        if node.operation is Operation.SHUFFLE:
            return self._shuffle(node, used, of_masks=True)
        first, *others = (self._mask(each, used) for each in node.arguments)
        if node.operation is Operation.NOT:
            return define(f"xor {type} {first}, {self._splat(node, 1, 1)}", "not")
        return define(f"{node.operation} {type} {first}, {others[0]}") if others else first

    def _special(self, node: Intrinsic, used: Used) -> str:
        first, *others = node.arguments
        define, type = self.function.define, value_type(node.type)
        match node.operation:
            case Operation.BUILD | Operation.SPLAT:
                return self._built(node, used)
            case Operation.CONVERT:
                return self._converted(node, used)
            case Operation.REINTERPRET:
                return self._reinterpreted(node)
            case Operation.SHUFFLE:
                return self._shuffle(node, used, of_masks=False)
            case Operation.SELECT:
                mask = f"{shaped(node.type, 'i1')} {self._mask(first, used)}"
                return define(f"select {mask}, {', '.join(self._typed(each, used) for each in others)}")
            case Operation.LANE:
                picked = node.numbers if self.picks(Spelling.UNUSED_LANES, node) else None
                return define(f"extractelement {self._typed(first, picked)}, i64 {node.numbers[0]}", "lane")
        assert node.operation is Operation.LOAD and isinstance(first, Place)
        address = self.address(nodes.Index(lane_of(node.type), first, others[0]))
        return define(f"load {type}, ptr {address}, align {node.type.alignment}")

    def _built(self, node: Intrinsic, used: Used) -> str:
        define, type, lane = self.function.define, value_type(node.type), lane_of(node.type)
        if node.operation is Operation.SPLAT and not constant_lanes(node):
            one = define(f"insertelement {type} poison, {self.typed(node.arguments[0])}, i64 0", "insert")
            mask = f"{shaped(node.type, 'i32')} zeroinitializer"
            return define(f"shufflevector {type} {one}, {type} poison, {mask}", "splat")
        parts = list(enumerate(node.arguments * (lane_count(node.type) // len(node.arguments))))
        constants = [
            literal(each.value, lane) if isinstance(each, Literal) and at in used else "poison"
            for at, each in parts
        ]
        vector = vector_constant(value_type(lane), constants)
        for at, each in parts:
            if not isinstance(each, Literal):
                vector = define(f"insertelement {type} {vector}, {self.typed(each)}, i64 {at}", "insert")
        return vector

    def _converted(self, node: Intrinsic, used: Used) -> str:
        (operand,), type = node.arguments, value_type(node.type)
        old, new, text = lane_of(operand.type), lane_of(node.type), self.lanes(operand, used)
        if value_type(old) == value_type(new):
            return text
        rest = f"{value_type(operand.type)} {text} to {type}"
        if old is FLOAT64:
            return self.function.define(f"fpto{'us'[new.signed]}i {rest}")
        rows = self._rows(node, used)
        widening = ("uitofp", "sitofp") if new is FLOAT64 else ("zext", "sext")
        opcodes = ("trunc", "trunc") if new.bits < old.bits else widening
        seen = None if rows is None else {number for (number,) in rows}
        return self.flagged_cast(opcodes, rest, type, old.signed, (old.bits, new.bits), seen, node)

    def _reinterpreted(self, node: Intrinsic) -> str:
        """A big-endian `bitcast` puts lane 0 in the highest bits, so the narrow lanes are swapped for it."""
        (operand,), type = node.arguments, value_type(node.type)
        old, new, text = lane_of(operand.type).size, lane_of(node.type).size, self.lanes(operand)

        def swapped(vector: str, like: Expression, parts: int) -> str:
            if parts < 2 or not self.plan.is_big_endian:
                return vector
            order = [str(at ^ (parts - 1)) for at in _all_lanes(like)]
            return self._shuffled(value_type(like.type), vector, "poison", order)

        if old == new:
            return text
        cast = f"bitcast {value_type(operand.type)} {swapped(text, operand, new // old)} to {type}"
        return swapped(self.function.define(cast), node, old // new)

    def _shuffle(self, node: Intrinsic, used: Used, *, of_masks: bool) -> str:
        source = node.arguments[0].type
        length, operands = lane_count(source), []
        for start, each in zip((0, length), node.arguments, strict=True):
            picked = {node.numbers[at] - start for at in used} & {*range(length)}
            wanted = picked if self.picks(Spelling.UNUSED_LANES, node) else range(length)
            # An operand is computed even if no lane of it is used, since it may call a routine.
            text = self._mask(each, wanted) if of_masks else self.lanes(each, wanted)
            operands.append(text if wanted else "poison")
        order = [str(number) if at in used else "poison" for at, number in enumerate(node.numbers)]
        type = shaped(source, "i1") if of_masks else value_type(source)
        return self._shuffled(type, operands[0], operands[1], order)

    def _shuffled(self, type: str, first: str, second: str, order: Sequence[str]) -> str:
        mask = f"<{len(order)} x i32> {vector_constant('i32', order)}"
        return self.function.define(f"shufflevector {type} {first}, {type} {second}, {mask}", "shuffle")
