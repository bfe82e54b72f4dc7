"""When an instruction may be removed, and when it may run earlier than it was written."""

from collections.abc import Callable, Mapping

from mica.analysis.effects import Effects, Purity
from mica.analysis.intervals import Span, within
from mica.ir.model import ADDRESS, Function, Instruction, Literal, Value
from mica.ir.opcodes import CALL, CONSTANT, DIV, ELEMENT, FIELD, LOAD, MOD, OPCODES

HAS_EFFECT = frozenset(
    opcode for opcode in OPCODES.values() if opcode.writes or opcode.observable or opcode.terminator
)
NEVER_MOVED = HAS_EFFECT | {CONSTANT}
"""A float literal goes along with its user, as an operand."""

_LONGEST_SPECULATION = 1000
"""A call that may take more steps could cost any amount of time on a path that never made it."""


def may_stop(instruction: Instruction, effects: Mapping[Function, Effects]) -> bool:
    """Whether the next instruction might never run."""
    if instruction.opcode is CALL:
        called = effects[instruction.detail]
        return called.may_trap or called.may_not_return
    return instruction.checked


def is_observable(instruction: Instruction, effects: Mapping[Function, Effects]) -> bool:
    return (effects[instruction.detail] if instruction.opcode is CALL else instruction.opcode).observable


def is_impure_call(instruction: Instruction, effects: Mapping[Function, Effects]) -> bool:
    return instruction.opcode is CALL and effects[instruction.detail].purity is Purity.IMPURE


def unguarded_span(value: Value) -> Span:
    """What is known of an integer anywhere, without any guard."""
    if type(value) is Literal:
        return int(value.value), int(value.value)
    return value.type.low, value.type.high


def may_speculate(
    instruction: Instruction, effects: Mapping[Function, Effects], span_of: Callable[[Value], Span]
) -> bool:
    """Whether an instruction without effects is harmless at a place where `span_of` tells what is known."""
    opcode = instruction.opcode
    if may_stop(instruction, effects):
        return False
    if opcode is DIV or opcode is MOD:
        low, high = span_of(instruction.operands[1])
        return low > 0 or high < -1
    if opcode is CALL and effects[instruction.detail].steps > _LONGEST_SPECULATION:
        return False
    if opcode is CALL or opcode is LOAD:
        return all(_is_valid(value, span_of) for value in instruction.operands if value.type is ADDRESS)
    return True


def _is_valid(address: Value, span_of: Callable[[Value], Span]) -> bool:
    """A variable is always there, and so is what a parameter points to: the caller has checked it."""
    while type(address) is Instruction:
        if address.opcode is ELEMENT:
            if not within(span_of(address.operands[1]), address.detail.low, address.detail.high):
                return False
        elif address.opcode is not FIELD:
            return False
        address = address.operands[0]
    return True
