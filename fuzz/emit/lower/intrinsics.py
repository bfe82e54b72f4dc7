"""Calls a routine of `mica.library` for each bit built-in or operation on vectors that a language lacks.

A vector type that the language lacks becomes a plain array.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from fuzz.edit.copying import with_operands
from fuzz.emit import usage
from fuzz.emit.flat import FlatProgram, FlatRoutine
from fuzz.emit.flatten import flatten_routines
from fuzz.emit.lower.rewriter import Redeclarer, Rewriter
from mica import library
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Intrinsic, Routine, Statement
from mica.tree.types import VOID, Array, Type, Vector


def intrinsics_to_calls(
    program: FlatProgram, has_intrinsic: Callable[[Intrinsic], bool], has_vector: Callable[[Vector], bool]
) -> FlatProgram:
    def is_native(node: Intrinsic) -> bool:
        types = (each.type for each in (node, *node.arguments))
        return all(has_vector(type) for type in types if isinstance(type, Vector)) and has_intrinsic(node)

    if not all(map(is_native, usage.intrinsics(program))):
        calls = _Calls(is_native, dict(program.origins))
        program = calls.program(program)
        program = replace(
            program, routines=[*calls.called.values(), *program.routines], origins=calls.origins
        )
    if not all(map(has_vector, usage.vectors(program))):
        program = _Arrays(has_vector).program(program)
    return program


@lru_cache(maxsize=4096)
def _flattened(routine: Routine) -> FlatRoutine:
    return flatten_routines([routine])[0]


class _Calls(Rewriter):
    def __init__(self, is_native: Callable[[Intrinsic], bool], origins: dict[Expression, Expression]) -> None:
        super().__init__()
        self.is_native, self.origins = is_native, origins
        self.called: dict[Routine, FlatRoutine] = {}
        """Each comes after those that it calls."""
        self._before: list[Statement] = []

    def statement(self, node: Statement) -> list[Statement]:
        """Only an assignment holds operations on vectors, so only it gets statements before it."""
        rewritten = super().statement(node)
        before, self._before = self._before, []
        return [*before, *rewritten]

    def expression(self, node: Expression) -> Expression:
        old = walk.operands(node)
        operands = [self.expression(each) for each in old]
        new = node
        if any(operand is not each for operand, each in zip(operands, old, strict=True)):
            new = with_operands(node, operands)
        if isinstance(node, Intrinsic) and not self.is_native(node):
            new = self._call(node, [self._stored(each) for each in operands])
        if node in self.origins:
            self.origins[new] = self.origins[node]
        return new

    def _call(self, node: Intrinsic, arguments: list[Expression]) -> Expression:
        # A flat program has its own guards, so one routine serves every line.
        routine = library.definition(replace(node, line=0))
        if routine not in self.called:
            inner = _Calls(self.is_native, {})
            inner.called = self.called
            self.called[routine] = inner.routine(_flattened(routine))
        if not isinstance(node.type, Vector):
            return nodes.Call(node.type, routine, arguments)
        result = self.temporary(node.type, "v")
        self._before.append(nodes.Invoke(nodes.Call(VOID, routine, [result, *arguments])))
        return result

    def _stored(self, argument: Expression) -> Expression:
        if not (isinstance(argument, Intrinsic) and isinstance(argument.type, Vector)):
            return argument
        self._before.append(nodes.Assign(name := self.temporary(argument.type, "v"), argument))
        return name


class _Arrays(Redeclarer):
    def __init__(self, has_vector: Callable[[Vector], bool]) -> None:
        super().__init__()
        self._has_vector = has_vector

    def new_type(self, type: Type) -> Type:
        if isinstance(type, Vector) and not self._has_vector(type):
            return Array(0, type.high, type.element)
        return super().new_type(type)
