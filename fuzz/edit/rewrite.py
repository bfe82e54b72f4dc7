"""Builds the program that an edit describes, through the typing rules. The old program is left as it is."""

from collections.abc import Collection, Sequence
from typing import assert_never

from fuzz.edit.declarations import Declarations, scopes
from fuzz.edit.edit import Edit, Scope
from mica.limits import deep_recursion
from mica.semantics import intrinsic_rules, rules
from mica.tree import nodes, walk
from mica.tree.nodes import Conversion, Declaration, Expression, Place, Statement


class Rewriter:
    """Applies one edit to one program, once. Raises `RuleError` if the result breaks a typing rule.

    It also drops what the edit leaves dangling: a `break` without its loop, a `goto` without its label, and a
    label without its `goto`.
    """

    def __init__(self, program: nodes.Program, edit: Edit) -> None:
        self.program, self.edit = program, edit
        self.survivors: set[Statement | Expression] = set()
        """The old nodes that were copied, neither replaced nor removed."""
        self.read_origins: dict[Place, Place] = {}
        """Maps each target of a `read` in the new program to the target that it was copied from."""
        self._declared = Declarations(program, edit, self._expression)
        self._labels: dict[nodes.Label, nodes.Label] = {}
        self._scope: Scope = None
        self._loops = 0

    def rewrite(self, unused: Collection[Declaration | nodes.Label]) -> nodes.Program:
        """Return the new program.

        `unused` lists what the old program did not use. That stays unless the edit removes it, because a
        failure may depend on it. Any other declaration is dropped along with its last use.
        """
        with deep_recursion():
            body = self._body(None, unused)
            for declared in (*unused, *self.edit.kept):
                if not isinstance(declared, nodes.Label) and declared not in self.edit.removed:
                    self._declared.keep(declared)
            for old, new in self._routine_bodies(unused):
                new.declarations = self._declared.section(old)
        return nodes.Program(self._declared.name(self.program), self._declared.section(None), body)

    def find_unused(self) -> list[Declaration]:
        """Return the declarations that are needed neither by the main program nor by one another."""
        unused: list[Declaration] = []
        with deep_recursion():
            self._body(None, ())
            for _, declarations in scopes(self.program):
                for declared in reversed(declarations):
                    self._routine_bodies(())
                    if declared not in self._declared.copies and not isinstance(declared, nodes.Forward):
                        unused.append(declared)
                        self._declared.keep(declared)
        return unused

    def _routine_bodies(self, unused: Collection[object]) -> list[tuple[nodes.Routine, nodes.Routine]]:
        done = []
        while self._declared.awaiting_body:
            old, new = self._declared.awaiting_body.pop()
            new.body = self._body(old, unused)
            done.append((old, new))
        return done

    def _body(self, scope: Scope, unused: Collection[object]) -> list[Statement]:
        self._scope, self._labels = scope, {}
        body = self._block(self.edit.bodies.get(scope, (scope or self.program).body))
        if self._labels:
            _drop_dangling_labels(body, {new for old, new in self._labels.items() if old in unused})
        return body

    def _block(self, old: Sequence[Statement], replacing: Statement | None = None) -> list[Statement]:
        new: list[Statement] = []
        for statement in old:
            if statement in self.edit.statements and statement is not replacing:
                new += self._block(self.edit.statements[statement], statement)
            else:
                self.survivors.add(statement)
                new += self._statement(statement)
        return new

    def _loop_body(self, old: Sequence[Statement]) -> list[Statement]:
        self._loops += 1
        body = self._block(old)
        self._loops -= 1
        return body

    def _statement(self, old: Statement) -> list[Statement]:
        copy = self._expression
        match old:
            case nodes.Assign():
                return [rules.assign(copy(old.target), copy(old.value))]
            case nodes.Write():
                items = [
                    item if isinstance(item, str) else rules.write_item(copy(item)) for item in old.items
                ]
                return [nodes.Write(items, old.newline)]
            case nodes.Increment():
                return [rules.increment(copy(old.target), old.operator, copy(old.amount))]
            case nodes.Invoke():
                call = copy(old.call)
                return [nodes.Invoke(call)] if isinstance(call, nodes.Call) else []
            case nodes.If():
                condition = rules.condition(copy(old.condition))
                return [nodes.If(condition, self._block(old.then), self._block(old.otherwise))]
            case nodes.Case():
                arms = [nodes.Arm(arm.ranges, self._block(arm.body)) for arm in old.arms]
                return [nodes.Case(rules.selector(copy(old.selector)), arms, self._block(old.otherwise))]
            case nodes.While():
                return [nodes.While(rules.condition(copy(old.condition)), self._loop_body(old.body))]
            case nodes.Repeat():
                return [nodes.Repeat(self._loop_body(old.body), rules.condition(copy(old.condition)))]
            case nodes.For():
                target, first, last = copy(old.target), copy(old.first), copy(old.last)
                return [rules.for_loop(target, first, last, old.downward, self._loop_body(old.body))]
            case nodes.Break() | nodes.Continue():
                return [type(old)()] if self._loops else []
            case nodes.Exit():
                return self._exit(old)
            case nodes.Goto() | nodes.Mark():
                label = self._labels.setdefault(old.label, nodes.Label(self._declared.name(old.label)))
                return [type(old)(label)]
            case nodes.Read():
                targets = [rules.read_target(copy(target)) for target in old.targets]
                self.read_origins.update(zip(targets, old.targets, strict=True))
                return [nodes.Read(targets, old.newline)]
            case _:
                assert_never(old)

    def _exit(self, old: nodes.Exit) -> list[Statement]:
        if old.value is None:
            return [nodes.Exit()]
        value = self._expression(old.value)
        result = self._declared.routine(self._scope).result if self._scope else None
        if result is None:
            return [nodes.Write([rules.write_item(value)], newline=False), nodes.Exit()]
        return [nodes.Exit(rules.coerce(value, result.type))]

    def _expression(self, old: Expression) -> Expression:
        """Copy an expression without its implicit conversion. The typing rules add the one it now needs."""
        while old in self.edit.expressions:
            old = self.edit.expressions[old]
        self.survivors.add(old)
        copy = self._expression
        match old:
            case nodes.Name():
                if old.variable in self.edit.substitutions:
                    return copy(self.edit.substitutions[old.variable])
                return rules.name(self._declared.variable(old.variable))
            case nodes.Literal():
                named = old.constant and old.constant not in self.edit.removed
                constant = self._declared.constant(old.constant) if old.constant and named else None
                return rules.as_written(nodes.Literal(old.type, old.value, constant, old.hexadecimal))
            case nodes.Binary():
                return rules.binary(old.operator, copy(old.left), copy(old.right))
            case nodes.Convert() if old.style is Conversion.IMPLICIT:
                return copy(old.operand)
            case nodes.Convert():
                return rules.convert(old.style, copy(old.operand), self._declared.type(old.type))
            case nodes.Unary():
                return rules.unary(old.function, copy(old.operand))
            case nodes.Index() | nodes.Member() if old.base.type in self.edit.collapsed:
                return copy(old.base)
            case nodes.Index():
                return rules.index(copy(old.base), copy(old.index))
            case nodes.Member():
                return rules.member(copy(old.base), self._declared.name(old.field))
            case nodes.Call():
                pairs = zip(old.routine.parameters, old.arguments, strict=True)
                arguments = [copy(value) for parameter, value in pairs if parameter not in self.edit.homes]
                return rules.call(self._declared.routine(old.routine), arguments)
            case nodes.Intrinsic():
                arguments, type = [copy(each) for each in old.arguments], self._declared.type(old.type)
                return intrinsic_rules.intrinsic(old.operation, arguments, old.numbers, type)
            case _:
                assert_never(old)


def _drop_dangling_labels(body: list[Statement], kept: set[nodes.Label]) -> None:
    statements = list(walk.statements(body))
    marked = {statement.label for statement in statements if isinstance(statement, nodes.Mark)}
    wanted = {statement.label for statement in statements if isinstance(statement, nodes.Goto)}
    if dangling := (wanted - marked) | (marked - wanted - kept):
        for block in (body, *(inner for statement in statements for inner in walk.bodies(statement))):
            block[:] = [
                s for s in block if not (isinstance(s, nodes.Goto | nodes.Mark) and s.label in dangling)
            ]
