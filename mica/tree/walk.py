"""Reading a tree without caring for the kind of each node. No walk here recurses."""

from collections.abc import Iterable, Iterator, Sequence
from typing import assert_never

from mica.tree import nodes
from mica.tree.nodes import Expression, Statement


def operands(expression: Expression) -> Sequence[Expression]:
    """The direct parts of an expression, in the order of evaluation."""
    match expression:
        case nodes.Name() | nodes.Literal():
            return ()
        case nodes.Binary():
            return expression.left, expression.right
        case nodes.Convert() | nodes.Unary():
            return (expression.operand,)
        case nodes.Index():
            return expression.base, expression.index
        case nodes.Member():
            return (expression.base,)
        case nodes.Call() | nodes.Intrinsic():
            return expression.arguments
        case _:
            assert_never(expression)


def own_expressions(statement: Statement) -> Sequence[Expression]:
    """The expressions of a statement, without those of the statements inside it."""
    match statement:
        case nodes.Assign():
            return statement.target, statement.value
        case nodes.Write():
            return [item for item in statement.items if not isinstance(item, str)]
        case nodes.If() | nodes.While() | nodes.Repeat():
            return (statement.condition,)
        case nodes.Increment():
            return statement.target, statement.amount
        case nodes.Invoke():
            return (statement.call,)
        case nodes.Case():
            return (statement.selector,)
        case nodes.For():
            return statement.first, statement.last, statement.target
        case nodes.Read():
            return statement.targets
        case nodes.Exit():
            return (statement.value,) if statement.value else ()
        case nodes.Break() | nodes.Continue() | nodes.Goto() | nodes.Mark():
            return ()
        case _:
            assert_never(statement)


def bodies(statement: Statement) -> Sequence[list[Statement]]:
    """The statement lists directly inside a statement."""
    match statement:
        case nodes.Assign() | nodes.Write() | nodes.Read() | nodes.Increment() | nodes.Invoke():
            return ()
        case nodes.If():
            return statement.then, statement.otherwise
        case nodes.For() | nodes.While() | nodes.Repeat():
            return (statement.body,)
        case nodes.Case():
            return [*(arm.body for arm in statement.arms), statement.otherwise]
        case nodes.Break() | nodes.Continue() | nodes.Exit() | nodes.Goto() | nodes.Mark():
            return ()
        case _:
            assert_never(statement)


def statements(body: Sequence[Statement]) -> Iterator[Statement]:
    """Every statement in a list, nested ones included, in source order."""
    pending = list(reversed(body))
    while pending:
        statement = pending.pop()
        yield statement
        for inner in reversed(bodies(statement)):
            pending.extend(reversed(inner))


def program_statements(program: nodes.Program) -> Iterator[Statement]:
    for routine in program.routines:
        yield from statements(routine.body)
    yield from statements(program.body)


def statement_lists(program: nodes.Program) -> Iterator[list[Statement]]:
    """Every list of statements in the program, at any depth."""
    yield from (routine.body for routine in program.routines)
    yield program.body
    for statement in program_statements(program):
        yield from bodies(statement)


def expressions(roots: Iterable[Expression]) -> Iterator[Expression]:
    """The given expressions and all their parts, each before its own parts."""
    pending = list(roots)[::-1]
    while pending:
        expression = pending.pop()
        yield expression
        if type(expression) is not nodes.Name and type(expression) is not nodes.Literal:
            pending.extend(reversed(operands(expression)))


def expressions_in(body: Sequence[Statement]) -> Iterator[Expression]:
    """Every expression in a list of statements, at any depth."""
    return expressions(root for statement in statements(body) for root in own_expressions(statement))


def var_arguments(call: nodes.Call) -> list[nodes.Place]:
    """The places that a call passes by reference."""
    return [
        argument
        for parameter, argument in zip(call.routine.parameters, call.arguments, strict=True)
        if parameter.storage is nodes.Storage.VAR_PARAMETER and isinstance(argument, nodes.Place)
    ]


def root_variable(place: nodes.Place) -> nodes.Variable:
    while not isinstance(place, nodes.Name):
        place = place.base
    return place.variable
