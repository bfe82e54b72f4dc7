"""The types, constants and conversions of values. A narrow integer is an `i32`, extended by its type's sign.

A vector of up to 128 bits lies in the low part of a `v128`. The rest of that may hold anything.
"""

from collections.abc import Sequence

from mica.tree.nodes import Number
from mica.tree.types import FLOAT64, INT32, Scalar, Type, Vector

VECTOR_BYTES = 16


def is_value(type: Type) -> bool:
    """Whether a local can hold it. Any other array or record is known by its address."""
    return isinstance(type, Scalar | Vector)


def value_type(type: Type) -> str:
    """Returns the WebAssembly type of a value. That of an array or a record is the type of its address."""
    if isinstance(type, Vector):
        return "v128"
    return "f64" if type is FLOAT64 else "i64" if isinstance(type, Scalar) and type.bits == 64 else "i32"


def layout(lane: Scalar) -> str:
    """The prefix of the instructions on lanes of this type, such as `i16x8`."""
    return f"{'i' if lane.is_integer else 'f'}{lane.bits}x{VECTOR_BYTES // lane.size}"


def sign(type: Scalar) -> str:
    """The end of an instruction that depends on the sign."""
    return "" if type is FLOAT64 else "_s" if type.signed else "_u"


def constant(value: Number, type: Scalar = INT32) -> str:
    return f"({value_type(type)}.const {_number(value, type)})"


def vector_constant(values: Sequence[Number], lane: Scalar) -> str:
    """The values are repeated until they fill the `v128`."""
    lanes = (_number(values[at % len(values)], lane) for at in range(VECTOR_BYTES // lane.size))
    return f"(v128.const {layout(lane)} {' '.join(lanes)})"


def _number(value: Number, type: Scalar) -> str:
    return repr(float(value) if type is FLOAT64 else int(value))


def converted(text: str, source: Scalar, target: Scalar, *, wraps: bool = False) -> str:
    if target is FLOAT64:
        return text if source is FLOAT64 else f"(f64.convert_{value_type(source)}{sign(source)} {text})"
    if value_type(source) != value_type(target):
        text = f"(i64.extend_i32{sign(source)} {text})" if target.bits == 64 else f"(i32.wrap_i64 {text})"
    return narrowed(text, target) if wraps and not target.holds(source) else text


def narrowed(text: str, type: Scalar) -> str:
    if type.bits >= 32:
        return text
    return f"(i32.extend{type.bits}_s {text})" if type.signed else f"(i32.and {text} {constant(type.high)})"


def loaded(type: Type, operand: str) -> str:
    """Loads a scalar or a vector, and reads no byte beyond it."""
    bits = 8 * type.size
    if isinstance(type, Scalar):
        return f"({value_type(type)}.load{f'{bits}{sign(type)}' if bits < 32 else ''} {operand})"
    return f"(v128.load{'' if bits == 128 else '16_splat' if bits == 16 else f'{bits}_zero'} {operand})"


def stored(type: Type, offset: str, address: str, value: str) -> str:
    """Stores a scalar or a vector. `offset` is empty, or an `offset=` with a space after it."""
    bits = 8 * type.size
    if isinstance(type, Vector) and bits < 128:
        return f"(v128.store{bits}_lane {offset}0 {address} {value})"
    return f"({value_type(type)}.store{bits if bits < 32 else ''} {offset}{address} {value})"
