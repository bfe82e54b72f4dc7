"""When two literals are the same value. Each use has an object of its own, so identity cannot tell."""

from collections.abc import Hashable

from mica.ir.model import Instruction, Literal, Value
from mica.ir.opcodes import CONSTANT


def literal_key(literal: Literal) -> Hashable:
    """Floats key by their exact spelling, which keeps the zeros apart and makes NaN equal to itself."""
    value = literal.value
    return value.hex() if type(value) is float else (literal.type, value)


def value_key(value: Value) -> Hashable:
    """Equal for the same value, and for equal literals however they are materialized."""
    value = bare(value)
    return literal_key(value) if type(value) is Literal else value


def bare(value: Value) -> Value:
    """The literal itself for a `constant` instruction, which must not be used from another block."""
    return value.operands[0] if type(value) is Instruction and value.opcode is CONSTANT else value
