"""The bit built-ins and the operations on vectors, each in one row with the facts about it.

They differ from the operators in that a compiler need not know them: `mica.library` defines each in the rest
of the language. None of them traps, except `load`.
"""

from __future__ import annotations

from enum import Enum, StrEnum, auto

from mica.tree.operators import Sort


class Form(Enum):
    """Operations of one form are typed alike."""

    BITS = auto()
    """Works on integers, or on vectors of them lane by lane. Operands and result have one type."""
    LANEWISE = auto()
    """An operator or function of the scalars, on vectors. Operands and result have one type."""
    COMPARISON = auto()
    """Compares two vectors, and gives a mask."""
    REDUCTION = auto()
    """Combines the lanes of a vector into one."""
    SPECIAL = auto()
    """Has a rule of its own."""


_INTEGERS, _FLOATS = Sort.INTEGERS, Sort.FLOATS
_NUMBERS = _INTEGERS | _FLOATS


class Operation(StrEnum):
    """Each is equal to its spelling. Those in brackets have no name in the text."""

    form: Form
    arity: int
    """The number of its arguments that are values, and not lane numbers or types. It is 0 if that varies."""
    takes: Sort

    POPCOUNT = "popcount", Form.BITS, 1
    CLZ = "clz", Form.BITS, 1
    CTZ = "ctz", Form.BITS, 1
    BSWAP = "bswap", Form.BITS, 1
    BITREVERSE = "bitreverse", Form.BITS, 1
    ROTL = "rotl", Form.BITS, 2
    ROTR = "rotr", Form.BITS, 2
    FSHL = "fshl", Form.BITS, 3
    FSHR = "fshr", Form.BITS, 3
    MIN = "min", Form.BITS, 2
    MAX = "max", Form.BITS, 2
    ADDSAT = "addsat", Form.BITS, 2
    SUBSAT = "subsat", Form.BITS, 2
    MULHI = "mulhi", Form.BITS, 2

    WRAPPING_ADD = "+%", Form.LANEWISE, 2
    WRAPPING_SUBTRACT = "-%", Form.LANEWISE, 2
    WRAPPING_MULTIPLY = "*%", Form.LANEWISE, 2
    DIV = "div", Form.LANEWISE, 2
    MOD = "mod", Form.LANEWISE, 2
    AND = "and", Form.LANEWISE, 2
    OR = "or", Form.LANEWISE, 2
    XOR = "xor", Form.LANEWISE, 2
    SHL = "shl", Form.LANEWISE, 2
    SHR = "shr", Form.LANEWISE, 2
    ADD = "+", Form.LANEWISE, 2, _FLOATS
    SUBTRACT = "-", Form.LANEWISE, 2, _FLOATS
    MULTIPLY = "*", Form.LANEWISE, 2, _FLOATS
    DIVIDE = "/", Form.LANEWISE, 2, _FLOATS
    NEGATE = "(negate)", Form.LANEWISE, 1, _NUMBERS
    NOT = "not", Form.LANEWISE, 1
    ABS = "abs", Form.LANEWISE, 1, _NUMBERS
    SQRT = "sqrt", Form.LANEWISE, 1, _FLOATS

    EQUAL = "=", Form.COMPARISON, 2, _NUMBERS
    NOT_EQUAL = "<>", Form.COMPARISON, 2, _NUMBERS
    LESS = "<", Form.COMPARISON, 2, _NUMBERS
    LESS_EQUAL = "<=", Form.COMPARISON, 2, _NUMBERS
    GREATER = ">", Form.COMPARISON, 2, _NUMBERS
    GREATER_EQUAL = ">=", Form.COMPARISON, 2, _NUMBERS

    REDUCE_ADD = "reduceadd", Form.REDUCTION, 1
    REDUCE_MULTIPLY = "reducemul", Form.REDUCTION, 1
    REDUCE_AND = "reduceand", Form.REDUCTION, 1
    REDUCE_OR = "reduceor", Form.REDUCTION, 1
    REDUCE_XOR = "reducexor", Form.REDUCTION, 1
    REDUCE_MIN = "reducemin", Form.REDUCTION, 1
    REDUCE_MAX = "reducemax", Form.REDUCTION, 1

    BUILD = "(build)", Form.SPECIAL, 0, _NUMBERS
    SPLAT = "(splat)", Form.SPECIAL, 1, _NUMBERS
    CONVERT = "(convert)", Form.SPECIAL, 1, _NUMBERS
    REINTERPRET = "reinterpret", Form.SPECIAL, 1
    SELECT = "select", Form.SPECIAL, 3, _NUMBERS
    SHUFFLE = "shuffle", Form.SPECIAL, 2, _NUMBERS
    LANE = "lane", Form.SPECIAL, 1, _NUMBERS
    LOAD = "load", Form.SPECIAL, 2, _NUMBERS

    def __new__(
        cls, spelling: str, form: Form = Form.SPECIAL, arity: int = 0, takes: Sort = _INTEGERS
    ) -> Operation:
        row = str.__new__(cls, spelling)
        row._value_, row.form, row.arity, row.takes = spelling, form, arity, takes
        return row

    @property
    def is_infix(self) -> bool:
        """Whether it is written between its operands. It then has the spelling of an `Operator`."""
        return self.arity == 2 and self.form in (Form.LANEWISE, Form.COMPARISON)

    @property
    def combines_with(self) -> Operation:
        """For a reduction, the operation that joins two lanes."""
        word = self.removeprefix("reduce")
        return Operation({"add": "+%", "mul": "*%"}.get(word, word))


BIT_OPERATIONS, LANEWISE, LANE_COMPARISONS, REDUCTIONS, _ = (
    tuple(each for each in Operation if each.form is form) for form in Form
)
COUNTED = (Operation.SHL, Operation.SHR, Operation.ROTL, Operation.ROTR, Operation.FSHL, Operation.FSHR)
"""Their last operand is a count of bits, which is taken modulo the width."""
CONSTRUCTORS = (Operation.BUILD, Operation.SPLAT, Operation.CONVERT)
"""These are written with the name of their result's type."""
