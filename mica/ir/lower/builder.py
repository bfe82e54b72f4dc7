"""Appending instructions and blocks to a function."""

from mica.ir import opcodes
from mica.ir.model import Block, Function, Instruction, Literal, Value
from mica.ir.opcodes import Opcode
from mica.tree.types import VOID, Scalar


def again(value: Value) -> Value:
    """The value for one more use: each use of a literal has an object of its own."""
    return Literal(value.type, value.value) if isinstance(value, Literal) else value


class Builder:
    """Blocks stand in the function in the order in which they are started."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self._constructs = 0
        self.start(Block("entry"))

    def number(self) -> int:
        """A number for the names of one construct's blocks."""
        self._constructs += 1
        return self._constructs

    def start(self, block: Block) -> None:
        self.function.blocks.append(block)
        self.block = block
        self.is_open = True
        """Whether the current block still lacks its terminator."""

    def enter(self, block: Block, line: int) -> None:
        """Fall into a block that may get more predecessors later."""
        self.jump(block, line)
        self.start(block)

    def resume(self, block: Block, line: int) -> None:
        """Fall into a block that gets no more predecessors. If it has none, the current one serves."""
        if block.predecessors:
            self.enter(block, line)

    def reopen(self) -> None:
        """Give the code after a jump a block. A label further on may be reachable, so it is lowered too."""
        if not self.is_open:
            self.start(Block(f"unreachable{self.number()}"))

    def emit(
        self,
        opcode: Opcode,
        type: Scalar,
        operands: list[Value],
        line: int,
        checked: bool = False,
        detail: object = None,
    ) -> Instruction:
        block = self.block
        instruction = Instruction(opcode, type, operands, block, line, checked, detail)
        block.instructions.append(instruction)
        return instruction

    def phi(self, type: Scalar, operands: list[Value], line: int) -> Instruction:
        instruction = Instruction(opcodes.PHI, type, operands, self.block, line)
        self.block.phis.append(instruction)
        return instruction

    def jump(self, target: Block, line: int) -> None:
        if self.is_open:
            self.terminate(opcodes.JUMP, [], [target], line)

    def branch(self, condition: Value, if_true: Block, if_false: Block, line: int) -> None:
        if if_true is if_false:
            self.jump(if_true, line)
        else:
            self.terminate(opcodes.BRANCH, [condition], [if_true, if_false], line)

    def terminate(self, opcode: Opcode, operands: list[Value], successors: list[Block], line: int) -> None:
        self.emit(opcode, VOID, operands, line)
        self.block.successors = successors
        for successor in successors:
            successor.predecessors.append(self.block)
        self.is_open = False

    def drop_unreachable(self) -> None:
        blocks = self.function.blocks
        reached = {blocks[0]}
        pending = [blocks[0]]
        while pending:
            for successor in pending.pop().successors:
                if successor not in reached:
                    reached.add(successor)
                    pending.append(successor)
        if len(reached) == len(blocks):
            return
        blocks[:] = [block for block in blocks if block in reached]
        for block in blocks:
            kept = [index for index, source in enumerate(block.predecessors) if source in reached]
            if len(kept) < len(block.predecessors):
                block.predecessors = [block.predecessors[index] for index in kept]
                for phi in block.phis:
                    phi.operands = [phi.operands[index] for index in kept]
