"""Runs Mica's IR directly, to settle whether wrong behaviour was in the IR or came from a backend."""

import io
import math
import re
import struct
from typing import Any

from mica.ir import opcodes as op
from mica.ir.model import Function, Instruction, Literal, Module, Value
from mica.limits import CALL_DEPTH, deep_recursion
from mica.outcome import Access, Outcome, Trap, TrapKind
from mica.reference import arithmetic
from mica.reference.evaluator import CODECS
from mica.tree.nodes import COMPARISONS, Operator
from mica.tree.types import FLOAT64

_SPELLINGS = {
    op.ADD: "+",
    op.SUB: "-",
    op.MUL: "*",
    op.FDIV: "/",
    **{opcode: opcode.name for opcode in (op.DIV, op.MOD, op.AND, op.OR, op.XOR, op.SHL, op.SHR)},
    **dict(zip(op.COMPARISONS, COMPARISONS, strict=True)),
}
_BINARY = {opcode: arithmetic.EXACT[Operator(spelling)] for opcode, spelling in _SPELLINGS.items()}


class _Meaningless(Exception):
    """The IR broke a promise, such as that an unchecked divisor is not zero, or it does not end."""


class _Stop(Exception):
    def __init__(self, trap: Trap) -> None:
        self.trap = trap


def interpret_ir(module: Module, input_text: str, max_blocks: int) -> Outcome | None:
    """None if the run has no meaning."""
    machine = _Machine(module, input_text, max_blocks)
    trap = None
    try:
        with deep_recursion():
            machine.call(module.functions[-1], [], 0)
    except _Stop as stop:
        trap = stop.trap
    except (_Meaningless, KeyError, struct.error):
        return None
    return Outcome(machine.output.getvalue(), tuple(machine.accesses), trap)


class _Machine:
    def __init__(self, module: Module, input_text: str, max_blocks: int) -> None:
        self.globals: dict[Value, Any] = {slot: (bytearray(slot.shape.size), 0) for slot in module.globals}
        self.tokens = iter(re.findall(r"\S+", input_text, re.ASCII))
        self.blocks_left = max_blocks
        self.random_state = 0
        self.output = io.StringIO()
        self.accesses: list[Access] = []

    def call(self, function: Function, arguments: list[Any], depth: int) -> Any:
        values = self.globals | dict(zip(function.parameters, arguments, strict=True))
        values |= {slot: (bytearray(slot.shape.size), 0) for slot in function.slots}

        def value(operand: Value) -> Any:
            return operand.value if isinstance(operand, Literal) else values[operand]

        block = function.blocks[0]
        while depth <= CALL_DEPTH and self.blocks_left > 0:
            self.blocks_left -= 1
            for instruction in block.instructions[:-1]:
                if instruction.retired:
                    continue
                operands = [value(operand) for operand in instruction.operands]
                if instruction.opcode is op.CALL:
                    values[instruction] = self.call(instruction.detail, operands, depth + 1)
                elif instruction.opcode.observable:
                    values[instruction] = self._observable(instruction, *operands)
                else:
                    values[instruction] = _compute(instruction, *operands)
            last = block.instructions[-1]
            result = value(last.operands[0]) if last.operands else None
            if last.opcode is op.RETURN:
                return result
            following = block.successors[last.opcode is op.BRANCH and not result]
            edge = following.predecessors.index(block)
            values |= {phi: value(phi.operands[edge]) for phi in following.phis if not phi.retired}
            block = following
        raise _Meaningless

    def _observable(self, instruction: Instruction, first: Any = None, second: Any = None) -> Any:
        match instruction.opcode:
            case op.WRITE:
                self.output.write(arithmetic.show(first, instruction.operands[0].type))
            case op.WRITE_TEXT:
                self.output.write(instruction.detail)
            case op.READ:
                number = arithmetic.parse_number(next(self.tokens, "0"), instruction.type)
                return _fail(instruction, TrapKind.RANGE) if number is None else number
            case op.RANDOM:
                self.random_state, drawn = arithmetic.split_mix(self.random_state)
                return drawn % first if first > 0 else _fail(instruction, TrapKind.RANGE)
            case _:
                slot: Any = instruction.operands[0]
                if second is not None:
                    CODECS[slot.shape].pack_into(first[0], 0, second)
                (number,) = CODECS[slot.shape].unpack_from(first[0])
                shown = arithmetic.show(number, slot.shape)
                self.accesses.append(Access(self.output.tell(), second is not None, slot.name, shown))
                return number
        return None


def _fail(instruction: Instruction, kind: TrapKind) -> Any:
    raise _Stop(Trap(kind, instruction.line)) if instruction.checked else _Meaningless


def _inside(address: tuple[bytearray, int], size: int) -> tuple[bytearray, int]:
    if not 0 <= address[1] <= len(address[0]) - size:
        raise _Meaningless
    return address


def _compute(instruction: Instruction, first: Any, second: Any = None) -> Any:
    type, detail = instruction.type, instruction.detail
    match instruction.opcode:
        case op.LOAD:
            return CODECS[type].unpack_from(*_inside(first, type.size))[0]
        case op.STORE:
            stored = instruction.operands[1].type
            return CODECS[stored].pack_into(*_inside(first, stored.size), second)
        case op.COPY:
            (target, start), (source, offset) = _inside(first, detail.size), _inside(second, detail.size)
            target[start : start + detail.size] = source[offset : offset + detail.size]
            return None
        case op.ELEMENT:
            return first[0], first[1] + (second - detail.low) * detail.element.size
        case op.FIELD:
            return first[0], first[1] + detail.offset
        case op.BOUNDS:
            inside = detail.low <= first <= detail.high
            return None if inside or not instruction.checked else _fail(instruction, TrapKind.BOUNDS)
    return _arithmetic(instruction, first, second)


def _arithmetic(instruction: Instruction, first: Any, second: Any) -> Any:
    opcode, type, misfit = instruction.opcode, instruction.type, TrapKind.OVERFLOW
    match opcode:
        case op.SHL | op.SHR:
            if instruction.checked and not 0 <= second < type.bits:
                return _fail(instruction, TrapKind.RANGE)
            return arithmetic.wrap(_BINARY[opcode](first, second % type.bits), type)
        case op.NOT:
            value = type.low + type.high - first
        case op.NEG:
            value = -first
        case op.ABS:
            value = abs(first)
        case op.SQRT:
            value = arithmetic.square_root(first)
        case op.TO_FLOAT | op.CONSTANT:
            value = float(first)
        case op.CONVERT:
            value, misfit = int(first), TrapKind.RANGE
        case op.TRUNC | op.ROUND:
            misfit = TrapKind.RANGE
            value = (round if opcode is op.ROUND else math.trunc)(first) if math.isfinite(first) else misfit
        case _:
            value = _BINARY[opcode](first, second)
    if isinstance(value, TrapKind):
        return _fail(instruction, value)
    if type is FLOAT64 or type.low <= value <= type.high:
        return value
    return (
        _fail(instruction, misfit)
        if instruction.checked or opcode.needs_guard
        else arithmetic.wrap(value, type)
    )
