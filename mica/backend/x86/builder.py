"""The state of selection in one function: the machine code so far, and the form of each IR value."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from mica.backend.x86.assembler import Assembler
from mica.backend.x86.machine import Fixed, MachineBlock, Operand, Operation, Virtual
from mica.backend.x86.operands import GLOBALS, RSP, Label, signed
from mica.backend.x86.patterns import calls, integers, memory
from mica.ir.model import Function, Instruction, Literal, Slot, Value
from mica.outcome import TrapKind
from mica.runtime.events import EventTable
from mica.tree.types import FLOAT64, INT64, Scalar, align

_GLOBALS, _FRAME = (Fixed(GLOBALS),), (Fixed(RSP),)


@dataclass(frozen=True, slots=True)
class ModuleContext:
    code: Assembler
    events: EventTable
    global_offsets: dict[Slot, int]
    entries: dict[Function, Label]


@dataclass(slots=True)
class Address:
    """An addressing mode. It costs no instruction until something needs it as a value."""

    parts: tuple[Operand, ...]
    """A base, and maybe an index."""
    displacement: int = 0
    scale: int = 1


class Builder:
    block: MachineBlock

    def __init__(self, context: ModuleContext, variables_start: int) -> None:
        self.context = context
        self.operands: dict[Value, Operand] = {}
        self.addresses: dict[Value, Address] = {}
        self.variables_end = variables_start
        self.comparisons: dict[Value, Operation] = {}
        """Those that nothing has needed as a value yet."""

    def operand(self, value: Value) -> Operand:
        known = self.operands.get(value)
        if known is not None:
            return known
        if isinstance(value, Literal):
            if value.type is FLOAT64:
                return Fixed(self.context.code.float_literal(value.value))
            number = int(value.value)
            return Fixed(number if number <= INT64.high else signed(number, 64))
        if value in self.comparisons:
            result = self.comparisons.pop(value).result
            assert result is not None
            self.operands[value] = result
            return result
        return self.materialize(self.address(value))

    def address(self, value: Value) -> Address:
        known = self.addresses.get(value)
        if known is not None:
            return known
        if not isinstance(value, Slot):
            known = Address((self.operands[value],))
        elif value.is_global:
            known = Address(_GLOBALS, self.context.global_offsets[value])
        else:
            known = Address(_FRAME, align(self.variables_end, value.shape.alignment))
            self.variables_end = known.displacement + value.shape.size
        self.addresses[value] = known
        return known

    def materialize(self, address: Address) -> Operand:
        return self.compute(memory.load_address, address.parts, INT64, (address.displacement, address.scale))

    def compute(
        self,
        pattern: Callable[[Assembler, Operation], None],
        inputs: Sequence[Operand],
        type: Scalar,
        detail: Any = None,
        trap: Label | None = None,
        clobbers: int = 0,
    ) -> Virtual:
        """Append an operation with a result of `type`."""
        result = Virtual(type is FLOAT64, self.block, inputs[0] if inputs else None)
        self.block.operations.append(Operation(pattern, result, inputs, type, detail, trap, clobbers))
        return result

    def append(self, operation: Operation) -> None:
        self.block.operations.append(operation)

    def trap(self, instruction: Instruction, kind: TrapKind) -> Label | None:
        return self.context.code.trap(kind, instruction.line) if instruction.checked else None

    def check_range(
        self, instruction: Instruction, value: Value, low: int, high: int, kind: TrapKind
    ) -> None:
        """If the instruction is checked, trap unless `low <= value <= high`."""
        type = value.type
        low, high = max(low, type.low), min(high, type.high)
        if not instruction.checked or (low, high) == (type.low, type.high):
            return
        if isinstance(value, Literal) and low <= value.value <= high:
            return
        trap = self.trap(instruction, kind)
        if low > high or isinstance(value, Literal):
            self.append(Operation(calls.trap, trap=trap))
        else:
            self.append(
                Operation(integers.check_range, None, (self.operand(value),), type, (low, high), trap)
            )
