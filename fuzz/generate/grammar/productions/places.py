"""Ways to choose a place, or a number inside one, that several productions share."""

from fuzz.edit.build import binary, unary
from fuzz.generate.core.builder import Builder
from mica.semantics import rules
from mica.tree.nodes import Expression, Place, Storage
from mica.tree.types import BOOLEAN, FLOAT64, Array, Scalar

IN_MEMORY = (Storage.GLOBAL, Storage.VAR_PARAMETER)
"""Variables with these storages live in memory even if they are scalars, and so have loads and stores."""


def input_target(b: Builder) -> Place:
    """A place that `read` can fill, which a boolean is not."""
    type = b.scalar_type()
    return b.target(b.integer_type() if type is BOOLEAN else type)


def some_array(b: Builder) -> Place | None:
    arrays = [type for type in b.scope.readable if isinstance(type, Array)]
    return b.place(b.pick(arrays)) if arrays else None


def integer_within(b: Builder, place: Place) -> Expression:
    """An integer that comes from the place, whatever its type."""
    while not isinstance(place.type, Scalar):
        if isinstance(place.type, Array):
            place = rules.index(place, b.index(place.type))
        else:
            place = rules.member(place, b.pick(place.type.fields).name)
    if place.type.is_integer:
        return place
    truth = binary(place, "<", 1) if place.type is FLOAT64 else place
    return unary("ord", truth)
