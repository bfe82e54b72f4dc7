"""Value numbering: which instructions compute a value that is already available.

This is the legality half of forwarding and of both numbering passes. A value's number is the earliest value
known to equal it, or for a literal its type and value.
"""

from collections.abc import Hashable, Mapping
from typing import TypeAlias

from mica.analysis.effects import Effects, Purity
from mica.analysis.flow import Flow
from mica.analysis.literals import literal_key
from mica.analysis.memory import Versions
from mica.ir.model import Function, Instruction, Literal, Slot, Value
from mica.ir.opcodes import BOUNDS, CALL, CONSTANT, COPY, ELEMENT, GE, GT, LE, LOAD, LT, OPCODES, STORE

Twins: TypeAlias = dict[Instruction, Value]
"""Each redundant instruction with the value that can stand for it, in the order of the flow."""

_NEVER_NUMBERED = frozenset(opcode for opcode in OPCODES.values() if opcode.observable or opcode.terminator)
_MIRRORS = {GT: LT, GE: LE}


def find_twins(flow: Flow, versions: Versions, effects: Mapping[Function, Effects], *, local: bool) -> Twins:
    """A value is available in the blocks that its own dominates, or if `local` only in its own.

    The walk never returns to a subtree that it has left. So a representative that does not dominate the
    present block dominates no later one, and replacing it loses nothing.
    """
    twins: Twins = {}
    numbers: dict[Value, Hashable] = {}
    contents: dict[Instruction, Hashable] = {}
    available: dict[Hashable, tuple[Value, int]] = {}
    key: Hashable
    for position, block in enumerate(flow.order):
        end = position + 1 if local else flow.ends[position]
        for instruction in block.instructions:
            opcode = instruction.opcode
            if opcode in _NEVER_NUMBERED or instruction.retired:
                continue
            operands = instruction.operands
            first = second = None
            if operands:
                value = operands[0]
                first = literal_key(value) if type(value) is Literal else numbers.get(value, value)
            if opcode is STORE:
                if instruction in versions:
                    available[LOAD, operands[1].type, first, instruction] = (operands[1], end)
                continue
            if len(operands) > 1:
                value = operands[1]
                second = literal_key(value) if type(value) is Literal else numbers.get(value, value)

            scope = end
            if opcode is LOAD:
                key = (LOAD, instruction.type, first, versions[instruction])
            elif opcode.commutative:
                key = (opcode, instruction.type, instruction.checked, frozenset((first, second)))
            elif opcode is ELEMENT:
                index = operands[1]
                key = (ELEMENT, first, index.value if type(index) is Literal else second)
            elif opcode is BOUNDS:
                key = (BOUNDS, instruction.checked, first, instruction.detail.low, instruction.detail.high)
            elif opcode in _MIRRORS:
                key = (_MIRRORS[opcode], instruction.type, False, second, first, None)
            elif opcode is CONSTANT:
                numbers[instruction] = key = first
                scope = position + 1
            elif opcode is COPY:
                if type(operands[0]) is Slot:
                    contents[instruction] = (second, versions[instruction])
                continue
            elif opcode is CALL:
                if effects[instruction.detail].purity is Purity.IMPURE:
                    continue
                key = _call_key(instruction, numbers, versions, contents)
            else:
                key = (opcode, instruction.type, instruction.checked, first, second, instruction.detail)

            found = available.get(key)
            if found is not None and position < found[1]:
                twins[instruction] = value = found[0]
                numbers[instruction] = (
                    literal_key(value) if type(value) is Literal else numbers.get(value, value)
                )
            else:
                available[key] = (instruction, scope)
    return twins


def _call_key(
    call: Instruction,
    numbers: dict[Value, Hashable],
    versions: Versions,
    contents: dict[Instruction, Hashable],
) -> Hashable:
    """An array or record passed by value is known by what was copied into it, not by where the copy is."""
    read = versions[call]
    assert isinstance(read, tuple)
    seen = iter(read)
    arguments = []
    for parameter, value in zip(call.detail.parameters, call.operands, strict=True):
        number = literal_key(value) if type(value) is Literal else numbers.get(value, value)
        if parameter.private:
            version = next(seen)
            is_copied = version in contents and version.operands[0] is value
            number = contents[version] if is_copied else (number, version)
        arguments.append(number)
    return (call.detail, *arguments, *seen)
