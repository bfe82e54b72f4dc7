"""Comparisons, as values and as the conditions of branches."""

from mica.backend.x86.assembler import Assembler
from mica.backend.x86.machine import Operation
from mica.backend.x86.operands import SCRATCH, SECOND_SCRATCH
from mica.ir.opcodes import EQ, GE, GT, LE, LT, NE
from mica.tree.types import BOOLEAN, FLOAT64

_SIGNED = {EQ: "e", NE: "ne", LT: "l", LE: "le", GT: "g", GE: "ge"}
_UNSIGNED = {EQ: "e", NE: "ne", LT: "b", LE: "be", GT: "a", GE: "ae"}
_MIRRORED = {EQ: EQ, NE: NE, LT: GT, LE: GE, GT: LT, GE: LE}
_PAIRS = (("e", "ne"), ("l", "ge"), ("le", "g"), ("b", "ae"), ("be", "a"))
OPPOSITE = {**dict(_PAIRS), **{second: first for first, second in _PAIRS}}


def set_flags(code: Assembler, operation: Operation) -> str:
    """Test the inputs as the detail says, and name the condition code that then means true.

    The detail is a comparison's opcode, or None to test one boolean.
    """
    opcode = operation.detail
    left = operation.inputs[0].location
    if opcode is None:
        value = code.in_register(left)
        code.emit("test", 1, value, value)
        return "ne"
    right = operation.inputs[1].location
    if operation.type is not FLOAT64:
        if isinstance(left, int):
            left, right, opcode = right, left, _MIRRORED[opcode]
        code.emit("cmp", 8, code.in_register(left), code.as_source(right, 8))
        return (_SIGNED if operation.type.signed else _UNSIGNED)[opcode]
    if opcode is EQ or opcode is NE:
        code.emit("ucomisd", 8, code.in_float_register(left), right)
        # A NaN sets the zero flag as equality does, and only the parity flag tells them apart.
        code.emit("setne", 1, SCRATCH)
        code.emit("setp", 1, SECOND_SCRATCH)
        code.emit("or", 1, SCRATCH, SECOND_SCRATCH)
        return _UNSIGNED[opcode]
    if opcode is LT or opcode is LE:
        # A NaN reads as "below", so every order is asked as "above".
        left, right, opcode = right, left, _MIRRORED[opcode]
    code.emit("ucomisd", 8, code.in_float_register(left), right)
    return _UNSIGNED[opcode]


def compare(code: Assembler, operation: Operation) -> None:
    code.emit("set" + set_flags(code, operation), 1, SCRATCH)
    code.extend(operation.target, SCRATCH, BOOLEAN)
