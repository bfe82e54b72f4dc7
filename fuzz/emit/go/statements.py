"""Prints the statements of one routine."""

import json
from collections.abc import Hashable, Mapping

from fuzz.edit import build
from fuzz.emit import transcript
from fuzz.emit.flat import Clear, Count, Probe, Stop, Trap
from fuzz.emit.go.expressions import ExpressionPrinter
from fuzz.emit.go.slices import Slices
from fuzz.emit.page import Page
from mica.tree import nodes
from mica.tree.nodes import Expression, Statement, Storage, Variable
from mica.tree.types import BOOLEAN, FLOAT64, INT64, UINT64

_WIDEST_RANGE = 8
"""A `case` with a wider range becomes a `switch` on conditions."""


def quoted(text: str) -> str:
    """Quotes a string with JSON's escapes, which Go shares.

    A byte-order mark is escaped because Go refuses it, and a bracket because the counter of bounds checks
    would take it for an index.
    """
    return json.dumps(text, ensure_ascii=False).replace("\ufeff", "\\ufeff").replace("[", "\\x5b")


class StatementPrinter(ExpressionPrinter):
    def __init__(self, names: Mapping[Hashable, str], needs: set[str], slices: Slices) -> None:
        self._selector = Variable("selector", INT64, Storage.LOCAL)
        super().__init__({**names, self._selector: "selector"}, needs, slices)
        self.page = Page("\t")
        self._switches = 0
        """The `switch` statements open in the innermost loop. In one, `break` would not leave the loop."""
        self._loop_label = ""
        self._loops = 0

    def body(self, statements: list[Statement]) -> None:
        with self.page.indented():
            for statement in statements:
                self._statement(statement)
            if statements and isinstance(statements[-1], nodes.Mark):
                self.page.add(";")

    def _statement(self, node: Statement) -> None:
        add = self.page.add
        match node:
            case Probe():
                self.needs.add("line")
                add(f"line = {node.line}")
                add(f"_ = {self.code(node.value).text}")
            case Clear():
                add(f"{self._target(node.target)} = {self.type(node.target.type)}{{}}")
            case nodes.Assign():
                add(f"{self._target(node.target)} = {self.code(node.value).text}")
            case nodes.Invoke():
                add(self.code(node.call).text)
            case nodes.Write():
                for item in [*node.items, "\n"] if node.newline else node.items:
                    add(self._put(item))
            case nodes.If():
                self._if(node)
            case nodes.Case():
                self._case(node)
            case nodes.While():
                condition = self.code(node.condition).text
                self._loop("for {" if condition == "true" else f"for {condition} {{", node.body)
            case Count():
                self._count(node)
            case Stop():
                add(self.call("os.Exit", "0").text if node.passes else 'panic("wrong")')
            case Trap():
                self.needs.add("trap")
                add(f'panic("{transcript.trap_mark(node.kind, node.line)}")')
            case nodes.Exit():
                add(f"return {self.code(node.value).text}" if node.value else "return")
            case nodes.Break() if self._switches:
                self._loops += not self._loop_label
                self._loop_label = self._loop_label or f"Loop{self._loops}"
                add(f"break {self._loop_label}")
            case nodes.Break() | nodes.Continue():
                add("break" if isinstance(node, nodes.Break) else "continue")
            case nodes.Goto():
                add(f"goto {self.names[node.label]}")
            case _:
                assert isinstance(node, nodes.Mark)
                add(f"{self.names[node.label]}:")

    def _target(self, place: nodes.Place) -> str:
        """A store is not noted as a read, since Go refuses a variable that is only stored to."""
        if isinstance(place, nodes.Name) and place.variable.storage is not Storage.VAR_PARAMETER:
            return self.names[place.variable]
        return self.code(place).text

    def _put(self, item: Expression | str) -> str:
        if isinstance(item, str):
            return self.call("puts", quoted(item)).text
        if item.type in (BOOLEAN, FLOAT64, UINT64):
            helper = "putb" if item.type is BOOLEAN else "putf" if item.type is FLOAT64 else "putu"
            return self.call(helper, self.code(item).text).text
        return self.call("puti", self.code(build.cast(item, INT64)).text).text

    def _if(self, node: nodes.If) -> None:
        opening, rest = "if", list[Statement]([node])
        while len(rest) == 1 and isinstance(link := rest[0], nodes.If):
            self.page.add(f"{opening} {self.code(link.condition).text} {{")
            self.body(link.then)
            opening, rest = "} else if", link.otherwise
        if rest:
            self.page.add("} else {")
            self.body(rest)
        self.page.add("}")

    def _case(self, node: nodes.Case) -> None:
        type, selector = build.scalar_type(node.selector), self.typed(node.selector).text
        if wide := any(high - low >= _WIDEST_RANGE for arm in node.arms for low, high in arm.ranges):
            self.read.discard(self._selector)
            value = nodes.Name(type, self._selector)
            tests = [[self.code(build.inside(value, *each)).text for each in arm.ranges] for arm in node.arms]
            # A range that covers its whole type does not test the selector.
            selector = f"{'selector :=' if self._selector in self.read else '_ ='} {selector};"
        self.page.add(f"switch {selector} {{")
        self._switches += 1
        for position, arm in enumerate(node.arms):
            values = (value for low, high in arm.ranges for value in range(low, high + 1))
            labels = tests[position] if wide else [self.number(value, type).text for value in values]
            self.page.add(f"case {', '.join(labels)}:")
            self.body(arm.body)
        if node.otherwise:
            self.page.add("default:")
            self.body(node.otherwise)
        self._switches -= 1
        self.page.add("}")

    def _count(self, node: Count) -> None:
        if walk := self.walks.plan(node):
            counted = f"{self._target(node.target)} = {node.target.type}({walk.value})"
            with self.walks.inside(node, walk.value):
                self._loop(walk.opening, node.body, *filter(None, [walk.definition, counted]))
            return
        counter, sign = self.code(node.target).text, "-" if node.downward else "+"
        start = f"{counter} = {self.code(node.first).text}"
        test = self.code(build.binary(node.target, ">=" if node.downward else "<=", node.last)).text
        if not node.may_end_at_type_limit:
            self._loop(f"for {start}; {test}; {counter}{sign}{sign} {{", node.body)
            return
        self.page.add(start)
        step = f"{counter}, more = {counter} {sign} 1, {counter} != {self.code(node.last).text}"
        self._loop(f"for more := {test}; more; {step} {{", node.body)

    def _loop(self, opening: str, body: list[Statement], *first_lines: str) -> None:
        outer, at = (self._switches, self._loop_label), len(self.page.lines)
        self._switches, self._loop_label = 0, ""
        self.page.add(opening)
        for line in first_lines:
            self.page.add(f"\t{line}")
        self.body(body)
        self.page.add("}")
        if self._loop_label:
            self.page.lines[at] = self.page.lines[at].replace("for", f"{self._loop_label}: for", 1)
        self._switches, self._loop_label = outer
