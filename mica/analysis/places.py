"""Places in memory, and which of them may overlap.

A place is a variable or a `var` parameter followed by the steps into it: a field, a constant index, or
None for any other index. Within one variable, places overlap unless a field or a constant index tells them
apart. A `var` parameter may also lie inside a global or another `var` parameter, or around it, wherever the
types allow.
"""

from __future__ import annotations

from typing import Any, TypeAlias

from mica.ir.model import Instruction, Literal, Parameter, Slot, Value
from mica.ir.opcodes import ELEMENT, FIELD
from mica.tree.types import Field, Type, contained_types

Place: TypeAlias = tuple[Any, ...]

ANYWHERE: Place = (None,)
"""The place of an address that a phi chose."""


def place_of(address: Value) -> Place:
    steps: Place = ()
    while type(address) is Instruction:
        if address.opcode is ELEMENT:
            index = address.operands[1]
            steps = (index.value if type(index) is Literal else None, *steps)
        elif address.opcode is FIELD:
            steps = (address.detail, *steps)
        else:
            return ANYWHERE
        address = address.operands[0]
    return (address, *steps)


def is_shared(root: Slot | Parameter | None) -> bool:
    """Whether code outside the function can reach the places that start here."""
    if type(root) is Slot:
        return root.is_global
    return not (type(root) is Parameter and root.private)


class _Paths:
    """A trie of steps. Each node has the bits of the places that end at it, and at or below it."""

    __slots__ = ("below", "children", "here")

    def __init__(self) -> None:
        self.here = self.below = 0
        self.children: dict[object, _Paths] = {}

    def add(self, steps: Place, bit: int) -> None:
        node = self
        node.below |= bit
        for step in steps:
            if step not in node.children:
                node.children[step] = _Paths()
            node = node.children[step]
            node.below |= bit
        node.here |= bit

    def overlapping(self, steps: Place) -> int:
        if not steps:
            return self.below
        bits = self.here
        for step in self.children if steps[0] is None else (steps[0], None):
            if step in self.children:
                bits |= self.children[step].overlapping(steps[1:])
        return bits


class Aliases:
    """An index of places, each with a bit of its own, that finds all that overlap a given place at once."""

    def __init__(self, places: list[Place], parameters: list[Parameter]) -> None:
        self.shared = 0
        """The bits of the places in globals and behind `var` parameters."""
        self._all = (1 << len(places)) - 1
        self._anywhere = self._referenced = 0
        self._has_references = any(parameter.shape and not parameter.private for parameter in parameters)
        self._by_root: dict[Slot | Parameter, _Paths] = {}
        self._by_root_shape: dict[Type, _Paths] = {}
        self._by_inner_shape: dict[Type, _Paths] = {}
        self._parts: dict[Type, set[Type]] = {}
        for index, place in enumerate(places):
            self._add(place, 1 << index)

    def _add(self, place: Place, bit: int) -> None:
        root = place[0]
        if root is None:
            self._anywhere |= bit
            self.shared |= bit
            return
        _trie(self._by_root, root).add(place[1:], bit)
        if is_shared(root):
            self.shared |= bit
            if self._has_references:
                if type(root) is Parameter:
                    self._referenced |= bit
                _trie(self._by_root_shape, root.shape).add(place[1:], bit)
                for shape, steps in self._views(place):
                    _trie(self._by_inner_shape, shape).add(steps, bit)

    def overlapping(self, place: Place) -> int:
        root = place[0]
        if root is None:
            return self._all
        own = self._by_root.get(root)
        bits = self._anywhere | own.overlapping(place[1:]) if own else self._anywhere
        if self._has_references and is_shared(root):
            others = self._through_other_names(place)
            if type(root) is Slot:
                others &= self._referenced
            bits |= others & ~own.below if own else others
        return bits

    def _through_other_names(self, place: Place) -> int:
        """The shared places whose root may hold this one's root, or may be held by it."""
        around = self._by_inner_shape.get(place[0].shape)
        bits = around.overlapping(place[1:]) if around else 0
        for shape, steps in self._views(place):
            if inside := self._by_root_shape.get(shape):
                bits |= inside.overlapping(steps)
        return bits

    def _views(self, place: Place) -> list[tuple[Type, Place]]:
        """Each type around or inside the place, with the steps from there to the memory that it covers."""
        shape = place[0].shape
        views = []
        for depth, step in enumerate(place[1:], 1):
            views.append((shape, place[depth:]))
            shape = step.type if type(step) is Field else shape.element
        return views + [(part, ()) for part in self._parts_of(shape)]

    def _parts_of(self, shape: Type) -> set[Type]:
        if shape not in self._parts:
            self._parts[shape] = contained_types(shape)
        return self._parts[shape]


def _trie(tries: dict[Any, _Paths], key: object) -> _Paths:
    trie = tries.get(key)
    if trie is None:
        trie = tries[key] = _Paths()
    return trie
