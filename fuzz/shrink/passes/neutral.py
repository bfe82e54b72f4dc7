"""Random edits that make a case no smaller, but may lead to one that the passes can shrink further.

A bug in register allocation, for example, needs a coincidence. Any small cut destroys that coincidence, but
many similar programs have it too.
"""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from fuzz.edit.edit import Edit
from fuzz.shrink.candidates.view import View
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Statement, Variable
from mica.tree.types import Scalar


def neutral_edit(view: View, random: Random) -> Edit:
    kinds = (_swapped_operands, _moved_statements, _other_variables, _other_items)
    return random.choice(list(random.choice(kinds)(view)) or [Edit()])


def _swapped_operands(view: View) -> Iterator[Edit]:
    for value in view.values:
        if isinstance(value, nodes.Binary):
            yield Edit(expressions={value: replace(value, left=value.right, right=value.left)})


def _moved_statements(view: View) -> Iterator[Edit]:
    """Move a simple statement to any other place in its routine."""
    for moved, block in view.block_of.items():
        if not walk.bodies(moved):
            for anchor in walk.statements(view.body(block.scope)):
                if anchor is not moved:
                    yield Edit(statements={moved: (), anchor: [replace(moved), anchor]})


def _other_variables(view: View) -> Iterator[Edit]:
    """Replace a small expression by a variable of the same type."""
    for value in view.values:
        for variable in _scalars_at(view, view.statement_of[value]):
            if variable.type is value.type and view.sizes[value] <= 3:
                yield Edit(expressions={value: rules.name(variable)})


def _other_items(view: View) -> Iterator[Edit]:
    """Rotate the items of a `write`, or add one, which is the shortest way to keep a value live."""
    for statement in view.statements:
        if isinstance(statement, nodes.Write):
            items = statement.items
            lists = [[*items, rules.name(variable)] for variable in _scalars_at(view, statement)]
            lists += [[*items[start:], *items[:start]] for start in range(1, len(items))]
            yield from (Edit(statements={statement: [replace(statement, items=new)]}) for new in lists)


def _scalars_at(view: View, statement: Statement) -> list[Variable]:
    scopes = None, view.block_of[statement].scope
    return [one for one, scope in view.variables.items() if scope in scopes and isinstance(one.type, Scalar)]
