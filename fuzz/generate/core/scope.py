"""What the routine that is being written can see and do."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import TypeAlias

from mica.tree.nodes import Declaration, Expression, Routine, Variable
from mica.tree.types import Array, Field, Record, Type

Path: TypeAlias = tuple[Array | Field, ...]
Part: TypeAlias = tuple[Variable, Path]


class Purity(IntEnum):
    """The strongest effect that a routine may have. The optimizer treats each class of call differently."""

    PURE = 0
    READS = 1
    WRITES = 2
    ANY = 3


@dataclass(slots=True, eq=False)
class Callee:
    routine: Routine
    effects: Purity
    cost: int = 1
    """A guess at the steps of one call."""
    depth: Variable | None = None
    """The parameter that bounds its recursion."""
    called: bool = False


@dataclass(slots=True)
class Scope:
    declarations: list[Declaration]
    callee: Callee | None
    """None for the main program."""
    effects: Purity
    readable: dict[Type, list[Part]] = field(default_factory=dict)
    writable: dict[Type, list[Part]] = field(default_factory=dict)
    own: list[Variable] = field(default_factory=list)
    """The writable variables that belong to this scope."""
    unobserved: dict[Variable, None] = field(default_factory=dict)
    """The variables that have been written since they were last printed."""
    recent: list[tuple[Expression, int]] = field(default_factory=list)
    """The latest expressions, to be duplicated, each with an estimate of its steps."""
    ranges: list[tuple[Variable, int, int]] = field(default_factory=list)
    """The counter of each enclosing loop, with the least and the greatest value that it takes."""
    idle_counters: dict[str, list[Variable]] = field(default_factory=dict)
    cycle: list[Callee] = field(default_factory=list)
    """The routines that a recursive call may go to."""
    recursive_calls: int = 0
    loop_depth: int = 0
    rounds: int = 1
    """How many times the current point may be reached in one call of the routine."""
    cost: int = 0

    def add(self, variable: Variable, *, writable: bool = True, weight: int = 1) -> None:
        for type, path in parts(variable.type):
            self.readable.setdefault(type, []).extend([(variable, path)] * weight)
            if writable:
                self.writable.setdefault(type, []).extend([(variable, path)] * weight)

    def can_write(self, variable: Variable) -> bool:
        return (variable, ()) in self.writable.get(variable.type, ())


def parts(type: Type) -> list[tuple[Type, Path]]:
    """The type itself and each type inside it, with the path of indices and fields that leads there."""
    found: list[tuple[Type, Path]] = [(type, ())]
    if isinstance(type, Array):
        found += [(inner, (type, *path)) for inner, path in parts(type.element)]
    elif isinstance(type, Record):
        for member in type.fields:
            found += [(inner, (member, *path)) for inner, path in parts(member.type)]
    return found
