"""Finds whose address a flat program takes, and which parameters are truly `const` or `restrict`."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple, TypeAlias

from fuzz.emit.flat import Clear, Count, Define, FlatProgram
from mica.tree import nodes, walk
from mica.tree.nodes import Literal, Place, Routine, Storage, Variable
from mica.tree.types import Array, Field, Record

Holder: TypeAlias = Variable | Field
"""What is declared with a scalar's type: the variable or field that is the scalar, or an array of it."""


def holder_of(place: Place) -> Holder:
    while isinstance(place, nodes.Index):
        place = place.base
    return place.field if isinstance(place, nodes.Member) else place.variable


def path_of(place: Place) -> list[nodes.Index | nodes.Member]:
    """The steps from the place's variable to the place."""
    steps = []
    while not isinstance(place, nodes.Name):
        steps.append(place)
        place = place.base
    return steps[::-1]


class _Passing(NamedTuple):
    """A place whose address a call passes."""

    call: nodes.Call
    parameter: Variable
    place: Place
    root: Variable


class Aliasing:
    """It reads only the text, and takes each variable as a whole, so it errs on the side of overlap."""

    def __init__(self, program: FlatProgram, is_passed_by_address: Callable[[Variable], bool]) -> None:
        self._passings: list[_Passing] = []
        self._loaded: list[Place] = []
        """The arrays from which a vector is loaded through a pointer."""
        self.named: defaultdict[Routine, set[Variable]] = defaultdict(set)
        """The variables that each routine names."""
        self._assigned: defaultdict[Routine, set[Variable]] = defaultdict(set)
        self.callees: defaultdict[Routine, set[Routine]] = defaultdict(set)
        self.counters: set[Variable] = set()
        """The variables of `for` loops."""
        self.pinned: set[Holder] = set()
        """Those that must have their own type, since they are copied whole or their address is taken."""
        for flat in program.routines:
            routine = flat.heading
            for statement in walk.statements(flat.body):
                if isinstance(statement, Count) and isinstance(
                    first := next(iter(statement.body), None), nodes.Assign
                ):
                    self.counters.add(walk.root_variable(first.target))
                elif isinstance(statement, nodes.Assign) and not isinstance(statement, Clear):
                    if not isinstance(statement, Define):
                        self._assigned[routine].add(walk.root_variable(statement.target))
                    self._pin_arrays(statement.target, statement.value)
                for part in walk.expressions(walk.own_expressions(statement)):
                    if isinstance(part, nodes.Name):
                        self.named[routine].add(part.variable)
                    elif isinstance(part, nodes.Call):
                        self.callees[routine].add(part.routine)
                        self._pin_arrays(*part.arguments)
                        self._passings += _passings(part, is_passed_by_address)
                    elif isinstance(part, nodes.Intrinsic) and part.operation is nodes.Operation.LOAD:
                        self._loaded += [each for each in part.arguments[:1] if isinstance(each, Place)]
        self._pin_arrays(*self._loaded)
        self.pinned.update(holder_of(each.place) for each in self._passings)
        self.passed = {each.root for each in self._passings}
        """The variables of which some address is passed."""
        self.assigned = set[Variable]().union(*self._assigned.values())
        """The variables that are assigned to by name, other than where a temporary is defined."""

    def _pin_arrays(self, *values: nodes.Expression) -> None:
        arrays = (each for each in values if isinstance(each.type, Array) and isinstance(each, Place))
        self.pinned.update(map(holder_of, arrays))

    def is_pointed_into(self, record: Record) -> bool:
        """Whether the address of a part of such a record is passed, or a vector is loaded from it."""
        places = (*self._loaded, *(each.place for each in self._passings))
        return any(step.base.type is record for each in places for step in path_of(each))

    def constant_parameters(self, wanted: Callable[[Variable], bool]) -> set[Variable]:
        """The wanted parameters that are never assigned to, and are passed on only to others like them."""
        found = {each.parameter for each in self._passings if wanted(each.parameter)} - self.assigned
        while lost := found & {each.root for each in self._passings if each.parameter not in found}:
            found -= lost
        return found

    def is_restricted(self, routine: Routine, parameter: Variable) -> bool:
        """Whether, in every call, what it points to is reached in no other way or never changes."""
        named, assigned = self._reach(routine)
        for own in self._passings:
            if own.parameter is not parameter:
                continue
            objects = self._objects(own.root)
            others = [
                each.parameter
                for each in self._passings
                if each.call is own.call
                and each is not own
                and objects & self._objects(each.root)
                and not _are_apart(own.place, each.place)
            ]
            changes = objects & assigned or any(each in self._written for each in (parameter, *others))
            if changes and (others or objects & named):
                return False
        return True

    def _reach(self, routine: Routine) -> tuple[set[Variable], set[Variable]]:
        """The globals that a call of the routine may name, and those of them that it may change."""
        reached, pending = {routine}, [routine]
        while pending:
            fresh = self.callees[pending.pop()] - reached
            reached |= fresh
            pending += fresh
        named = {each for one in reached for each in self.named[one] if each.storage is Storage.GLOBAL}
        passed = {each.root for each in self._passings if each.parameter in self._written}
        return named, named & passed.union(*(self._assigned[one] for one in reached))

    @cached_property
    def _written(self) -> set[Variable]:
        """The parameters through which something may be stored."""
        return {each.parameter for each in self._passings} - self.constant_parameters(lambda _: True)

    def _objects(self, variable: Variable) -> set[Variable]:
        """The variables in which this one may lie."""
        found, pending = {variable}, [variable]
        while pending:
            if (inner := pending.pop()).storage is Storage.VAR_PARAMETER:
                fresh = {each.root for each in self._passings if each.parameter is inner} - found
                found |= fresh
                pending += fresh
        return found


def _passings(call: nodes.Call, is_passed_by_address: Callable[[Variable], bool]) -> Iterator[_Passing]:
    for parameter, argument in zip(call.routine.parameters, call.arguments, strict=True):
        if is_passed_by_address(parameter):
            assert isinstance(argument, Place)
            yield _Passing(call, parameter, argument, walk.root_variable(argument))


def _are_apart(one: Place, other: Place) -> bool:
    """Whether they lie in different fields, or at different constant indices, of one variable."""
    if walk.root_variable(one) is not walk.root_variable(other):
        return False
    for steps in zip(path_of(one), path_of(other), strict=False):
        match steps:
            case nodes.Member(field=first), nodes.Member(field=second) if first is not second:
                return True
            case nodes.Index(index=Literal(value=low)), nodes.Index(index=Literal(value=high)) if low != high:
                return True
    return False
