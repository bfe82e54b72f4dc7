"""What compiled code and the runtime agree on.

Code is entered as a C function that takes the address of the globals. The context, a block of 64-bit
words, lies a fixed distance below them.
"""

import struct
from enum import IntEnum

from mica.outcome import Limit, Trap, TrapKind
from mica.tree.types import SCALARS, Scalar

CONTEXT_DISTANCE = 1 << 20


class Context(IntEnum):
    """The offset of each word of the context from the globals."""

    ENDING = -CONTEXT_DISTANCE
    NEXT_EVENT = ENDING + 8
    EVENTS_END = ENDING + 16
    NEXT_TOKEN = ENDING + 24
    LAST_TOKEN = ENDING + 32
    """It stands for the end of the input, and is never consumed."""
    RANDOM_STATE = ENDING + 40
    CALLS_LEFT = ENDING + 48
    STACK_TOP = ENDING + 56
    STACK_LIMIT = ENDING + 64
    HOST_STACK = ENDING + 72


EVENT = struct.Struct("<IQ")
"""A tag from the program's event table, and the bits of a value, extended as its type says."""

TOKEN = struct.Struct("<QQd")
"""The types that a token of the input is a number of, then its value as an integer and as a float."""
TOKEN_INTEGER, TOKEN_FLOAT = 8, 16

SPLITMIX_STEP = 0x9E3779B97F4A7C15
SPLITMIX_ROUNDS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))
"""Each is a shift and a multiplier."""
SPLITMIX_LAST_SHIFT = 31

NORMAL_END, OUT_OF_STACK, OUT_OF_OUTPUT = 0, 1, 2
_LIMITS = {NORMAL_END: None, OUT_OF_STACK: Limit.STACK, OUT_OF_OUTPUT: Limit.OUTPUT}
_TRAPS = tuple(TrapKind)


def type_bit(type: Scalar) -> int:
    """The type's place in the first word of a token."""
    return 1 << SCALARS.index(type)


def trap_ending(kind: TrapKind, line: int) -> int:
    return (line + 1) * len(_TRAPS) + _TRAPS.index(kind)


def decode_ending(ending: int) -> tuple[Trap | None, Limit | None]:
    if ending in _LIMITS:
        return None, _LIMITS[ending]
    line, kind = divmod(ending, len(_TRAPS))
    return Trap(_TRAPS[kind], line - 1), None


class CodeCrashed(Exception):
    """Compiled code did something that no Mica program can: the compiler has a bug."""
