"""Declares Mica's types in C."""

from fuzz.emit import usage
from fuzz.emit.flat import FlatProgram
from fuzz.emit.names import Names
from mica.tree import nodes, walk
from mica.tree.nodes import Storage, Variable
from mica.tree.types import BOOLEAN, FLOAT64, VOID, Array, Record, Scalar, Type

_SCALARS = {FLOAT64: "double", BOOLEAN: "bool", VOID: "void"}


def array_copy(target: str, source: str) -> str:
    return f"memmove({target}, {source}, sizeof {target});"


def scalar_name(type: Scalar) -> str:
    return _SCALARS.get(type) or f"{type.name}_t"


class Types:
    """C cannot assign an array, so a shape that is ever copied whole is a struct with the one member `at`.

    A program without records has no struct, since its compiler may lack them. It copies with `memmove`.
    """

    def __init__(self, program: FlatProgram, tags: Names) -> None:
        self.definitions: list[str] = []
        self.wrapped: set[Type] = set()
        self._fields: dict[Record, Names] = {}
        self._tags = tags
        self._structs: dict[Type, str] = {}
        for routine in program.routines if usage.uses_records(program) else ():
            copied = [each for each in routine.heading.parameters if each.storage is Storage.VALUE_PARAMETER]
            self.wrapped.update(each.type for each in copied)
            statements = walk.statements(routine.body)
            self.wrapped.update(each.target.type for each in statements if isinstance(each, nodes.Assign))

    def is_bare_array(self, type: Type) -> bool:
        return isinstance(type, Array) and type not in self.wrapped

    def is_passed_by_address(self, parameter: Variable) -> bool:
        return parameter.storage is Storage.VAR_PARAMETER or self.is_bare_array(parameter.type)

    def declare(self, type: Type, declarator: str) -> str:
        if isinstance(type, Scalar):
            return f"{scalar_name(type)} {declarator}"
        if isinstance(type, Array) and type not in self.wrapped:
            return self._array(type, f"({declarator})" if declarator.startswith("*") else declarator)
        return f"{self._struct(type)} {declarator}"

    def field(self, node: nodes.Member) -> str:
        assert isinstance(node.base.type, Record)
        self._struct(node.base.type)
        return self._fields[node.base.type][node.field]

    def _array(self, type: Array, declarator: str) -> str:
        return self.declare(type.element, f"{declarator}[{type.length}]")

    def _struct(self, type: Array | Record) -> str:
        if type not in self._structs:
            if isinstance(type, Array):
                members = [self._array(type, "at")]
            else:
                names = self._fields[type] = self._tags.inner()
                members = [self.declare(each.type, names.declare(each, each.name)) for each in type.fields]
            tag = self._tags.declare(type, f"{type.name or 'shape'}_s")
            self._structs[type] = f"struct {tag}"
            self.definitions.append(f"struct {tag} {{ {'; '.join(members or ['char nothing'])}; }};")
        return self._structs[type]
