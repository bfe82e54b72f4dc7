"""Copying a module, so that each cell of the matrix can optimize its own."""

from mica.ir.model import Block, Function, Instruction, Module, Value
from mica.ir.opcodes import CALL


def clone(module: Module) -> Module:
    """The copy shares only what no pass changes: literals, slots, parameters and types."""
    functions = {
        function: Function(function.name, function.parameters[:], function.result, function.slots[:])
        for function in module.functions
    }
    for function, copy in functions.items():
        copy.blocks = _clone_blocks(function, functions)
    return Module(module.name, module.globals[:], list(functions.values()))


def _clone_blocks(function: Function, functions: dict[Function, Function]) -> list[Block]:
    blocks = {block: Block(block.name, [], [], [], []) for block in function.blocks}
    values: dict[Value, Value] = {}
    copies = []
    for block, copy in blocks.items():
        for source in block.predecessors:
            copy.predecessors.append(blocks[source])
        for target in block.successors:
            copy.successors.append(blocks[target])
        for originals, filled in ((block.phis, copy.phis), (block.instructions, copy.instructions)):
            for old in originals:
                detail = functions[old.detail] if old.opcode is CALL else old.detail
                values[old] = new = Instruction(
                    old.opcode, old.type, old.operands[:], copy, old.line, old.checked, detail, old.retired
                )
                new.serial = old.serial
                filled.append(new)
                copies.append(new.operands)
    # A second sweep, because a use may stand before its definition in the list of blocks.
    for operands in copies:
        for position, operand in enumerate(operands):
            if operand in values:
                operands[position] = values[operand]
    return list(blocks.values())
