"""What productions note about the code that they build, for the steps that run on the finished tree."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mica.tree.nodes import Expression, Number, Statement, Variable


@dataclass(slots=True)
class Notes:
    """Tells the dry run and the insertion of jumps which nodes need care."""

    meant_to_trap: set[Expression | Statement] = field(default_factory=set)
    """If one of these traps in the program's ending, the dry run leaves it as it is."""
    loop_control: set[Statement] = field(default_factory=set)
    """Loops and the statements that step their counters. A jump just before one could make a loop endless."""
    sealed: set[Statement] = field(default_factory=set)
    """No label may go inside these, and the dry run may not negate their conditions."""
    skipping: set[Statement] = field(default_factory=set)
    """Each `if` that jumps over the code after it, so that its condition should seldom hold."""


@dataclass(slots=True)
class InputPlan:
    """Tells the dry run which numbers the program's `read`s should get."""

    values: dict[Variable, Sequence[Number]] = field(default_factory=dict)
    """The candidate input values of a variable and its parts. Other variables get any number."""
    variables: list[Variable] = field(default_factory=list)
    """Globals that the program reads before all else and never writes again."""
