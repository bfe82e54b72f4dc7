"""Prints addresses, loads and stores, and keeps each scalar or vector in its register or in memory."""

from abc import ABC, abstractmethod

from fuzz.emit.llvm.flags import covering_range
from fuzz.emit.llvm.function import Register
from fuzz.emit.llvm.integers import IntegerPrinter, Value
from fuzz.emit.llvm.plan import Plan
from fuzz.emit.llvm.spelling import Spelling
from fuzz.emit.llvm.types import has_any_width, is_value, value_type, width, zero
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Literal, Name, Place, Storage, Variable
from mica.tree.types import Array, Vector, lane_of


class PlacePrinter(IntegerPrinter, ABC):
    def __init__(self, plan: Plan, *, is_plain: bool) -> None:
        super().__init__(plan, is_plain=is_plain)
        self._registers: dict[Variable, Register] = {}
        self._addresses: dict[Variable, str] = {}
        self.pending: dict[Variable, str] | None = None
        """In an arm that becomes a `select`, the values that it has assigned. They are not yet stored."""

    @abstractmethod
    def value(self, node: Expression) -> Value: ...

    def exact(self, node: Expression) -> str:
        """The value at the width of its type."""
        value = self.value(node)
        return self.resized(value, width(node.type)) if has_any_width(node.type) else value.text

    def typed(self, node: Expression) -> str:
        return f"{value_type(node.type)} {self.exact(node)}"

    def declare(self, variable: Variable) -> None:
        """Gives a parameter or a local its home and its first value."""
        name, type, place = self.plan.names[variable], variable.type, Name(variable.type, variable)
        if variable.storage is Storage.VAR_PARAMETER and variable not in self.plan.support:
            self._addresses[variable] = f"%{name}"
            return
        if self.plan.fits_register(variable):
            self._registers[variable] = Register(name, self.plan.variable_type(variable))
        else:
            alloca = f"alloca {self.plan.variable_type(variable)}, align {type.alignment}"
            self._addresses[variable] = self.function.define(alloca, name)
        is_given = variable.storage is Storage.VALUE_PARAMETER
        if not is_value(type):
            self.fill(place, f"%{name}" if is_given else None)
        elif is_given:
            self.store(place, Value(f"%{name}", width(type), lane_of(type).signed))
        else:
            self.put(place, zero(type))

    def address(self, node: Place) -> str:
        if isinstance(node, Name):
            return self._addresses.get(node.variable) or f"@{self.plan.names[node.variable]}"
        base, whole = self.address(node.base), self.plan.memory_type(node.base.type)
        in_bytes = self.picks(Spelling.BYTE_OFFSETS, node)
        if isinstance(node, nodes.Index):
            index = self._offset(node)
            whole, steps = (self.plan.memory_type(node.type), "") if in_bytes else (whole, "i64 0, ")
            steps += f"i64 {index}"
        elif in_bytes:
            whole, steps = "i8", f"i64 {node.field.offset}"
        else:
            steps = f"i32 0, i32 {self.plan.field_numbers[node.field]}"
        # Every index is within its array when the address is used, so no offset is negative.
        flags = ["inbounds"] if self.picks(Spelling.INBOUNDS, node) else []
        if self.picks(Spelling.OFFSET_FLAGS, node):
            flags += ["nuw"] if flags else [("nuw", "nusw")[self.style(Spelling.OFFSET_FLAGS, 2, node)]]
        return self.function.define(
            " ".join(["getelementptr", *flags, f"{whole}, ptr {base}, {steps}"]), "at"
        )

    def _offset(self, node: nodes.Index) -> str:
        """The index, counted from zero."""
        array = node.base.type
        assert isinstance(array, Array)
        if isinstance(node.index, Literal):
            return str(node.index.value - array.low)
        index = self.resized(self.value(node.index), 64)
        rows = [(array.low, array.low), (array.high, array.low)]
        return self.flagged("sub", f"i64 {index}, {array.low}", "i64", 64, rows, node) if array.low else index

    def fill(self, target: Place, source: Place | str | None) -> None:
        """Copies an array or a record from a place or an address. With neither, it clears the target."""
        start, size = f"ptr align {target.type.alignment}", f"i64 {target.type.size}"
        destination = f"{start} {self.address(target)}"
        if source is None:
            self.intrinsic("void", "memset.p0.i64", destination, "i8 0", size, "i1 false")
        else:
            # Two objects of one type are the same or apart, and `memcpy` allows both.
            origin = source if isinstance(source, str) else self.address(source)
            self.intrinsic("void", "memcpy.p0.p0.i64", destination, f"{start} {origin}", size, "i1 false")

    def _bits(self, place: Place) -> int:
        is_variable = isinstance(place, Name) and has_any_width(place.type)
        return self.plan.bits(walk.root_variable(place)) if is_variable else lane_of(place.type).bits

    def is_lane(self, place: Place) -> bool:
        """Whether it is a lane that is reached through its whole vector, and not by an address of its own."""
        if not isinstance(place, nodes.Index) or not isinstance(place.base.type, Vector):
            return False
        return self.plan.is_unaliased(walk.root_variable(place)) or not self.picks(
            Spelling.BYTE_OFFSETS, place
        )

    def own_address(self, place: Place) -> str | None:
        """The address of an element or a field. A variable or a lane may have none."""
        return None if isinstance(place, Name) or self.is_lane(place) else self.address(place)

    def _access(self, place: Place, address: str | None) -> tuple[str, str]:
        """The words of a load or a store before its value's type, and those after it."""
        ordering = self.plan.ordering(walk.root_variable(place))
        kind, order = (f"{ordering} ", "") if ordering == "volatile" else ("atomic ", f" {ordering}")
        kind, order = (kind, order) if ordering else ("", "")
        type = f"i{self._bits(place)}" if has_any_width(place.type) else value_type(place.type)
        return kind + type, f"ptr {address or self.address(place)}{order}, align {place.type.alignment}"

    def load(self, place: Place) -> Value:
        return Value(self.fetch(place), self._bits(place), lane_of(place.type).signed, place)

    def fetch(self, place: Place, address: str | None = None) -> str:
        if isinstance(place, nodes.Index) and self.is_lane(place):
            index = self._offset(place)
            vector = f"{value_type(place.base.type)} {self.fetch(place.base)}"
            return self.function.define(f"extractelement {vector}, i64 {index}", "lane")
        if isinstance(place, Name):
            if self.pending and place.variable in self.pending:
                return self.pending[place.variable]
            if place.variable in self._registers:
                return self.function.read(self._registers[place.variable])
        type, location = self._access(place, address)
        notes = self.notes(place, self._bits(place))
        if not self.is_speculating and self.picks(Spelling.NOUNDEF, place):
            notes += ", !noundef !{}"
        return self.function.define(f"load {type}, {location}{notes}", self._stem(place))

    def notes(self, node: Expression, bits: int) -> str:
        """The `!range` of a load or a call. In LLVM 15 a false one is undefined behaviour, not poison."""
        if not has_any_width(node.type) or self.is_speculating or not self.picks(Spelling.RANGE, node):
            return ""
        ends = covering_range(self.seen(node) or (), bits, is_tight=self.style(Spelling.RANGE, 2, node) == 0)
        return f", !range !{{i{bits} {ends[0]}, i{bits} {ends[1]}}}" if ends else ""

    def store(self, place: Place, value: Value, address: str | None = None) -> None:
        text = self.resized(value, self._bits(place)) if has_any_width(place.type) else value.text
        self.put(place, text, address)

    def put(self, place: Place, text: str, address: str | None = None) -> None:
        if isinstance(place, nodes.Index) and self.is_lane(place):
            lane, address = (
                f"{value_type(place.type)} {text}, i64 {self._offset(place)}",
                self.own_address(place.base),
            )
            vector = f"{value_type(place.base.type)} {self.fetch(place.base, address)}"
            self.put(place.base, self.function.define(f"insertelement {vector}, {lane}", "insert"), address)
        elif isinstance(place, Name) and self.pending is not None:
            self.pending[place.variable] = text
        elif isinstance(place, Name) and place.variable in self._registers:
            self.function.assign(self._registers[place.variable], text)
        else:
            type, location = self._access(place, address)
            self.function.add(f"store {type} {text}, {location}")

    def _stem(self, place: Place) -> str:
        return self.plan.names[walk.root_variable(place)]
