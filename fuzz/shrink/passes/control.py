"""Passes that flatten control flow."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fuzz.edit import build
from fuzz.edit.edit import Edit, Proposal
from fuzz.shrink.candidates.view import View, halfway_down
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Operator, Statement
from mica.tree.types import BOOLEAN

_DEEP = 4


def halve_nesting(view: View) -> Iterator[Proposal]:
    """Remove the outer or the inner half of a deep nest of statements."""

    def inside(statement: Statement) -> list[Statement]:
        return [inner for body in walk.bodies(statement) for inner in body]

    depths: dict[Statement | None, int] = {None: 0}
    for statement, block in view.block_of.items():
        depths[statement] = depths[block.parent] + 1
    for outer, inner in halfway_down(list(view.statements), inside).items():
        if depths[inner] - depths[outer] >= _DEEP:
            yield Edit(statements={outer: [inner]})
            yield Edit.removing([inner])


def flatten(view: View) -> Iterator[Proposal]:
    """Replace a branch by one of its arms, and a loop by its body."""
    for statement in view.statements:
        for replacement in _contents(view, statement):
            yield Edit(statements={statement: replacement})


def simplify(view: View) -> Iterator[Proposal]:
    """Replace a control statement by a simpler kind, such as `case` by `if`."""
    for statement in view.statements:
        for replacement in _plainer(view, statement):
            yield Edit(statements={statement: replacement})
    for block in view.blocks:
        yield from _structured_jumps(block.statements)


def _contents(view: View, statement: Statement) -> Iterator[Sequence[Statement]]:
    arms = [body for body in walk.bodies(statement) if body]
    if isinstance(statement, nodes.For) and arms:
        start = nodes.Assign(statement.target, statement.first)
        counter = statement.target.variable
        if len(view.mentions[counter]) == 1:
            yield statement.body
        else:
            yield [start, *statement.body]
            yield [nodes.Assign(statement.target, statement.last), *statement.body]
    else:
        yield from sorted(arms, key=lambda body: body[0] not in view.executed)
    if isinstance(statement, nodes.Case):
        needed = [arm for arm in statement.arms if arm.body]
        if 0 < len(needed) < len(statement.arms):
            yield [replace(statement, arms=needed)]


def _plainer(view: View, statement: Statement) -> Iterator[Sequence[Statement]]:
    match statement:
        case nodes.If():
            if not statement.then:
                yield [nodes.If(build.opposite(statement.condition), statement.otherwise, [])]
            elif statement.otherwise:
                yield [*statement.then, *statement.otherwise]
                yield [*statement.otherwise, replace(statement, otherwise=[])]
        case nodes.Case():
            yield from _plainer_cases(view, statement)
        case nodes.While():
            yield [nodes.If(statement.condition, statement.body, [])]
            yield [nodes.Repeat(statement.body, build.opposite(statement.condition))]
        case nodes.Repeat():
            yield [nodes.While(build.opposite(statement.condition), statement.body)]
        case nodes.For():
            yield [nodes.Assign(statement.target, statement.last)]
            for last in 0, 1:
                yield [replace(statement, first=rules.integer(0), last=rules.integer(last), downward=False)]
            yield [nodes.Repeat(statement.body, build.literal(1, BOOLEAN))]
            yield [nodes.While(build.literal(0, BOOLEAN), statement.body)]
            operator = Operator.GREATER_EQUAL if statement.downward else Operator.LESS_EQUAL
            entered = nodes.Binary(BOOLEAN, operator, statement.first, statement.last)
            yield [nodes.While(entered, statement.body)]
        case nodes.Increment():
            yield [nodes.Assign(statement.target, statement.amount)]
        case nodes.Exit() if statement.value:
            yield [nodes.Exit()]
            scope = view.block_of[statement].scope
            if scope and scope.result:
                yield [build.assign(scope.result, statement.value)]
        case nodes.Goto():
            yield from ([nodes.Exit()], [nodes.Break()], [nodes.Continue()])
    # A statement that moves out of a body may save its `begin end`.
    if isinstance(statement, nodes.While | nodes.For) and len(statement.body) > 1:
        yield [statement.body[0], replace(statement, body=statement.body[1:])]
        yield [replace(statement, body=statement.body[:-1]), statement.body[-1]]
    elif isinstance(statement, nodes.If) and len(statement.then) > 1:
        yield [statement.then[0], replace(statement, then=statement.then[1:])]
        yield [replace(statement, then=statement.then[:-1]), statement.then[-1]]


def _plainer_cases(view: View, case: nodes.Case) -> Iterator[Sequence[Statement]]:
    selector = case.selector
    seen = set(view.observed(selector))
    for arm in case.arms:
        hits = (value for value in sorted(seen) for low, high in arm.ranges if low <= value <= high)
        value = int(next(hits, arm.ranges[0][0]))
        test = nodes.Binary(BOOLEAN, Operator.EQUAL, selector, build.literal(value, selector.type))
        yield [nodes.If(test, arm.body, case.otherwise)]
        others = [other for other in case.arms if other is not arm]
        if others:
            yield [replace(case, arms=others)]
        narrowed = nodes.Arm([(value, value)], arm.body)
        if narrowed.ranges != arm.ranges:
            yield [replace(case, arms=[narrowed if other is arm else other for other in case.arms])]


def _structured_jumps(block: list[Statement]) -> Iterator[Edit]:
    """Turn a conditional `goto` within a block into a `repeat` if it jumps back, or an `if` if forward."""
    marks = {s.label: position for position, s in enumerate(block) if isinstance(s, nodes.Mark)}
    for position, statement in enumerate(block):
        match statement:
            case nodes.If(condition, [*before, nodes.Goto(label)], []) if label in marks:
                stays = build.opposite(condition)
                if marks[label] < position:
                    inside = block[marks[label] + 1 : position]
                    whole: Statement = nodes.Repeat([*map(replace, inside), *before], stays)
                else:
                    inside = block[position + 1 : marks[label]]
                    whole = nodes.If(stays, [*map(replace, inside)], before)
                yield Edit(statements={**dict.fromkeys(inside, ()), statement: [whole]})
