"""The instructions on the lanes of a `v128`. In a template, `{0}` and `{1}` stand for the operands."""

from collections.abc import Iterable

from fuzz.emit.wat.values import VECTOR_BYTES, layout, sign, vector_constant
from mica.tree.intrinsics import Form, Operation
from mica.tree.types import FLOAT64, INT32, INT64, INTEGERS, UINT8, UINT32, UINT64, Scalar

OPCODES = {"+": "add", "-": "sub", "*": "mul", "+%": "add", "-%": "sub", "*%": "mul", "/": "div"}
OPCODES |= {"and": "and", "or": "or", "xor": "xor", "shl": "shl", "=": "eq", "<>": "ne"}
_BY_SIGN = {"div": "div", "mod": "rem", "shr": "shr", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_BY_SIGN |= {"min": "min", "max": "max", "addsat": "add_sat", "subsat": "sub_sat"}
_UNARY = {Operation.NEGATE: "neg", Operation.ABS: "abs", Operation.SQRT: "sqrt"}


def opcode(spelling: str, type: Scalar) -> str:
    """The name of a binary instruction after its dot, which is the same for scalars and for lanes."""
    return OPCODES.get(spelling) or _BY_SIGN[spelling] + sign(type)


def on_lanes(operation: Operation, lane: Scalar) -> str | None:
    """The template of an operation that works lane by lane, or None if it is left to the library."""
    prefix, operands = layout(lane), "{0} {1}"
    match operation:
        case Operation.AND | Operation.OR | Operation.XOR:
            prefix = "v128"
        case Operation.NOT:
            return "(v128.not {0})"
        case Operation.ABS if lane.is_integer and not lane.signed:
            return "{0}"
        case Operation.NEGATE | Operation.ABS | Operation.SQRT:
            return f"({prefix}.{_UNARY[operation]} {{0}})"
        case Operation.WRAPPING_MULTIPLY if lane.bits == 8:
            return _half_of_products(lane, 0)
        case Operation.MULHI if lane.bits < 64:
            return _half_of_products(lane, 1)
        case Operation.MIN | Operation.MAX if lane.bits == 64:
            order = Operation.LESS if operation is Operation.MIN else Operation.GREATER
            return f"(v128.bitselect {operands} {on_lanes(order, lane)})"
        case Operation.POPCOUNT if lane.bits < 64:
            return _ones(lane)
        case Operation.BSWAP:
            return shuffled("{0}", "{0}", (at ^ lane.size - 1 for at in range(VECTOR_BYTES)), UINT8)
        case _ if lane is UINT64 and operation.form is Form.COMPARISON and operation not in OPCODES:
            # Lanes of 64 bits are ordered only with a sign, so their top bits are flipped first.
            top, lane = vector_constant([INT64.low], INT64), INT64
            operands = f"(v128.xor {{0}} {top}) (v128.xor {{1}} {top})"
        case Operation.ADDSAT | Operation.SUBSAT if lane.bits > 16:
            return None
        case Operation.DIV | Operation.MOD | Operation.SHL | Operation.SHR:
            return None
        case _ if operation not in OPCODES and operation not in _BY_SIGN:
            return None
    return f"({prefix}.{opcode(operation, lane)} {operands})"


def by_one_count(operation: Operation, lane: Scalar) -> str | None:
    """The template of a shift or a rotation of all lanes by one count, which is an `i32`."""
    prefix = layout(lane)
    if operation in (Operation.SHL, Operation.SHR):
        return f"({prefix}.{opcode(operation, lane)} {{0}} {{1}})"
    if operation in (Operation.ROTL, Operation.ROTR):
        forth, back = ("shl", "shr_u") if operation is Operation.ROTL else ("shr_u", "shl")
        rest = "(i32.sub (i32.const 0) {1})"
        return f"(v128.or ({prefix}.{forth} {{0}} {{1}}) ({prefix}.{back} {{0}} {rest}))"
    return None


def conversion(source: Scalar, target: Scalar) -> str | None:
    """The template that converts the low lanes. Floats and integers of 64 bits have no instruction."""
    if source is FLOAT64 and target is not FLOAT64:
        whole = UINT32 if target is UINT32 else INT32
        text = f"(i32x4.trunc_sat_f64x2{sign(whole)}_zero {{0}})"
        return resized(text, whole, target) if target.bits < 64 else None
    if target is FLOAT64 and source is not FLOAT64:
        text = f"(f64x2.convert_low_i32x4{sign(source)} {resized('{0}', source, INT32)})"
        return text if source.bits < 64 else None
    return resized("{0}", source, target)


def resized(text: str, source: Scalar, target: Scalar) -> str:
    """Extends or cuts the low lanes, and evaluates the text once."""
    while source.size < target.size:
        text = f"({layout(wider(source))}.extend_low_{layout(source)}{sign(source)} {text})"
        source = wider(source)
    if source.size == target.size:
        return text
    nothing = vector_constant([0], source)
    if source.size == 2 * target.size and source.bits < 64 and not target.signed:
        # `narrow` saturates, so the upper halves are cleared first.
        low = f"(v128.and {text} {vector_constant([target.high], source)})"
        return f"({layout(target)}.narrow_{layout(source)}_u {low} {nothing})"
    return shuffled(text, nothing, range(0, VECTOR_BYTES // target.size, source.size // target.size), target)


def shuffled(first: str, second: str, numbers: Iterable[int], lane: Scalar) -> str:
    """The lanes of `second` are numbered after all of `first`'s. The picks repeat to fill a `v128`."""
    picks = [number * lane.size + at for number in numbers for at in range(lane.size)]
    return f"(i8x16.shuffle {' '.join(map(str, picks * (VECTOR_BYTES // len(picks))))} {first} {second})"


def extracted(text: str, number: int, lane: Scalar) -> str:
    return f"({layout(lane)}.extract_lane{sign(lane) if lane.bits < 32 else ''} {number} {text})"


def replaced(text: str, number: int, lane: Scalar, value: str) -> str:
    return f"({layout(lane)}.replace_lane {number} {text} {value})"


def extracted_at(text: str, index: str, lane: Scalar) -> str:
    """Reads the lane whose number is computed, by moving its bytes to the front."""
    first = f"(i8x16.splat (i32.mul {index} (i32.const {lane.size})))"
    picks = f"(i8x16.add {first} {vector_constant(range(lane.size), UINT8)})"
    return extracted(f"(i8x16.swizzle {text} {picks})", 0, lane)


def replaced_at(text: str, index: str, lane: Scalar, value: str) -> str:
    """Replaces the lane whose number is computed."""
    numbers = vector_constant([at // lane.size for at in range(VECTOR_BYTES)], UINT8)
    chosen = f"(i8x16.eq (i8x16.splat {index}) {numbers})"
    return f"(v128.bitselect ({layout(lane)}.splat {value}) {text} {chosen})"


def wider(lane: Scalar) -> Scalar:
    return next(each for each in INTEGERS if (each.size, each.signed) == (2 * lane.size, lane.signed))


def _half_of_products(lane: Scalar, half: int) -> str:
    """Multiplies into lanes of twice the width, and keeps the lower or the upper half of each."""
    low, high = (
        f"({layout(wider(lane))}.extmul_{part}_{layout(lane)}{sign(lane)} {{0}} {{1}})"
        for part in ("low", "high")
    )
    return shuffled(low, high, range(half, 2 * VECTOR_BYTES // lane.size, 2), lane)


def _ones(lane: Scalar) -> str:
    """Counts the ones of each byte, and adds up neighbours until they fill a lane."""
    text, counted = "(i8x16.popcnt {0})", UINT8
    while counted.size < lane.size:
        text = f"({layout(wider(counted))}.extadd_pairwise_{layout(counted)}_u {text})"
        counted = wider(counted)
    return text
