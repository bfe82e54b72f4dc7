"""The operators and built-in functions of the language, each in one row with the facts about it.

The lexer, the parser, the typing rules, the generators and the mutations all read these rows, so a new row is
parsed and fuzzed by default. What an operator computes is not here. The reference and the compiler each have
their own arithmetic, or a mistake in it would be common to both and could not be found.
"""

from __future__ import annotations

from enum import Enum, Flag, StrEnum, auto

from mica.outcome import TrapKind
from mica.tree.types import BOOLEAN, FLOAT64, Type

COMPARISON, SUM, PRODUCT, PREFIX = range(1, 5)
"""How tightly an operator binds. Binary operators group from the left, and `as` binds like a product."""


class Sort(Flag):
    """A set of the classes into which the scalar types fall."""

    INTEGERS = auto()
    FLOATS = auto()
    BOOLEANS = auto()

    @staticmethod
    def of(type: Type) -> Sort:
        return Sort.FLOATS if type is FLOAT64 else Sort.BOOLEANS if type is BOOLEAN else Sort.INTEGERS


class Family(Enum):
    """Operators of one family are typed alike, and the generators give them the same kind of operands."""

    ARITHMETIC = auto()
    WRAPPING = auto()
    BITWISE = auto()
    DIVISION = auto()
    """The right operand must not be zero."""
    SHIFT = auto()
    """The right operand is a count below the width of the left, and keeps its own type."""
    COMPARISON = auto()


_INTEGERS, _FLOATS, _BOOLEANS = Sort
_NUMBERS, _BITS, _ALL = _INTEGERS | _FLOATS, _INTEGERS | _BOOLEANS, _INTEGERS | _FLOATS | _BOOLEANS
_OVERFLOW, _DIVIDE, _RANGE = (TrapKind.OVERFLOW,), (TrapKind.DIVIDE,), (TrapKind.RANGE,)


class Operator(StrEnum):
    """The binary operators. Each is equal to its spelling."""

    family: Family
    precedence: int
    takes: Sort
    """The operands that it works on. If it takes floats and not integers, integers are converted."""
    traps: tuple[TrapKind, ...]
    """The ways in which it can trap on integers. No operator traps on floats or booleans."""
    _swapped: str
    _negated: str

    # spelling, family, precedence, takes, traps, swapped, negated
    ADD = "+", Family.ARITHMETIC, SUM, _NUMBERS, _OVERFLOW, "+"
    SUBTRACT = "-", Family.ARITHMETIC, SUM, _NUMBERS, _OVERFLOW
    MULTIPLY = "*", Family.ARITHMETIC, PRODUCT, _NUMBERS, _OVERFLOW, "*"
    WRAPPING_ADD = "+%", Family.WRAPPING, SUM, _INTEGERS, (), "+%"
    WRAPPING_SUBTRACT = "-%", Family.WRAPPING, SUM, _INTEGERS
    WRAPPING_MULTIPLY = "*%", Family.WRAPPING, PRODUCT, _INTEGERS, (), "*%"
    DIVIDE = "/", Family.ARITHMETIC, PRODUCT, _FLOATS
    DIV = "div", Family.DIVISION, PRODUCT, _INTEGERS, _DIVIDE + _OVERFLOW
    MOD = "mod", Family.DIVISION, PRODUCT, _INTEGERS, _DIVIDE
    AND = "and", Family.BITWISE, PRODUCT, _BITS, (), "and"
    OR = "or", Family.BITWISE, SUM, _BITS, (), "or"
    XOR = "xor", Family.BITWISE, SUM, _BITS, (), "xor"
    SHL = "shl", Family.SHIFT, PRODUCT, _INTEGERS, _RANGE
    SHR = "shr", Family.SHIFT, PRODUCT, _INTEGERS, _RANGE
    EQUAL = "=", Family.COMPARISON, COMPARISON, _ALL, (), "=", "<>"
    NOT_EQUAL = "<>", Family.COMPARISON, COMPARISON, _ALL, (), "<>", "="
    LESS = "<", Family.COMPARISON, COMPARISON, _ALL, (), ">", ">="
    LESS_EQUAL = "<=", Family.COMPARISON, COMPARISON, _ALL, (), ">=", ">"
    GREATER = ">", Family.COMPARISON, COMPARISON, _ALL, (), "<", "<="
    GREATER_EQUAL = ">=", Family.COMPARISON, COMPARISON, _ALL, (), "<=", "<"

    def __new__(
        cls,
        spelling: str,
        family: Family = Family.ARITHMETIC,
        precedence: int = SUM,
        takes: Sort = _INTEGERS,
        traps: tuple[TrapKind, ...] = (),
        swapped: str = "",
        negated: str = "",
    ) -> Operator:
        row = str.__new__(cls, spelling)
        row._value_, row.family, row.precedence, row.takes = spelling, family, precedence, takes
        row.traps, row._swapped, row._negated = traps, swapped, negated
        return row

    @property
    def swapped(self) -> Operator | None:
        """The operator that gives the same value if the operands change places."""
        return Operator(self._swapped) if self._swapped else None

    @property
    def commutes(self) -> bool:
        return self._swapped == self

    @property
    def negated(self) -> Operator | None:
        """The comparison that holds exactly when this one does not, unless an operand is a NaN."""
        return Operator(self._negated) if self._negated else None

    @property
    def wrapping(self) -> Operator | None:
        """The operator that wraps where this one overflows. It is spelled with a `%` after it."""
        return next((each for each in WRAPPING if each == f"{self}%"), None)


class Function(StrEnum):
    """The prefix operators and the built-in functions. Each is equal to its spelling."""

    takes: Sort
    gives: Sort | None
    """None if the result has the operand's type."""
    traps: tuple[TrapKind, ...]
    """The ways in which it can trap, where its result is an integer."""

    # spelling, takes, gives, traps
    NEGATE = "-", _NUMBERS, None, _OVERFLOW
    PLUS = "+", _NUMBERS
    NOT = "not", _BITS
    ABS = "abs", _NUMBERS, None, _OVERFLOW
    SQR = "sqr", _NUMBERS, None, _OVERFLOW
    SQRT = "sqrt", _FLOATS
    ODD = "odd", _INTEGERS, _BOOLEANS
    ORD = "ord", _BOOLEANS, _INTEGERS
    TRUNC = "trunc", _FLOATS, _INTEGERS, _RANGE
    ROUND = "round", _FLOATS, _INTEGERS, _RANGE
    RANDOM = "random", _INTEGERS, _INTEGERS, _RANGE

    def __new__(
        cls,
        spelling: str,
        takes: Sort = _NUMBERS,
        gives: Sort | None = None,
        traps: tuple[TrapKind, ...] = (),
    ) -> Function:
        row = str.__new__(cls, spelling)
        row._value_, row.takes, row.gives, row.traps = spelling, takes, gives, traps
        return row


def siblings(operator: Operator) -> tuple[Operator, ...]:
    """The operators that are easily mistaken for this one: those of its family, and its wrapping twin."""
    family = [each for each in Operator if each.family is operator.family and operator.takes in each.takes]
    twins = [each for each in Operator if operator.wrapping is each or each.wrapping is operator]
    return tuple(each for each in family + twins if each is not operator)


def _family(family: Family) -> tuple[Operator, ...]:
    return tuple(each for each in Operator if each.family is family and _INTEGERS in each.takes)


CHECKED, WRAPPING, BITWISE, DIVISIONS, SHIFTS, COMPARISONS = map(_family, Family)
"""The operators of each family that work on integers."""
ON_INTEGERS, ON_FLOATS, ON_BOOLEANS = (
    tuple(each for each in Operator if sort in each.takes and each not in COMPARISONS) for sort in Sort
)
"""The operators that take two values of that sort, and give a third."""
SHORT_CIRCUITING = (Operator.AND, Operator.OR)
"""On booleans, these evaluate their right operand only if the left one does not decide the result."""
