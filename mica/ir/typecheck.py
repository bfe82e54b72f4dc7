"""The verifier's rule for each opcode: the types of its result and operands, and its detail.

A rule is given an instruction with the right number of operands, and returns its complaint if it has one.
"""

from collections.abc import Callable, Iterable
from typing import TypeAlias

from mica.ir import opcodes
from mica.ir.model import ADDRESS, Function, Instruction, Literal, Slot, Value
from mica.ir.opcodes import Opcode
from mica.ir.signatures import SHIFTS, pointee
from mica.tree.nodes import Ordering
from mica.tree.types import (
    BOOLEAN,
    FLOAT64,
    INT64,
    INTEGERS,
    SCALARS,
    VOID,
    Array,
    Field,
    Record,
    Scalar,
    Type,
    describe,
)

Rule: TypeAlias = Callable[[Instruction], str | None]

_INTEGERS = frozenset(INTEGERS)
_NUMBERS = _INTEGERS | {FLOAT64}
_BITS = _INTEGERS | {BOOLEAN}
_SCALARS = frozenset(SCALARS)

ORDERINGS = {
    opcodes.VOLATILE_LOAD: Ordering.VOLATILE,
    opcodes.VOLATILE_STORE: Ordering.VOLATILE,
    opcodes.ATOMIC_LOAD: Ordering.ATOMIC,
    opcodes.ATOMIC_STORE: Ordering.ATOMIC,
}


def _uniform(instruction: Instruction) -> str | None:
    type = instruction.type
    for operand in instruction.operands:
        if operand.type is not type:
            return f"an operand is {operand.type}, and the result {type}"
    if type is FLOAT64 and instruction.checked:
        return "an operation on floats is never checked"
    return None


def _shift(instruction: Instruction) -> str | None:
    value, count = instruction.operands
    if value.type is not instruction.type:
        return f"the shifted value is {value.type}, and the result {instruction.type}"
    return None if count.type.is_integer else f"the count is {count.type}"


def _comparison(instruction: Instruction) -> str | None:
    left, right = instruction.operands
    if left.type is right.type and left.type in _SCALARS:
        return None
    return f"it compares {left.type} with {right.type}"


def _takes(types: Iterable[Scalar]) -> Rule:
    allowed = frozenset(types)

    def rule(instruction: Instruction) -> str | None:
        type = instruction.operands[0].type
        return None if type in allowed else f"'{instruction.opcode}' cannot take {type}"

    return rule


def _constant(instruction: Instruction) -> str | None:
    operand = instruction.operands[0]
    return None if isinstance(operand, Literal) and operand.type is FLOAT64 else "it needs a float literal"


def _points_to(address: Value, wanted: Type | None) -> str | None:
    if address.type is not ADDRESS:
        return f"it needs an address, not {address.type}"
    found = pointee(address)
    if found is wanted or found is None or wanted is None or found == wanted:
        return None
    return f"it needs the address of {describe(wanted)}, not of {describe(found)}"


def _bounds(instruction: Instruction) -> str | None:
    if not isinstance(instruction.detail, Array):
        return "it needs an array type"
    index = instruction.operands[-1]
    return None if index.type.is_integer else f"the index is {index.type}"


def _element(instruction: Instruction) -> str | None:
    return _bounds(instruction) or _points_to(instruction.operands[0], instruction.detail)


def _field(instruction: Instruction) -> str | None:
    address, field = instruction.operands[0], instruction.detail
    if not isinstance(field, Field):
        return "it needs a field"
    shape = pointee(address)
    if shape is not None and not (isinstance(shape, Record) and field in shape.fields):
        return f"'{field.name}' is not a field of {describe(shape)}"
    return _points_to(address, None)


def _load(instruction: Instruction) -> str | None:
    address = instruction.operands[0]
    if isinstance(address, Slot) and address.shape is instruction.type:
        return None
    return _points_to(address, instruction.type)


def _store(instruction: Instruction) -> str | None:
    address, value = instruction.operands
    if isinstance(address, Slot) and address.shape is value.type:
        return None
    return _points_to(address, value.type) if value.type in _SCALARS else f"it cannot store {value.type}"


def _ordered(instruction: Instruction) -> str | None:
    address, ordering = instruction.operands[0], ORDERINGS[instruction.opcode]
    if not isinstance(address, Slot) or address.ordering is not ordering:
        return f"it needs a global that is {ordering}"
    return _store(instruction) if instruction.type is VOID else _load(instruction)


def _copy(instruction: Instruction) -> str | None:
    if not isinstance(instruction.detail, Array | Record):
        return "it needs an array or record type"
    target, source = instruction.operands
    return _points_to(target, instruction.detail) or _points_to(source, instruction.detail)


def _call(instruction: Instruction) -> str | None:
    callee = instruction.detail
    if not isinstance(callee, Function):
        return "it needs a callee"
    if instruction.type is not callee.result:
        return f"'{callee.name}' returns {callee.result}"
    if len(instruction.operands) != len(callee.parameters):
        return f"the number of parameters of '{callee.name}' is {len(callee.parameters)}"
    for parameter, argument in zip(callee.parameters, instruction.operands, strict=True):
        if argument.type is not parameter.type:
            return f"the parameter '{parameter.name}' is {parameter.type}, not {argument.type}"
        if parameter.shape and (complaint := _points_to(argument, parameter.shape)):
            return complaint
    return None


def _write_text(instruction: Instruction) -> str | None:
    return None if isinstance(instruction.detail, str) else "it needs a text"


def _nothing(instruction: Instruction) -> None:
    return None


def _rows(
    group: Iterable[Opcode], arity: int | None, results: Iterable[Scalar], rule: Rule
) -> dict[Opcode, tuple[int | None, frozenset[Scalar], Rule]]:
    return dict.fromkeys(group, (arity, frozenset(results), rule))


RULES = {
    **_rows([opcodes.ADD, opcodes.SUB, opcodes.MUL], 2, _NUMBERS, _uniform),
    **_rows([opcodes.NEG, opcodes.ABS], 1, _NUMBERS, _uniform),
    **_rows([opcodes.DIV, opcodes.MOD], 2, _INTEGERS, _uniform),
    **_rows([opcodes.AND, opcodes.OR, opcodes.XOR], 2, _BITS, _uniform),
    **_rows([opcodes.NOT], 1, _BITS, _uniform),
    **_rows(SHIFTS, 2, _INTEGERS, _shift),
    **_rows([opcodes.FDIV], 2, [FLOAT64], _uniform),
    **_rows([opcodes.SQRT], 1, [FLOAT64], _uniform),
    **_rows(opcodes.COMPARISONS, 2, [BOOLEAN], _comparison),
    **_rows([opcodes.CONVERT], 1, _INTEGERS, _takes(_BITS)),
    **_rows([opcodes.TO_FLOAT], 1, [FLOAT64], _takes(_INTEGERS)),
    **_rows([opcodes.TRUNC, opcodes.ROUND], 1, [INT64], _takes([FLOAT64])),
    **_rows([opcodes.CONSTANT], 1, [FLOAT64], _constant),
    **_rows([opcodes.ELEMENT], 2, [ADDRESS], _element),
    **_rows([opcodes.FIELD], 1, [ADDRESS], _field),
    **_rows([opcodes.BOUNDS], 1, [VOID], _bounds),
    **_rows([opcodes.LOAD], 1, _SCALARS, _load),
    **_rows([opcodes.STORE], 2, [VOID], _store),
    **_rows([opcodes.COPY], 2, [VOID], _copy),
    **_rows([opcodes.VOLATILE_LOAD, opcodes.ATOMIC_LOAD], 1, _SCALARS, _ordered),
    **_rows([opcodes.VOLATILE_STORE, opcodes.ATOMIC_STORE], 2, [VOID], _ordered),
    **_rows([opcodes.CALL], None, _SCALARS | {VOID}, _call),
    **_rows([opcodes.READ], 0, _NUMBERS, _nothing),
    **_rows([opcodes.RANDOM], 1, [INT64], _takes([INT64])),
    **_rows([opcodes.WRITE], 1, [VOID], _takes(_SCALARS)),
    **_rows([opcodes.WRITE_TEXT], 0, [VOID], _write_text),
    **_rows([opcodes.PHI], None, _SCALARS | {ADDRESS}, _uniform),
    **_rows([opcodes.JUMP], 0, [VOID], _nothing),
    **_rows([opcodes.BRANCH], 1, [VOID], _takes([BOOLEAN])),
    **_rows([opcodes.RETURN], None, [VOID], _nothing),
}
"""For each opcode: its number of operands if that is fixed, the types of its result, and its rule."""
