"""The grammar as data: typed, weighted productions. A new construct is one new production."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Any, TypeVar

from fuzz.generate.core.features import FEATURES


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
    """A kernel, or None if its text is not valid. The builder is a `Maker`."""
    VECTOR_KERNEL = auto()
    """The same, for a program of vectors."""
    NEST = auto()
    """The statements of one nest's procedure. For this symbol and those below, the builder is a `Nest`."""
    NEST_STATEMENT = auto()
    """A list of statements for the body of a loop over arrays."""
    ELEMENT = auto()
    """Given an integer type, an expression of about that type for such a statement."""
    FLOAT_ELEMENT = auto()
    AFFINE_STEP = auto()
    """Given an `Affine` and the `Terms` of some point in it, statements to stand there."""


@dataclass(frozen=True, slots=True, eq=False)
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
