"""A change to a case, as data. Edits of one program can be merged and tried at once.

What an edit puts in is a sketch: nodes of the old program and new ones, mixed, whose types need not be right.
`Rewriter` copies it through the typing rules, and applies the edit's other entries inside it too.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import TypeAlias

from fuzz.edit.naming import Named
from mica.tree.nodes import Declaration, Expression, Place, Routine, Statement, Variable
from mica.tree.types import Array, Field, Record, Type

Scope: TypeAlias = Routine | None
"""None is the main program."""
Feed: TypeAlias = Sequence[Sequence[str]]
"""The tokens that one target of a `read` takes: for each input, in order."""


@dataclass(slots=True, eq=False)
class Edit:
    statements: dict[Statement, Sequence[Statement]] = field(default_factory=dict)
    """A statement may be part of its own replacement."""
    expressions: dict[Expression, Expression] = field(default_factory=dict)
    bodies: dict[Scope, Sequence[Statement]] = field(default_factory=dict)
    substitutions: dict[Variable, Expression] = field(default_factory=dict)
    redeclared: dict[Variable, Variable] = field(default_factory=dict)
    """Gives the variable another type, storage or ordering."""
    homes: dict[Declaration, Scope] = field(default_factory=dict)
    """Declares something new, or moves it. A parameter or a result becomes a plain variable."""
    promoted: dict[Variable, None] = field(default_factory=dict)
    """Locals that become the last parameters of their routine, which nothing may call."""
    removed: set[Declaration | Field] = field(default_factory=set)
    """Where a removed constant or type name is used, its meaning is written out."""
    kept: set[Declaration] = field(default_factory=set)
    """Without this, a declaration goes with its last use."""
    types: dict[Type, Type] = field(default_factory=dict)
    collapsed: dict[Array | Record, Type] = field(default_factory=dict)
    """An aggregate becomes one of its parts, and each `[index]` or `.field` on it goes."""
    names: dict[Named, str] = field(default_factory=dict)
    """A program with the empty name has no heading."""
    regrouped: set[Scope] = field(default_factory=set)
    """Sorts the declarations into one section of each kind, with the variables of a type together."""
    feeds: dict[Place, Feed] = field(default_factory=dict)
    dropped_inputs: set[int] = field(default_factory=set)
    dropped_passes: set[int] = field(default_factory=set)

    @staticmethod
    def removing(statements: Iterable[Statement]) -> Edit:
        return Edit(statements=dict.fromkeys(statements, ()))

    @staticmethod
    def merged(edits: Sequence[Edit]) -> Edit:
        """Where two edits disagree, the earlier one holds."""
        whole = Edit()
        for edit in reversed(edits):
            for part in _PARTS:
                getattr(whole, part).update(getattr(edit, part))
        return whole


_PARTS = tuple(part.name for part in fields(Edit))

Proposal: TypeAlias = Edit | list[Edit]
"""A list is tried whole, then in halves, down to single edits."""
