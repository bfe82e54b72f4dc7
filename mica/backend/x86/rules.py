"""A selection rule for each opcode that is not a phi or a terminator.

A rule appends machine operations, and returns the operand that holds the instruction's value, if one does.
"""

from collections.abc import Callable

from mica.backend.x86.builder import Address, Builder
from mica.backend.x86.machine import Fixed, Operand, Operation, Virtual
from mica.backend.x86.operands import (
    CALLER_SAVED,
    RAX,
    RCX,
    RDI,
    RDX,
    RSI,
    argument_places,
    fits_32_bits,
    signed,
)
from mica.backend.x86.patterns import calls, conditions, floats, integers, memory
from mica.ir import opcodes
from mica.ir.model import Instruction, Slot
from mica.ir.opcodes import Opcode
from mica.outcome import TrapKind
from mica.tree.types import FLOAT64, INT64, UINT8, UINT16, UINT32, UINT64, VOID, Array, Scalar

_LONGEST_UNROLLED_COPY = 48
_FLOAT_MNEMONICS = {opcodes.ADD: "addsd", opcodes.SUB: "subsd", opcodes.MUL: "mulsd", opcodes.FDIV: "divsd"}


def _inputs(builder: Builder, instruction: Instruction) -> list[Operand]:
    return list(map(builder.operand, instruction.operands))


def _arithmetic(builder: Builder, instruction: Instruction) -> Operand:
    inputs, type, opcode = _inputs(builder, instruction), instruction.type, instruction.opcode
    if type is FLOAT64:
        return builder.compute(floats.arithmetic, inputs, type, _FLOAT_MNEMONICS[opcode])
    trap = builder.trap(instruction, TrapKind.OVERFLOW)
    if opcode is not opcodes.MUL:
        if not trap and isinstance(step := inputs[1].location, int):
            step = step if opcode is opcodes.ADD else -step
            if fits_32_bits(step) and isinstance(inputs[0], Virtual):
                width = INT64 if _is_guarded_step(instruction, step) else type
                return builder.compute(integers.add_immediate, inputs[:1], width, step)
        return builder.compute(integers.add_or_subtract, inputs, type, opcode.name, trap)
    if trap and type is UINT64:
        return builder.compute(integers.multiply_unsigned, inputs, type, None, trap, RAX.bit | RDX.bit)
    return builder.compute(integers.multiply, inputs, type, None, trap)


def _is_guarded_step(instruction: Instruction, step: int) -> bool:
    """Whether it counts by one, just after a test that shows that there is room. Then it cannot wrap."""
    block = instruction.block
    if abs(step) != 1 or len(block.predecessors) != 1:
        return False
    source = block.predecessors[0]
    if len(source.successors) != 2 or source.successors[0] is not block:
        return False
    test = source.instructions[-1].operands[0]
    strict = opcodes.LT if step == 1 else opcodes.GT
    return (
        isinstance(test, Instruction)
        and test.opcode is strict
        and test.operands[0] is instruction.operands[0]
    )


def _sign(builder: Builder, instruction: Instruction) -> Operand:
    inputs, type, negates = _inputs(builder, instruction), instruction.type, instruction.opcode is opcodes.NEG
    if type is FLOAT64:
        return builder.compute(floats.change_sign, inputs, type, "btc" if negates else "btr")
    if not negates and not type.signed:
        return inputs[0]
    pattern = integers.negate if negates else integers.absolute
    return builder.compute(pattern, inputs, type, None, builder.trap(instruction, TrapKind.OVERFLOW))


def _division(builder: Builder, instruction: Instruction) -> Operand:
    dividend, divisor = _inputs(builder, instruction)
    type = instruction.type
    known = divisor.location if isinstance(divisor, Fixed) else None
    if instruction.checked and not known:
        by_zero = builder.trap(instruction, TrapKind.DIVIDE)
        builder.append(Operation(integers.check_not_zero, None, (divisor,), type, None, by_zero))
    answer = RAX if instruction.opcode is opcodes.DIV else RDX
    may_overflow = answer is RAX and type.signed and known in (None, -1)
    trap = builder.trap(instruction, TrapKind.OVERFLOW) if may_overflow else None
    result = Virtual(False, builder.block, Fixed(answer))
    # The divisor is read after RAX and RDX have been filled, so it cannot live in either.
    builder.append(
        Operation(integers.divide, result, (dividend,), type, answer, trap, RAX.bit | RDX.bit, divisor)
    )
    return result


def _bitwise(builder: Builder, instruction: Instruction) -> Operand:
    inputs = _inputs(builder, instruction)
    return builder.compute(integers.bitwise, inputs, instruction.type, instruction.opcode.name)


def _not(builder: Builder, instruction: Instruction) -> Operand:
    type = instruction.type
    all_ones = Fixed(-1 if type.signed else signed(type.high, 64))
    return builder.compute(
        integers.bitwise, (builder.operand(instruction.operands[0]), all_ones), type, "xor"
    )


def _shift(builder: Builder, instruction: Instruction) -> Operand:
    type = instruction.type
    builder.check_range(instruction, instruction.operands[1], 0, type.bits - 1, TrapKind.RANGE)
    inputs = _inputs(builder, instruction)
    mnemonic = "shl" if instruction.opcode is opcodes.SHL else "sar" if type.signed else "shr"
    clobbers = RCX.bit if isinstance(inputs[1], Virtual) else 0
    return builder.compute(integers.shift, inputs, type, mnemonic, None, clobbers)


def _square_root(builder: Builder, instruction: Instruction) -> Operand:
    return builder.compute(floats.square_root, _inputs(builder, instruction), FLOAT64)


def _comparison(builder: Builder, instruction: Instruction) -> None:
    inputs, type = _inputs(builder, instruction), instruction.operands[0].type
    operation = Operation(conditions.compare, Virtual(False, builder.block), inputs, type, instruction.opcode)
    builder.append(operation)
    builder.comparisons[instruction] = operation


def _convert(builder: Builder, instruction: Instruction) -> Operand:
    value, type = instruction.operands[0], instruction.type
    builder.check_range(instruction, value, type.low, type.high, TrapKind.RANGE)
    if instruction.checked or type.size == 8 or type.holds(value.type):
        return builder.operand(value)
    return builder.compute(integers.wrap, (builder.operand(value),), type)


def _to_float(builder: Builder, instruction: Instruction) -> Operand:
    inputs, result = _inputs(builder, instruction), Virtual(True, builder.block)
    builder.append(Operation(floats.from_integer, result, inputs, instruction.operands[0].type))
    return result


def _to_integer(builder: Builder, instruction: Instruction) -> Operand:
    mnemonic = "cvttsd2si" if instruction.opcode is opcodes.TRUNC else "cvtsd2si"
    trap = builder.trap(instruction, TrapKind.RANGE)
    return builder.compute(floats.to_integer, _inputs(builder, instruction), INT64, mnemonic, trap)


def _constant(builder: Builder, instruction: Instruction) -> Operand:
    return builder.compute(memory.move, _inputs(builder, instruction), FLOAT64)


def _displaced(builder: Builder, address: Address, distance: int) -> Address:
    displacement = signed(address.displacement + distance, 64)
    if fits_32_bits(displacement):
        return Address(address.parts, displacement, address.scale)
    inputs = (builder.materialize(address), Fixed(signed(distance, 64)))
    return Address((builder.compute(integers.add_or_subtract, inputs, INT64, "add"),))


def _element(builder: Builder, instruction: Instruction) -> Operand | None:
    array: Array = instruction.detail
    address, index = builder.address(instruction.operands[0]), builder.operand(instruction.operands[1])
    scale = array.element.size
    if isinstance(index.location, int):
        builder.addresses[instruction] = _displaced(builder, address, (index.location - array.low) * scale)
        return None
    if len(address.parts) > 1:
        address = Address((builder.materialize(address),))
    address = _displaced(builder, address, -array.low * scale)
    if scale not in (1, 2, 4, 8):
        index, scale = builder.compute(integers.multiply, (index, Fixed(scale)), INT64), 1
    address = Address((address.parts[0], index), address.displacement, scale)
    if isinstance(array.element, Array):
        # Another index will follow. The row's address is computed here, which may be outside its loop.
        return builder.materialize(address)
    builder.addresses[instruction] = address
    return None


def _field(builder: Builder, instruction: Instruction) -> None:
    address = builder.address(instruction.operands[0])
    builder.addresses[instruction] = _displaced(builder, address, instruction.detail.offset)


def _bounds(builder: Builder, instruction: Instruction) -> None:
    array: Array = instruction.detail
    builder.check_range(instruction, instruction.operands[0], array.low, array.high, TrapKind.BOUNDS)


def _load_from(builder: Builder, address: Address, type: Scalar) -> Operand:
    return builder.compute(memory.load, address.parts, type, (address.displacement, address.scale))


def _store_to(builder: Builder, address: Address, value: Operand, type: Scalar) -> None:
    mode = (address.displacement, address.scale)
    builder.append(Operation(memory.store, None, (value, *address.parts), type, mode))


def _load(builder: Builder, instruction: Instruction) -> Operand:
    return _load_from(builder, builder.address(instruction.operands[0]), instruction.type)


def _store(builder: Builder, instruction: Instruction) -> None:
    place, value = instruction.operands
    _store_to(builder, builder.address(place), builder.operand(value), value.type)


def _copy(builder: Builder, instruction: Instruction) -> None:
    size = instruction.detail.size
    if size > _LONGEST_UNROLLED_COPY:
        target, source = _inputs(builder, instruction)
        copies = [(Fixed(RDI), target), (Fixed(RSI), source), (Fixed(RCX), Fixed(size))]
        builder.append(Operation(memory.copy_bytes, clobbers=RDI.bit | RSI.bit | RCX.bit, copies=copies))
        return
    to, origin = map(builder.address, instruction.operands)
    done = 0
    for piece in (UINT64, UINT32, UINT16, UINT8):
        while size - done >= piece.size:
            value = _load_from(builder, _displaced(builder, origin, done), piece)
            _store_to(builder, _displaced(builder, to, done), value, piece)
            done += piece.size


def _record(builder: Builder, tag: int, value: Operand) -> None:
    builder.append(Operation(calls.record_event, None, (value,), INT64, tag))


def _ordered_access(builder: Builder, instruction: Instruction) -> Operand | None:
    """A run has one thread, so atomic accesses need no fence."""
    slot, events = instruction.operands[0], builder.context.events
    assert isinstance(slot, Slot)
    if instruction.type is VOID:
        value = instruction.operands[1]
        _store(builder, instruction)
        _record(builder, events.access(slot.name, value.type, is_write=True), builder.operand(value))
        return None
    result = _load(builder, instruction)
    _record(builder, events.access(slot.name, instruction.type, is_write=False), result)
    return result


def _call(builder: Builder, instruction: Instruction) -> Operand | None:
    type = instruction.type
    places = argument_places([argument.type is FLOAT64 for argument in instruction.operands])
    copies = list(zip(map(Fixed, places), _inputs(builder, instruction), strict=True))
    result = None if type is VOID else Virtual(type is FLOAT64, builder.block)
    entry = builder.context.entries[instruction.detail]
    builder.append(Operation(calls.call, result, (), type, entry, clobbers=CALLER_SAVED, copies=copies))
    return result


def _read(builder: Builder, instruction: Instruction) -> Operand:
    return builder.compute(calls.read, (), instruction.type, None, builder.trap(instruction, TrapKind.RANGE))


def _random(builder: Builder, instruction: Instruction) -> Operand:
    builder.check_range(instruction, instruction.operands[0], 1, INT64.high, TrapKind.RANGE)
    return builder.compute(calls.random, _inputs(builder, instruction), INT64)


def _write(builder: Builder, instruction: Instruction) -> None:
    value = instruction.operands[0]
    _record(builder, builder.context.events.value(value.type), builder.operand(value))


def _write_text(builder: Builder, instruction: Instruction) -> None:
    if instruction.detail:
        _record(builder, builder.context.events.text(instruction.detail), Fixed(0))


RULES: dict[Opcode, Callable[[Builder, Instruction], Operand | None]] = {
    **dict.fromkeys((opcodes.ADD, opcodes.SUB, opcodes.MUL, opcodes.FDIV), _arithmetic),
    **dict.fromkeys((opcodes.NEG, opcodes.ABS), _sign),
    **dict.fromkeys((opcodes.DIV, opcodes.MOD), _division),
    **dict.fromkeys((opcodes.AND, opcodes.OR, opcodes.XOR), _bitwise),
    **dict.fromkeys((opcodes.SHL, opcodes.SHR), _shift),
    **dict.fromkeys(opcodes.COMPARISONS, _comparison),
    **dict.fromkeys((opcodes.TRUNC, opcodes.ROUND), _to_integer),
    **dict.fromkeys((opcodes.VOLATILE_LOAD, opcodes.VOLATILE_STORE), _ordered_access),
    **dict.fromkeys((opcodes.ATOMIC_LOAD, opcodes.ATOMIC_STORE), _ordered_access),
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
