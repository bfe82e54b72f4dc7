"""Turns `for` and `repeat` into `while`, and `case` into `if`. A `continue` may become a `goto`."""

from collections.abc import Callable, Sequence

from fuzz.edit import build
from fuzz.emit.flat import Count, FlatProgram
from fuzz.emit.lower.rewriter import Rewriter
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Label, Literal, Name, Statement
from mica.tree.types import BOOLEAN

TRUE = Literal(BOOLEAN, 1)


def break_if(condition: Expression) -> Statement:
    return nodes.If(condition, [nodes.Break()], [])


def own_statements(body: Sequence[Statement]) -> list[Statement]:
    """The statements of a loop's body at any depth, except those inside an inner loop."""
    found = list(body)
    for statement in found:
        if isinstance(statement, nodes.If | nodes.Case):
            for inner in walk.bodies(statement):
                found += inner
    return found


class _Loops(Rewriter):
    def round(self, body: Sequence[Statement]) -> list[Statement]:
        """A loop's body in which `continue` jumps to the end, so that more can follow."""
        if not any(isinstance(each, nodes.Continue) for each in own_statements(body)):
            return self.loop_body(body)
        end = Label("next")
        return [*self.loop_body(body, on_continue=end), nodes.Mark(end)]


def for_to_while(program: FlatProgram) -> FlatProgram:
    return _For().program(program)


class _For(_Loops):
    def statement(self, node: Statement) -> list[Statement]:
        if not isinstance(node, Count):
            return super().statement(node)
        counter, body = node.target, self.round(node.body)
        start = nodes.Assign(counter, node.first)
        within = build.binary(counter, ">=" if node.downward else "<=", node.last)
        step = nodes.Assign(counter, build.binary(counter, "-" if node.downward else "+", 1))
        if not node.may_end_at_type_limit:
            return [start, nodes.While(within, [*body, step])]
        loop = nodes.While(TRUE, [*body, break_if(build.binary(counter, "=", node.last)), step])
        return [start, nodes.If(within, [loop], [])]


def repeat_to_while(
    program: FlatProgram, chosen: Callable[[nodes.Repeat], bool] = lambda _: True
) -> FlatProgram:
    return _Repeat(chosen).program(program)


class _Repeat(_Loops):
    def __init__(self, chosen: Callable[[nodes.Repeat], bool]) -> None:
        super().__init__()
        self._chosen = chosen

    def statement(self, node: Statement) -> list[Statement]:
        if isinstance(node, nodes.Repeat) and self._chosen(node):
            return [nodes.While(TRUE, [*self.round(node.body), break_if(node.condition)])]
        return super().statement(node)


def case_to_if(program: FlatProgram) -> FlatProgram:
    return _Case().program(program)


class _Case(Rewriter):
    def statement(self, node: Statement) -> list[Statement]:
        if not isinstance(node, nodes.Case):
            return super().statement(node)
        selector = node.selector if isinstance(node.selector, Name) else self.temporary(node.selector.type)
        chain = self.body(node.otherwise)
        for arm in reversed(node.arms):
            tests = [build.inside(selector, low, high) for low, high in arm.ranges]
            chain = [nodes.If(build.any_of(*tests), self.body(arm.body), chain)]
        return chain if selector is node.selector else [nodes.Assign(selector, node.selector), *chain]
