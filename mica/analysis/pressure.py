"""Which SSA values are live where a block begins."""

from mica.analysis.flow import Flow
from mica.graph.liveness import solve_liveness
from mica.ir.model import Instruction, Parameter, Value


class Pressure:
    """Literals and the addresses of variables are made at their use, so they hold no register."""

    def __init__(self, flow: Flow) -> None:
        self._position = position = flow.position
        # Only a value that leaves its block gets a number.
        self._numbers: dict[Value, int] = {}
        numbers = self._numbers
        exposed = [0] * len(position)
        killed = [0] * len(position)
        for index, block in enumerate(flow.order):
            for instruction in block.instructions:
                if instruction.retired:
                    continue
                for value in instruction.operands:
                    if (type(value) is Instruction and value.block is not block) or type(value) is Parameter:
                        exposed[index] |= 1 << numbers.setdefault(value, len(numbers))
            for phi in block.phis:
                if phi.retired:
                    continue
                for source, value in zip(block.predecessors, phi.operands, strict=True):
                    if (type(value) is Instruction and value.block is not source) or type(value) is Parameter:
                        exposed[position[source]] |= 1 << numbers.setdefault(value, len(numbers))
        for value, number in numbers.items():
            if type(value) is Instruction:
                killed[position[value.block]] |= 1 << number
        successors = [[position[target] for target in block.successors] for block in flow.order]
        self._live_in, _ = solve_liveness(successors, exposed, killed)

    def is_live_at(self, value: Value, user: Instruction) -> bool:
        """Whether the value is live on entry to the user's block."""
        number = self._numbers.get(value)
        return number is not None and bool(self._live_in[self._position[user.block]] >> number & 1)

    def at(self, user: Instruction) -> int:
        """How many values are live on entry to the user's block."""
        return self._live_in[self._position[user.block]].bit_count() + len(user.block.phis)
