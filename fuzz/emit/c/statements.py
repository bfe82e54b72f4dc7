"""Prints the statements of one routine."""

from dataclasses import dataclass
from typing import assert_never

from fuzz.emit import build
from fuzz.emit.c.expressions import ExpressionPrinter, literal
from fuzz.emit.c.types import Types, array_copy, scalar_name
from fuzz.emit.code import Binding
from fuzz.emit.flat import Count, Define, Trap
from fuzz.emit.names import Names
from fuzz.emit.page import Page
from mica.tree import nodes
from mica.tree.nodes import Label, Statement, Storage, Variable
from mica.tree.types import BOOLEAN, FLOAT64, INT64, UINT32, UINT64

_WIDEST_RANGE = 8
"""Standard C has no ranges in a `switch`, so a `case` with a wider one becomes a chain of tests."""
_JUMPS = (nodes.Break, nodes.Continue, nodes.Exit, nodes.Goto)
_ESCAPES = {ord("\n"): "\\n", ord('"'): '\\"', ord("\\"): "\\\\", ord("?"): "\\?", ord("%"): "%%", 0: "%c"}


@dataclass(slots=True)
class _Loop:
    switches: int = 0
    """How many `switch` statements are open inside the loop. In one, C's `break` would not leave the loop."""
    done: str | None = None
    """The label after the loop, if a `goto` had to take the place of a `break`."""


class StatementPrinter(ExpressionPrinter):
    def __init__(self, names: Names, types: Types, prefix: str) -> None:
        super().__init__(names, types)
        self.page = Page()
        self._prefix = prefix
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
                self._loop_around(f"for ({self._counting(node)}) {{", node.body, "}")
            case _:
                self.page.add(self._simple(node))

    def _simple(self, node: Statement) -> str:
        match node:
            case Define():
                declaration = self.types.declare(node.target.type, self.code(node.target).text)
                if self.types.is_bare_array(node.target.type):
                    return f"{declaration}; {self._array_copy(node)}"
                return f"{declaration} = {self.converted(node.value)};"
            case nodes.Assign(target=nodes.Name() as target, value=nodes.Name() as value) if (
                target.variable is value.variable
            ):
                # clang warns of `x = x`.
                return f"(void){self.code(value).text};"
            case nodes.Assign() if self.types.is_bare_array(node.target.type):
                return self._array_copy(node)
            case nodes.Assign():
                return f"{self.code(node.target).text} = {self.converted(node.value)};"
            case nodes.Invoke():
                return f"{self.code(node.call).text};"
            case nodes.Write():
                return self._write(node)
            case Trap():
                return f'{self._prefix}trap("{node.kind}", {node.line});'
            case nodes.Exit():
                return f"return {self.converted(node.value)};" if node.value else "return;"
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

    def _array_copy(self, node: nodes.Assign) -> str:
        return array_copy(self.code(node.target).text, self.code(node.value).text)

    def _if(self, node: nodes.If) -> None:
        if len(node.then) == 1 and isinstance(node.then[0], _JUMPS) and not node.otherwise:
            self.page.add(f"if ({self.code(node.condition).text}) {self._simple(node.then[0])}")
            return
        opening, rest = "if", list[Statement]([node])
        while len(rest) == 1 and isinstance(link := rest[0], nodes.If):
            self.page.add(f"{opening} ({self.code(link.condition).text}) {{")
            self.body(link.then)
            opening, rest = "} else if", link.otherwise
        if rest:
            self.page.add("} else {")
            self.body(rest)
        self.page.add("}")

    def _case(self, node: nodes.Case) -> None:
        type = build.scalar_type(node.selector)
        if type is BOOLEAN or any(
            high - low >= _WIDEST_RANGE for arm in node.arms for low, high in arm.ranges
        ):
            self._case_as_tests(node)
            return
        self.page.add(f"switch ({self.code(node.selector).text}) {{")
        self._loop.switches += 1
        for arm in node.arms:
            values = (value for low, high in arm.ranges for value in range(low, high + 1))
            self._arm(
                " ".join(f"case {literal(value, type, typed=False).text}:" for value in values), arm.body
            )
        if node.otherwise:
            self._arm("default:", node.otherwise)
        self._loop.switches -= 1
        self.page.add("}")

    def _arm(self, labels: str, body: list[Statement]) -> None:
        # C11 does not allow a declaration straight after a label.
        self.page.add(labels + (";" if body and isinstance(body[0], Define | nodes.Case) else ""))
        self.body(body)
        if not (body and isinstance(body[-1], _JUMPS) and not isinstance(body[-1], Trap)):
            self.page.add("  break;")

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

    def _counting(self, node: Count) -> str:
        counter, sign = self.code(node.target).text, "-" if node.downward else "+"
        start = f"{scalar_name(build.scalar_type(node.target))} {counter} = {self.converted(node.first)}"
        test = self.code(build.binary(node.target, ">=" if node.downward else "<=", node.last)).text
        if not node.may_end_at_type_limit:
            return f"{start}; {test}; {counter}{sign}{sign}"
        more = self.names.declare(node, "more")
        unfinished = self.code(build.binary(node.target, "<>", node.last)).text
        return f"{start}, {more} = {test}; {more}; {more} = {unfinished}, {counter} {sign}= {more}"

    def _write(self, node: nodes.Write) -> str:
        pattern: list[str] = []
        arguments: list[str] = []
        for item in [*node.items, "\n"] if node.newline else node.items:
            if isinstance(item, str):
                pattern += map(_character, item.encode())
                arguments += ["0"] * item.count("\0")
                continue
            code = self.code(item)
            if item.type is BOOLEAN:
                pattern.append("%s")
                arguments.append(f'{code.at(Binding.COMPARISON)} ? "TRUE" : "FALSE"')
            elif item.type is FLOAT64:
                pattern.append("<float %016llX>")
                arguments.append(f"{self._prefix}bits({code.text})")
            elif item.type in (INT64, UINT64):
                pattern.append("%lld" if item.type is INT64 else "%llu")
                widen = "(long long)" if item.type is INT64 else "(unsigned long long)"
                arguments.append(widen + code.at(Binding.PREFIX))
            else:
                pattern.append("%u" if item.type is UINT32 else "%d")
                arguments.append(code.text)
        quoted = f'"{"".join(pattern)}"'
        return f"printf({', '.join([quoted, *arguments])});"


def _character(byte: int) -> str:
    return _ESCAPES.get(byte) or (chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}")
