"""The bit built-ins on scalars, as templates in which `{0}` and `{1}` stand for the operands."""

from fuzz.emit.wat.values import constant, converted, narrowed, sign, value_type
from mica.tree.intrinsics import Operation
from mica.tree.types import INT64, Scalar, with_sign


def on_scalars(operation: Operation, type: Scalar) -> str | None:
    """Returns None for an operation that is left to the library."""
    kind, is_narrow = value_type(type), type.bits < 32
    unsigned = with_sign(type, False)
    bits = converted("{0}", type, unsigned, wraps=True)
    match operation:
        case Operation.POPCOUNT:
            return f"({kind}.popcnt {bits})"
        case Operation.CLZ if is_narrow:
            return f"(i32.sub (i32.clz {bits}) {constant(32 - type.bits)})"
        case Operation.CTZ if is_narrow:
            return f"(i32.ctz (i32.or {{0}} {constant(1 << type.bits)}))"
        case Operation.CLZ | Operation.CTZ:
            return f"({kind}.{operation} {{0}})"
        case Operation.ROTL | Operation.ROTR:
            # Copies of a narrow value that fill an i32 rotate as the value itself does.
            copies = f"(i32.mul {bits} {constant(0xFFFFFFFF // unsigned.high)})" if is_narrow else bits
            return narrowed(f"({kind}.{operation} {copies} {{1}})", type)
        case Operation.MIN | Operation.MAX:
            order = "lt" if operation is Operation.MIN else "gt"
            return f"(select {{0}} {{1}} ({kind}.{order}{sign(type)} {{0}} {{1}}))"
        case Operation.MULHI if type.bits < 64:
            product = f"(i64.mul {converted('{0}', type, INT64)} {converted('{1}', type, INT64)})"
            return f"(i32.wrap_i64 (i64.shr{sign(type)} {product} {constant(type.bits, INT64)}))"
        case Operation.BSWAP if not is_narrow:
            return _swapped_bytes(type, range(type.size))
    return None


def _swapped_bytes(type: Scalar, positions: range) -> str:
    """Moves each of these bytes to its mirror image, in the balanced tree that LLVM writes for a swap."""
    kind, half = value_type(type), len(positions) // 2
    if half:
        low, high = _swapped_bytes(type, positions[:half]), _swapped_bytes(type, positions[half:])
        return f"({kind}.or {low} {high})"
    source, target = 8 * positions[0], type.bits - 8 - 8 * positions[0]
    distance, lower = constant(abs(target - source), type), min(source, target)

    def masked(text: str) -> str:
        return f"({kind}.and {text} {constant(255 << lower, type)})" if lower else text

    if source < target:
        return f"({kind}.shl {masked('{0}')} {distance})"
    return masked(f"({kind}.shr_u {{0}} {distance})")
