"""Instruction selection: a function's IR to machine IR, with its critical edges split."""

from mica.backend.x86.builder import Builder, ModuleContext
from mica.backend.x86.layout import lay_out
from mica.backend.x86.machine import Fixed, MachineBlock, MachineFunction, Operand, Operation, Virtual
from mica.backend.x86.operands import RAX, RCX, RDI, Label, Memory, Place, argument_places
from mica.backend.x86.patterns import calls, memory
from mica.backend.x86.rules import RULES
from mica.ir.model import Block, Function, Instruction
from mica.ir.opcodes import BRANCH, CALL, JUMP
from mica.tree.types import FLOAT64, align


def select(function: Function, context: ModuleContext, is_main: bool) -> MachineFunction:
    return _Selector(function, context, is_main).run()


def _parameter_places(function: Function) -> list[Place]:
    return argument_places([parameter.type is FLOAT64 for parameter in function.parameters])


def _outgoing_bytes(function: Function) -> int:
    callees = {
        instruction.detail
        for block in function.blocks
        for instruction in block.instructions
        if instruction.opcode is CALL and not instruction.retired
    }
    stacked = (sum(isinstance(place, Memory) for place in _parameter_places(callee)) for callee in callees)
    return 8 * max(stacked, default=0)


class _Selector:
    def __init__(self, function: Function, context: ModuleContext, is_main: bool) -> None:
        self.function = function
        self.machine = MachineFunction(context.entries[function], is_main)
        self.variables_start = _outgoing_bytes(function)
        self.builder = Builder(context, self.variables_start)
        self.order, depth = lay_out(function)
        self.blocks = {
            block: MachineBlock(Label(f"{function.name}.{block.name}"), depth[block]) for block in self.order
        }
        self.phis: dict[Block, tuple[list[Instruction], dict[Block, int]]] = {}
        """The phis of each block that has any, and where each predecessor stands in their operands."""

    def run(self) -> MachineFunction:
        builder, operands = self.builder, self.builder.operands
        self._declare_phis()
        self._receive_parameters()
        for block in self.order:
            self._start(self.blocks[block])
            for instruction in block.instructions[:-1]:
                if not instruction.retired:
                    result = RULES[instruction.opcode](builder, instruction)
                    if result is not None:
                        operands[instruction] = result
            self._terminate(block)
        self._drop_fused_comparisons()
        self._clear_variables()
        return self.machine

    def _start(self, block: MachineBlock) -> None:
        block.index = len(self.machine.blocks)
        self.machine.blocks.append(block)
        self.builder.block = block

    def _declare_phis(self) -> None:
        for block, machine_block in self.blocks.items():
            if block.phis and (phis := [phi for phi in block.phis if not phi.retired]):
                self.phis[block] = phis, {source: index for index, source in enumerate(block.predecessors)}
                machine_block.phis = [Virtual(phi.type is FLOAT64, machine_block) for phi in phis]
                self.builder.operands.update(zip(phis, machine_block.phis, strict=True))

    def _receive_parameters(self) -> None:
        entry = self.blocks[self.order[0]]
        copies: list[tuple[Operand, Operand]] = []
        for parameter, place in zip(self.function.parameters, _parameter_places(self.function), strict=True):
            arrival = Fixed(place)
            if isinstance(place, Memory):
                self.machine.stack_parameters.append(arrival)
            virtual = self.builder.operands[parameter] = Virtual(parameter.type is FLOAT64, entry, arrival)
            entry.phis.append(virtual)
            copies.append((virtual, arrival))
        entry.operations.append(Operation(calls.only_copies, copies=copies))

    def _terminate(self, block: Block) -> None:
        builder, terminator = self.builder, block.instructions[-1]
        if terminator.opcode is JUMP:
            self._jump(block, block.successors[0])
        elif terminator.opcode is BRANCH:
            self._branch(block, terminator)
        else:
            inputs = list(map(builder.operand, terminator.operands))
            builder.append(Operation(calls.only_copies, None, inputs, self.function.result))

    def _jump(self, source: Block, target: Block) -> None:
        copies: list[tuple[Operand, Operand]] = []
        if target in self.phis:
            phis, positions = self.phis[target]
            position = positions[source]
            for phi, virtual in zip(phis, self.blocks[target].phis, strict=True):
                value = self.builder.operand(phi.operands[position])
                copies.append((virtual, value))
                if isinstance(value, Virtual):
                    value.phi = virtual
                    virtual.hint = virtual.hint or value
        self.builder.append(Operation(calls.only_copies, copies=copies))
        self.builder.block.successors.append(self.blocks[target])

    def _branch(self, block: Block, terminator: Instruction) -> None:
        builder, condition = self.builder, terminator.operands[0]
        here = builder.block
        comparison = builder.comparisons.get(condition)
        if comparison and comparison.result and comparison.result.block is here:
            builder.append(
                Operation(calls.only_copies, None, comparison.inputs, comparison.type, comparison.detail)
            )
        else:
            builder.append(Operation(calls.only_copies, None, (builder.operand(condition),)))
        here.successors = [self.blocks[target] for target in block.successors]
        # A phi's copies must happen on its edge alone, so that edge gets a block. A loop's own comes first.
        for side in (0, 1) if here.successors[0].loop_depth >= here.successors[1].loop_depth else (1, 0):
            target = block.successors[side]
            if target in self.phis:
                depth = min(here.loop_depth, here.successors[side].loop_depth)
                here.successors[side] = MachineBlock(
                    Label(f"{here.label.name}.to.{target.name}"), depth, is_edge=True
                )
                self._start(here.successors[side])
                self._jump(block, target)

    def _drop_fused_comparisons(self) -> None:
        """Those that only a branch needed, which compares for itself."""
        unneeded = set(self.builder.comparisons.values())
        for block in {operation.result.block for operation in unneeded if operation.result}:
            block.operations = [operation for operation in block.operations if operation not in unneeded]

    def _clear_variables(self) -> None:
        size = align(self.builder.variables_end - self.variables_start, memory.CLEAR_STEP)
        self.machine.frame_size = self.variables_start + size
        if size:
            clobbers = 0 if size <= memory.LONGEST_UNROLLED_CLEAR else RAX.bit | RCX.bit | RDI.bit
            span = range(self.variables_start, self.machine.frame_size)
            clear = Operation(memory.clear_variables, detail=span, clobbers=clobbers)
            self.machine.blocks[0].operations.insert(1, clear)
