"""Runs a new program to choose its inputs and to see that its code runs.

The grammar writes checked operations freely, so a raw program would trap within a few statements. A rehearsal
defuses just the operations that trap too early, and leaves every other check live. It also turns round
conditions that keep code from running. Whatever it leaves, the program stays valid and still ends.
"""

from collections.abc import Iterable
from typing import Any

from fuzz.generate.builder import Builder, cast
from fuzz.generate.productions.ranges import confined
from fuzz.generate.twins import WRAPPING, copy
from fuzz.subject import FUZZING_STEPS
from mica.outcome import TrapKind
from mica.reference.arithmetic import parse_number
from mica.reference.evaluator import TrapSite
from mica.reference.interpreter import Interpreter
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Conversion, Expression, Function, Literal, Operator, Statement
from mica.tree.types import FLOAT64, Array, Scalar

_BOUNDARY_PERCENT = (5, 25, 45, 75)
_MOST_ROUNDS = 4


def rehearse(b: Builder, program: nodes.Program, count: int, late: Statement | None) -> tuple[str, ...]:
    """The inputs. Runs may trap once they have reached the statement `late`."""
    inputs: list[list[str]] = [[] for _ in range(count)]
    kept: dict[TrapSite, bool] = {}
    for round in range(_MOST_ROUNDS):
        runs = []
        for index, tokens in enumerate(inputs):
            run = _Run(b, program, tokens, _BOUNDARY_PERCENT[index % 4], late, kept)
            run.run()
            _replace_increments(program, run.overflowing)
            runs.append(run)
        turned = round == 0 and _turn_conditions(b, program, set().union(*(run.executed for run in runs)))
        if not turned and not any(run.upset for run in runs):
            break
    return tuple(" ".join(tokens) for tokens in inputs)


class _Run(Interpreter):
    def __init__(
        self,
        b: Builder,
        program: nodes.Program,
        tokens: list[str],
        boundary_percent: int,
        late: Statement | None,
        kept: dict[TrapSite, bool],
    ) -> None:
        super().__init__(program, "", FUZZING_STEPS)
        self.b, self.input, self.boundary_percent, self.late, self.kept = (
            b,
            tokens,
            boundary_percent,
            late,
            kept,
        )
        self.position = 0
        self.overflowing: set[Statement] = set()
        self.upset = False
        """A repair changed values that an earlier run, or this one, had already used."""

    def next_token(self, type: Scalar, node: nodes.Read) -> str:
        b = self.b
        if self.position == len(self.input):
            bad = node in b.hazards and self.late in self.executed and b.chance(50)
            self.input.append(
                b.numbers.bad_token(type) if bad else b.numbers.input_token(type, self.boundary_percent)
            )
        if parse_number(self.input[self.position], type) is None and not self._keeps(node):
            self.input[self.position] = b.numbers.input_token(type, self.boundary_percent)
        self.position += 1
        return self.input[self.position - 1]

    def _keeps(self, node: TrapSite) -> bool:
        if self.late not in self.executed:
            return False
        if node not in self.kept:
            self.kept[node] = node in self.b.hazards or self.b.chance(30)
        return self.kept[node]

    def trap(self, kind: TrapKind, node: TrapSite) -> Any:
        if isinstance(node, nodes.Read) or self._keeps(node):
            return super().trap(kind, node)
        if isinstance(node, nodes.Increment):
            self.overflowing.add(node)
            self.upset = True
            return 0
        same_values = _defuse(node, kind)
        self.upset |= not same_values or any(_has_effect(part) for part in walk.expressions([node]))
        return self.locate(node) if isinstance(node, nodes.Index) else self.evaluate(node)


def _has_effect(node: Expression) -> bool:
    return isinstance(node, nodes.Call) or (
        isinstance(node, nodes.Unary) and node.function is Function.RANDOM
    )


def _defuse(node: Expression, kind: TrapKind) -> bool:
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
            node.operator = WRAPPING.get(node.operator, node.operator)
            return True
    return False


def _lists(program: nodes.Program) -> Iterable[list[Statement]]:
    yield from (routine.body for routine in program.routines)
    yield program.body
    for statement in walk.program_statements(program):
        yield from walk.bodies(statement)


def _replace_increments(program: nodes.Program, overflowing: set[Statement]) -> None:
    for body in _lists(program) if overflowing else ():
        for index, statement in enumerate(body):
            if statement in overflowing and isinstance(statement, nodes.Increment):
                target, amount = statement.target, rules.as_written(statement.amount)
                assert isinstance(target.type, Scalar)
                total: Expression = rules.binary(WRAPPING[statement.operator], copy(target), amount)
                body[index] = rules.assign(
                    target, total if total.type is target.type else cast(total, target.type)
                )


def _turn_conditions(b: Builder, program: nodes.Program, executed: set[Statement]) -> bool:
    """Some dead code stays: what never runs must not be made to run by an optimizer."""
    turned = False
    for body in _lists(program):
        for index, node in enumerate(body):
            if not isinstance(node, nodes.If) or node not in executed or node in b.sealed or not node.then:
                continue
            if node in b.seldom:
                stuck = index + 1 < len(body) and body[index + 1] not in executed
            else:
                stuck = node.then[0] not in executed and len(node.then) > len(node.otherwise)
            if stuck and b.chance(85):
                node.condition = rules.unary(Function.NOT, node.condition)
                turned = True
    return turned
