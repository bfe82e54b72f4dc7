"""The grammar as data: typed, weighted productions. A new construct is one new production."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Any, TypeVar

FEATURES = {
    "floats": "float64 variables and arithmetic",
    "arrays": "arrays",
    "records": "records",
    "routines": "procedures and functions",
    "recursion": "recursive and forward routines",
    "var_parameters": "parameters by reference, which may alias",
    "volatile": "volatile variables",
    "atomic": "atomic variables",
    "loops": "for, while and repeat",
    "case": "case statements",
    "goto": "labels and goto, and so irreducible loops",
    "division": "div and mod",
    "shifts": "shl and shr",
    "random": "the random function",
    "constants": "named constants",
    "duplicates": "repeated and nearly repeated expressions",
    "pressure": "many values alive at once",
    "traps": "runs that end in a trap",
    "kernels": "programs of small kernels, each run on many inputs",
    "nests": "programs of loops for vectorizers, and of signed arithmetic close to overflow",
    "large_arrays": "arrays of more than a few dozen elements, in programs of nests",
    "pass_orders": "a random order of Mica's passes besides the levels",
    "layout": "unusual layout, comments and letter case",
    "damage": "damaged copies of the text, for the front end",
}


class Symbol(IntEnum):
    """What a production builds. Each takes the builder, then what is named here."""

    STATEMENT = auto()
    """A list of statements."""
    INTEGER = auto()
    """Given an integer type, an expression of about that type."""
    FLOAT = auto()
    BOOLEAN = auto()
    RANGED = auto()
    """Given two bounds, an integer expression whose value stays between them."""
    TRAP_EXPRESSION = auto()
    """An integer operation whose operands are just inside its limit, or just outside."""
    TRAP_STATEMENT = auto()
    """A list of statements around a trap expression."""
    OPPORTUNITY = auto()
    """A list of statements in which the optimizer's rules guarantee a change."""
    KERNEL = auto()
    """Given a `Maker` in place of the builder, a list of kernels, with None for any that is not valid."""
    NEST = auto()
    """Given a `Nest` in place of the builder, as are the next three, the statements of its procedure."""
    NEST_STATEMENT = auto()
    """A list of statements for the body of a loop over arrays."""
    ELEMENT = auto()
    """Given an integer type, an expression of about that type for such a statement."""
    FLOAT_ELEMENT = auto()
    AFFINE_STEP = auto()
    """Given an `Affine` in place of the builder, and the `Terms` of some point, statements to stand there."""


@dataclass(frozen=True, slots=True)
class Production:
    name: str
    symbol: Symbol
    weight: int
    needs: frozenset[str]
    leaf: bool
    """If true, it may be used at the limit of nesting."""
    build: Callable[..., Any]
    """It returns None to decline. A symbol's first production is its fallback, and never declines."""


PRODUCTIONS: dict[str, Production] = {}
Build = TypeVar("Build", bound=Callable[..., Any])


def production(
    name: str, symbol: Symbol, weight: int, *needs: str, leaf: bool = False
) -> Callable[[Build], Build]:
    """Add the function to the grammar for programs that have all the features that it `needs`.

    Profiles and summaries know it by `name`. Once released, a name that changes goes into `migrations.py`.
    """

    def register(build: Build) -> Build:
        assert name not in PRODUCTIONS and FEATURES.keys() >= set(needs), name
        PRODUCTIONS[name] = Production(name, symbol, weight, frozenset(needs), leaf, build)
        return build

    return register
