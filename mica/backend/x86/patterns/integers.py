"""Integer arithmetic. It happens at the type's own width, and the result is extended afterwards."""

from mica.backend.x86.assembler import Assembler
from mica.backend.x86.machine import Operation
from mica.backend.x86.operands import (
    RAX,
    RCX,
    RDX,
    SCRATCH,
    SECOND_SCRATCH,
    Label,
    Location,
    Memory,
    Place,
    Register,
    fits_32_bits,
    signed,
)


def _work_register(target: Place) -> Register:
    return target if isinstance(target, Register) else SCRATCH


def _two_address(code: Assembler, operation: Operation, commutes: bool) -> tuple[Register, Location]:
    """A register that holds one input and may be overwritten, and the other input."""
    left, right = operation.inputs[0].location, operation.inputs[1].location
    work = _work_register(operation.target)
    if commutes and (right is work or isinstance(left, int)):
        left, right = right, left
    if right is work and left is not work:
        work = SCRATCH
    if left is not work:
        code.move(work, left)
    return work, right


def _trap_on_overflow(code: Assembler, operation: Operation) -> None:
    if operation.trap:
        code.branch("jo" if operation.type.signed else "jb", operation.trap)


def add_or_subtract(code: Assembler, operation: Operation) -> None:
    """The detail is the mnemonic."""
    size = operation.type.size
    work, right = _two_address(code, operation, commutes=operation.detail == "add")
    code.emit(operation.detail, size, work, code.as_source(right, size))
    _trap_on_overflow(code, operation)
    code.extend(operation.target, work, operation.type)


def add_immediate(code: Assembler, operation: Operation) -> None:
    """The detail is the immediate. Unchecked, so it needs no flags and can leave its input alone."""
    work = _work_register(operation.target)
    code.emit("lea", 8, work, Memory(code.in_register(operation.inputs[0].location), operation.detail))
    code.extend(operation.target, work, operation.type)


def bitwise(code: Assembler, operation: Operation) -> None:
    """The detail is the mnemonic. Extended inputs give an extended result."""
    work, right = _two_address(code, operation, commutes=True)
    code.emit(operation.detail, 8, work, code.as_source(right, 8))
    code.move(operation.target, work)


def multiply(code: Assembler, operation: Operation) -> None:
    """Anything but a checked uint64. A product of narrower values is exact in 64 bits."""
    work, right = _two_address(code, operation, commutes=True)
    if isinstance(right, int) and right > 0 and right.bit_count() == 1 and not operation.trap:
        code.emit("shl", 8, work, right.bit_length() - 1)
    else:
        code.emit("imul", 8, work, code.as_source(right, 8))
    if operation.trap and operation.type.size == 8:
        code.branch("jo", operation.trap)
    elif operation.trap:
        code.extend(SECOND_SCRATCH, work, operation.type)
        code.emit("cmp", 8, work, SECOND_SCRATCH)
        code.branch("jne", operation.trap)
        code.move(operation.target, work)
        return
    code.extend(operation.target, work, operation.type)


def multiply_unsigned(code: Assembler, operation: Operation) -> None:
    """Clobbers RAX and RDX."""
    code.move(SCRATCH, operation.inputs[1].location)
    code.move(RAX, operation.inputs[0].location)
    code.emit("mul", 8, SCRATCH)
    _trap_on_overflow(code, operation)
    code.move(operation.target, RAX)


def negate(code: Assembler, operation: Operation) -> None:
    work = _work_register(operation.target)
    code.move(work, operation.inputs[0].location)
    code.emit("neg", operation.type.size, work)
    _trap_on_overflow(code, operation)
    code.extend(operation.target, work, operation.type)


def absolute(code: Assembler, operation: Operation) -> None:
    """Of a signed type."""
    value = code.in_register(operation.inputs[0].location, SECOND_SCRATCH)
    code.move(SCRATCH, value)
    code.emit("neg", operation.type.size, SCRATCH)
    _trap_on_overflow(code, operation)
    code.emit("cmovs", 8, SCRATCH, value)
    code.extend(operation.target, SCRATCH, operation.type)


def divide(code: Assembler, operation: Operation) -> None:
    """Clobbers RAX and RDX, of which the detail names the result. The divisor is late, and is not 0."""
    assert operation.late is not None
    type, answer = operation.type, operation.detail
    size = max(type.size, 4)
    known = operation.late.location
    divisor = known if isinstance(known, Register | Memory) else code.in_register(known)
    code.move(RAX, operation.inputs[0].location)
    done = None
    if type.signed and (known == -1 or not isinstance(known, int)):
        # The processor faults on MIN / -1, even for the sake of the remainder.
        ordinary, done = Label(""), Label("")
        code.emit("cmp", 8, divisor, -1)
        code.branch("jne", ordinary)
        if answer is RAX:
            code.emit("neg", type.size, RAX)
            _trap_on_overflow(code, operation)
        else:
            code.move(RDX, 0)
        code.branch("jmp", done)
        code.bind(ordinary)
    if type.signed:
        code.emit("cqo" if size == 8 else "cdq")
        code.emit("idiv", size, divisor)
    else:
        code.move(RDX, 0)
        code.emit("div", size, divisor)
    if done:
        code.bind(done)
    code.extend(operation.target, answer, type)


def shift(code: Assembler, operation: Operation) -> None:
    """The detail is the mnemonic. Clobbers RCX, unless the count is an immediate."""
    value, count = operation.inputs[0].location, operation.inputs[1].location
    type = operation.type
    if isinstance(count, int):
        work = _work_register(operation.target)
        code.move(work, value)
        code.emit(operation.detail, type.size, work, count % type.bits)
    else:
        work = SCRATCH
        code.move(work, value)
        code.move(RCX, count)
        if type.size < 4:  # The processor takes the count modulo 32 here, not modulo the width.
            code.emit("and", 4, RCX, type.bits - 1)
        code.emit(operation.detail, type.size, work, RCX, 1)
    code.extend(operation.target, work, type)


def wrap(code: Assembler, operation: Operation) -> None:
    value = operation.inputs[0].location
    source = value if isinstance(value, Register | Memory) else code.in_register(value)
    code.extend(operation.target, source, operation.type)


def check_range(code: Assembler, operation: Operation) -> None:
    """The detail is the lowest and the highest value allowed. Below the lowest wraps around to huge."""
    assert operation.trap is not None
    low, high = operation.detail
    value = code.in_register(operation.inputs[0].location)
    if low:
        if fits_32_bits(-low):
            code.emit("lea", 8, SCRATCH, Memory(value, -low))
        else:
            code.move(SCRATCH, value)
            code.emit("sub", 8, SCRATCH, code.as_source(signed(low, 64), 8))
        value = SCRATCH
    code.emit("cmp", 8, value, code.as_source(signed(high - low, 64), 8))
    code.branch("ja", operation.trap)


def check_not_zero(code: Assembler, operation: Operation) -> None:
    assert operation.trap is not None
    value = code.in_register(operation.inputs[0].location)
    code.emit("test", operation.type.size, value, value)
    code.branch("je", operation.trap)
