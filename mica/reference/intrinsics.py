"""What the bit built-ins and the operations on vectors compute. A vector's value is a tuple of its lanes.

`mica.library` states the same in Mica for the compilers, and shares nothing with this.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

from mica.reference.arithmetic import EXACT, square_root, wrap
from mica.tree.intrinsics import Form, Operation
from mica.tree.nodes import Intrinsic, Number, Operator
from mica.tree.types import FLOAT64, Scalar, Vector, lane_of

Lanes = tuple[Number, ...]


def _digits(type: Scalar, value: int) -> str:
    """The value's bits, from the highest to the lowest."""
    return f"{value % (1 << type.bits):0{type.bits}b}"


def _window(type: Scalar, high: int, low: int, start: int) -> int:
    """One width of bits out of two values side by side, from this many bits below the top."""
    return int((_digits(type, high) + _digits(type, low))[start : start + type.bits], 2)


_ON_BITS: dict[Operation, Callable[..., int]] = {
    Operation.POPCOUNT: lambda type, a: _digits(type, a).count("1"),
    Operation.CLZ: lambda type, a: (_digits(type, a) + "1").index("1"),
    Operation.CTZ: lambda type, a: (_digits(type, a)[::-1] + "1").index("1"),
    Operation.BSWAP: lambda type, a: int.from_bytes(a.to_bytes(type.size, "little", signed=type.signed)),
    Operation.BITREVERSE: lambda type, a: int(_digits(type, a)[::-1], 2),
    Operation.ROTL: lambda type, a, count: _window(type, a, a, count % type.bits),
    Operation.ROTR: lambda type, a, count: _window(type, a, a, type.bits - count % type.bits),
    Operation.FSHL: lambda type, a, b, count: _window(type, a, b, count % type.bits),
    Operation.FSHR: lambda type, a, b, count: _window(type, a, b, type.bits - count % type.bits),
    Operation.MIN: lambda type, a, b: min(a, b),
    Operation.MAX: lambda type, a, b: max(a, b),
    Operation.ADDSAT: lambda type, a, b: min(max(a + b, type.low), type.high),
    Operation.SUBSAT: lambda type, a, b: min(max(a - b, type.low), type.high),
    Operation.MULHI: lambda type, a, b: a * b >> type.bits,
    Operation.SHL: lambda type, a, count: a << count % type.bits,
    Operation.SHR: lambda type, a, count: a >> count % type.bits,
}
_AS_ON_SCALARS: dict[Operation, Callable[..., Any]] = {
    **{each: EXACT[Operator(each)] for each in Operation if each.is_infix},
    Operation.NEGATE: lambda a: -a,
    Operation.NOT: lambda a: ~a,
    Operation.ABS: abs,
    Operation.SQRT: square_root,
}


def compute(node: Intrinsic, values: Sequence[Any]) -> Any:
    """The value of any operation but `load`, given the values of its arguments."""
    operation, result, first = node.operation, node.type, values[0]
    if operation.form is Form.SPECIAL:
        return _special(node, values)
    lane = lane_of(node.arguments[0].type)
    exact = _exact(operation.combines_with if operation.form is Form.REDUCTION else operation, lane)
    if operation.form is Form.REDUCTION:
        return wrap(reduce(exact, first), lane)
    if isinstance(result, Scalar):
        return wrap(exact(*values), result)
    if operation.form is Form.COMPARISON:
        return tuple([-holds for holds in map(exact, *values)])
    return tuple(map(exact, *values)) if lane is FLOAT64 else _wrapped(map(exact, *values), lane)


def _exact(operation: Operation, lane: Scalar) -> Callable[..., Any]:
    return partial(_ON_BITS[operation], lane) if operation in _ON_BITS else _AS_ON_SCALARS[operation]


def _wrapped(values: Any, lane: Scalar) -> Lanes:
    low, span = lane.low, 1 << lane.bits
    return tuple([(each - low) % span + low for each in values])


def _special(node: Intrinsic, values: Sequence[Any]) -> Any:
    result, first = node.type, values[0]
    lane, source = lane_of(result), lane_of(node.arguments[0].type)
    match node.operation:
        case Operation.BUILD:
            return tuple(values)
        case Operation.SPLAT:
            return (first,) * (result.size // lane.size)
        case Operation.LANE:
            return first[node.numbers[0]]
        case Operation.SHUFFLE:
            both = first + values[1]
            return tuple([both[each] for each in node.numbers])
        case Operation.SELECT:
            return tuple([a if chosen else b for chosen, a, b in zip(*values, strict=True)])
        case Operation.CONVERT if lane is FLOAT64:
            return tuple(map(float, first))
        case Operation.CONVERT if source is FLOAT64:
            whole = [math.trunc(each) if math.isfinite(each) else 0 for each in first]
            return tuple([each if lane.low <= each <= lane.high else 0 for each in whole])
        case Operation.CONVERT:
            return _wrapped(first, lane)
    assert node.operation is Operation.REINTERPRET
    parts = first if isinstance(first, tuple) else (first,)
    bits = sum(each % (1 << source.bits) << at * source.bits for at, each in enumerate(parts))
    lanes = _wrapped([bits >> at for at in range(0, 8 * result.size, lane.bits)], lane)
    return lanes if isinstance(result, Vector) else lanes[0]
