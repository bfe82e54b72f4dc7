"""Tells which values the reference's runs saw. No correct pass can assume anything that they contradict."""

from collections.abc import Sequence

from mica.reference.interpreter import Execution
from mica.tree import nodes


class Observations:
    def __init__(self, executions: Sequence[Execution]) -> None:
        self._runs = executions

    def saw(self, node: nodes.Expression) -> bool:
        return any(node in run.values for run in self._runs)

    def values(self, expressions: Sequence[nodes.Expression]) -> set[nodes.Number]:
        return {value for run in self._runs for node in expressions for value in run.values.get(node, ())}

    def saw_differ(self, node: nodes.Binary) -> bool:
        """Return whether the two operands were ever unequal, so that no pass can take them for one value.

        The left operand may have been evaluated once more, before the right one trapped.
        """
        for run in self._runs:
            left, right = run.values.get(node.left, ()), run.values.get(node.right, ())
            # A NaN is unequal even to itself.
            lefts, rights = ({each for each in side if each == each} for side in (left, right))
            if rights - lefts or (lefts - rights and len(left) == len(right)):
                return True
        return False
