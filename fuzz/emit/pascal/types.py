"""Declares Mica's types in Pascal."""

from fuzz.emit.names import Names
from mica.tree import nodes
from mica.tree.types import FLOAT64, Array, Record, Scalar, Type

_FARTHEST_BOUND = 1 << 20


def scalar_name(type: Scalar) -> str:
    return "double" if type is FLOAT64 else type.name


def first_index(array: Array) -> int:
    """An array keeps its bounds, unless they are so far from zero that its offset could overflow."""
    return array.low if abs(array.low) <= _FARTHEST_BOUND else 0


class Types:
    """Pascal matches arrays by name, so all arrays with the same bounds and elements get one name."""

    def __init__(self, names: Names) -> None:
        self.definitions: list[str] = []
        self._names = names
        self._fields: dict[Record, Names] = {}
        self._defined: set[Type] = set()

    def name(self, type: Type) -> str:
        if isinstance(type, Scalar):
            return scalar_name(type)
        if type not in self._defined:
            self._defined.add(type)
            definition = self._array(type) if isinstance(type, Array) else self._record(type)
            self.definitions.append(f"{self._names.declare(type, type.name or 'shape')} = {definition};")
        return self._names[type]

    def field(self, node: nodes.Member) -> str:
        assert isinstance(node.base.type, Record)
        return self._fields[node.base.type][node.field]

    def _array(self, type: Array) -> str:
        first = first_index(type)
        return f"array[{first}..{first + type.length - 1}] of {self.name(type.element)}"

    def _record(self, type: Record) -> str:
        types = [self.name(each.type) for each in type.fields]
        names = self._fields[type] = self._names.inner()
        fields = [
            f"{names.declare(each, each.name)}: {name}" for each, name in zip(type.fields, types, strict=True)
        ]
        return f"record {'; '.join(fields or ['nothing: byte'])} end"
