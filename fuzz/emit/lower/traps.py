"""Does without exceptions: a trap prints its mark, sets a flag and returns, and each caller then returns too.

x := a + f(b)        t := f(b); if trapped then exit; x := a + t
"""

from collections.abc import Sequence, Set
from dataclasses import replace

from fuzz.edit import build
from fuzz.emit import transcript
from fuzz.emit.flat import FlatProgram, FlatRoutine, Trap
from fuzz.emit.lower.control import TRUE, break_if, repeat_to_while
from fuzz.emit.lower.rewriter import Rewriter, name_of
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Operator, Routine, Statement, Storage, Variable
from mica.tree.types import BOOLEAN, Scalar


def traps_to_flag(program: FlatProgram) -> FlatProgram:
    if not program.traps:
        return program
    trapping = _trapping_routines(program)
    program = repeat_to_while(program, lambda loop: _calls_any(loop.condition, trapping))
    flag = name_of(Variable("trapped", BOOLEAN, Storage.GLOBAL))
    program = _Flag(flag, trapping).program(program)
    program.routines[-1].body.insert(0, nodes.Assign(flag, build.zero(BOOLEAN)))
    return replace(program, globals=[flag.variable, *program.globals], traps=False)


def _trapping_routines(program: FlatProgram) -> set[Routine]:
    callers: dict[Routine, list[Routine]] = {}
    pending = []
    for routine in program.routines:
        if any(isinstance(each, Trap) for each in walk.statements(routine.body)):
            pending.append(routine.heading)
        for part in walk.expressions_in(routine.body):
            if isinstance(part, nodes.Call):
                callers.setdefault(part.routine, []).append(routine.heading)
    found: set[Routine] = set()
    while pending:
        if (callee := pending.pop()) not in found:
            found.add(callee)
            pending += callers.get(callee, ())
    return found


def _calls_any(node: Expression, routines: Set[Routine]) -> bool:
    return any(isinstance(part, nodes.Call) and part.routine in routines for part in walk.expressions([node]))


class _Flag(Rewriter):
    def __init__(self, flag: nodes.Name, trapping: Set[Routine]) -> None:
        super().__init__()
        self._flag, self._trapping = flag, trapping
        self._result: Expression | None = None
        self._out: list[Statement] = []
        """The statements so far of the list that is being rewritten. Calls are moved to its end."""

    def routine(self, routine: FlatRoutine) -> FlatRoutine:
        result = routine.heading.result
        self._result = build.zero(result.type) if result and isinstance(result.type, Scalar) else None
        return super().routine(routine) if routine.heading in self._trapping else routine

    def body(self, statements: Sequence[Statement]) -> list[Statement]:
        outer, self._out = self._out, []
        for statement in statements:
            rewritten = self.statement(statement)
            self._out += rewritten
        inner, self._out = self._out, outer
        return inner

    def statement(self, node: Statement) -> list[Statement]:
        match node:
            case Trap():
                mark = nodes.Write([transcript.trap_mark(node.kind, node.line) + "\n"], newline=False)
                return [mark, nodes.Assign(self._flag, TRUE), nodes.Exit(self._result)]
            case nodes.Invoke() if node.call.routine in self._trapping:
                return [nodes.Invoke(self._call(node.call)), self._test()]
            case nodes.While() if _calls_any(node.condition, self._trapping):
                return [nodes.While(TRUE, self.body([break_if(build.negation(node.condition)), *node.body]))]
        return super().statement(node)

    def expression(self, node: Expression) -> Expression:
        """Operands may be evaluated in any order, so a call may go first, unless it may be skipped."""
        match node:
            case nodes.Call() if node.routine in self._trapping:
                call, result = self._call(node), self.temporary(node.type)
                self._out += nodes.Assign(result, call), self._test()
                return result
            case nodes.Call():
                return self._call(node)
            case nodes.Binary() if node.short_circuits and _calls_any(node.right, self._trapping):
                left, result = self.expression(node.left), self.temporary(BOOLEAN)
                undecided = result if node.operator is Operator.AND else build.negation(result)
                right = self.body([nodes.Assign(result, node.right)])
                self._out += nodes.Assign(result, left), nodes.If(undecided, right, [])
                return result
            case nodes.Binary():
                return replace(node, left=self.expression(node.left), right=self.expression(node.right))
            case nodes.Unary() | nodes.Convert():
                return replace(node, operand=self.expression(node.operand))
            case nodes.Index():
                return replace(node, base=self.place(node.base), index=self.expression(node.index))
            case nodes.Member():
                return replace(node, base=self.place(node.base))
        return node

    def _call(self, node: nodes.Call) -> nodes.Call:
        return replace(node, arguments=[self.expression(each) for each in node.arguments])

    def _test(self) -> Statement:
        return nodes.If(self._flag, [nodes.Exit(self._result)], [])
