"""The ways to write one program in LLVM IR, how often each is drawn, and which versions of LLVM have it."""

from enum import StrEnum


class Spelling(StrEnum):
    NSW = "nsw"
    NUW = "nuw"
    EXACT = "exact"
    DISJOINT = "disjoint"
    NNEG = "nneg"
    SAMESIGN = "samesign"
    CAST_FLAGS = "cast-flags"
    FINITE = "finite"
    INBOUNDS = "inbounds"
    OFFSET_FLAGS = "offset-flags"
    FALSE_FLAGS = "false-flags"
    HOISTING = "hoisting"
    NOALIAS = "noalias"
    DEREFERENCEABLE = "dereferenceable"
    NOUNDEF = "noundef"
    RANGE = "range"
    RANGE_ATTRIBUTES = "range-attributes"
    ASSUME = "assume"
    UNREACHABLE = "unreachable"
    ODD_WIDTHS = "odd-widths"
    WIDE_INTEGERS = "wide-integers"
    OTHER_SIGN = "other-sign"
    INTRINSICS = "intrinsics"
    OPEN_CHECKS = "open-checks"
    BRANCHES = "branches"
    BITWISE_LOGIC = "bitwise-logic"
    ROTATED = "rotated"
    EQUAL_EXITS = "equal-exits"
    BYTE_OFFSETS = "byte-offsets"
    MEMORY = "memory"
    ALLOCAS = "allocas"
    ORDERED = "ordered"
    LINKAGE = "linkage"
    INLINING = "inlining"
    IN_LOOPS = "in-loops"
    ZERO_POISON = "zero-poison"
    UNUSED_LANES = "unused-lanes"
    EXTRA_USES = "extra-uses"


PERCENTS = {
    Spelling.NSW: (75, 60),
    Spelling.NUW: (65, 50),
    Spelling.EXACT: (60, 70),
    Spelling.DISJOINT: (60, 60),
    Spelling.NNEG: (60, 60),
    Spelling.SAMESIGN: (50, 50),
    Spelling.CAST_FLAGS: (50, 50),
    Spelling.FINITE: (30, 50),
    Spelling.INBOUNDS: (75, 80),
    Spelling.OFFSET_FLAGS: (45, 70),
    Spelling.FALSE_FLAGS: (25, 20),
    Spelling.HOISTING: (40, 60),
    Spelling.NOALIAS: (60, 80),
    Spelling.DEREFERENCEABLE: (40, 70),
    Spelling.NOUNDEF: (40, 60),
    Spelling.RANGE: (30, 20),
    Spelling.RANGE_ATTRIBUTES: (30, 50),
    Spelling.ASSUME: (25, 20),
    Spelling.UNREACHABLE: (25, 70),
    Spelling.ODD_WIDTHS: (25, 50),
    Spelling.WIDE_INTEGERS: (10, 20),
    Spelling.OTHER_SIGN: (30, 20),
    Spelling.INTRINSICS: (35, 20),
    Spelling.OPEN_CHECKS: (30, 60),
    Spelling.BRANCHES: (35, 40),
    Spelling.BITWISE_LOGIC: (45, 50),
    Spelling.ROTATED: (70, 80),
    Spelling.EQUAL_EXITS: (30, 60),
    Spelling.BYTE_OFFSETS: (50, 80),
    Spelling.MEMORY: (35, 15),
    Spelling.ALLOCAS: (40, 50),
    Spelling.ORDERED: (10, 0),
    Spelling.LINKAGE: (45, 50),
    Spelling.INLINING: (50, 60),
    Spelling.IN_LOOPS: (15, 100),
    Spelling.ZERO_POISON: (60, 70),
    Spelling.UNUSED_LANES: (50, 70),
    Spelling.EXTRA_USES: (20, 20),
}

OLDEST_VERSION = 15
NEWER = {
    Spelling.DISJOINT: (18, "or disjoint i8 %n, 1"),
    Spelling.NNEG: (18, "zext nneg i8 %n to i16"),
    Spelling.CAST_FLAGS: (19, "trunc nuw nsw i8 %n to i4\n  uitofp nneg i8 %n to double"),
    Spelling.OFFSET_FLAGS: (19, "getelementptr nusw nuw i8, ptr %p, i64 1"),
    Spelling.RANGE_ATTRIBUTES: (19, "call range(i8 0, 2) i8 %p()"),
    Spelling.SAMESIGN: (20, "icmp samesign ult i8 %n, 1"),
}
"""The spellings that the oldest version lacks, each with the first that has it and a probe's instructions."""
