"""Collects a module's instructions, labels and read-only data into one position-independent image."""

import struct

from mica.backend.x86.encoding import encode, encode_branch
from mica.backend.x86.operands import (
    FLOAT_SCRATCH,
    SCRATCH,
    SECOND_SCRATCH,
    Label,
    Location,
    Memory,
    Place,
    Register,
    fits_32_bits,
    signed,
)
from mica.outcome import TrapKind
from mica.runtime.contract import trap_ending
from mica.tree.types import Scalar

_DISTANCE = struct.Struct("<i")
_FLOAT = struct.Struct("<d")
_NEXT_INSTRUCTION = Memory(None)


class Assembler:
    def __init__(self) -> None:
        self.code = bytearray()
        self.labels: list[Label] = []
        self.floats: dict[bytes, Label] = {}
        self.traps: dict[tuple[TrapKind, int], Label] = {}
        self._references: list[tuple[int, Label]] = []
        """The end of each instruction whose last four bytes are the distance to a label."""
        self.stop = Label("mica.stop")
        self.out_of_stack = Label("mica.out_of_stack")
        self.record_event = Label("mica.record_event")
        self.next_token = Label("mica.next_token")
        self.random = Label("mica.random")

    def emit(
        self,
        mnemonic: str,
        size: int = 8,
        target: Place | None = None,
        source: Location | None = None,
        width: int = 0,
    ) -> None:
        if type(source) is Label:
            self.code += encode(mnemonic, size, target, _NEXT_INSTRUCTION, width)
            self._references.append((len(self.code), source))
        else:
            self.code += encode(mnemonic, size, target, source, width)

    def branch(self, mnemonic: str, label: Label) -> None:
        self.code += encode_branch(mnemonic)
        self._references.append((len(self.code), label))

    def bind(self, label: Label) -> None:
        label.offset = len(self.code)
        self.labels.append(label)

    def float_literal(self, value: float) -> Label:
        bits = _FLOAT.pack(value)
        if bits not in self.floats:
            self.floats[bits] = Label(f"float.{len(self.floats)}")
        return self.floats[bits]

    def trap(self, kind: TrapKind, line: int) -> Label:
        """A stub after all the functions, out of the way of code that does not trap."""
        label = self.traps.get((kind, line))
        if label is None:
            label = self.traps[kind, line] = Label(f"trap.{kind}.{line}")
        return label

    def move(self, target: Place, source: Location) -> None:
        """Copy 64 bits from anywhere to anywhere. Keeps the flags, and may use the second scratch."""
        if target == source:
            return
        if isinstance(target, Register):
            if target.is_float:
                if not isinstance(source, Register):
                    self.emit("movsd", 8, target, source)
                else:
                    self.emit("movaps" if source.is_float else "movq", 8, target, source)
            elif isinstance(source, int) and 0 <= source <= 0xFFFF_FFFF:
                self.code += encode("mov", 4, target, signed(source, 32))
            elif isinstance(source, Register) and source.is_float:
                self.emit("movq", 8, target, source)
            else:
                self.emit("mov", 8, target, source)
        elif isinstance(source, Register):
            self.code += encode("movsd" if source.is_float else "mov", 8, target, source)
        elif isinstance(source, int) and fits_32_bits(source):
            self.code += encode("mov", 8, target, source)
        else:
            self.move(SECOND_SCRATCH, source)
            self.code += encode("mov", 8, target, SECOND_SCRATCH)

    def extend(self, target: Place, source: Place, type: Scalar) -> None:
        """Move the low bytes of `source`, and fill the rest of `target` as `type` says. Keeps the flags."""
        size = type.size
        if size == 8:
            self.move(target, source)
            return
        register = target if isinstance(target, Register) else SCRATCH
        if type.signed:
            self.code += encode("movsxd" if size == 4 else "movsx", 8, register, source, size)
        else:
            self.code += encode("mov" if size == 4 else "movzx", 4, register, source, size)
        if register is not target:
            self.code += encode("mov", 8, target, register)

    def in_register(self, location: Location, scratch: Register = SCRATCH) -> Register:
        if isinstance(location, Register):
            return location
        self.move(scratch, location)
        return scratch

    def in_float_register(self, location: Location) -> Register:
        return self.in_register(location, FLOAT_SCRATCH)

    def as_source(self, location: Location, size: int) -> Location:
        """The location as the second operand of an integer instruction. May use the second scratch."""
        if not isinstance(location, int):
            return location
        if size < 8:
            return signed(location, 8 * size)
        if fits_32_bits(location):
            return signed(location, 32)
        return self.in_register(location, SECOND_SCRATCH)

    def finish(self) -> tuple[bytes, int]:
        """The image, and where its instructions end."""
        for (kind, line), label in self.traps.items():
            self.bind(label)
            self.move(SECOND_SCRATCH, trap_ending(kind, line))
            self.branch("jmp", self.stop)
        code = self.code
        instructions_end = len(code)
        code += bytes(-len(code) % _FLOAT.size)
        for bits, label in self.floats.items():
            self.bind(label)
            code += bits
        for end, label in self._references:
            _DISTANCE.pack_into(code, end - _DISTANCE.size, label.offset - end)
        return bytes(code), instructions_end
