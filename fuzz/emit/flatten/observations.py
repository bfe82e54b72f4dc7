"""What the reference's runs show about each operation. A trap that no run shows needs no guard."""

from collections.abc import Sequence

from mica.outcome import TrapKind
from mica.reference.evaluator import TrapSite
from mica.reference.interpreter import Execution
from mica.tree.nodes import Expression, Literal


class Observations:
    def __init__(self, runs: Sequence[Execution]) -> None:
        self._runs = runs
        self.traps: dict[TrapSite, list[TrapKind]] = {}
        """The traps that each operation gave. No other operation traps on these inputs."""
        for run in runs:
            if run.trap_site and run.outcome.trap:
                kinds = self.traps.setdefault(run.trap_site, [])
                if run.outcome.trap.kind not in kinds:
                    kinds.append(run.outcome.trap.kind)

    def may_give(self, node: Expression, value: int) -> bool:
        """Whether the node may have taken this value. A long run keeps no values, and so rules out none."""
        if isinstance(node, Literal):
            return node.value == value
        return any(not run.values or value in run.values.get(node, ()) for run in self._runs)
