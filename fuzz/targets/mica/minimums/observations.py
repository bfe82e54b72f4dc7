"""Tells which code the reference ran. No correct pass can remove that code as unreachable."""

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

    def saw_repeat(self, loop: nodes.For | nodes.Repeat | nodes.While, inside: nodes.Expression) -> bool:
        """Return whether a loop without jumps took its back edge. Each round must evaluate `inside` once."""
        for run in self._runs:
            rounds = len(run.values.get(inside, ()))
            if isinstance(loop, nodes.For):
                repeated = rounds > len(run.values.get(loop.first, ()))
            elif isinstance(loop, nodes.Repeat):
                repeated = not all(run.values.get(loop.condition, ()))
            else:
                # Only if the loop has no call: a recursion could test again before any round has ended.
                repeated = any(run.values.get(loop.condition, [])[:-1])
            if rounds and repeated:
                return True
        return False
