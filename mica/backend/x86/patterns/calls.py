"""Calls of routines, and of the support code, which preserves every register that can be allocated."""

from mica.backend.x86.assembler import Assembler
from mica.backend.x86.machine import Operation
from mica.backend.x86.operands import RAX, SCRATCH, SECOND_SCRATCH, XMM, Memory, Register
from mica.runtime.contract import TOKEN_FLOAT, TOKEN_INTEGER, type_bit
from mica.tree.types import FLOAT64, Scalar


def result_register(type: Scalar) -> Register:
    return XMM[0] if type is FLOAT64 else RAX


def only_copies(code: Assembler, operation: Operation) -> None:
    """There is nothing to add to the operation's moves."""


def call(code: Assembler, operation: Operation) -> None:
    """The detail is the callee's label."""
    code.branch("call", operation.detail)
    if operation.result:
        code.move(operation.target, result_register(operation.type))


def record_event(code: Assembler, operation: Operation) -> None:
    """The detail is the tag."""
    code.move(SCRATCH, operation.inputs[0].location)
    code.move(SECOND_SCRATCH, operation.detail)
    code.branch("call", code.record_event)


def read(code: Assembler, operation: Operation) -> None:
    assert operation.trap is not None
    code.branch("call", code.next_token)
    code.emit("test", 4, Memory(SCRATCH), type_bit(operation.type))
    code.branch("je", operation.trap)
    code.move(operation.target, Memory(SCRATCH, TOKEN_FLOAT if operation.type is FLOAT64 else TOKEN_INTEGER))


def random(code: Assembler, operation: Operation) -> None:
    code.move(SCRATCH, operation.inputs[0].location)
    code.branch("call", code.random)
    code.move(operation.target, SCRATCH)


def trap(code: Assembler, operation: Operation) -> None:
    """A check that is known to fail."""
    assert operation.trap is not None
    code.branch("jmp", operation.trap)
