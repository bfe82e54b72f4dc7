"""The limits on a program and on a run, which are the same for the reference and for compiled code."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

SOURCE_BYTES = 4 << 20
NESTING_DEPTH = 200
VARIABLE_BYTES = 256 << 20
CALL_DEPTH = 10_000
STACK_BYTES = 1 << 30
"""How much all the active frames may take together."""
OUTPUT_LIMIT = 32 << 20
"""In characters, unless the caller sets another."""
ACCESS_WEIGHT = 16
"""How many characters a volatile or atomic access counts as against the output limit."""


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Let a tree walk follow a long flat chain, or the interpreter a deep recursion.

    Calls between Python functions use no C stack, so this is safe as long as the recursion does not
    pass through C: no `map`, `join`, `any` or generator between a walk and its next level.
    """
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, 4 * SOURCE_BYTES))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)
