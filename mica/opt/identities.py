"""Identities that hold for every value of the operand that is not known, and hide no trap."""

from mica.analysis.conditions import EQUAL, TRUE_FOR
from mica.ir.model import Instruction, Literal, Value
from mica.ir.opcodes import ADD, AND, CONVERT, DIV, EQ, FDIV, MOD, MUL, NE, NEG, NOT, OR, SHL, SHR, SUB, XOR
from mica.tree.types import BOOLEAN, FLOAT64

_FLOAT_NEUTRAL = {ADD: (-0.0).hex(), SUB: (0.0).hex(), MUL: (1.0).hex(), FDIV: (1.0).hex()}
"""`x + 0.0` is not among them: it turns -0.0 into 0.0."""


def with_literal(instruction: Instruction, value: Value, literal: Literal) -> Value | None:
    """The result of `value OP literal`, if that needs no instruction."""
    opcode, scalar, number = instruction.opcode, value.type, literal.value
    if isinstance(number, float):
        return value if _FLOAT_NEUTRAL.get(opcode) == number.hex() else None
    if number == 0:
        if opcode in (ADD, SUB, OR, XOR, SHL, SHR) or (opcode is NE and scalar is BOOLEAN):
            return value
        if opcode is MUL or opcode is AND:
            return literal
    if number == 1 and (opcode is MUL or opcode is DIV or (opcode is EQ and scalar is BOOLEAN)):
        return value
    if opcode is MOD and abs(number) == 1:
        return Literal(scalar, 0)
    if number == (-1 if scalar.signed else scalar.high):
        if opcode is AND:
            return value
        if opcode is OR:
            return literal
    return None


def with_itself(instruction: Instruction, value: Value) -> Value | None:
    """The result of `value OP value`. A float may be NaN or infinite, so nothing is known of it."""
    opcode = instruction.opcode
    if value.type is FLOAT64:
        return None
    if opcode is AND or opcode is OR:
        return value
    if opcode is SUB or opcode is XOR:
        return Literal(value.type, 0)
    if opcode in TRUE_FOR:
        return Literal(BOOLEAN, int(bool(TRUE_FOR[opcode] & EQUAL)))
    return None


def undone(instruction: Instruction, value: Value) -> Value | None:
    """The result of a unary operation that does nothing, or undoes the one that made its operand."""
    opcode = instruction.opcode
    if opcode is CONVERT and value.type is instruction.type:
        return value
    if type(value) is not Instruction or value.opcode is not opcode:
        return None
    original = value.operands[0]
    # A checked negation of a wrapped one traps on the least value, so it must stay.
    if opcode is NOT or (opcode is NEG and (value.checked or not instruction.checked)):
        return original
    if opcode is CONVERT and original.type is instruction.type and value.type.holds(original.type):
        return original
    return None
