"""What an integer instruction may promise about its operands, as LangRef defines each promise.

The numbers are Mica's values. Each rule reads them as its instruction does: signed or unsigned, at its width.
"""

import operator
from collections.abc import Callable, Collection
from typing import NamedTuple

from fuzz.emit.llvm.spelling import Spelling


def unsigned(number: int, bits: int) -> int:
    return number & ((1 << bits) - 1)


def signed(number: int, bits: int) -> int:
    half = 1 << bits - 1
    return ((number + half) & (2 * half - 1)) - half


def constant(number: int, bits: int) -> str:
    return ("false", "true")[number & 1] if bits == 1 else str(signed(number, bits))


def bits_needed(numbers: Collection[int], is_signed: bool) -> int:
    return max(1, max(max(numbers), ~min(numbers)).bit_length() + is_signed)


def covering_range(numbers: Collection[int], bits: int, *, is_tight: bool) -> tuple[str, str] | None:
    """The ends of a half-open range with all the numbers. None if it would be empty or full, as LLVM forbids.

    It never has just one number, since a pass would replace the value by that and have nothing left to do.
    """
    if not numbers or bits == 1:
        return None
    low, end = min(numbers), max(numbers) + 1
    if not is_tight or end - low == 1:
        end = 1 << max(1, (end - 1).bit_length() * (end > 0))
        low = 0 if low >= 0 else -1 << (~low).bit_length()
    return (constant(low, bits), constant(end, bits)) if end - low < 1 << bits else None


class Flag(NamedTuple):
    word: str
    spelling: Spelling
    holds: Callable[[int, int, int], bool]
    """Takes the two operands and their width. A cast's second operand is the width that it casts to.

    A cast's flag that holds of two numbers holds of all between them.
    """


def _no_wrap(operation: Callable[[int, int], int]) -> tuple[Flag, Flag]:
    def fits_unsigned(left: int, right: int, bits: int) -> bool:
        mask = (1 << bits) - 1
        return 0 <= operation(left & mask, right & mask) <= mask

    def fits_signed(left: int, right: int, bits: int) -> bool:
        half = 1 << bits - 1
        if not (-half <= left < half and -half <= right < half):
            left, right = signed(left, bits), right if operation is operator.lshift else signed(right, bits)
        return -half <= operation(left, right) < half

    return Flag("nuw", Spelling.NUW, fits_unsigned), Flag("nsw", Spelling.NSW, fits_signed)


def is_not_negative(number: int, _: int, bits: int) -> bool:
    return signed(number, bits) >= 0


_NO_REMAINDER = Flag("exact", Spelling.EXACT, lambda left, right, _: left % right == 0)
_NO_BITS_LOST = Flag("exact", Spelling.EXACT, lambda left, count, _: unsigned(left, count) == 0)

FLAGS: dict[str, tuple[Flag, ...]] = {
    "add": _no_wrap(operator.add),
    "sub": _no_wrap(operator.sub),
    "mul": _no_wrap(operator.mul),
    "shl": _no_wrap(operator.lshift),
    "sdiv": (_NO_REMAINDER,),
    "udiv": (_NO_REMAINDER,),
    "ashr": (_NO_BITS_LOST,),
    "lshr": (_NO_BITS_LOST,),
    "or": (Flag("disjoint", Spelling.DISJOINT, lambda left, right, _: left & right == 0),),
    "icmp": (Flag("samesign", Spelling.SAMESIGN, lambda left, right, bits: signed(left ^ right, bits) >= 0),),
    "zext": (Flag("nneg", Spelling.NNEG, is_not_negative),),
    "uitofp": (Flag("nneg", Spelling.CAST_FLAGS, is_not_negative),),
    "trunc": (
        Flag("nuw", Spelling.CAST_FLAGS, lambda n, to, _: n == unsigned(n, to)),
        Flag("nsw", Spelling.CAST_FLAGS, lambda n, to, _: n == signed(n, to)),
    ),
}
