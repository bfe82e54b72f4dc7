"""Ends a run at a trap without `longjmp` or `exit`: the trap sets a flag, and each caller returns in turn.

So each call that may trap becomes a statement of its own. A flat program allows that, since its operands may
be evaluated in any order.
"""

from dataclasses import dataclass, field, replace

from fuzz.edit import build
from fuzz.emit.flat import Count, Define, FlatProgram, FlatRoutine, Trap
from mica.tree import nodes, walk
from mica.tree.nodes import (
    Expression,
    Label,
    Literal,
    Name,
    Operator,
    Place,
    Routine,
    Statement,
    Storage,
    Variable,
)
from mica.tree.types import BOOLEAN


@dataclass(slots=True, eq=False)
class ReturnIfTrapped(nodes.Write):
    """To all but the printer it is a statement that does nothing, since a run is over at its trap."""

    items: list[Expression | str] = field(default_factory=list)
    newline: bool = False


def unwound(program: FlatProgram) -> FlatProgram:
    if not program.traps:
        return program
    trapping = _trapping_routines(program)
    return replace(program, routines=[_Unwinder(each, trapping).routine for each in program.routines])


def _trapping_routines(program: FlatProgram) -> set[Routine]:
    callees = {
        each.heading: {
            part.routine for part in walk.expressions_in(each.body) if isinstance(part, nodes.Call)
        }
        for each in program.routines
    }
    found = {
        each.heading
        for each in program.routines
        if any(isinstance(statement, Trap) for statement in walk.statements(each.body))
    }
    while callers := {routine for routine in callees if routine not in found and callees[routine] & found}:
        found |= callers
    return found


class _Unwinder:
    def __init__(self, routine: FlatRoutine, trapping: set[Routine]) -> None:
        self._trapping = trapping
        self._temporaries = list(routine.temporaries)
        self.routine = replace(routine, body=self._body(routine.body), temporaries=self._temporaries)

    def _body(self, statements: list[Statement]) -> list[Statement]:
        out: list[Statement] = []
        for statement in statements:
            out.extend(self._statement(statement, out))
        return out

    def _statement(self, node: Statement, out: list[Statement]) -> list[Statement]:
        """What must come before the statement goes to `out`."""
        match node:
            case nodes.Assign():
                target = self._lifted(node.target, out)
                assert isinstance(target, Place)
                node = replace(node, target=target, value=self._lifted(node.value, out))
            case nodes.Invoke():
                call = nodes.Invoke(self._with_lifted_arguments(node.call, out))
                return [call, ReturnIfTrapped()] if node.call.routine in self._trapping else [call]
            case nodes.Write():
                items = [each if isinstance(each, str) else self._lifted(each, out) for each in node.items]
                node = replace(node, items=items)
            case nodes.Exit() if node.value:
                node = replace(node, value=self._lifted(node.value, out))
            case nodes.If():
                condition, then = self._lifted(node.condition, out), self._body(node.then)
                node = replace(node, condition=condition, then=then, otherwise=self._body(node.otherwise))
            case nodes.Case():
                arms = [replace(arm, body=self._body(arm.body)) for arm in node.arms]
                node = nodes.Case(self._lifted(node.selector, out), arms, self._body(node.otherwise))
            case Count():
                node = replace(node, first=self._lifted(node.first, out), body=self._body(node.body))
            case nodes.While() | nodes.Repeat():
                return self._loop(node)
        return [node]

    def _loop(self, node: nodes.While | nodes.Repeat) -> list[Statement]:
        test: list[Statement] = []
        condition, body = self._lifted(node.condition, test), self._body(node.body)
        if not test:
            return [replace(node, body=body)]
        if isinstance(node, nodes.While):
            leave = nodes.If(build.negation(condition), [nodes.Break()], [])
            return [nodes.While(Literal(BOOLEAN, 1), [*test, leave, *body])]
        start, leave = Label("start"), nodes.If(condition, [nodes.Break()], [])
        return [nodes.Goto(start), nodes.While(Literal(BOOLEAN, 1), [*test, leave, nodes.Mark(start), *body])]

    def _lifted(self, node: Expression, out: list[Statement]) -> Expression:
        if not self._may_trap(node):
            return node
        match node:
            case nodes.Call() if node.routine in self._trapping:
                result = self._saved(self._with_lifted_arguments(node, out), out)
                out.append(ReturnIfTrapped())
                return result
            case nodes.Call():
                return self._with_lifted_arguments(node, out)
            case nodes.Binary(operator=Operator.AND | Operator.OR) if node.type is BOOLEAN:
                result, steps = self._saved(self._lifted(node.left, out), out), list[Statement]()
                steps.append(nodes.Assign(result, self._lifted(node.right, steps)))
                out.append(
                    nodes.If(result if node.operator is Operator.AND else build.negation(result), steps, [])
                )
                return result
            case nodes.Binary():
                return replace(node, left=self._lifted(node.left, out), right=self._lifted(node.right, out))
            case nodes.Unary() | nodes.Convert():
                return replace(node, operand=self._lifted(node.operand, out))
        assert isinstance(node, nodes.Index | nodes.Member)
        base = self._lifted(node.base, out)
        assert isinstance(base, Place)
        if isinstance(node, nodes.Member):
            return replace(node, base=base)
        return replace(node, base=base, index=self._lifted(node.index, out))

    def _with_lifted_arguments(self, call: nodes.Call, out: list[Statement]) -> nodes.Call:
        return replace(call, arguments=[self._lifted(each, out) for each in call.arguments])

    def _may_trap(self, node: Expression) -> bool:
        return any(
            isinstance(part, nodes.Call) and part.routine in self._trapping
            for part in walk.expressions([node])
        )

    def _saved(self, value: Expression, out: list[Statement]) -> Name:
        self._temporaries.append(Variable(f"t{len(self._temporaries) + 1}", value.type, Storage.LOCAL))
        name = Name(value.type, self._temporaries[-1])
        out.append(Define(name, value))
        return name
