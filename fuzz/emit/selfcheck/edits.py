"""Proposes smaller tests. An edit need not keep the meaning, since `passes` checks what comes of it.

The Mica program has been shrunk already. So these edits aim at what flattening and `checks` have added,
and at what C and Go can say more briefly than Mica.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from fuzz.edit.build import opposite, scalar_type, when
from fuzz.emit import usage
from fuzz.emit.flat import Count, Define, FlatProgram, FlatRoutine, Guard, Stop
from fuzz.emit.flat_run import flat_run
from fuzz.emit.flatten.intrinsics import constant, defined_between
from fuzz.emit.lower.rewriter import Redeclarer, Rewriter, name_of
from mica.outcome import TrapKind
from mica.reference.evaluator import Trapped
from mica.reference.hooks import Proceed
from mica.semantics.intrinsic_rules import constant_lanes
from mica.tree import nodes, walk
from mica.tree.nodes import (
    Expression,
    Intrinsic,
    Literal,
    Name,
    Operator,
    Routine,
    Statement,
    Storage,
    Variable,
)

_STEPS_FOR_A_STEP = 20
"""One statement of Mica may become many in a flat program."""
_STEPS_FOR_A_LANE = 5
"""A language without vectors reads and writes one in a loop."""


@dataclass(frozen=True, slots=True)
class Edit:
    statements: Mapping[Statement, list[Statement]] = field(default_factory=dict)
    expressions: Mapping[Expression, Expression] = field(default_factory=dict)
    variables: Mapping[Variable, Variable] = field(default_factory=dict)
    inlined: tuple[FlatRoutine, Routine] | None = None
    """A routine that takes the place of its only call, and the routine that gets its variables."""


def applied(test: FlatProgram, edit: Edit) -> FlatProgram:
    if edit.inlined:
        callee, caller = edit.inlined
        own = [*callee.heading.parameters, *callee.locals]
        routines = [
            replace(each, locals=each.locals + own, temporaries=each.temporaries + callee.temporaries)
            if each.heading is caller
            else each
            for each in test.routines
            if each is not callee
        ]
        test = replace(test, routines=routines)
    return without_unused(_Editor(edit).program(test))


class _Editor(Redeclarer):
    def __init__(self, edit: Edit) -> None:
        super().__init__()
        self._statements, self._expressions = dict(edit.statements), edit.expressions
        self._variables = edit.variables

    def new_variable(self, variable: Variable) -> Variable:
        return super().new_variable(self._variables.get(variable, variable))

    def statement(self, node: Statement) -> list[Statement]:
        if node in self._statements:
            return self.body(self._statements.pop(node))
        if isinstance(node, Guard):
            # A printer may test the operation in place of the condition, so the two must still agree.
            if self._expressions.keys() & walk.expressions([node.condition]):
                return self.statement(when(node.condition, node.then))
            node = replace(node, operation=node.operation and self.expression(node.operation))
        return super().statement(node)

    def expression(self, node: Expression) -> Expression:
        return super().expression(self._expressions.get(node, node))


def without_unused(test: FlatProgram) -> FlatProgram:
    """Leaves out the routines, variables and labels that nothing names."""
    by_heading = {each.heading: each for each in test.routines}
    called, named = [test.routines[-1].heading], set[Variable]()
    for heading in called:
        for part in walk.expressions_in(by_heading[heading].body if heading in by_heading else []):
            if isinstance(part, Name):
                named.add(part.variable)
            elif isinstance(part, nodes.Call) and part.routine not in called:
                called.append(part.routine)
    routines = [
        replace(
            each,
            locals=[variable for variable in each.locals if variable in named],
            temporaries=[variable for variable in each.temporaries if variable in named],
        )
        for each in test.routines
        if each.heading in called
    ]
    test = replace(
        test,
        globals=[each for each in test.globals if each in named],
        routines=routines,
        forward=[each for each in test.forward if each in called],
        undefined=[each for each in test.undefined if each in called],
    )
    return _WithoutUnusedLabels(test).program(test)


class _WithoutUnusedLabels(Rewriter):
    def __init__(self, test: FlatProgram) -> None:
        super().__init__()
        self._used = {each.label for each in statements_of(test) if isinstance(each, nodes.Goto)}

    def statement(self, node: Statement) -> list[Statement]:
        return (
            [] if isinstance(node, nodes.Mark) and node.label not in self._used else super().statement(node)
        )


def passes(test: FlatProgram) -> bool:
    """Whether the reference runs the test to a passing end, and meets nothing that C leaves undefined."""
    labels = {each.label for each in statements_of(test) if isinstance(each, nodes.Mark)}
    if any(isinstance(each, nodes.Goto) and each.label not in labels for each in statements_of(test)):
        return False
    lanes = max((each.length for each in usage.vectors(test)), default=0)
    run = flat_run(
        test, 0, (_STEPS_FOR_A_STEP + _STEPS_FOR_A_LANE * lanes) * (test.executions[0].steps + 100)
    )

    def count(node: Count, proceed: Proceed) -> Any:
        type = scalar_type(node.target)
        if not node.may_end_at_type_limit and run.evaluate(node.last) == (
            type.low if node.downward else type.high
        ):
            raise Trapped(TrapKind.OVERFLOW, node.last)
        return proceed(node)

    def remainder(node: nodes.Binary, proceed: Proceed) -> Any:
        if node.operator is not Operator.MOD:
            return proceed(node)
        left, right = (Literal(node.type, run.evaluate(each)) for each in (node.left, node.right))
        # Mica defines the lowest number mod -1. C defines a remainder only if the quotient fits.
        proceed(nodes.Binary(node.type, Operator.DIV, left, right))
        return proceed(replace(node, left=left, right=right))

    def intrinsic(node: Intrinsic, proceed: Proceed) -> Any:
        if not (bounds := defined_between(node)):
            return proceed(node)
        lanes = run.evaluate(node.arguments[-1])
        if not all(bounds[0] < each < bounds[1] for each in lanes):
            raise Trapped(TrapKind.RANGE, node)
        return proceed(
            replace(node, arguments=[*node.arguments[:-1], constant(node.arguments[-1].type, lanes)])
        )

    run.around({Count: count, nodes.Binary: remainder, Intrinsic: intrinsic})
    execution = run.run()
    site = execution.trap_site
    return not execution.outcome.limit and (site is None or (isinstance(site, Stop) and site.passes))


def statements_of(test: FlatProgram) -> list[Statement]:
    return [each for routine in test.routines for each in walk.statements(routine.body)]


def _expressions(test: FlatProgram) -> list[Expression]:
    return [each for routine in test.routines for each in walk.expressions_in(routine.body)]


def uses(test: FlatProgram, variable: Variable) -> list[Name]:
    return [each for each in _expressions(test) if isinstance(each, Name) and each.variable is variable]


def _plainer_inputs(test: FlatProgram) -> Iterator[Edit]:
    """Makes an input a constant, or else stores it in the variable that takes it, and makes that volatile."""
    for filling in test.routines[-1].body:
        match filling:
            case nodes.Assign(target=Name(variable=variable), value=value) if variable.ordering and (
                isinstance(value, Literal) or constant_lanes(value)
            ):
                for taking in statements_of(test):
                    match taking:
                        case nodes.Assign(value=Name() as read) if read.variable is variable:
                            edit = Edit({filling: [], taking: [replace(taking, value=value)]})
                            yield edit
                            if (own := walk.root_variable(taking.target)).storage is Storage.GLOBAL:
                                yield replace(edit, variables={own: replace(own, ordering=variable.ordering)})


def _deletions(test: FlatProgram) -> Iterator[Edit]:
    for statement in statements_of(test):
        is_needed = (isinstance(statement, nodes.Exit) and statement.value) or (
            isinstance(statement, Define) and len(uses(test, walk.root_variable(statement.target))) > 1
        )
        if not is_needed:
            yield Edit({statement: []})
        if isinstance(statement, nodes.If):
            yield from (Edit({statement: body}) for body in (statement.then, statement.otherwise) if body)
            if not statement.then and statement.otherwise:
                yield Edit({statement: [when(opposite(statement.condition), statement.otherwise)]})


def _own_counters(test: FlatProgram) -> Iterator[Edit]:
    """Lets a loop's body use the loop's counter, in place of the variable that flattening copies it to."""
    for loop in statements_of(test):
        match loop:
            case Count(body=[nodes.Assign(target=Name() as copy, value=Name() as value) as first, *rest]) if (
                value.variable is loop.target.variable and not _may_change(copy.variable, rest)
            ):
                names = (each for each in walk.expressions_in(rest) if isinstance(each, Name))
                yield Edit(
                    {first: []},
                    {each: loop.target for each in names if each.variable is copy.variable},
                    {value.variable: replace(value.variable, name=copy.variable.name)},
                )


def _may_change(variable: Variable, body: list[Statement]) -> bool:
    changed: list[Expression] = [
        each.target for each in walk.statements(body) if isinstance(each, nodes.Assign)
    ]
    for call in (each for each in walk.expressions_in(body) if isinstance(each, nodes.Call)):
        pairs = zip(call.routine.parameters, call.arguments, strict=True)
        changed += [argument for parameter, argument in pairs if parameter.storage is Storage.VAR_PARAMETER]
    return any(isinstance(each, Name) and each.variable is variable for each in changed)


def _inlined_calls(test: FlatProgram) -> Iterator[Edit]:
    calls = [each.routine for each in _expressions(test) if isinstance(each, nodes.Call)]
    inlinable = {
        each.heading: each
        for each in test.routines
        if calls.count(each.heading) == 1
        and all(parameter.storage is Storage.VALUE_PARAMETER for parameter in each.heading.parameters)
        and not any(type(statement) is nodes.Exit for statement in walk.statements(each.body))
    }
    for caller in test.routines:
        for statement in walk.statements(caller.body):
            if isinstance(statement, nodes.Invoke) and (callee := inlinable.get(statement.call.routine)):
                parameters = callee.heading.parameters
                given = map(nodes.Assign, map(name_of, parameters), statement.call.arguments)
                yield Edit(
                    {statement: [*given, *callee.body]},
                    variables={each: replace(each, storage=Storage.LOCAL) for each in parameters},
                    inlined=(callee, caller.heading),
                )


def _operands(test: FlatProgram) -> Iterator[Edit]:
    for whole in dict.fromkeys(_expressions(test)):
        if isinstance(whole, nodes.Binary | nodes.Unary | Intrinsic):
            yield from (
                Edit(expressions={whole: each}) for each in walk.operands(whole) if each.type is whole.type
            )


PROPOSERS: tuple[Callable[[FlatProgram], Iterator[Edit]], ...] = (
    _plainer_inputs,
    _own_counters,
    _inlined_calls,
    _deletions,
    _operands,
)
