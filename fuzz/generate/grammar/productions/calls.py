"""Calls, with arguments that alias each other and the callee's globals."""

from fuzz.edit.build import binary
from fuzz.edit.copying import copy_place
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.ranges import confined
from fuzz.generate.core.scope import Callee, Purity, parts
from fuzz.generate.grammar.transforms.outline import outlined
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Place, Statement, Storage, Variable
from mica.tree.types import BOOLEAN, FLOAT64, Scalar

RECURSION_DEPTH = 3
_AFFORDABLE = 250


def call(b: Builder, callee: Callee, through: Place | None = None) -> nodes.Call:
    """Builds a call. If they can, its `var` arguments overlap each other and the place `through`."""
    scope = b.scope
    arguments: list[Expression] = []
    passed = [through] if through else []
    with b.shallow(1 if len(callee.routine.parameters) < 4 else 0):
        for parameter in callee.routine.parameters:
            if parameter is callee.depth:
                arguments.append(_depth(b, callee))
            elif parameter.storage is Storage.VAR_PARAMETER:
                passed.append(_reference(b, callee, parameter, passed))
                arguments.append(passed[-1])
            else:
                arguments.append(b.value(parameter.type))
    if callee in scope.cycle:
        scope.recursive_calls += 1
    else:
        scope.cost += callee.cost * scope.rounds
        callee.called |= scope.callee is None or scope.rounds == 1
    return rules.call(callee.routine, arguments)


def _depth(b: Builder, callee: Callee) -> Expression:
    caller = b.scope.callee
    if caller and caller.depth and callee in b.scope.cycle:
        return binary(caller.depth, "-", 1)
    return confined(b.integer(), 0, RECURSION_DEPTH) if b.chance(40) else rules.integer(b.between(1, 2))


def _reference(b: Builder, callee: Callee, parameter: Variable, passed: list[Place]) -> Place:
    writes = callee.effects >= Purity.WRITES
    place = _overlap(b, b.pick(passed), parameter) if passed and b.chance(65) else None
    if place is None:
        candidates = (b.scope.writable if writes else b.scope.readable).get(parameter.type, ())
        candidates = [part for part in candidates if not part[0].ordering]
        shared = [part for part in candidates if part[0].storage is not Storage.LOCAL]
        if shared and b.chance(50):
            candidates = shared
        place = b.reach(b.pick(candidates)) if candidates else rules.name(b.declare(parameter.type))
    return b.written(place) if writes else place


def _overlap(b: Builder, other: Place, parameter: Variable) -> Place | None:
    """A place of the parameter's type that is `other`, a part of it, or contains it."""
    paths = [path for type, path in parts(other.type) if type == parameter.type]
    if paths:
        return b.follow(copy_place(other), b.pick(paths))
    while not isinstance(other, nodes.Name):
        other = other.base
        if other.type == parameter.type:
            return copy_place(other)
    return None


def choose_callee(b: Builder, results: tuple[Scalar, ...] | None = None) -> Callee | None:
    """A routine that this scope may call within its budget of steps, by preference one not yet called."""
    scope = b.scope
    callees = [
        callee
        for callee in b.callees[-6:]
        if callee.effects <= scope.effects and callee.cost * scope.rounds <= _AFFORDABLE
    ]
    if scope.rounds == 1 and scope.recursive_calls < 2:
        callees += scope.cycle
    if results:
        callees = [
            callee for callee in callees if callee.routine.result and callee.routine.result.type in results
        ]
    if not callees or (scope.callee and scope.cost > _AFFORDABLE):
        return None
    return b.pick([callee for callee in callees if not callee.called] or callees)


def call_statement(b: Builder, callee: Callee, through: Place | None = None) -> Statement:
    built = call(b, callee, through)
    return b.use(built) if callee.routine.result and not b.chance(12) else nodes.Invoke(built)


def can_pass(b: Builder, place: Place) -> bool:
    root = walk.root_variable(place)
    return not root.ordering and b.scope.can_write(root)


@production("routine_call", Symbol.STATEMENT, 12, "routines", leaf=True)
def routine_call(b: Builder) -> list[Statement] | None:
    callee = choose_callee(b)
    return [call_statement(b, callee)] if callee else None


def _call_for(b: Builder, type: Scalar, results: tuple[Scalar, ...]) -> Expression | None:
    """A call of an existing function, or at times of a new outlined one."""
    if callee := choose_callee(b, results):
        return call(b, callee)
    return outlined(b, b.operation(type)) if b.chance(30) else None


@production("integer_call", Symbol.INTEGER, 12, "routines")
def integer_call(b: Builder, type: Scalar) -> Expression | None:
    return _call_for(b, type, tuple(b.integer_types))


@production("float_call", Symbol.FLOAT, 14, "routines")
def float_call(b: Builder) -> Expression | None:
    return _call_for(b, FLOAT64, (FLOAT64,))


@production("boolean_call", Symbol.BOOLEAN, 14, "routines")
def boolean_call(b: Builder) -> Expression | None:
    return _call_for(b, BOOLEAN, (BOOLEAN,))
