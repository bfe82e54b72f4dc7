"""Procedures and functions: their headers, what each may touch, and their bodies."""

from collections.abc import Callable

from fuzz.edit.build import assign, binary, when
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.scope import Callee, Purity, Scope, parts
from fuzz.generate.grammar.productions.calls import RECURSION_DEPTH, call_statement
from fuzz.generate.grammar.productions.opportunities import closing_duplicate, with_opportunity
from fuzz.generate.grammar.structure import declarations
from fuzz.generate.grammar.transforms.jumps import add_jumps
from fuzz.generate.grammar.transforms.observe import fold_into, print_variables
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import Statement, Storage, Variable
from mica.tree.types import INT32, Scalar, Type

_EFFECTS = (Purity.ANY, Purity.ANY, Purity.ANY, Purity.PURE, Purity.READS, Purity.WRITES)


def declare_routines(b: Builder, shared: list[Variable], size: int, *, small: bool) -> None:
    """One routine, or two that call each other. A small one mainly gives other code something to call."""
    effects = b.pick(_EFFECTS[2:] if small else _EFFECTS)
    recursive = "recursion" in b.features and b.chance(45)
    group = [header(b, shared, effects, recursive) for _ in range(2 if recursive and b.chance(35) else 1)]
    b.scope.declarations += [nodes.Forward(callee.routine) for callee in group[1:]]
    for callee in group:
        cycle = [other for other in group if other is not callee] or group if recursive else []
        define(
            b,
            shared,
            callee,
            lambda: b.statements(size // len(group)) if small else with_opportunity(b, size // len(group)),
            cycle,
        )
    cost = sum(callee.cost for callee in group)
    for callee in group:
        callee.cost = cost
    group[-1].called = len(group) > 1
    b.callees += group


def header(b: Builder, shared: list[Variable], effects: Purity, recursive: bool = False) -> Callee:
    types = [type for variable in shared for type, _ in parts(variable.type)]
    count = b.between(7, 11) if b.chance(8) else b.pick((1, 2, 2, 3, 3, 0))
    parameters: list[Variable] = []
    for _ in range(count):
        type: Type = b.scalar_type()
        storage = Storage.VALUE_PARAMETER
        if "var_parameters" in b.features and effects is not Purity.PURE and b.chance(40):
            earlier = [other.type for other in parameters if other.storage is Storage.VAR_PARAMETER]
            type = b.pick(parts(b.pick(earlier)))[0] if earlier and b.chance(60) else b.pick(types)
            storage = Storage.VAR_PARAMETER
        elif b.chance(25):
            type = b.pick([each for each in types if not isinstance(each, Scalar)] or types)
        parameters.append(Variable(b.fresh_name("p"), type, storage))
    depth = Variable(b.fresh_name("depth"), INT32, Storage.VALUE_PARAMETER) if recursive else None
    if depth:
        parameters.insert(0, depth)
    result = None
    if effects <= Purity.READS or b.chance(50):
        result = Variable("result", b.scalar_type(), Storage.RESULT)
    routine = nodes.Routine(b.fresh_name("f" if result else "q"), parameters, result)
    return Callee(routine, effects, depth=depth)


def define(
    b: Builder,
    shared: list[Variable],
    callee: Callee,
    make_body: Callable[[], list[Statement]],
    cycle: list[Callee],
    *,
    jumps: bool = True,
) -> None:
    routine, outer, constants = callee.routine, b.scope, len(b.constants)
    b.scope = scope = Scope(routine.declarations, callee, callee.effects)
    start = _open_scope(b, shared, callee)
    if callee.depth:
        done = binary(callee.depth, "<=", 0)
        with b.shallow():
            result = routine.result
            value = rules.coerce(b.value(result.type), result.type) if result else None
        start.append(when(done, [nodes.Exit(value)]))
    # Recursive calls come only after the test that ends the recursion.
    scope.cycle = cycle
    body = make_body()
    if cycle and not scope.recursive_calls:
        body.insert(b.choices.below(len(body) + 1), call_statement(b, cycle[0]))
    if jumps and "goto" in b.features and b.chance(45):
        add_jumps(b, body)
    routine.body = start + body + _close_scope(b, callee) + closing_duplicate(b, len(body))
    callee.cost = (scope.cost + len(routine.body)) * (1 + RECURSION_DEPTH * scope.recursive_calls**2)
    b.scope = outer
    del b.constants[constants:]
    outer.declarations.append(routine)


def _open_scope(b: Builder, shared: list[Variable], callee: Callee) -> list[Statement]:
    scope, routine = b.scope, callee.routine
    writes = callee.effects >= Purity.WRITES
    for parameter in routine.parameters:
        if parameter.storage is Storage.VAR_PARAMETER:
            scope.add(parameter, writable=writes, weight=3)
        elif parameter is not callee.depth:
            scope.add(parameter, weight=2)
            scope.own.append(parameter)
    if routine.result:
        scope.add(routine.result)
        scope.own.append(routine.result)
    seen = [variable for variable in shared if callee.effects >= Purity.READS and b.chance(65)]
    for variable in seen + (b.ordered if callee.effects is Purity.ANY else []):
        scope.add(variable, writable=writes)
    if "constants" in b.features and b.chance(25):
        declarations.declare_constant(b)
    types: list[Type] = [b.scalar_type() for _ in range(b.pick((1, 1, 2, 0)))]
    if b.chance(30):
        aggregates = [variable.type for variable in shared if not isinstance(variable.type, Scalar)]
        aggregate = b.pick(aggregates) if aggregates and b.chance(60) else declarations.declare_type(b, [])
        types += [aggregate] if aggregate else []
    unseen = [variable.name for variable in shared if variable not in seen]
    start = []
    for type in types:
        local = b.declare(type, hidden=True)
        if unseen and b.chance(10):
            local.name = unseen.pop()
        if b.chance(75):
            start.append(declarations.fill(b, local))
        scope.add(local, weight=2)
        scope.own.append(local)
    return start


def _close_scope(b: Builder, callee: Callee) -> list[Statement]:
    scope, result = b.scope, callee.routine.result
    pending = [variable for variable in scope.unobserved if variable in scope.own and variable is not result]
    end = []
    if result and result not in scope.unobserved:
        end.append(assign(result, b.value(result.type)))
    if callee.effects is Purity.ANY:
        return end + print_variables(b, pending)
    if result:
        return end + fold_into(b, rules.name(result), pending)
    outside = [
        part
        for type, found in scope.writable.items()
        for part in found
        if isinstance(type, Scalar) and part[0] not in scope.own
    ]
    return fold_into(b, b.reach(b.pick(outside)), pending) if outside else []
