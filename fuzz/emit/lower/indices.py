"""Makes every array start at index zero: with `a: array[3..7]`, `a[i]` becomes `a[i -% 3]`."""

from fuzz.edit import build
from fuzz.emit import usage
from fuzz.emit.flat import FlatProgram
from fuzz.emit.lower.rewriter import Redeclarer
from mica.tree import nodes
from mica.tree.nodes import Expression, Literal
from mica.tree.types import INT64, Array, Type, Vector


def from_zero(program: FlatProgram) -> FlatProgram:
    types = {variable.type for variable in usage.variables(program)}
    if any(isinstance(part, Array) and part.low for type in types for part in usage.nested_types(type)):
        return _FromZero().program(program)
    return program


class _FromZero(Redeclarer):
    def new_type(self, type: Type) -> Type:
        if isinstance(type, Array) and not isinstance(type, Vector):
            return Array(0, type.length - 1, self.type(type.element), type.name)
        return super().new_type(type)

    def expression(self, node: Expression) -> Expression:
        rewritten = super().expression(node)
        if isinstance(node, nodes.Index):
            assert isinstance(rewritten, nodes.Index) and isinstance(node.base.type, Array)
            rewritten.index = _offset(rewritten.index, node.base.type)
        elif isinstance(node, nodes.Intrinsic) and node.operation is nodes.Operation.LOAD:
            array = node.arguments[0].type
            assert isinstance(rewritten, nodes.Intrinsic) and isinstance(array, Array)
            rewritten.arguments[1] = _offset(rewritten.arguments[1], array)
        return rewritten


def _offset(index: Expression, array: Array) -> Expression:
    """The difference wraps in a type that holds the bounds, so an index that was out of range stays so."""
    if array.low == 0:
        return index
    if isinstance(index, Literal):
        return Literal(INT64, index.value - array.low)
    type = build.scalar_type(index)
    if array.low < type.low or max(array.high, array.length - 1) > type.high:
        index, type = build.cast(index, INT64), INT64
    if type.low < array.low < 0:
        return build.binary(index, "+%", -array.low)
    return build.binary(index, "-%", array.low)
