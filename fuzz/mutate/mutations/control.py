"""Mutations of statements, branches and loops."""

from bisect import bisect, insort
from contextlib import suppress

from fuzz.edit import build
from fuzz.edit.copying import copy
from fuzz.mutate.draft import LOOPS, Declined, Draft, Point, is_movable, is_small
from fuzz.mutate.mutations.routines import window
from fuzz.mutate.parents import stores_of, variables_in
from fuzz.mutate.registry import mutation
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Literal, Statement
from mica.tree.types import INT32, INTEGERS


def _movable(draft: Draft) -> Point:
    point = draft.point()
    if not is_movable(point.statement):
        raise Declined
    return point


def _neighbour(draft: Draft, point: Point) -> Point:
    inside = set(walk.statements([point.statement]))
    others = [each for each in draft.points if each.scope is point.scope and each.statement not in inside]
    return draft.pick([each for each in others if abs(each.number - point.number) <= 3] or others)


@mutation(3)
def delete_statement(draft: Draft) -> None:
    """A statement goes. A branch or a loop may leave one of its bodies behind."""
    point = _movable(draft)
    bodies = walk.bodies(point.statement)
    point.replace(*(draft.pick(bodies) if bodies and draft.chance(70) else ()))


@mutation(4)
def copy_statement(draft: Draft) -> None:
    """A statement runs again: at once, near by, or as the other arm of a new branch."""
    point = _movable(draft)
    if draft.chance(25):
        point.replace(build.when(draft.condition(point), [point.statement], [point.statement]))
    else:
        (point if draft.chance(40) else _neighbour(draft, point)).put(point.statement, after=True)
    draft.apply()


@mutation(3)
def move_statement(draft: Draft) -> None:
    point = _movable(draft)
    other = _neighbour(draft, point)
    point.replace()
    other.put(point.statement, after=other.number > point.number or draft.chance(25))


@mutation(4)
def add_guard(draft: Draft) -> None:
    point = draft.point()
    condition = draft.condition(point)
    chosen = window(draft, point)
    point.body[chosen] = [build.when(condition, point.body[chosen])]


@mutation(2)
def swap_arms(draft: Draft) -> None:
    """The arms of an `if` change places, and its condition is negated. Or only one of the two happens."""
    statement = draft.point(lambda each: isinstance(each.statement, nodes.If)).statement
    assert isinstance(statement, nodes.If)
    if negates := draft.chance(75):
        statement.condition = draft.pick((build.opposite, build.negation))(statement.condition)
    if not negates or draft.chance(65):
        statement.then, statement.otherwise = statement.otherwise, statement.then


@mutation(8)
def early_exit(draft: Draft) -> None:
    """A loop gains another way out or another way round, or a routine gains another end."""
    in_loop = draft.chance(85)
    point = draft.point(lambda each: each.loop or (not in_loop and each.scope))
    leaving: list[Statement] = [
        draft.pick(
            (nodes.Break, nodes.Continue, nodes.Continue, nodes.Exit) if point.loop else (nodes.Exit,)
        )()
    ]
    if (
        point.loop
        and isinstance(leaving[0], nodes.Continue)
        and not isinstance(point.loop.statement, nodes.For)
    ):
        # The last statement is usually the step, without which the loop would not end.
        step = walk.bodies(point.loop.statement)[0][-1]
        leaving[:0] = [step] if isinstance(step, nodes.Assign | nodes.Increment) else []
    point.put(
        *([build.when(draft.condition(point), leaving)] if draft.chance(88) else leaving),
        after=draft.chance(50),
    )
    draft.apply()


@mutation(1, "goto")
def add_jump(draft: Draft) -> None:
    """A jump gives a statement another way in. One that goes backwards is taken at most twice."""
    target = draft.point()
    source, label = _neighbour(draft, target), nodes.Label(draft.fresh_name("l"))
    if _for_around(target) not in (None, _for_around(source)):
        raise Declined
    condition, jump = draft.condition(source), list[Statement]([nodes.Goto(label)])
    if source.number > target.number:
        jumps = draft.declare(INT32, source.scope)
        condition = build.all_of(condition, build.binary(jumps, "<", 2))
        jump.insert(0, build.assign(jumps, build.plus(jumps, 1)))
    source.put(build.when(condition, jump))
    target.put(nodes.Mark(label))


def _for_around(point: Point) -> Point | None:
    loop = point.loop
    return _for_around(loop) if loop and not isinstance(loop.statement, nodes.For) else loop


@mutation(24, "case")
def change_case(draft: Draft) -> None:
    """A `case` has a label moved or widened, an arm emptied or dropped, or its default changed."""
    statement = draft.point(lambda each: isinstance(each.statement, nodes.Case)).statement
    assert isinstance(statement, nodes.Case)
    arm = draft.pick(statement.arms)
    (low, high), *others = draft.choices.sample(arm.ranges, len(arm.ranges))
    label = int(
        draft.number(build.scalar_type(statement.selector))
        if draft.chance(60)
        else high + draft.between(-3, 3)
    )
    match draft.choices.below(8):
        case 0 if is_movable(*arm.body):
            arm.body = []
        case 1:
            arm.body, statement.otherwise = statement.otherwise, arm.body
        case 2:
            statement.arms.append(nodes.Arm([(label, label)], []))
        case 3 | 4:
            arm.ranges = [(label, label), *(others if draft.chance(50) else arm.ranges)]
        case _:
            arm.ranges = [*others, (min(low, label), label if label >= low else high)]


def mend_cases(draft: Draft) -> None:
    """Cuts each label down to what the selector's type holds and no earlier label has taken."""
    for point in draft.points:
        if isinstance(statement := point.statement, nodes.Case):
            type, taken = build.scalar_type(statement.selector), list[tuple[int, int]]()
            for arm in statement.arms:
                wanted, arm.ranges = arm.ranges, []
                for low, high in wanted:
                    low, high = max(low, type.low), min(high, type.high)
                    for first, last in taken[max(0, bisect(taken, (low,)) - 1) : bisect(taken, (high + 1,))]:
                        if first <= high and low <= last:
                            low, high = (low, first - 1) if low < first else (last + 1, high)
                    if low <= high:
                        arm.ranges.append((low, high))
                        insort(taken, (low, high))
            statement.arms = [arm for arm in statement.arms if arm.ranges]


# Loops


@mutation(11, "loops")
def into_loop(draft: Draft) -> None:
    """Some statements run a few times, or not at all. One of their variables may count the rounds."""
    point = draft.point()
    while point.outer and draft.chance(75):
        point = point.outer
    last = draft.new_input(INT32, (3, 0)) if draft.chance(40) else build.expression(draft.between(1, 4))
    body = point.body[(chosen := window(draft, point))]
    stored = {variable for each in walk.statements(body) for variable in stores_of(each)}
    own = [
        each
        for each in variables_in(body)
        if each.type in INTEGERS and not each.ordering and each not in stored
    ]
    counter = draft.pick(own) if own and draft.chance(65) else draft.declare(INT32, point.scope)
    type = build.scalar_type(counter)
    if not isinstance(last, Literal):
        last = build.to(type, build.binary(last, "and", 7))
    loop = build.for_loop(counter, draft.pick((0, 0, 1, -type.signed)), last, body, downward=draft.chance(20))
    point.body[chosen] = [loop]
    draft.forget()
    inside = next(each for each in draft.points if each.statement is loop)
    if draft.chance(75):
        with suppress(Declined):
            _carry(draft, inside)
    if draft.chance(30):
        _without_for(draft, inside)


@mutation(10, "loops")
def carry_value(draft: Draft) -> None:
    _carry(draft, draft.point(lambda each: isinstance(each.statement, LOOPS)))


def _carry(draft: Draft, loop: Point) -> None:
    """An operand in the loop gets a value that the round before has left, and in the first round another."""
    (body,) = walk.bodies(loop.statement)
    inside = set(walk.statements(body))
    sites = [
        each
        for each in draft.sites
        if each.is_value and each.point.statement in inside and is_small(each.node)
    ]
    counter = getattr(loop.statement, "target", None)
    others = [
        each
        for each in sites
        if isinstance(each.node, nodes.Name) and not (counter and each.node.variable is counter.variable)
    ]
    site = draft.pick(others if others and draft.chance(75) else sites)
    type = site.type
    first = draft.constant(type) if draft.chance(60) else copy(site.node)
    if isinstance(site.node, nodes.Name) and draft.chance(50):
        first = build.literal(draft.familiar(site.node.variable), type)
    later = draft.value(site.point, type) if draft.chance(60) else copy(site.node)
    if counter and type.is_integer and draft.chance(55):
        later = build.to(type, copy(counter))
    variable = draft.declare(type, loop.scope)
    site.replace(rules.name(variable))
    loop.put(build.assign(variable, first))
    body.insert(len(body) - (not counter and draft.chance(50)), build.assign(variable, later))


@mutation(8, "loops")
def other_loop(draft: Draft) -> None:
    """A loop is tested at its other end, runs the other way, or has its counting written out."""
    point = draft.point(lambda each: isinstance(each.statement, LOOPS) and is_movable(each.statement))
    match loop := point.statement:
        case nodes.For() if draft.chance(35):
            loop.first, loop.last, loop.downward = loop.last, loop.first, not loop.downward
        case nodes.For():
            _without_for(draft, point)
        case nodes.While():
            point.replace(nodes.Repeat(loop.body, build.opposite(loop.condition)))
        case nodes.Repeat():
            point.replace(nodes.While(build.opposite(loop.condition), loop.body))


def _without_for(draft: Draft, point: Point) -> None:
    loop = point.statement
    assert isinstance(loop, nodes.For)
    counter, size = loop.target.variable, draft.pick((1, 1, 1, 2, 3))
    step = ("-" if loop.downward else "+") + draft.pick(("", "%"))
    test = "<>" if size == 1 and draft.chance(25) else (">" if loop.downward else "<") + draft.pick(("", "="))
    goes_on = build.binary(counter, test, loop.last)
    body = [*loop.body, build.assign(counter, build.binary(counter, step, size))]
    new = nodes.While(goes_on, body) if draft.chance(60) else nodes.Repeat(body, build.opposite(goes_on))
    point.replace(build.assign(counter, loop.first), new)
