"""Flattens the statements of one routine."""

from typing import assert_never

from fuzz.edit import build
from fuzz.emit import transcript
from fuzz.emit.flat import BAD_TOKEN, READ_FLOAT, READ_INTEGER, Count
from fuzz.emit.flatten.expressions import ExpressionFlattener
from fuzz.emit.flatten.interference import ACTS, Interference
from fuzz.emit.flatten.observations import Observations
from mica import library
from mica.outcome import TrapKind
from mica.tree import nodes, walk
from mica.tree.nodes import Conversion, Expression, Label, Literal, Name, Place, Routine, Statement
from mica.tree.types import BOOLEAN, FLOAT64, INT64, VOID, Vector


class StatementFlattener(ExpressionFlattener):
    def __init__(self, routine: Routine, observations: Observations, interference: Interference) -> None:
        super().__init__(observations, interference)
        self._routine = routine
        self._test: Label | None = None
        """Where `continue` goes, if the loop's test has become statements at the end of its body."""
        self._used_labels = {
            each.label for each in walk.statements(routine.body) if isinstance(each, nodes.Goto)
        }

    def routine_body(self) -> list[Statement]:
        """A function's flat body ends in an `exit`, and each `exit` in it has a value."""
        body = self._routine.body
        if self._routine.result and not (body and isinstance(body[-1], nodes.Exit)):
            body = [*body, nodes.Exit()]
        return self._body(body)

    def _body(self, statements: list[Statement]) -> list[Statement]:
        with self.collecting() as body:
            for statement in statements:
                self._statement(statement)
        return body

    def _loop_body(self, statements: list[Statement], test: Label | None = None) -> list[Statement]:
        outer, self._test = self._test, test
        body = self._body(statements)
        self._test = outer
        return body

    def _statement(self, node: Statement) -> None:
        match node:
            case nodes.Assign():
                target = self.place(node.target, self.interference.of(node.value))
                self._store(target, self.value(node.value))
            case nodes.Increment():
                self._increment(node)
            case nodes.Invoke():
                self._add(nodes.Invoke(self.call(node.call)))
            case nodes.If():
                self._add(
                    nodes.If(self.value(node.condition), self._body(node.then), self._body(node.otherwise))
                )
            case nodes.Case() if not node.arms:
                self.save(self.value(node.selector))
                self.out += self._body(node.otherwise)
            case nodes.Case():
                selector = self.value(node.selector)
                arms = [nodes.Arm(arm.ranges, self._body(arm.body)) for arm in node.arms]
                self._add(nodes.Case(selector, arms, self._body(node.otherwise)))
            case nodes.While():
                self._while(node)
            case nodes.Repeat():
                self._repeat(node)
            case nodes.For():
                self._for(node)
            case nodes.Continue() if self._test:
                self._used_labels.add(self._test)
                self._add(nodes.Goto(self._test))
            case nodes.Exit() if node.value:
                self._add(nodes.Exit(self.value(node.value)))
            case nodes.Exit() if result := self._routine.result:
                self._add(nodes.Exit(Name(result.type, result)))
            case nodes.Mark() if node.label not in self._used_labels:
                pass
            case nodes.Read():
                self._read(node)
            case nodes.Write():
                self._write(node)
            case nodes.Break() | nodes.Continue() | nodes.Exit() | nodes.Goto() | nodes.Mark():
                self._add(node)
            case _:
                assert_never(node)

    def _add(self, statement: Statement) -> None:
        self.out.append(statement)

    def _store(self, target: Place, value: Expression) -> None:
        if isinstance(target, Name) and target.variable.ordering:
            value = self.atom(value)
            self._add(nodes.Assign(target, value))
            self.print_access("write", target.variable, value)
        else:
            self._add(nodes.Assign(target, value))

    def _increment(self, node: nodes.Increment) -> None:
        later, kinds = self.interference.of(node.amount), self.observations.traps.get(node, ())
        narrow, wide = build.scalar_type(node.target), build.scalar_type(node.amount)
        # The place appears twice in the result, so its side effects must happen beforehand.
        target = self.place(node.target, later | ACTS)
        old = build.cast(self.before(self.load(target), later), wide)
        operation = nodes.Binary(wide, node.operator, old, self.value(node.amount), node.line)
        new = self.checked(operation, [kind for kind in kinds if kind is TrapKind.OVERFLOW])
        if narrow is not wide:
            conversion = nodes.Convert(narrow, Conversion.IMPLICIT, new, node.line)
            new = self.checked(conversion, [kind for kind in kinds if kind is TrapKind.RANGE])
        self._store(target, new)

    def _while(self, node: nodes.While) -> None:
        with self.collecting() as test:
            condition = self.value(node.condition)
        body = self._loop_body(node.body)
        if test:
            body = [*test, nodes.If(build.negation(condition), [nodes.Break()], []), *body]
            condition = Literal(BOOLEAN, 1)
        self._add(nodes.While(condition, body))

    def _repeat(self, node: nodes.Repeat) -> None:
        with self.collecting() as test:
            condition = self.value(node.condition)
        if not test:
            self._add(nodes.Repeat(self._loop_body(node.body), condition))
            return
        label = Label("test")
        body = self._loop_body(node.body, label)
        if label in self._used_labels:
            body.append(nodes.Mark(label))
        self._add(nodes.While(Literal(BOOLEAN, 1), [*body, *test, nodes.If(condition, [nodes.Break()], [])]))

    def _for(self, node: nodes.For) -> None:
        type = build.scalar_type(node.target)
        first = self.before(self.value(node.first), self.interference.of(node.last))
        last = self.value(node.last)
        if self.constants.value(last) is None:
            last = self.save(last)
        counter = self.temporary(type, "c")
        body = [nodes.Assign(node.target, counter), *self._loop_body(node.body)]
        may_end_at_type_limit = self.observations.may_give(
            node.last, type.low if node.downward else type.high
        )
        self._add(
            Count(counter, first, last, node.downward, body, may_end_at_type_limit=may_end_at_type_limit)
        )

    def _read(self, node: nodes.Read) -> None:
        for target in node.targets:
            place, type = self.place(target, ACTS), target.type
            if node in self.observations.traps:
                self.trap_if(nodes.Call(BOOLEAN, BAD_TOKEN, []), TrapKind.RANGE, node.line)
            if isinstance(type, Vector):
                self._add(nodes.Invoke(nodes.Call(VOID, library.reader(type), [place])))
            elif type is FLOAT64:
                self._store(place, nodes.Call(FLOAT64, READ_FLOAT, []))
            else:
                self._store(place, build.cast(nodes.Call(INT64, READ_INTEGER, []), build.scalar_type(target)))

    def _write(self, node: nodes.Write) -> None:
        """An item with a side effect starts a new statement, so that earlier items are printed before it."""
        items: list[Expression | str] = []
        for item in node.items:
            if isinstance(item, str):
                items += [transcript.escape(item)] if item else []
                continue
            if items and (self.interference.of(item) & ACTS or isinstance(item.type, Vector)):
                self._add(nodes.Write(items, newline=False))
                items = []
            if isinstance(item.type, Vector):
                self._add(
                    nodes.Invoke(nodes.Call(VOID, library.writer(item.type), [self.stored_value(item)]))
                )
                continue
            items.append(self.before(self.value(item), ACTS))
        if items or node.newline:
            self._add(nodes.Write(items, node.newline))
