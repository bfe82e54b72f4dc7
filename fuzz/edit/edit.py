"""Describes a change to a program, its inputs or its order of passes, as data.

Edits of the same program can be merged and tried at once. A replacement may mix nodes of the old program with
new ones, and its types need not be right: `Rewriter` copies it through the typing rules, and applies the
edit's other entries inside it too.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import TypeAlias

from fuzz.edit.naming import Named
from mica.tree.nodes import Declaration, Expression, Place, Routine, Statement, Variable
from mica.tree.types import Array, Field, Record, Type

Scope: TypeAlias = Routine | None
"""A routine, or None for the main program."""
ReadTokens: TypeAlias = Sequence[Sequence[str]]
"""The tokens that one target of a `read` takes: a list for each of the case's inputs."""


@dataclass(slots=True, eq=False)
class Edit:
    statements: dict[Statement, Sequence[Statement]] = field(default_factory=dict)
    """Replaces a statement by a list of statements, which may include the statement itself."""
    expressions: dict[Expression, Expression] = field(default_factory=dict)
    bodies: dict[Scope, Sequence[Statement]] = field(default_factory=dict)
    """Replaces the whole body of a routine or of the main program."""
    substitutions: dict[Variable, Expression] = field(default_factory=dict)
    """Replaces every use of a variable by an expression."""
    redeclared: dict[Variable, Variable] = field(default_factory=dict)
    """Gives a variable the type, storage and ordering of another."""
    homes: dict[Declaration, Scope] = field(default_factory=dict)
    """Puts a new or existing declaration into a scope. A parameter or result becomes a plain variable."""
    promoted: dict[Variable, None] = field(default_factory=dict)
    """Makes these locals the last parameters of their routine, which must have no callers."""
    removed: set[Declaration | Field] = field(default_factory=set)
    """Removes declarations and fields. A use of a removed constant or type name gets its definition."""
    kept: set[Declaration] = field(default_factory=set)
    """Keeps these declarations, which would otherwise be dropped along with their last use."""
    types: dict[Type, Type] = field(default_factory=dict)
    """Replaces a type wherever it occurs."""
    collapsed: dict[Array | Record, Type] = field(default_factory=dict)
    """Replaces an array or record type by one part's type, and drops each `[index]` or `.field` on it."""
    names: dict[Named, str] = field(default_factory=dict)
    """Renames things. Giving the program the empty name drops its heading."""
    regrouped: set[Scope] = field(default_factory=set)
    """Sorts these scopes' declarations into one section of each kind, with variables grouped by type."""
    read_tokens: dict[Place, ReadTokens] = field(default_factory=dict)
    """Sets the tokens that a target of a `read` takes. The inputs are rewritten to match."""
    dropped_inputs: set[int] = field(default_factory=set)
    """Drops the inputs at these positions."""
    dropped_passes: set[int] = field(default_factory=set)
    """Drops the optimizer's passes at these positions in the case's order of passes."""

    @staticmethod
    def removing(statements: Iterable[Statement]) -> Edit:
        return Edit(statements=dict.fromkeys(statements, ()))

    @staticmethod
    def merged(edits: Sequence[Edit]) -> Edit:
        """Combine edits into one. Where two of them disagree, the earlier one wins."""
        whole = Edit()
        for edit in reversed(edits):
            for part in _PARTS:
                getattr(whole, part).update(getattr(edit, part))
        return whole


_PARTS = tuple(part.name for part in fields(Edit))

Proposal: TypeAlias = Edit | list[Edit]
"""What a pass yields. A list of edits is tried all at once, then in halves, down to single edits."""
