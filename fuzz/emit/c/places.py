"""Prints the way to a variable, an element or a field: by name, through pointers, or into a union."""

from abc import ABC, abstractmethod

from fuzz.edit.build import scalar_type
from fuzz.emit.aliasing import holder_of
from fuzz.emit.c.arithmetic import Value, infix
from fuzz.emit.c.plan import Plan, Pointer
from fuzz.emit.c.spelling import Spelling
from fuzz.emit.c.types import Slot
from fuzz.emit.c.walks import split_index
from fuzz.emit.code import Binding, Code
from fuzz.emit.names import Names
from mica.tree import nodes
from mica.tree.nodes import Expression, Literal, Place, Storage
from mica.tree.types import INT64, UINT64, Array


def address(place: Code) -> str:
    return place.text[1:] if place.binding is Binding.PREFIX else f"&{place.text}"


def _pointee(pointer: str) -> Code:
    return Code(f"*{pointer}", Binding.PREFIX)


def _member(base: Code, name: str) -> Code:
    if base.binding is not Binding.PREFIX:
        return Code(f"{base.text}.{name}")
    pointer = address(base)
    return Code(f"({pointer})->{name}" if pointer.startswith("*") else f"{pointer}->{name}")


class PlacePrinter(ABC):
    def __init__(self, plan: Plan, names: Names) -> None:
        self.plan, self.names = plan, names
        self.types, self.choices, self.arithmetic = plan.types, plan.choices, plan.arithmetic
        self.walked: dict[nodes.Index, tuple[str, int]] = {}
        """Inside a loop with walking pointers: the pointer and the offset that stand for an element."""

    @abstractmethod
    def value(self, node: Expression) -> Value:
        """The value of a scalar expression."""

    def slot(self, node: Place) -> Slot | None:
        if isinstance(node, nodes.Name):
            node = self.plan.layout.members.get(node.variable, node)
        return self.types.slots.get(holder_of(node))

    def place(self, node: Place, *, writes: bool = False) -> Code:
        match node:
            case nodes.Name() if member := self.plan.layout.members.get(node.variable):
                return self.place(member, writes=writes)
            case nodes.Name() if node.variable.storage is Storage.VAR_PARAMETER:
                return _pointee(self.names[node.variable])
            case nodes.Name() if not self.types.is_bare_array(node.type) and (way := self._way(node, writes)):
                return _pointee(way.text)
            case nodes.Name():
                code = Code(self.names[node.variable])
            case nodes.Member():
                code = _member(self.place(node.base, writes=writes), self.types.field(node))
            case nodes.Index() if node in self.walked:
                pointer, offset = self.walked[node]
                return Code(f"{pointer}[{offset}]") if offset else _pointee(pointer)
            case nodes.Index():
                assert isinstance(node.base.type, Array)
                return self.element(node.base, node.index, -node.base.type.low, writes=writes)
        slot = self.slot(node)
        return _member(code, "value" if writes else "twin") if slot and slot.in_union else code

    def element(self, array: Place, index: Expression, shift: int, *, writes: bool = False) -> Code:
        """The element numbered `index + shift`, counting from 0."""
        if array.type in self.types.wrapped:
            base = _member(self.place(array, writes=writes), "at")
        elif isinstance(array, nodes.Name) and self.types.is_bare_array(array.type):
            base = self._way(array, writes) or self.place(array, writes=writes)
        else:
            base = self.place(array, writes=writes)
        return Code(f"{base.at(Binding.ATOM)}[{self._sum(index, shift)}]")

    def load(self, node: Place) -> Value:
        """Reads a place. The value is right only modulo the size of the place's type."""
        code, type, slot = self.place(node), scalar_type(node), self.slot(node)
        if slot is None or slot.in_union or not slot.type.is_integer:
            return self.arithmetic.of(
                code, type if slot is None else slot.twin if slot.in_union else slot.type
            )
        if not slot.width:
            return Value(code, slot.type, type.low, type.high)
        low = -(1 << slot.width - 1) if slot.type.signed else 0
        value = Value(code, self.arithmetic.int, low, low + (1 << slot.width) - 1)
        if slot.type.bits > self.arithmetic.int.bits:
            # Compilers disagree on the type of such a bit-field.
            return self.arithmetic.cast(value, type)
        return value if value.fits(value.type) else Value(code, slot.type, value.low, value.high)

    def _way(self, node: nodes.Name, writes: bool) -> Code | None:
        """A pointer to the variable, or to its first element if it is a bare array.

        Some variables are only written through it and some only read, so that the two ways must agree.
        """
        depth = self.plan.pointers.get(node.variable)
        if not depth:
            return None
        spelling = Spelling.POINTERS if depth == 1 else Spelling.DOUBLE_POINTERS
        if self.choices.style(spelling, 3, node.variable.name) == writes:
            return None
        self.plan.used.update(Pointer(node.variable, each + 1) for each in range(depth))
        name = self.names[Pointer(node.variable, depth)]
        return Code(name) if depth == 1 else _pointee(name)

    def _sum(self, index: Expression, shift: int) -> str:
        """Prints `index + shift`. That is a small number, so it is right in whatever type C adds the two."""
        index, offset = split_index(index)
        shift += offset
        if isinstance(index, Literal):
            return str(index.value + shift)
        code = self.value(index).code
        if not shift:
            return code.text
        term = self.arithmetic.literal(abs(shift), INT64 if abs(shift) <= INT64.high else UINT64)
        return infix(code, "+" if shift > 0 else "-", term.code).text
