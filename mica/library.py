"""Defines the bit built-ins and the operations on vectors as routines in the rest of the language.

The compiler calls these in place of every such operation, and an emitter in place of those that its language
lacks. A routine takes the operation's arguments. If the result is a vector, it first takes a `var` parameter
to leave it in. A routine on vectors may use a bit built-in on their lanes, which has a routine in its turn.
"""

import re
from functools import lru_cache

from mica.syntax.parser import parse
from mica.tree import walk
from mica.tree.intrinsics import Form, Operation
from mica.tree.nodes import Intrinsic, Routine
from mica.tree.types import FLOAT64, Array, Scalar, Type, Vector, lane_of, with_sign

_FUNNEL = (
    "u := U({count}) and LAST; if u = 0 then exit({whole}); result := T(U(a) shl {up} or U({low}) shr {down})"
)
_LEFT, _RIGHT = {"up": "u", "down": "(WIDTH - u)"}, {"up": "(WIDTH - u)", "down": "u"}
_MIRROR = "u := U(a); for i := 1 to WIDTH div {0} do begin result := {1} or T(u and {2}); u := {3} end"
_ON_BITS = {
    Operation.POPCOUNT: "while a <> 0 do begin a := a and (a -% 1); result := result +% 1 end",
    Operation.CLZ: "u := U(a); result := WIDTH; while u > 0 do begin u := u shr 1; result := result -% 1 end",
    Operation.CTZ: "result := WIDTH; while a <> 0 do begin a := a shl 1; result := result -% 1 end",
    # A byte cannot be shifted by 8, so each such shift is made in two steps.
    Operation.BSWAP: _MIRROR.format(8, "result shl 4 shl 4", 255, "u shr 4 shr 4"),
    Operation.BITREVERSE: _MIRROR.format(1, "result shl 1", 1, "u shr 1"),
    Operation.ROTL: _FUNNEL.format(count="b", whole="a", low="a", **_LEFT),
    Operation.ROTR: _FUNNEL.format(count="b", whole="a", low="a", **_RIGHT),
    Operation.FSHL: _FUNNEL.format(count="c", whole="a", low="b", **_LEFT),
    Operation.FSHR: _FUNNEL.format(count="c", whole="b", low="b", **_RIGHT),
    Operation.MIN: "if a < b then exit(a); result := b",
    Operation.MAX: "if a > b then exit(a); result := b",
    Operation.ADDSAT: "result := a +% b; if b > 0 then begin if result < a then exit(HIGH) end "
    "else if result > a then exit(LOW)",
    Operation.SUBSAT: "result := a -% b; if b > 0 then begin if result > a then exit(LOW) end "
    "else if result < a then exit(HIGH)",
    # Long multiplication of halves. The upper halves keep their signs.
    Operation.MULHI: "u := (U(a) and MASK) *% (U(b) and MASK);"
    "result := (a shr HALF) *% T(U(b) and MASK) +% T(u shr HALF);"
    "result := (a shr HALF) *% (b shr HALF) +% result shr HALF"
    " +% ((result and MASK) +% T(U(a) and MASK) *% (b shr HALF)) shr HALF",
}
_IN_A_LANE = {
    Operation.SHL: "a[i] shl (b[i] and LAST)",
    Operation.SHR: "a[i] shr (b[i] and LAST)",
    Operation.NEGATE: "0 -% a[i]",
    Operation.SPLAT: "a",
}


def definition(node: Intrinsic) -> Routine:
    """The routine for this operation at its types. Equal operations get the same routine."""
    names = "abc" if len(node.arguments) <= 3 else [f"a{at}" for at in range(len(node.arguments))]
    parameters = [f"{name}: {_spelled(each.type)}" for name, each in zip(names, node.arguments, strict=False)]
    name = f"{node.operation.name.lower()}_{node.type.name}"
    lane = lane_of(node.type if node.operation is Operation.LOAD else node.arguments[0].type)
    if node.operation is Operation.LOAD:
        parameters[0] = f"var {parameters[0]}"
    if isinstance(node.type, Vector):
        heading = f"procedure {name}(var r: {node.type.name}; {'; '.join(parameters)})"
    else:
        heading = f"function {name}({'; '.join(parameters)}): {node.type.name}"
    variables = "i: int32" if lane is FLOAT64 else "i: int32; u: U"
    body = _body(node, lane).format(*names)
    text = _filled(f"{heading}; var {variables}; begin {body} end;", lane)
    return _routine(text, node.line if node.operation is Operation.LOAD else 0)


def reader(type: Vector, line: int = 0) -> Routine:
    """The procedure that reads a vector. A bad token traps at this line."""
    body = f"for i := 0 to {type.high} do read(r[i])"
    return _routine(f"procedure read_{type.name}(var r: {type.name}); var i: int32; begin {body} end;", line)


def writer(type: Vector) -> Routine:
    body = f"write(a[0]); for i := 1 to {type.high} do write(' ', a[i])"
    return _routine(f"procedure write_{type.name}(a: {type.name}); var i: int32; begin {body} end;", 0)


def _body(node: Intrinsic, lane: Scalar) -> str:
    """The statements, with `{0}` and so on for the arguments of `BUILD`. `lane` is the first argument's."""
    operation, result, source = node.operation, node.type, node.arguments[0].type
    if operation is Operation.REINTERPRET:
        return _reinterpretation(source, result)
    if operation is Operation.LANE:
        return f"result := a[{node.numbers[0]}]"
    if operation.form is Form.REDUCTION:
        step = _applied(operation.combines_with, "result", "a[i]")
        return f"result := a[0]; for i := 1 to {source.size // lane.size - 1} do result := {step}"
    if isinstance(result, Scalar):
        return _ON_BITS[operation]
    if operation is Operation.BUILD:
        return "; ".join(f"r[{at}] := {{{at}}}" for at in range(result.length))
    if operation is Operation.SHUFFLE:
        picks = (divmod(each, source.size // lane.size) for each in node.numbers)
        return "; ".join(f"r[{at}] := {'ab'[which]}[{number}]" for at, (which, number) in enumerate(picks))
    if operation is Operation.LOAD:
        # The first load checks the index by its value, which may not fit in an int64.
        return f"r[0] := a[b]; for i := 1 to {result.high} do r[i] := a[int64(b) +% i]"
    return f"for i := 0 to {result.high} do {_one_lane(operation, lane, result.element)}"


def _one_lane(operation: Operation, source: Scalar, result: Scalar) -> str:
    operands = ["a[i]", "b[i]", "c[i]"][: operation.arity]
    if operation.form is Form.COMPARISON:
        return f"if {_applied(operation, *operands)} then r[i] := -1 else r[i] := 0"
    match operation:
        case Operation.SELECT:
            return "if a[i] <> 0 then r[i] := b[i] else r[i] := c[i]"
        case Operation.CONVERT if source is FLOAT64 and result is not FLOAT64:
            above, below = result.float_bounds
            # `trunc` stops at 2^63, so a larger number is first brought below that. The difference is exact.
            large = f"if a[i] >= {2.0**63} then r[i] := {result.name}(trunc(a[i] - {2.0**64}))"
            fits = f"{large} else r[i] := {result.name}(trunc(a[i]))"
            return f"if (a[i] > {above}) and (a[i] < {below}) then begin {fits} end else r[i] := 0"
        case Operation.CONVERT:
            return f"r[i] := {result.name}(a[i])"
        case Operation.NEGATE if source is FLOAT64:
            return "r[i] := -a[i]"
        case Operation.ABS if source is not FLOAT64:
            return "if a[i] > 0 then r[i] := a[i] else r[i] := 0 -% a[i]"
    return f"r[i] := {_IN_A_LANE.get(operation) or _applied(operation, *operands)}"


def _applied(operation: Operation, *operands: str) -> str:
    return f" {operation} ".join(operands) if operation.is_infix else f"{operation}({', '.join(operands)})"


def _reinterpretation(source: Type, result: Type) -> str:
    """Lane 0 holds the lowest bits, whatever the order of bytes in memory."""
    old, new = lane_of(source), lane_of(result)
    given, made = "a[{}]" if source is not old else "a", "r[i]" if result is not new else "result"
    if new.size <= old.size:
        parts = old.size // new.size
        value = f"{new.name}({given.format(f'i div {parts}')} shr (i mod {parts} * {new.bits}))"
    else:
        parts = new.size // old.size
        value = " or ".join(
            f"{new.name}(U({given.format(f'i * {parts} + {at}')})) shl {at * old.bits}" for at in range(parts)
        )
    return f"for i := 0 to {result.size // new.size - 1} do {made} := {value}"


def _spelled(type: Type) -> str:
    if isinstance(type, Array) and not isinstance(type, Vector):
        return f"array[{type.low}..{type.high}] of {type.element.name}"
    return str(type.name)


def _filled(text: str, type: Scalar) -> str:
    """Replaces each word in capitals by what it means for this integer type."""
    if not type.is_integer:
        return text
    half = type.bits // 2
    words = {"T": type.name, "U": with_sign(type, False).name, "LOW": type.low, "HIGH": type.high}
    words |= {"WIDTH": type.bits, "LAST": type.bits - 1, "HALF": half, "MASK": (1 << half) - 1}
    return re.sub(r"\b[A-Z]+\b", lambda found: str(words[found[0]]), text)


@lru_cache(maxsize=4096)
def _routine(text: str, line: int) -> Routine:
    (routine,) = parse(f"{text} begin end.").routines
    for node in (*walk.statements(routine.body), *walk.expressions_in(routine.body)):
        node.line = line
    return routine
