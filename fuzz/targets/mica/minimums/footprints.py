"""Works out from the tree what a statement or a call may write and do. It may overstate, never omit."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, assert_never

from mica.tree import nodes, walk
from mica.tree.nodes import Ordering, Routine, Statement, Storage, Variable
from mica.tree.types import Field, Vector, contained_types

SHARED = (Storage.GLOBAL, Storage.VAR_PARAMETER)


class Region(NamedTuple):
    """A variable, or a part of one."""

    root: Variable
    steps: tuple[Field | nodes.Number | None, ...] = ()
    """The path to the part. Each step is a field, a literal index, or None for any other index."""

    @property
    def is_in_memory(self) -> bool:
        """Whether it certainly stays in memory, so that SSA construction does not remove its loads."""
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
    """Return whether two regions may share memory. For a `var` parameter, only types are compared."""
    one, other = first.root, second.root
    if one is other:
        return all(a is None or b is None or a == b for a, b in zip(first.steps, second.steps, strict=False))
    if one.storage is not Storage.VAR_PARAMETER:
        one, other = other, one
    if one.storage is not Storage.VAR_PARAMETER or other.storage not in SHARED:
        return False
    return other.type in contained_types(one.type) or one.type in contained_types(other.type)


@dataclass(slots=True)
class Footprint:
    """The possible effects of a statement, a call or a routine."""

    writes: set[Region] = field(default_factory=set)
    passed: set[Variable] = field(default_factory=set)
    """The variables that are given to a `var` parameter, whole or in part."""
    barrier: bool = False
    """Whether it may change any global, and anything behind a `var` parameter."""
    impure: bool = False
    """Whether it touches shared memory, the input, the output or the random state."""
    calls: bool = False
    jumps: bool = False
    labels: bool = False

    def add(self, other: Footprint) -> None:
        self.writes |= other.writes
        self.passed |= other.passed
        self.barrier |= other.barrier
        self.impure |= other.impure
        self.calls |= other.calls
        self.jumps |= other.jumps
        self.labels |= other.labels

    def may_write(self, region: Region) -> bool:
        if self.barrier and region.root.storage in SHARED:
            return True
        return any(may_overlap(region, written) for written in self.writes)

    @property
    def is_structured(self) -> bool:
        """Whether control enters only at the start and leaves only at the end."""
        return not (self.jumps or self.labels)


class Footprints:
    """The footprints of all routines, calls and compound statements.

    Routines are analyzed in source order. A recursive call, or one of a later routine, may do anything.
    """

    def __init__(self, routines: Iterable[Routine]) -> None:
        self.of_statement: dict[Statement, Footprint] = {}
        self.of_call: dict[nodes.Call, Footprint] = {}
        self.of_routine: dict[Routine, Footprint] = {}
        for routine in routines:
            whole = Footprint()
            self._add_body(routine.body, whole)
            self.of_routine[routine] = whole

    def _add_body(self, body: list[Statement], footprint: Footprint) -> None:
        for statement in body:
            if inner := walk.bodies(statement):
                own = self.of_statement[statement] = Footprint()
                self._add_statement(statement, own)
                for statements in inner:
                    self._add_body(statements, own)
                footprint.add(own)
            else:
                self._add_statement(statement, footprint)

    def _add_statement(self, statement: Statement, footprint: Footprint) -> None:
        match statement:
            case nodes.Assign() | nodes.Increment() | nodes.For():
                footprint.writes.add(region_of(statement.target))
            case nodes.Write():
                footprint.impure = True
            case nodes.Read():
                footprint.writes.update(map(region_of, statement.targets))
                footprint.impure = True
            case nodes.Break() | nodes.Continue() | nodes.Exit() | nodes.Goto():
                footprint.jumps = True
            case nodes.Mark():
                footprint.labels = True
            case nodes.Invoke() | nodes.If() | nodes.Case() | nodes.While() | nodes.Repeat():
                pass
            case _:
                assert_never(statement)
        pending = list(walk.own_expressions(statement))
        while pending:
            node = pending.pop()
            # Whatever is done with a vector, and each bit built-in, is a call of the library.
            footprint.calls |= type(node) is nodes.Intrinsic or type(node.type) is Vector
            if type(node) is nodes.Name:
                footprint.impure |= node.variable.storage in SHARED
                footprint.barrier |= node.variable.ordering is Ordering.ATOMIC
            elif type(node) is not nodes.Literal:
                pending += walk.operands(node)
                if type(node) is nodes.Call:
                    self.of_call[node] = called = self._call(node)
                    footprint.add(called)
                elif type(node) is nodes.Unary and node.function is nodes.Function.RANDOM:
                    footprint.impure = True

    def _call(self, call: nodes.Call) -> Footprint:
        callee = self.of_routine.get(call.routine)
        footprint = Footprint(
            barrier=not callee or callee.barrier, impure=not callee or callee.impure, calls=True
        )
        written = {region.root for region in callee.writes} if callee else set(call.routine.parameters)
        footprint.writes = {Region(root) for root in written if root.storage is Storage.GLOBAL}
        for parameter, argument in zip(call.routine.parameters, call.arguments, strict=True):
            if parameter.storage is Storage.VAR_PARAMETER:
                region = region_of(argument)
                footprint.passed.add(region.root)
                if parameter in written:
                    footprint.writes.add(region)
        return footprint
