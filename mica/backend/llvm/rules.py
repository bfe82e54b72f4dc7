"""The LLVM IR of each opcode that is not a phi or a terminator. A rule returns the name of the result.

Nothing here can be poison or undefined: there is no `nsw` or `inbounds`, and whatever is only partly
defined in LLVM stands behind a check, or has its operand forced into range.
"""

from collections.abc import Callable

from mica.backend.llvm.writer import TYPES, Writer, float_text, integer_text, symbol
from mica.ir import opcodes
from mica.ir.model import Instruction, Literal, Slot, Value
from mica.ir.opcodes import Opcode
from mica.outcome import TrapKind
from mica.runtime.contract import TOKEN_FLOAT, TOKEN_INTEGER, trap_ending, type_bit
from mica.tree.types import BOOLEAN, FLOAT64, INT64, UINT8, VOID, Array, Scalar

_FLOAT_PREDICATES = {
    opcode: "une" if opcode is opcodes.NE else f"o{opcode}" for opcode in opcodes.COMPARISONS
}
_ORDERINGS = {
    **dict.fromkeys((opcodes.LOAD, opcodes.STORE), ("", "")),
    **dict.fromkeys((opcodes.VOLATILE_LOAD, opcodes.VOLATILE_STORE), ("volatile ", "")),
    **dict.fromkeys((opcodes.ATOMIC_LOAD, opcodes.ATOMIC_STORE), ("atomic ", " seq_cst")),
}


def _binary(writer: Writer, instruction: Instruction, name: str) -> str:
    left, right = instruction.operands
    return writer.compute(f"{name} {TYPES[left.type]} {writer.name(left)}, {writer.name(right)}")


def _with_overflow(writer: Writer, instruction: Instruction, name: str, left: str, right: str) -> str:
    type = TYPES[instruction.type]
    pair, sign = f"{{{type}, i1}}", "s" if instruction.type.signed else "u"
    both = writer.intrinsic(pair, f"{sign}{name}.with.overflow.{type}", type, left, right)
    result = writer.compute(f"extractvalue {pair} {both}, 0")
    writer.trap_if(writer.compute(f"extractvalue {pair} {both}, 1"), TrapKind.OVERFLOW, instruction)
    return result


def _arithmetic(writer: Writer, instruction: Instruction) -> str:
    name = instruction.opcode.name
    if instruction.checked:
        left, right = instruction.operands
        return _with_overflow(writer, instruction, name, writer.name(left), writer.name(right))
    return _binary(writer, instruction, "f" + name if instruction.type is FLOAT64 else name)


def _same_name(writer: Writer, instruction: Instruction) -> str:
    return _binary(writer, instruction, instruction.opcode.name)


def _negate(writer: Writer, instruction: Instruction) -> str:
    value = writer.name(instruction.operands[0])
    if instruction.type is FLOAT64:
        return writer.compute(f"fneg double {value}")
    if instruction.checked:
        return _with_overflow(writer, instruction, "sub", "0", value)
    return writer.compute(f"sub {TYPES[instruction.type]} 0, {value}")


def _absolute(writer: Writer, instruction: Instruction) -> str:
    value, type = writer.name(instruction.operands[0]), TYPES[instruction.type]
    if instruction.type is FLOAT64:
        return writer.intrinsic("double", "fabs.f64", "double", value)
    if not instruction.type.signed:
        return value
    negated = _negate(writer, instruction)
    negative = writer.compute(f"icmp slt {type} {value}, 0")
    return writer.compute(f"select i1 {negative}, {type} {negated}, {type} {value}")


def _division(writer: Writer, instruction: Instruction) -> str:
    left, right = instruction.operands
    dividend, divisor, type = writer.name(left), writer.name(right), TYPES[left.type]
    known = right.value if isinstance(right, Literal) else None
    is_quotient = instruction.opcode is opcodes.DIV
    if instruction.checked and not known:
        writer.trap_if(writer.compute(f"icmp eq {type} {divisor}, 0"), TrapKind.DIVIDE, instruction)
    if left.type.signed and known in (None, -1) and (instruction.checked or not is_quotient):
        minus_one = writer.compute(f"icmp eq {type} {divisor}, -1")
        if is_quotient:
            lowest = writer.compute(f"icmp eq {type} {dividend}, {left.type.low}")
            writer.trap_if(writer.compute(f"and i1 {minus_one}, {lowest}"), TrapKind.OVERFLOW, instruction)
        else:  # `srem MIN, -1` is undefined, and the remainders by 1 and by -1 are the same.
            divisor = writer.compute(f"select i1 {minus_one}, {type} 1, {type} {divisor}")
    name = ("s" if left.type.signed else "u") + ("div" if is_quotient else "rem")
    return writer.compute(f"{name} {type} {dividend}, {divisor}")


def _not(writer: Writer, instruction: Instruction) -> str:
    ones = "true" if instruction.type is BOOLEAN else "-1"
    return writer.compute(f"xor {TYPES[instruction.type]} {writer.name(instruction.operands[0])}, {ones}")


def _shift(writer: Writer, instruction: Instruction) -> str:
    (value, amount), type = instruction.operands, instruction.type
    writer.check_range(instruction, amount, 0, type.bits - 1, TrapKind.RANGE)
    if isinstance(amount, Literal):
        count = str(int(amount.value) % type.bits)
    else:
        count = writer.resized(amount, type)
        if not instruction.checked:
            count = writer.compute(f"and {TYPES[type]} {count}, {type.bits - 1}")
    name = "shl" if instruction.opcode is opcodes.SHL else "ashr" if type.signed else "lshr"
    return writer.compute(f"{name} {TYPES[type]} {writer.name(value)}, {count}")


def _square_root(writer: Writer, instruction: Instruction) -> str:
    return writer.intrinsic("double", "sqrt.f64", "double", writer.name(instruction.operands[0]))


def _comparison(writer: Writer, instruction: Instruction) -> str:
    opcode, type = instruction.opcode, instruction.operands[0].type
    if type is FLOAT64:
        return _binary(writer, instruction, f"fcmp {_FLOAT_PREDICATES[opcode]}")
    sign = "" if opcode.commutative else "s" if type.signed else "u"
    return _binary(writer, instruction, f"icmp {sign}{opcode.name}")


def _convert(writer: Writer, instruction: Instruction) -> str:
    value, type = instruction.operands[0], instruction.type
    writer.check_range(instruction, value, type.low, type.high, TrapKind.RANGE)
    return writer.resized(value, type)


def _to_float(writer: Writer, instruction: Instruction) -> str:
    value = instruction.operands[0]
    if INT64.holds(value.type):
        return writer.compute(f"sitofp i64 {writer.resized(value, INT64)} to double")
    return writer.compute(f"uitofp i64 {writer.name(value)} to double")


def _to_integer(writer: Writer, instruction: Instruction) -> str:
    """Floats near the ends of the range are whole numbers, so rounding cannot change whether one fits."""
    value = writer.name(instruction.operands[0])
    below = writer.compute(f"fcmp ult double {value}, {float_text(INT64.low)}")
    above = writer.compute(f"fcmp oge double {value}, {float_text(-INT64.low)}")
    writer.trap_if(writer.compute(f"or i1 {below}, {above}"), TrapKind.RANGE, instruction)
    if instruction.opcode is opcodes.ROUND:
        return writer.intrinsic("i64", "lrint.i64.f64", "double", value)
    return writer.compute(f"fptosi double {value} to i64")


def _constant(writer: Writer, instruction: Instruction) -> str:
    return writer.name(instruction.operands[0])


def _displaced(writer: Writer, address: str, distance: int) -> str:
    if not distance:
        return address
    offset = integer_text(distance % (1 << 64), INT64)
    if address.startswith("%"):
        return writer.compute(f"getelementptr i8, ptr {address}, i64 {offset}")
    return f"getelementptr (i8, ptr {address}, i64 {offset})"


def _element(writer: Writer, instruction: Instruction) -> str:
    array: Array = instruction.detail
    base, index = instruction.operands
    size = array.element.size
    if isinstance(index, Literal):
        return _displaced(writer, writer.name(base), (int(index.value) - array.low) * size)
    origin = _displaced(writer, writer.name(base), -array.low * size)
    return writer.compute(f"getelementptr [{size} x i8], ptr {origin}, i64 {writer.resized(index, INT64)}")


def _field(writer: Writer, instruction: Instruction) -> str:
    return _displaced(writer, writer.name(instruction.operands[0]), instruction.detail.offset)


def _bounds(writer: Writer, instruction: Instruction) -> None:
    array: Array = instruction.detail
    writer.check_range(instruction, instruction.operands[0], array.low, array.high, TrapKind.BOUNDS)


def _load(writer: Writer, instruction: Instruction) -> str:
    type, (kind, ordering) = instruction.type, _ORDERINGS[instruction.opcode]
    stored, address = "i8" if type is BOOLEAN else TYPES[type], writer.name(instruction.operands[0])
    value = writer.compute(f"load {kind}{stored}, ptr {address}{ordering}, align {type.size}")
    return writer.compute(f"trunc i8 {value} to i1") if type is BOOLEAN else value


def _store(writer: Writer, instruction: Instruction) -> None:
    (address, value), (kind, ordering) = instruction.operands, _ORDERINGS[instruction.opcode]
    type = value.type
    stored = (
        f"i8 {writer.resized(value, UINT8)}" if type is BOOLEAN else f"{TYPES[type]} {writer.name(value)}"
    )
    writer.do(f"store {kind}{stored}, ptr {writer.name(address)}{ordering}, align {type.size}")


def _copy(writer: Writer, instruction: Instruction) -> None:
    target, source = map(writer.name, instruction.operands)
    writer.context.declarations["declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)"] = None
    size = instruction.detail.size
    writer.do(f"call void @llvm.memcpy.p0.p0.i64(ptr {target}, ptr {source}, i64 {size}, i1 false)")


def _record(writer: Writer, tag: int, value: Value) -> None:
    if value.type is FLOAT64:
        writer.do(f"call void @mica.record_float(i32 {tag}, double {writer.name(value)})")
    else:
        writer.do(f"call void @mica.record(i32 {tag}, i64 {writer.resized(value, INT64)})")


def _access_tag(writer: Writer, instruction: Instruction, type: Scalar, is_write: bool) -> int:
    slot = instruction.operands[0]
    assert isinstance(slot, Slot)
    return writer.context.events.access(slot.name, type, is_write)


def _ordered_load(writer: Writer, instruction: Instruction) -> None:
    writer.names[instruction] = _load(writer, instruction)
    _record(writer, _access_tag(writer, instruction, instruction.type, is_write=False), instruction)


def _ordered_store(writer: Writer, instruction: Instruction) -> None:
    value = instruction.operands[1]
    _store(writer, instruction)
    _record(writer, _access_tag(writer, instruction, value.type, is_write=True), value)


def _call(writer: Writer, instruction: Instruction) -> str | None:
    arguments = "".join([f", {TYPES[value.type]} {writer.name(value)}" for value in instruction.operands])
    callee = symbol("@routine.", instruction.detail.name)
    text = f"call {TYPES[instruction.type]} {callee}(i32 %deeper{arguments})"
    if instruction.type is not VOID:
        return writer.compute(text)
    writer.do(text)
    return None


def _read(writer: Writer, instruction: Instruction) -> str:
    """The low bytes of an integer come first, so one of any width is at the same place in the token."""
    type, ending = instruction.type, trap_ending(TrapKind.RANGE, instruction.line)
    token = writer.compute(f"call ptr @mica.next_token(i64 {type_bit(type)}, i32 {ending})")
    place = _displaced(writer, token, TOKEN_FLOAT if type is FLOAT64 else TOKEN_INTEGER)
    return writer.compute(f"load {TYPES[type]}, ptr {place}")


def _random(writer: Writer, instruction: Instruction) -> str:
    bound = instruction.operands[0]
    writer.check_range(instruction, bound, 1, INT64.high, TrapKind.RANGE)
    return writer.compute(f"call i64 @mica.random(i64 {writer.name(bound)})")


def _write(writer: Writer, instruction: Instruction) -> None:
    value = instruction.operands[0]
    _record(writer, writer.context.events.value(value.type), value)


def _write_text(writer: Writer, instruction: Instruction) -> None:
    if instruction.detail:
        writer.do(f"call void @mica.record(i32 {writer.context.events.text(instruction.detail)}, i64 0)")


RULES: dict[Opcode, Callable[[Writer, Instruction], str | None]] = {
    **dict.fromkeys((opcodes.ADD, opcodes.SUB, opcodes.MUL), _arithmetic),
    **dict.fromkeys((opcodes.DIV, opcodes.MOD), _division),
    **dict.fromkeys((opcodes.AND, opcodes.OR, opcodes.XOR, opcodes.FDIV), _same_name),
    **dict.fromkeys((opcodes.SHL, opcodes.SHR), _shift),
    **dict.fromkeys(opcodes.COMPARISONS, _comparison),
    **dict.fromkeys((opcodes.TRUNC, opcodes.ROUND), _to_integer),
    **dict.fromkeys((opcodes.VOLATILE_LOAD, opcodes.ATOMIC_LOAD), _ordered_load),
    **dict.fromkeys((opcodes.VOLATILE_STORE, opcodes.ATOMIC_STORE), _ordered_store),
    opcodes.NEG: _negate,
    opcodes.ABS: _absolute,
    opcodes.NOT: _not,
    opcodes.SQRT: _square_root,
    opcodes.CONVERT: _convert,
    opcodes.TO_FLOAT: _to_float,
    opcodes.CONSTANT: _constant,
    opcodes.ELEMENT: _element,
    opcodes.FIELD: _field,
    opcodes.BOUNDS: _bounds,
    opcodes.LOAD: _load,
    opcodes.STORE: _store,
    opcodes.COPY: _copy,
    opcodes.CALL: _call,
    opcodes.READ: _read,
    opcodes.RANDOM: _random,
    opcodes.WRITE: _write,
    opcodes.WRITE_TEXT: _write_text,
}
