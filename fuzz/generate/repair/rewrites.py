"""Changes to a finished tree, which keep it from trapping too early or from skipping its code.

Whatever they change, the program stays valid and still ends.
"""

from collections.abc import Iterator

from fuzz.edit.build import to
from fuzz.edit.copying import copy
from fuzz.generate.core.builder import Builder
from fuzz.generate.grammar.productions.ranges import confined
from fuzz.generate.grammar.transforms.duplicates import WRAPPING_FORMS
from mica.outcome import TrapKind
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Conversion, Expression, Function, Literal, Operator, Statement
from mica.tree.types import FLOAT64, Array, Scalar


def prevent_trap(node: Expression, kind: TrapKind) -> bool:
    """Make the node unable to trap in this way. True if its other values stay as they were."""
    match node:
        case nodes.Convert():
            node.style = Conversion.CAST
            return True
        case nodes.Index():
            assert isinstance(node.base.type, Array)
            node.index = confined(node.index, node.base.type.low, node.base.type.high)
        case nodes.Unary(function=Function.TRUNC | Function.ROUND):
            positive = rules.binary(Operator.GREATER, node.operand, Literal(FLOAT64, 0.0))
            node.operand = rules.binary(
                Operator.MULTIPLY, rules.unary(Function.ORD, positive), Literal(FLOAT64, 2.5)
            )
        case nodes.Unary(function=Function.RANDOM):
            node.operand = rules.coerce(confined(rules.as_written(node.operand), 1, 64), node.type)
        case nodes.Unary():
            node.function = Function.NOT
        case nodes.Binary() if kind is TrapKind.RANGE:
            node.right = confined(node.right, 0, node.type.bits - 1)
        case nodes.Binary(right=Literal()) if kind is TrapKind.DIVIDE:
            node.right = Literal(node.type, 3)
        case nodes.Binary() if kind is TrapKind.DIVIDE:
            odd = rules.binary(Operator.OR, rules.as_written(node.right), rules.integer(1))
            node.right = rules.coerce(odd, node.type)
        case nodes.Binary(operator=Operator.DIV):
            node.operator = Operator.MOD
        case nodes.Binary():
            node.operator = WRAPPING_FORMS.get(node.operator, node.operator)
            return True
    return False


def _statement_lists(program: nodes.Program) -> Iterator[list[Statement]]:
    yield from (routine.body for routine in program.routines)
    yield program.body
    for statement in walk.program_statements(program):
        yield from walk.bodies(statement)


def replace_increments(program: nodes.Program, overflowing: set[Statement]) -> None:
    """An `inc` or a `dec` has no wrapping form, so it becomes an assignment."""
    if not overflowing:
        return
    for body in _statement_lists(program):
        for index, statement in enumerate(body):
            if statement in overflowing and isinstance(statement, nodes.Increment):
                target, amount = statement.target, rules.as_written(statement.amount)
                assert isinstance(target.type, Scalar)
                total: Expression = rules.binary(WRAPPING_FORMS[statement.operator], copy(target), amount)
                body[index] = rules.assign(
                    target, total if total.type is target.type else to(target.type, total)
                )


def negate_conditions(b: Builder, program: nodes.Program, executed: set[Statement]) -> bool:
    """Negates most conditions that keep code from running. Some dead code stays, to test speculation."""
    negated = False
    for body in _statement_lists(program):
        for index, node in enumerate(body):
            if (
                not isinstance(node, nodes.If)
                or node not in executed
                or node in b.notes.sealed
                or not node.then
            ):
                continue
            if node in b.notes.skipping:
                stuck = index + 1 < len(body) and body[index + 1] not in executed
            else:
                stuck = node.then[0] not in executed and len(node.then) > len(node.otherwise)
            if stuck and b.chance(85):
                node.condition = rules.unary(Function.NOT, node.condition)
                negated = True
    return negated
