"""Prints the statements of one routine."""

import re
from collections.abc import Set
from typing import assert_never

from fuzz.edit.build import scalar_type
from fuzz.emit.code import Code
from fuzz.emit.flat import Clear, Trap
from fuzz.emit.names import Names
from fuzz.emit.page import Page
from fuzz.emit.pascal.expressions import ExpressionPrinter, cast, number
from fuzz.emit.pascal.types import Types
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Statement
from mica.tree.types import FLOAT64

_STRING_PIECE = re.compile(rb"([ -~]{1,120})|(.)", re.DOTALL)
"""A literal holds at most 255 characters, and a piece of 120 fits even if each is a doubled quote."""


class StatementPrinter(ExpressionPrinter):
    def __init__(self, names: Names, types: Types, prefix: str, entered: Set[Statement]) -> None:
        super().__init__(names, types)
        self._entered = entered
        self.page = Page()
        self._prefix = prefix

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
                self._with_body(f"while {self._selector(node, node.condition)} do", node.body)
            case nodes.Repeat():
                self.page.add("repeat")
                self.body(node.body)
                self.page.add(f"until {self.code(node.condition).text};")
            case nodes.For():
                start = f"{self.code(node.target).text} := {self.converted(node.first)}"
                direction = "downto" if node.downward else "to"
                self._with_body(f"for {start} {direction} {self.converted(node.last)} do", node.body)
            case _:
                self.page.add(f"{self._simple(node)};")

    def _simple(self, node: Statement) -> str:
        match node:
            case Clear():
                target = self.code(node.target).text
                return f"fillchar({target}, sizeof({target}), 0)"
            case nodes.Assign():
                return f"{self.code(node.target).text} := {self.converted(node.value)}"
            case nodes.Invoke():
                return self.code(node.call).text
            case nodes.Write():
                return self._write(node)
            case Trap():
                return f"{self._prefix}trap('{node.kind}', {node.line})"
            case nodes.Exit():
                return f"exit({self.converted(node.value)})" if node.value else "exit"
            case nodes.Goto():
                return f"goto {self.names[node.label]}"
            case nodes.Mark():
                return f"{self.names[node.label]}: "
            case nodes.Break():
                return "break"
            case nodes.Continue():
                return "continue"
            case nodes.If() | nodes.Case() | nodes.While() | nodes.Repeat() | nodes.For():
                raise AssertionError("a statement with a body does not fit on one line")
            case nodes.Increment() | nodes.Read():
                raise AssertionError("a flat program has no `inc` or `read`")
            case _:
                assert_never(node)

    def _selector(self, node: Statement, value: Expression) -> str:
        """Prints the value that chooses a branch, hidden in a call if a `goto` enters one of the branches.

        Free Pascal drops a branch that it can rule out, and then refuses the `goto`.
        """
        type = scalar_type(value)
        code = self.exactly_typed(value) if type.is_integer else self.code(value)
        if node not in self._entered:
            return code.text
        return cast(Code(f"{self._prefix}opaque(int64({code.text}))"), type).text

    def _with_body(self, opening: str, body: list[Statement]) -> None:
        if len(body) == 1 and not walk.bodies(body[0]) and not isinstance(body[0], nodes.Mark):
            self.page.add(f"{opening} {self._simple(body[0])};")
        else:
            self.page.add(f"{opening} begin")
            self.body(body)
            self.page.add("end;")

    def _if(self, node: nodes.If) -> None:
        opening = f"if {self._selector(node, node.condition)} then"
        while node.otherwise:
            self.page.add(f"{opening} begin")
            self.body(node.then)
            if len(node.otherwise) > 1 or not isinstance(node.otherwise[0], nodes.If):
                self._with_body("end else", node.otherwise)
                return
            node = node.otherwise[0]
            opening = f"end else if {self._selector(node, node.condition)} then"
        self._with_body(opening, node.then)

    def _case(self, node: nodes.Case) -> None:
        type = scalar_type(node.selector)
        self.page.add(f"case {self._selector(node, node.selector)} of")
        with self.page.indented():
            for arm in node.arms:
                ends = [dict.fromkeys((number(low, type), number(high, type))) for low, high in arm.ranges]
                self._with_body(f"{', '.join(map('..'.join, ends))}:", arm.body)
        if node.otherwise:
            self.page.add("else")
            self.body(node.otherwise)
        self.page.add("end;")

    def _write(self, node: nodes.Write) -> str:
        items = []
        for item in node.items:
            if isinstance(item, str):
                items += _string(item)
            elif item.type is FLOAT64:
                items.append(f"'<float ', hexstr({self._prefix}bits({self.code(item).text}), 16), '>'")
            else:
                items.append(self.converted(item))
        return f"{'writeln' if node.newline else 'write'}({', '.join(items)})"


def _string(text: str) -> list[str]:
    pieces = _STRING_PIECE.findall(text.encode())
    return [
        "'" + plain.decode().replace("'", "''") + "'" if plain else f"#{other[0]}" for plain, other in pieces
    ]
