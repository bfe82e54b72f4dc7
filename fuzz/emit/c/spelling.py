"""The ways to write one program in C, and how often each is drawn."""

from collections.abc import Iterable
from difflib import get_close_matches
from enum import StrEnum


class Spelling(StrEnum):
    SIGNED = "signed"
    COMPOUND = "compound-assignment"
    CONDITIONAL = "conditional"
    CONST = "const"
    RESTRICT = "restrict"
    LINKAGE = "linkage"
    POINTERS = "pointers"
    DOUBLE_POINTERS = "double-pointers"
    MOVING_POINTERS = "moving-pointers"
    WALKING_POINTERS = "walking-pointers"
    CHOSEN_POINTERS = "chosen-pointers"
    BIT_FIELDS = "bit-fields"
    UNIONS = "unions"
    FLOAT = "float"
    IN_LOOPS = "in-loops"
    WIDE_BIT_FIELDS = "wide-bit-fields"
    PACKED = "packed"
    ALIGNED = "aligned"
    INLINING = "inlining"
    INT128 = "int128"
    OVERFLOW = "overflow-builtins"
    UNREACHABLE = "unreachable"
    UNOPTIMIZED_SUPPORT = "unoptimized-support"
    VECTORS = "vectors"
    BIT_BUILT_INS = "bit-builtins"
    IDIOMS = "idioms"
    LANE_LOOPS = "lane-loops"
    SEPARATE_KERNELS = "separate-kernels"


EXTENSIONS = frozenset(
    {
        Spelling.WIDE_BIT_FIELDS,
        Spelling.PACKED,
        Spelling.ALIGNED,
        Spelling.INLINING,
        Spelling.INT128,
        Spelling.OVERFLOW,
        Spelling.UNREACHABLE,
        Spelling.UNOPTIMIZED_SUPPORT,
        Spelling.VECTORS,
        Spelling.BIT_BUILT_INS,
        Spelling.IDIOMS,
        Spelling.LANE_LOOPS,
        Spelling.SEPARATE_KERNELS,
    }
)
"""The spellings that need more than C11."""

PERCENTS = {
    Spelling.SIGNED: (60, 80),
    Spelling.COMPOUND: (60, 70),
    Spelling.CONDITIONAL: (50, 60),
    Spelling.CONST: (40, 60),
    Spelling.RESTRICT: (50, 70),
    Spelling.LINKAGE: (40, 30),
    Spelling.POINTERS: (30, 15),
    Spelling.DOUBLE_POINTERS: (15, 10),
    Spelling.MOVING_POINTERS: (15, 10),
    Spelling.WALKING_POINTERS: (35, 60),
    Spelling.BIT_FIELDS: (25, 40),
    Spelling.UNIONS: (20, 20),
    Spelling.FLOAT: (35, 70),
    Spelling.WIDE_BIT_FIELDS: (15, 40),
    Spelling.PACKED: (25, 60),
    Spelling.ALIGNED: (20, 30),
    Spelling.INLINING: (60, 60),
    Spelling.INT128: (15, 20),
    Spelling.OVERFLOW: (25, 20),
    Spelling.UNREACHABLE: (25, 30),
    Spelling.IN_LOOPS: (15, 100),
    Spelling.CHOSEN_POINTERS: (30, 60),
    Spelling.UNOPTIMIZED_SUPPORT: (90, 100),
    Spelling.IDIOMS: (25, 50),
    Spelling.LANE_LOOPS: (10, 20),
    Spelling.SEPARATE_KERNELS: (60, 90),
    # These two are never drawn. They apply to every program, unless the target leaves them out.
    Spelling.VECTORS: (0, 0),
    Spelling.BIT_BUILT_INS: (0, 0),
}


def misspelt_choice(stored: Iterable[str]) -> str | None:
    """Names a choice that is nearly one of C's. Any other unknown one may be another emitter's."""
    known = list(Spelling)
    for name in (choice.partition(":")[0] for choice in stored):
        if name not in known and (close := get_close_matches(name.lower(), known, 1, cutoff=0.75)):
            return f"C has no spelling '{name}'; did you mean '{close[0]}'?"
    return None
