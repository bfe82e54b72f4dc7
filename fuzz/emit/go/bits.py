"""The bit built-ins that Go has: functions of `math/bits`, and helpers that its compiler inlines."""

from mica.tree.intrinsics import Operation
from mica.tree.types import INTEGERS, Scalar

IN_PACKAGE = {
    Operation.POPCOUNT: "OnesCount",
    Operation.CLZ: "LeadingZeros",
    Operation.CTZ: "TrailingZeros",
    Operation.BSWAP: "ReverseBytes",
    Operation.BITREVERSE: "Reverse",
    Operation.ROTL: "RotateLeft",
    Operation.ROTR: "RotateLeft",
}
"""The function's name without its width. Each takes an unsigned integer."""


def helper_name(operation: Operation, type: Scalar) -> str:
    """It has a capital, so it is no name of the program."""
    return f"{operation}{type.name.capitalize()}"


def _helper_body(operation: Operation, type: Scalar) -> list[str]:
    """Returns no lines for an operation that has no helper."""
    bits, has_carry = type.bits, type.bits >= 32 and not type.signed
    match operation:
        case Operation.MIN | Operation.MAX:
            return [f"if a {'<' if operation is Operation.MIN else '>'} b {{", "\treturn a", "}", "return b"]
        case Operation.MULHI if has_carry:
            return [f"high, _ := bits.Mul{bits}(a, b)", "return high"]
        case Operation.MULHI if bits == 64:
            # A negative factor counts 2^64 too much without its sign, which adds the other to the high half.
            return ["high, _ := bits.Mul64(uint64(a), uint64(b))", "return int64(high) - a>>63&b - b>>63&a"]
        case Operation.MULHI:
            wide = f"{'' if type.signed else 'u'}int{2 * bits}"
            return [f"return {type}({wide}(a) * {wide}(b) >> {bits})"]
        case Operation.ADDSAT if has_carry:
            return [f"sum, carry := bits.Add{bits}(a, b, 0)", "return sum | -carry"]
        case Operation.SUBSAT if has_carry:
            return [f"rest, borrow := bits.Sub{bits}(a, b, 0)", "return rest &^ -borrow"]
    return []


BIT_HELPERS = {
    name: "\n\t".join([f"func {name}(a, b {type}) {type} {{", *body]) + "\n}"
    for operation in Operation
    for type in INTEGERS
    if (body := _helper_body(operation, type)) and (name := helper_name(operation, type))
}


def is_printed(operation: Operation, type: Scalar) -> bool:
    if operation is Operation.BSWAP:
        return type.bits > 8
    return operation in IN_PACKAGE or helper_name(operation, type) in BIT_HELPERS
