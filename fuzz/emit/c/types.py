"""Declares Mica's types in C."""

from dataclasses import dataclass, replace

from fuzz.emit.c.arithmetic import integer, scalar_name
from fuzz.emit.c.vector_types import type_name
from fuzz.emit.flat import Clear, FlatProgram
from fuzz.emit.names import Names
from mica.tree import nodes, walk
from mica.tree.nodes import Storage, Variable
from mica.tree.types import Array, Field, Record, Scalar, Type, Vector


@dataclass(frozen=True, slots=True)
class Slot:
    """How the scalars of a variable or a field are kept, if that is not simply in their own type."""

    type: Scalar
    width: int = 0
    """The width of a bit-field, or 0."""
    spelled: str = ""
    """The type's name, where C11 allows a bit-field no other."""
    in_union: bool = False
    """Whether it is the member `value` of a union, whose member `twin` has the other signedness."""

    @property
    def twin(self) -> Scalar:
        return integer(self.type.bits, signed=not self.type.signed)


def innermost(type: Type) -> Type:
    """The element of an array of any number of dimensions. A vector counts as an element."""
    while isinstance(type, Array) and not isinstance(type, Vector):
        type = type.element
    return type


def _with_innermost(type: Type, element: Scalar) -> Type:
    return (
        replace(type, element=_with_innermost(type.element, element)) if isinstance(type, Array) else element
    )


class Types:
    """C cannot assign an array, so an array type that is copied whole is a struct with the one member `at`.

    Without `wraps_arrays` it stays a bare array, which is passed by address and copied with `memmove`.
    """

    def __init__(self, program: FlatProgram, tags: Names, *, wraps_arrays: bool) -> None:
        self.definitions: list[str] = []
        self.wrapped: set[Type] = set()
        self.slots: dict[Variable | Field, Slot] = {}
        self.attributes: dict[Type, list[str]] = {}
        """The attributes of each record. Fill in these and `slots` before anything is declared."""
        self._fields: dict[Record, Names] = {}
        self._tags = tags
        self._structs: dict[Type, str] = {}
        for routine in program.routines if wraps_arrays else ():
            copied = [each for each in routine.heading.parameters if each.storage is Storage.VALUE_PARAMETER]
            self.wrapped.update(each.type for each in copied)
            statements = (each for each in walk.statements(routine.body) if not isinstance(each, Clear))
            self.wrapped.update(each.target.type for each in statements if isinstance(each, nodes.Assign))
        self.wrapped = {each for each in self.wrapped if not isinstance(each, Vector)}

    def is_bare_array(self, type: Type) -> bool:
        return isinstance(type, Array) and not isinstance(type, Vector) and type not in self.wrapped

    def is_passed_by_address(self, parameter: Variable) -> bool:
        return parameter.storage is Storage.VAR_PARAMETER or self.is_bare_array(parameter.type)

    def declare(self, type: Type, declarator: str) -> str:
        if isinstance(type, Scalar | Vector):
            return f"{type_name(type)} {declarator}"
        if isinstance(type, Array) and type not in self.wrapped:
            return self._array(type, f"({declarator})" if declarator.startswith("*") else declarator)
        return f"{self._struct(type)} {declarator}"

    def declare_holder(self, holder: Variable | Field, name: str) -> str:
        """Declares a variable or a field, in its slot if it has one."""
        slot = self.slots.get(holder)
        if slot is None:
            return self.declare(holder.type, name)
        if slot.width:
            return f"{slot.spelled or scalar_name(slot.type)} {name} : {slot.width}"
        if not slot.in_union:
            return self._plain_array(_with_innermost(holder.type, slot.type), name)
        value = self._plain_array(holder.type, "value")
        twin = self._plain_array(_with_innermost(holder.type, slot.twin), "twin")
        return f"union {{ {value}; {twin}; }} {name}"

    def depth(self, holder: Variable | Field) -> int:
        """How many arrays, structs and unions lie around its first scalar."""
        slot, type = self.slots.get(holder), holder.type
        depth = int(bool(slot and slot.in_union))
        while isinstance(type, Array):
            depth, type = depth + 1 + (type in self.wrapped), type.element
        if isinstance(type, Record):
            depth += 1 + (self.depth(type.fields[0]) if type.fields else 0)
        return depth

    def field(self, node: nodes.Member) -> str:
        assert isinstance(node.base.type, Record)
        self._struct(node.base.type)
        return self._fields[node.base.type][node.field]

    def _plain_array(self, type: Type, name: str) -> str:
        """Declares a scalar, or an array of them that no struct wraps."""
        if isinstance(type, Array):
            return self._plain_array(type.element, f"{name}[{type.length}]")
        return self.declare(type, name)

    def _array(self, type: Array, declarator: str) -> str:
        return self.declare(type.element, f"{declarator}[{type.length}]")

    def _struct(self, type: Array | Record) -> str:
        if type not in self._structs:
            if isinstance(type, Array):
                members = [self._array(type, "at")]
            else:
                names = self._fields[type] = self._tags.inner()
                members = [self.declare_holder(each, names.declare(each, each.name)) for each in type.fields]
            tag = self._tags.declare(type, f"{type.name or 'type'}_s")
            self._structs[type] = f"struct {tag}"
            attributes = ", ".join(self.attributes.get(type, ()))
            ending = f" __attribute__(({attributes}))" if attributes else ""
            self.definitions.append(f"struct {tag} {{ {'; '.join(members or ['char nothing'])}; }}{ending};")
        return self._structs[type]
