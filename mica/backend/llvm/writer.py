"""The text of one LLVM function as it grows, and how each IR value is spelled in it."""

import functools
import re
import struct
from dataclasses import dataclass, field

from mica.ir.model import ADDRESS, Function, Instruction, Literal, Slot, Value
from mica.outcome import TrapKind
from mica.runtime.contract import trap_ending
from mica.runtime.events import EventTable
from mica.tree.types import BOOLEAN, FLOAT64, INTEGERS, VOID, Scalar

TYPES = {type: f"i{type.bits}" for type in INTEGERS}
TYPES |= {BOOLEAN: "i1", FLOAT64: "double", ADDRESS: "ptr", VOID: "void"}


@functools.lru_cache(maxsize=4096)
def symbol(prefix: str, name: str) -> str:
    """A name that is plain to LLVM and to assemblers. The prefix keeps it apart from the C library's."""
    return prefix + re.sub(r"[^A-Za-z0-9_.]", lambda odd: f"${ord(odd[0]):x}$", name)


def float_text(value: float) -> str:
    return "0x" + struct.pack(">d", value).hex()


def integer_text(value: int, type: Scalar) -> str:
    """LLVM's integers have no sign, and it reads them as signed."""
    return str(value - (1 << type.bits) if type.is_integer and value >> type.bits - 1 == 1 else value)


@dataclass(slots=True)
class ModuleContext:
    events: EventTable = field(default_factory=EventTable)
    declarations: dict[str, None] = field(default_factory=dict)
    """Of the intrinsics in use, in order."""
    globals: dict[Slot, str] = field(default_factory=dict)
    """The symbols of those in use."""
    parts: set[Function] = field(default_factory=set)
    """The functions that were split off from long ones."""


class Writer:
    def __init__(self, context: ModuleContext) -> None:
        self.context = context
        self.lines: list[str] = []
        self.names: dict[Value, str] = {}
        self.slots: dict[Slot, str] = {}
        """The local variables in use."""
        self.label = ""
        """Of the LLVM block being written."""
        self.traps: dict[int, None] = {}
        """The endings that checks branch to, in order."""

    def name(self, value: Value) -> str:
        known = self.names.get(value)
        if known is not None:
            return known
        if isinstance(value, Literal):
            if value.type is FLOAT64:
                return float_text(value.value)
            return integer_text(int(value.value), value.type)
        assert isinstance(value, Slot)
        if value.is_global:
            known = "@" + self.context.globals.setdefault(value, symbol("global.", value.name))
        else:
            known = self.slots[value] = symbol("%local.", value.name)
        self.names[value] = known
        return known

    def compute(self, text: str) -> str:
        # LLVM is quicker with numbers than with names. They must rise, and may leave gaps.
        name = f"%{len(self.lines)}"
        self.lines.append(f"  {name} = {text}")
        return name

    def do(self, text: str) -> None:
        self.lines.append(f"  {text}")

    def start_block(self, label: str) -> None:
        self.label = label
        self.lines.append(f"{label}:")

    def intrinsic(self, result: str, name: str, type: str, *arguments: str) -> str:
        """Call one whose arguments all have `type`."""
        callee = f"{result} @llvm.{name}"
        self.context.declarations[f"declare {callee}({', '.join([type] * len(arguments))})"] = None
        return self.compute(f"call {callee}({type} {f', {type} '.join(arguments)})")

    def resized(self, value: Value, type: Scalar) -> str:
        """An integer or a boolean, extended as its own type says or cut down."""
        source, name = value.type, self.name(value)
        if isinstance(value, Literal):
            return integer_text(int(value.value) % (1 << type.bits), type)
        if source.size == type.size and source is not BOOLEAN:
            return name
        cast = "trunc" if source.size > type.size else "sext" if source.signed else "zext"
        return self.compute(f"{cast} {TYPES[source]} {name} to {TYPES[type]}")

    def trap_if(self, condition: str, kind: TrapKind, instruction: Instruction) -> None:
        ending = trap_ending(kind, instruction.line)
        passed = str(len(self.lines))
        self.traps[ending] = None
        self.do(f"br i1 {condition}, label %trap{ending}, label %{passed}")
        self.start_block(passed)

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
        if low > high or isinstance(value, Literal):
            self.trap_if("true", kind, instruction)
            return
        name, spelled = self.name(value), TYPES[type]
        if low:  # What lies below the lowest wraps around to above the highest.
            name = self.compute(f"sub {spelled} {name}, {integer_text(low, type)}")
        outside = self.compute(f"icmp ugt {spelled} {name}, {integer_text(high - low, type)}")
        self.trap_if(outside, kind, instruction)
