"""Emits an allocated function: its frame, its operations and the jumps between its blocks."""

from mica.backend.x86.arrangement import arrange
from mica.backend.x86.assembler import Assembler
from mica.backend.x86.machine import MachineFunction, Operation
from mica.backend.x86.operands import RSP
from mica.backend.x86.patterns.calls import result_register
from mica.backend.x86.patterns.conditions import OPPOSITE, set_flags
from mica.backend.x86.support import context
from mica.limits import STACK_BYTES
from mica.runtime.contract import Context

_CALLS_LEFT, _STACK_LIMIT = context(Context.CALLS_LEFT), context(Context.STACK_LIMIT)


def emit_function(code: Assembler, function: MachineFunction) -> None:
    code.bind(function.label)
    if function.frame_size > STACK_BYTES:
        code.branch("jmp", code.out_of_stack)
        return
    _prologue(code, function)
    blocks = arrange(function)
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        code.bind(block.label)
        for operation in block.operations:
            for target, source in operation.moves:
                code.move(target, source)
            operation.pattern(code, operation)
        terminator = block.operations[-1]
        successors = block.successors
        if not successors:
            _epilogue(code, function, terminator)
            continue
        if len(successors) == 2:
            condition = set_flags(code, terminator)
            if successors[0] is following:
                condition = OPPOSITE[condition]
                successors = successors[::-1]
            code.branch("j" + condition, successors[0].label)
        if successors[-1] is not following:
            code.branch("jmp", successors[-1].label)


def _prologue(code: Assembler, function: MachineFunction) -> None:
    if not function.is_main:
        code.emit("sub", 8, _CALLS_LEFT, 1)
        code.branch("jb", code.out_of_stack)
    if function.frame_size:
        code.emit("sub", 8, RSP, function.frame_size)
        code.emit("cmp", 8, RSP, _STACK_LIMIT)
        code.branch("jb", code.out_of_stack)
    for register, slot in function.saved:
        code.move(slot, register)


def _epilogue(code: Assembler, function: MachineFunction, terminator: Operation) -> None:
    for result in terminator.inputs:
        code.move(result_register(terminator.type), result.location)
    for register, slot in function.saved:
        code.move(register, slot)
    if function.frame_size:
        code.emit("add", 8, RSP, function.frame_size)
    if not function.is_main:
        code.emit("add", 8, _CALLS_LEFT, 1)
    code.emit("ret")
