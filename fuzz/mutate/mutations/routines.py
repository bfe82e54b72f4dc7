"""Mutations of routines and calls, which decide what may alias and what an optimizer can know."""

from fuzz.edit import build
from fuzz.edit.copying import copy
from fuzz.edit.edit import Edit
from fuzz.mutate.draft import Declined, Draft, Point, Site, is_movable, is_small
from fuzz.mutate.parents import stores_of, variables_in
from fuzz.mutate.registry import mutation
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Literal, Place, Routine, Statement, Storage, Variable
from mica.tree.types import INT64, Scalar, contained_types


def outlined(
    draft: Draft, point: Point, body: list[Statement], value: Expression | None = None
) -> nodes.Call:
    """Moves the statements into a new routine, which returns the value if there is one. Returns its call.

    The routine reaches a variable as a global or through a parameter. Some variables get two names there.
    """
    routines = draft.program.routines
    unseen = routines[routines.index(point.scope) :] if point.scope else []
    result = Variable("result", value.type, Storage.RESULT) if value else None
    stored = {variable for each in walk.statements(body) for variable in stores_of(each)}
    body = [*body, build.assign(result, value)] if result and value else body
    parts = list(walk.expressions_in(body))
    if any(isinstance(each, nodes.Call) and each.routine in unseen for each in parts):
        raise Declined
    routine, arguments = Routine(draft.fresh_name("r"), [], result, [], body), list[Expression]()

    def stand_in(variable: Variable) -> Variable:
        by_reference = "var_parameters" not in draft.omitted and (variable in stored or draft.chance(25))
        if (
            variable is result
            or variable.ordering
            or (variable.storage is Storage.GLOBAL and draft.chance(50))
        ):
            return variable
        storage = Storage.VAR_PARAMETER if by_reference else Storage.VALUE_PARAMETER
        routine.parameters.append(Variable(draft.fresh_name("p"), variable.type, storage))
        arguments.append(rules.name(variable))
        return routine.parameters[-1]

    inside = {each: [stand_in(each) for _ in range(1 + draft.chance(20))] for each in variables_in(body)}
    for part in parts:
        if isinstance(part, nodes.Name):
            part.variable = draft.pick(inside[part.variable])
    declarations = draft.program.declarations
    declarations.insert(declarations.index(point.scope) if point.scope else len(declarations), routine)
    return rules.call(routine, arguments)


def window(draft: Draft, point: Point) -> slice:
    """A few statements of the point's body, from the point on."""
    start = point.body.index(point.statement)
    chosen = slice(start, start + draft.pick((1, 1, 2, 3, 8)))
    if not is_movable(*point.body[chosen]):
        raise Declined
    return chosen


@mutation(3, "routines")
def into_routine(draft: Draft) -> None:
    point = draft.point()
    body = point.body[(chosen := window(draft, point))]
    if any(isinstance(each, nodes.Exit | nodes.Goto) for each in walk.statements(body)):
        raise Declined
    point.body[chosen] = [nodes.Invoke(outlined(draft, point, body))]


@mutation(3, "routines")
def globals_to_locals(draft: Draft) -> None:
    """The main program becomes a procedure. The variables that only it uses can then live in registers."""
    program = draft.program
    shared = {each for routine in program.routines for each in variables_in(routine.body)}
    own = [each for each in variables_in(program.body) if each not in shared and not each.ordering]
    if not own or (program.routines and draft.chance(70)):
        raise Declined
    for variable in own:
        variable.storage = Storage.LOCAL
        program.declarations.remove(variable)
    program.declarations.append(routine := Routine(draft.fresh_name("r"), [], None, [*own], program.body))
    program.body = [build.invoke(routine)]


@mutation(0)
def open_arguments(draft: Draft) -> None:
    """The main program reads the arguments of its calls, so a routine meets more values than its test gave.

    Most variations begin with this. A loop around a call is then often cut to one round.
    """
    inputs = {
        each
        for point in draft.points
        if isinstance(point.statement, nodes.Read) and not point.scope
        for each in stores_of(point.statement)
    }
    opened: list[Site] = []
    for site in draft.sites:
        if site.is_value and site.parameter and not site.point.scope:
            variable = getattr(site.node, "variable", None)
            if variable in inputs:
                inputs.remove(variable)
            elif len(opened) < 10 and not any(
                isinstance(each, nodes.Call) for each in walk.expressions([site.node])
            ):
                opened.append(site)
    if not opened:
        raise Declined
    for site in opened:
        usual = (
            [site.node.value]
            if isinstance(site.node, Literal)
            else draft.parent.seen.get(site.parameter.name if site.parameter else "", [])
        )
        site.replace(draft.new_input(site.type, usual))
    for loop in dict.fromkeys(site.point.loop for site in opened):
        if loop and not loop.outer and isinstance(loop.statement, nodes.For) and draft.chance(80):
            counter = loop.statement.target.variable
            draft.usual[counter.name] = [[each] for each in draft.parent.seen.get(counter.name, [])]
            loop.replace(nodes.Read([rules.name(counter)]), *loop.statement.body)


@mutation(20)
def same_argument_twice(draft: Draft) -> None:
    """An argument becomes another of the same call, a part of one, or a global that the routine also uses."""
    site = draft.site(lambda each: each.parameter and not each.is_value)
    call, type = site.holder, site.node.type
    assert isinstance(call, nodes.Call)
    others = [
        each
        for each in call.arguments
        if each is not site.node and isinstance(each, Place) and is_small(each)
    ]
    others += [
        rules.name(each)
        for each in variables_in(call.routine.body)
        if each.storage is Storage.GLOBAL and not each.ordering
    ]
    other = draft.pick([each for each in others if type in contained_types(each.type)])
    site.replace(draft.part(site.point, rules.place(copy(other)), type))


@mutation(12)
def argument_by_its_name(draft: Draft) -> None:
    """A routine also uses, by its own name, a global that is passed to it as a `var` argument."""
    passed = draft.site(
        lambda each: (
            each.parameter
            and each.parameter.storage is Storage.VAR_PARAMETER
            and walk.root_variable(rules.place(each.node)).storage is Storage.GLOBAL
        )
    )
    call, variable = passed.holder, walk.root_variable(rules.place(passed.node))
    assert isinstance(call, nodes.Call)
    site = draft.site(
        lambda each: (
            each.point.scope is call.routine
            and isinstance(each.node, Place | Literal)
            and (each.is_value or isinstance(each.holder, nodes.Assign))
            and each.node.type in contained_types(variable.type)
        )
    )
    site.replace(draft.part(site.point, rules.name(variable), site.node.type))


@mutation(3, "var_parameters")
def parameter_mode(draft: Draft) -> None:
    """A value parameter becomes a `var` parameter, or the reverse."""
    parameter = draft.site(lambda each: each.parameter and isinstance(each.node, Place)).parameter
    assert parameter
    storage = Storage.VALUE_PARAMETER if parameter.storage is Storage.VAR_PARAMETER else Storage.VAR_PARAMETER
    draft.apply(Edit(redeclared={parameter: Variable("", parameter.type, storage)}))


@mutation(1)
def more_parameters(draft: Draft) -> None:
    """A routine gains parameters before its own, which then come in other registers or on the stack."""
    routine = draft.pick(draft.program.routines)
    added = [
        Variable(draft.fresh_name("p"), INT64, Storage.VALUE_PARAMETER)
        for _ in range(draft.pick((1, 2, 3, 5, 6, 6)))
    ]
    for point in draft.points:
        for call in walk.expressions(walk.own_expressions(point.statement)):
            if isinstance(call, nodes.Call) and call.routine is routine:
                call.arguments[:0] = [rules.integer(at + 11) for at in range(len(added))]
    routine.parameters[:0] = added
    routine.body.append(build.write_spaced([rules.name(each) for each in added]))


@mutation(1, "recursion")
def recurse(draft: Draft) -> None:
    """A routine calls itself a few times, from some point or as its last act."""
    point = draft.point(lambda each: each.scope)
    routine = point.scope
    assert routine
    arguments = [
        draft.value(point, each.type)
        if isinstance(each.type, Scalar) and each.storage is Storage.VALUE_PARAMETER and draft.chance(40)
        else rules.name(each)
        for each in routine.parameters
    ]
    call, calls = rules.call(routine, arguments), draft.declare(INT64, None)
    again = [
        build.assign(calls, build.plus(calls, 1)),
        build.assign(routine.result, call) if routine.result else nodes.Invoke(call),
    ]
    guarded = build.when(build.binary(calls, "<", 2), again)
    if draft.chance(50):
        routine.body.append(guarded)
    else:
        point.put(guarded)
