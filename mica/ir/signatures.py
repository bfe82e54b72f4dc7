"""The types that an opcode or a place implies, which the text form leaves out."""

from mica.ir import opcodes
from mica.ir.model import ADDRESS, Function, Instruction, Literal, Parameter, Slot, Value
from mica.tree.types import BOOLEAN, FLOAT64, INT64, VOID, Array, Field, Scalar, Type

STORES = (opcodes.STORE, opcodes.VOLATILE_STORE, opcodes.ATOMIC_STORE)
SHIFTS = (opcodes.SHL, opcodes.SHR)
ALWAYS_CHECKED = (opcodes.TRUNC, opcodes.ROUND, opcodes.READ, opcodes.RANDOM)

FIXED_RESULT = {
    **dict.fromkeys(opcodes.COMPARISONS, BOOLEAN),
    **dict.fromkeys((opcodes.FDIV, opcodes.SQRT, opcodes.TO_FLOAT, opcodes.CONSTANT), FLOAT64),
    **dict.fromkeys((opcodes.TRUNC, opcodes.ROUND, opcodes.RANDOM), INT64),
    **dict.fromkeys((opcodes.ELEMENT, opcodes.FIELD), ADDRESS),
    **dict.fromkeys((*STORES, opcodes.BOUNDS, opcodes.COPY, opcodes.WRITE, opcodes.WRITE_TEXT), VOID),
    **dict.fromkeys((opcodes.JUMP, opcodes.BRANCH, opcodes.RETURN), VOID),
}

_LIKE_RESULT = frozenset(
    opcodes.OPCODES[name]
    for name in ("add", "sub", "mul", "neg", "abs", "div", "mod", "and", "or", "xor", "not", "phi")
)


def pointee(address: Value) -> Type | None:
    """The type of what an address points to, unless it comes from a phi."""
    if isinstance(address, Instruction):
        detail = address.detail
        if address.opcode is opcodes.ELEMENT and isinstance(detail, Array):
            return detail.element
        return detail.type if isinstance(detail, Field) else None
    return address.shape if isinstance(address, Slot | Parameter) else None


def literal_type(function: Function, user: Instruction, position: int) -> Scalar:
    """The type of an integer literal that is written without one: that of its place, or else int64."""
    wanted = None if user.retired else _wanted_type(function, user, position)
    return wanted if isinstance(wanted, Scalar) and wanted.is_integer else INT64


def _wanted_type(function: Function, user: Instruction, position: int) -> Type | None:
    opcode, operands = user.opcode, user.operands
    if opcode in _LIKE_RESULT or (opcode in SHIFTS and position == 0):
        return user.type
    if opcode in opcodes.COMPARISONS:
        return next((other.type for other in operands if not isinstance(other, Literal)), None)
    if opcode in STORES:
        return pointee(operands[0])
    if opcode is opcodes.CALL and isinstance(user.detail, Function):
        parameters = user.detail.parameters
        return parameters[position].type if position < len(parameters) else None
    return function.result if opcode is opcodes.RETURN else None
