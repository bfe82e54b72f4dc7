"""Parts of variables, and which of them the optimizer must tell apart."""

from typing import NamedTuple

from mica.tree import nodes
from mica.tree.nodes import Storage, Variable
from mica.tree.types import Field, contained_types

SHARED = (Storage.GLOBAL, Storage.VAR_PARAMETER)


class Region(NamedTuple):
    root: Variable
    steps: tuple[Field | nodes.Number | None, ...] = ()
    """A field, a literal index, or None for any other index."""

    @property
    def is_in_memory(self) -> bool:
        """Whether SSA construction certainly leaves its loads."""
        return bool(self.steps) or self.root.storage in SHARED


def region_of(place: nodes.Expression) -> Region:
    steps: list[Field | nodes.Number | None] = []
    while not isinstance(place, nodes.Name):
        if isinstance(place, nodes.Member):
            steps.append(place.field)
        else:
            assert isinstance(place, nodes.Index)
            steps.append(place.index.value if isinstance(place.index, nodes.Literal) else None)
        place = place.base
    return Region(place.variable, tuple(reversed(steps)))


def may_overlap(first: Region, second: Region) -> bool:
    """Errs towards yes: between two names, only their types are compared."""
    one, other = first.root, second.root
    if one is other:
        return all(a is None or b is None or a == b for a, b in zip(first.steps, second.steps, strict=False))
    if one.storage is not Storage.VAR_PARAMETER:
        one, other = other, one
    if one.storage is not Storage.VAR_PARAMETER or other.storage not in SHARED:
        return False
    return other.type in contained_types(one.type) or one.type in contained_types(other.type)
