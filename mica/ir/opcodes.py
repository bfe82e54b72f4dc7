"""The opcode table: the one place that says what each operation may do.

Opcodes are plain objects compared with `is`, because the passes test them in their inner loops, where an
enumeration member costs several times as much.

An instruction whose opcode `can_trap` does trap only while its `checked` flag is set. Without the flag:
`add sub mul neg abs convert` wrap, and a shift takes its count modulo the width, so all of these are safe
anywhere; an opcode that `needs_guard` relies on what was proved where it stands, and must stay below that.
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Opcode:
    name: str
    commutative: bool = False
    can_trap: bool = False
    needs_guard: bool = False
    reads: bool = False
    """It reads ordinary memory."""
    writes: bool = False
    """It writes ordinary memory."""
    observable: bool = False
    """Part of the outcome, or advances the input or the random state: never removed, merged or moved."""
    barrier: bool = False
    """No access to a global or through a `var` parameter is reused or moved across it."""
    terminator: bool = False
    cycles: int = 1

    def __repr__(self) -> str:
        return self.name


# Operands have the result's type. `add sub mul neg abs` also take floats, and are then never checked.
ADD = Opcode("add", commutative=True, can_trap=True)
SUB = Opcode("sub", can_trap=True)
MUL = Opcode("mul", commutative=True, can_trap=True, cycles=3)
NEG = Opcode("neg", can_trap=True)
ABS = Opcode("abs", can_trap=True, cycles=2)
# Unchecked, the divisor is not 0 and a quotient fits. `MIN mod -1` is 0 with or without the check.
DIV = Opcode("div", can_trap=True, needs_guard=True, cycles=20)
MOD = Opcode("mod", can_trap=True, needs_guard=True, cycles=20)
# On integers and on booleans.
AND = Opcode("and", commutative=True)
OR = Opcode("or", commutative=True)
XOR = Opcode("xor", commutative=True)
NOT = Opcode("not")
# The count has any integer type.
SHL = Opcode("shl", can_trap=True)
SHR = Opcode("shr", can_trap=True)
FDIV = Opcode("fdiv", cycles=14)
SQRT = Opcode("sqrt", cycles=18)

# Two operands of one type give a boolean. With a NaN only `ne` is true.
EQ = Opcode("eq", commutative=True)
NE = Opcode("ne", commutative=True)
LT = Opcode("lt")
LE = Opcode("le")
GT = Opcode("gt")
GE = Opcode("ge")
COMPARISONS = (EQ, NE, LT, LE, GT, GE)

CONVERT = Opcode("convert", can_trap=True)  # an integer or a boolean to an integer
TO_FLOAT = Opcode("tofloat", cycles=4)
TRUNC = Opcode("trunc", can_trap=True, cycles=4)  # float64 to int64; always checked
ROUND = Opcode("round", can_trap=True, cycles=4)
CONSTANT = Opcode("constant", cycles=4)  # loads its operand, a float literal, from read-only data

ELEMENT = Opcode("element")  # address, index of any integer type; detail: the Array. Only arithmetic.
FIELD = Opcode("field")  # address; detail: the Field
BOUNDS = Opcode("bounds", can_trap=True)  # index of any integer type; detail: the Array. No result.
LOAD = Opcode("load", reads=True, needs_guard=True, cycles=4)  # address
STORE = Opcode("store", writes=True, needs_guard=True)  # address, value
# Target address, source address; detail: their type. The two places are the same or do not overlap.
COPY = Opcode("copy", reads=True, writes=True, needs_guard=True)
# The address is always the global's Slot itself.
VOLATILE_LOAD = Opcode("volatile_load", observable=True)
VOLATILE_STORE = Opcode("volatile_store", observable=True)
ATOMIC_LOAD = Opcode("atomic_load", observable=True, barrier=True)
ATOMIC_STORE = Opcode("atomic_store", observable=True, barrier=True)

# Arguments; detail: the Function. Never checked: what a call may do comes from its callee's effects.
CALL = Opcode("call", cycles=20)
READ = Opcode("read", can_trap=True, observable=True)  # always checked
RANDOM = Opcode("random", can_trap=True, observable=True)  # the int64 bound; always checked
WRITE = Opcode("write", observable=True)  # a scalar
WRITE_TEXT = Opcode("write_text", observable=True)  # detail: the text

PHI = Opcode("phi")  # an operand for each of the block's predecessors, in their order
JUMP = Opcode("jump", terminator=True)
BRANCH = Opcode("branch", terminator=True)  # a boolean; to the first successor if true. The two differ.
RETURN = Opcode("return", terminator=True)  # the result, if there is one

OPCODES = {opcode.name: opcode for opcode in list(globals().values()) if isinstance(opcode, Opcode)}
