"""Notes what each call does while it runs, for the claims about memory and effects."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from fuzz.targets.mica.ir_interpreter import Monitor, RegisterOf, Registers, Step
from fuzz.targets.mica.ir_operations import Trapped
from mica.ir import opcodes as op
from mica.ir.model import Function, Instruction, Parameter, Slot
from mica.reference.evaluator import Address
from mica.tree.types import Array, Record, Type

Location: TypeAlias = tuple[int, int]
"""A scalar in memory: the `id` of its variable's bytes, and its offset in them."""


@dataclass(slots=True)
class Activation:
    """Records one call of a routine, including what the routine's own callees did."""

    function: Function
    registers: Registers
    register: RegisterOf
    reads: set[Location] = field(default_factory=set)
    writes: set[Location] = field(default_factory=set)
    """Once the call has returned, `reads` and `writes` hold only memory that its caller can see."""
    observable: bool = False
    barrier: bool = False

    def address(self, root: Slot | Parameter) -> Address:
        address: Address = self.registers[self.register[root]]
        return address


class Activations(Monitor):
    """Tracks the calls in progress. It is the first monitor to run, so that the others find it up to date."""

    def __init__(self) -> None:
        self.stack: list[Activation] = []
        self.ended: Activation
        """The call that returned or trapped last."""

    def entered(self, function: Function, registers: Registers, register: RegisterOf) -> None:
        self.stack.append(Activation(function, registers, register))

    def left(self, function: Function, result: Any, trap: Trapped | None) -> None:
        self.ended = callee = self.stack.pop()
        if not self.stack:
            return
        if callee.reads or callee.writes:
            roots = [*function.slots, *(each for each in function.parameters if each.private)]
            own = {id(callee.address(root)[0]) for root in roots}  # type: ignore[arg-type]
            callee.reads = {each for each in callee.reads if each[0] not in own}
            callee.writes = {each for each in callee.writes if each[0] not in own}
        caller = self.stack[-1]
        caller.reads |= callee.reads
        caller.writes |= callee.writes
        caller.observable |= callee.observable
        caller.barrier |= callee.barrier

    def after(self, function: Function, instruction: Instruction, register: RegisterOf) -> Iterator[Step]:
        opcode, stack = instruction.opcode, self.stack

        def note_memory(registers: Registers) -> None:
            if opcode.reads:
                stack[-1].reads.update(touched(instruction, registers[register[instruction.operands[-1]]]))
            if opcode.writes:
                stack[-1].writes.update(touched(instruction, registers[register[instruction.operands[0]]]))

        def note_observable(_: Registers) -> None:
            stack[-1].observable = True
            stack[-1].barrier |= opcode.barrier

        if opcode.reads or opcode.writes:
            yield note_memory
        elif opcode.observable:
            yield note_observable


def touched(access: Instruction, address: Address) -> list[Location]:
    """Finds the memory that a load, a store or a copy touches at one of its addresses."""
    memory, offset = address
    if access.opcode is not op.COPY:
        return [(id(memory), offset)]
    return [(id(memory), offset + each) for each in _scalar_offsets(access.detail)]


def _scalar_offsets(type: Type) -> list[int]:
    if isinstance(type, Array):
        inner = _scalar_offsets(type.element)
        return [number * type.element.size + each for number in range(type.length) for each in inner]
    if isinstance(type, Record):
        return [member.offset + each for member in type.fields for each in _scalar_offsets(member.type)]
    return [0]
