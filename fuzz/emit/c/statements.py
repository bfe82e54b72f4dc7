"""Prints the statements of one routine as plain C."""

from dataclasses import dataclass
from typing import assert_never

from fuzz.edit import build
from fuzz.emit.c.arithmetic import scalar_name
from fuzz.emit.c.expressions import ExpressionPrinter
from fuzz.emit.c.output import write
from fuzz.emit.c.places import address
from fuzz.emit.flat import Clear, Count, Define, Stop, Trap
from fuzz.emit.page import Page
from mica.tree import nodes, walk
from mica.tree.nodes import Label, Statement, Storage, Variable
from mica.tree.types import BOOLEAN

_WIDEST_RANGE = 8
"""Standard C has no ranges in a `switch`, so a `case` with a wider one becomes a chain of tests."""


@dataclass(slots=True)
class _Loop:
    switches: int = 0
    """How many `switch` statements are open inside the loop. In one, C's `break` would not leave the loop."""
    done: str | None = None
    """The label after the loop, if a `goto` had to take the place of a `break`."""


class StatementPrinter:
    def __init__(self, expressions: ExpressionPrinter) -> None:
        self.expressions, self.code = expressions, expressions.code
        self.plan, self.names, self.types = expressions.plan, expressions.names, expressions.types
        self.choices = expressions.choices
        self.page = Page()
        self._loop = _Loop()

    def body(self, statements: list[Statement]) -> None:
        with self.page.indented():
            for statement in statements:
                self._statement(statement)

    def _statement(self, node: Statement) -> None:
        match node:
            case nodes.If():
                self._if(node)
            case nodes.Case():
                self._case(node)
            case nodes.While():
                self._loop_around(f"while ({self.code(node.condition).text}) {{", node.body, "}")
            case nodes.Repeat():
                condition = self.code(build.negation(node.condition)).text
                self._loop_around("do {", node.body, f"}} while ({condition});")
            case Count():
                self._count(node)
            case _:
                self.page.add(self._simple(node))

    def _simple(self, node: Statement) -> str:
        match node:
            case Clear():
                whole = self.code(node.target)
                return f"memset({address(whole)}, 0, sizeof {whole.text});"
            case Define() if self.types.is_bare_array(node.target.type):
                return f"{self._declaration(node)}; {self._copy(node)}"
            case Define():
                const = "const " * (walk.root_variable(node.target) in self.plan.constants)
                return f"{const}{self._declaration(node)} = {self.expressions.converted(node.value).text};"
            case nodes.Assign(target=nodes.Name() as target, value=nodes.Name() as value) if (
                target.variable is value.variable
            ):
                # clang warns of `x = x`.
                return f"(void){self.code(value).text};"
            case nodes.Assign() if self.types.is_bare_array(node.target.type):
                return self._copy(node)
            case nodes.Assign():
                return self._assignment(node)
            case nodes.Invoke():
                return f"{self.code(node.call).text};"
            case nodes.Write():
                return write(node, self.expressions)
            case Stop():
                return "exit(0);" if node.passes else "abort();"
            case Trap():
                return f'{self.plan.prefix}trap("{node.kind}", {node.line});'
            case nodes.Exit():
                return f"return {self.expressions.converted(node.value).text};" if node.value else "return;"
            case nodes.Break() if self._loop.switches:
                self._loop.done = self._loop.done or self.names.declare(Label("done"), "done")
                return f"goto {self._loop.done};"
            case nodes.Break():
                return "break;"
            case nodes.Goto():
                return f"goto {self.names[node.label]};"
            case nodes.Mark():
                return f"{self.names[node.label]}:;"
            case nodes.Continue():
                return "continue;"
            case nodes.If() | nodes.Case() | nodes.While() | nodes.Repeat() | nodes.For():
                raise AssertionError("a statement with a body does not fit on one line")
            case nodes.Increment() | nodes.Read():
                raise AssertionError("a flat program has no `inc` or `read`")
            case _:
                assert_never(node)

    def _declaration(self, node: Define) -> str:
        return self.types.declare(node.target.type, self.code(node.target).text)

    def _assignment(self, node: nodes.Assign) -> str:
        target = self.expressions.place(node.target, writes=True)
        return f"{target.text} = {self.expressions.converted(node.value).text};"

    def _copy(self, node: nodes.Assign) -> str:
        """Two arrays of one type are the same or do not overlap, but `memcpy` does not allow the same."""
        target = self.code(node.target).text
        return f"memmove({target}, {self.code(node.value).text}, sizeof {target});"

    def _condition(self, node: nodes.If) -> str:
        return self.code(node.condition).text

    def _branch(self, statements: list[Statement]) -> None:
        self.body(statements)

    def _if(self, node: nodes.If) -> None:
        if len(node.then) == 1 and isinstance(node.then[0], nodes.JUMPS) and not node.otherwise:
            self.page.add(f"if ({self._condition(node)}) {self._simple(node.then[0])}")
            return
        opening, rest = "if", list[Statement]([node])
        while len(rest) == 1 and isinstance(link := rest[0], nodes.If):
            self.page.add(f"{opening} ({self._condition(link)}) {{")
            self._branch(link.then)
            opening, rest = "} else if", link.otherwise
        if rest:
            self.page.add("} else {")
            self._branch(rest)
        self.page.add("}")

    def _case(self, node: nodes.Case) -> None:
        type = build.scalar_type(node.selector)
        if type is BOOLEAN or any(
            high - low >= _WIDEST_RANGE for arm in node.arms for low, high in arm.ranges
        ):
            self._case_as_tests(node)
            return
        self.page.add(f"switch ({self.expressions.typed(node.selector).text}) {{")
        self._loop.switches += 1
        for arm in node.arms:
            values = (value for low, high in arm.ranges for value in range(low, high + 1))
            labels = (f"case {self.plan.arithmetic.literal(value, type).code.text}:" for value in values)
            self._arm(" ".join(labels), arm.body)
        if node.otherwise:
            self._arm("default:", node.otherwise)
        self._loop.switches -= 1
        self.page.add("}")

    def _arm(self, labels: str, body: list[Statement]) -> None:
        # C11 does not allow a declaration straight after a label.
        self.page.add(labels + (";" if body and self._may_declare(body[0]) else ""))
        self._branch(body)
        if not (body and isinstance(body[-1], nodes.JUMPS) and not isinstance(body[-1], Trap)):
            self.page.add("  break;")

    def _may_declare(self, node: Statement) -> bool:
        return isinstance(node, Define | nodes.Case)

    def _case_as_tests(self, node: nodes.Case) -> None:
        selector = nodes.Name(node.selector.type, Variable("selector", node.selector.type, Storage.LOCAL))
        self.names.declare(selector.variable, "selector")
        chain = node.otherwise
        for arm in reversed(node.arms):
            tests = [build.inside(selector, low, high) for low, high in arm.ranges]
            chain = [nodes.If(build.any_of(*tests), arm.body, chain)]
        for statement in (Define(selector, node.selector), *chain):
            self._statement(statement)

    def _loop_around(self, opening: str, body: list[Statement], closing: str) -> None:
        outer, self._loop = self._loop, _Loop()
        self.page.add(opening)
        self.body(body)
        self.page.add(closing)
        if self._loop.done:
            self.page.add(f"{self._loop.done}:;")
        self._loop = outer

    def _count(self, node: Count) -> None:
        self._loop_around(f"for ({self._counting(node)}) {{", node.body, "}")

    def _counter(self, node: Count) -> str:
        type, first = scalar_name(build.scalar_type(node.target)), self.expressions.converted(node.first)
        return f"{type} {self.code(node.target).text} = {first.text}"

    def _counting(self, node: Count) -> str:
        counter, sign = self.code(node.target).text, "-" if node.downward else "+"
        start = self._counter(node)
        test = self.code(build.binary(node.target, ">=" if node.downward else "<=", node.last)).text
        if not node.may_end_at_type_limit:
            return f"{start}; {test}; {counter}{sign}{sign}"
        more = self.names.declare(node, "more")
        unfinished = self.code(build.binary(node.target, "<>", node.last)).text
        return f"{start}, {more} = {test}; {more}; {more} = {unfinished}, {counter} {sign}= {more}"
