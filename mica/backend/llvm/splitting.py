"""Splits a function with very many loops into parts, each of which becomes a function of its own.

Several of LLVM's passes (loop rotation, induction variables, GVN, instcombine) do work for each loop that
grows with the whole function. With parts of a bounded size, LLVM still optimizes every loop, and its time
grows in proportion to their number.

A part is a set of blocks with one entry. It takes the values that it uses as parameters, stores those that
are used elsewhere in slots of its caller, and returns the number of the edge by which it left:

    part.0.call:                                 function f.part.0(%n, %out)
      %edge = call f.part.0(%n, part.out.0)        ... the loops, which compute %s ...
      %s = load part.out.0                         store %out, %s
      branch %edge = 0, done, part.0.test.1        return 0

The result is only for translation to LLVM. It may store an address in a slot, which Mica's IR forbids.
"""

from dataclasses import dataclass

from mica.analysis.flow import Flow
from mica.analysis.loops import Loop, Loops
from mica.ir.clone import clone
from mica.ir.model import Block, Function, Instruction, Literal, Module, Parameter, Slot, Value
from mica.ir.opcodes import BRANCH, CALL, EQ, JUMP, LOAD, RETURN, STORE, Opcode
from mica.tree.types import BOOLEAN, INT32, VOID, Scalar

MOST_LOOPS_UNSPLIT = 24
"""A function with no more loops than this goes to LLVM whole."""
MOST_LOOPS_IN_A_PART = 16


def split_long_functions(module: Module) -> tuple[Module, set[Function]]:
    """Return the module with its long functions split, and the new parts. The given module is not changed."""
    if not any(map(_is_long, module.functions)):
        return module, set()
    module = clone(module)
    originals = module.functions
    module.functions = []
    for function in originals:
        module.functions += [*(_split(function) if _is_long(function) else ()), function]
    return module, set(module.functions).difference(originals)


def _is_long(function: Function) -> bool:
    return (
        len(function.blocks) > MOST_LOOPS_UNSPLIT
        and len(Loops(Flow(function)).inner_first) > MOST_LOOPS_UNSPLIT
    )


def _split(function: Function) -> list[Function]:
    chosen = _choose_parts(function)
    parts = [_Part(function, blocks, f"part.{number}") for number, blocks in enumerate(chosen)]
    part_of = {block: part for part in parts for block in part.function.blocks}
    function.blocks = [block for block in function.blocks if block not in part_of]
    users = [
        user
        for block in (*function.blocks, *part_of)
        for user in (*block.phis, *block.instructions)
        if not user.retired
    ]
    for user in users:
        here = part_of.get(user.block)
        for position, value in enumerate(user.operands):
            if isinstance(value, Literal) or (isinstance(value, Slot) and value.is_global):
                continue
            if isinstance(value, Instruction) and (home := part_of.get(value.block)):
                if home is here:
                    continue
                value = home.pass_out(value)
            user.operands[position] = here.pass_in(value) if here else value
    return [part.function for part in parts]


@dataclass(slots=True, eq=False)
class _Unit:
    """Blocks that stay together: a loop that is small enough for a part, or one block outside such loops."""

    blocks: list[Block]
    sources: list[Block]
    """The block at the start of each edge that leads into it."""
    loops: int


def _choose_parts(function: Function) -> list[list[Block]]:
    """Return the blocks of each part, its entry first. A part grows by units that only it leads to."""
    unclaimed = _units(function)
    parts = []
    for start, first in list(unclaimed.items()):
        if start not in unclaimed or (first.loops and len(first.sources) > 1):
            continue
        del unclaimed[start]
        blocks, inside, loops = first.blocks[:], set(first.blocks), first.loops
        for block in blocks:
            for target in block.successors:
                unit = unclaimed.get(target)
                if unit is None or loops + unit.loops > MOST_LOOPS_IN_A_PART:
                    continue
                if all(source in inside for source in unit.sources):
                    del unclaimed[target]
                    blocks += unit.blocks
                    inside.update(unit.blocks)
                    loops += unit.loops
        if loops and any(target not in inside for block in blocks for target in block.successors):
            parts.append(blocks)
    return parts


def _units(function: Function) -> dict[Block, _Unit]:
    """Return the units by their first blocks, in the order of the flow.

    Blocks that return, and the headers of loops that are too large for a part, are in no unit.
    """
    flow = Flow(function)
    loops = Loops(flow)
    counts: dict[Loop, int] = {}
    for loop in loops.inner_first:
        counts[loop] = 1 + sum(counts[child] for child in loop.children)
    small: dict[Loop | None, _Unit] = {}
    for loop in reversed(loops.inner_first):
        if loop.parent in small:
            small[loop] = small[loop.parent]
        elif counts[loop] <= MOST_LOOPS_IN_A_PART:
            small[loop] = _Unit([loop.header], [source for source, _ in loop.entering], counts[loop])
    units = {}
    for block in flow.order:
        if unit := small.get(loops.innermost.get(block)):
            if block is unit.blocks[0]:
                units[block] = unit
            else:
                unit.blocks.append(block)
        elif block.successors and not flow.is_header(block):
            units[block] = _Unit([block], block.predecessors, 0)
    return units


class _Part:
    """Moves blocks into a new function, and puts a call in their place. Values are connected afterwards."""

    def __init__(self, caller: Function, blocks: list[Block], name: str) -> None:
        self._caller, self._name = caller, name
        self._parameters: dict[Value, Parameter] = {}
        self._loads: dict[Instruction, Instruction] = {}
        self.function = Function(f"{caller.name}.{name}", [], INT32, [], [Block(f"{name}.entry"), *blocks])
        self._call = _append(Block(f"{name}.call"), CALL, INT32)
        self._call.detail = self.function
        inside = set(blocks)
        self._redirect_entry(blocks[0], inside)
        exits = [(block, target) for block in blocks for target in block.successors if target not in inside]
        self._redirect_exits(exits)

    def pass_in(self, value: Value) -> Parameter:
        """Return the parameter through which the part gets one of the caller's values."""
        if value not in self._parameters:
            self._parameters[value] = Parameter("in", value.type)
            self.function.parameters.append(self._parameters[value])
            self._call.operands.append(value)
        return self._parameters[value]

    def pass_out(self, value: Instruction) -> Instruction:
        """Return the load through which the caller gets one of the part's values."""
        if value not in self._loads:
            slot = Slot(f"part.out.{len(self._caller.slots)}", value.type, is_global=False)
            self._caller.slots.append(slot)
            store = Instruction(STORE, VOID, [self.pass_in(slot), value], value.block)
            value.block.instructions.insert(-1, store)
            self._loads[value] = Instruction(LOAD, value.type, [slot], self._call.block)
            self._call.block.instructions.insert(-1, self._loads[value])
        return self._loads[value]

    def _redirect_entry(self, first: Block, inside: set[Block]) -> None:
        entry, call = self.function.blocks[0], self._call.block
        _append(entry, JUMP, VOID)
        entry.successors.append(first)
        call.predecessors = [source for source in first.predecessors if source not in inside]
        for source in call.predecessors:
            _replace(source.successors, first, call)
        if call.predecessors == first.predecessors:
            # The phis choose among the caller's edges, so they stay in the caller.
            call.phis, first.phis, first.predecessors = first.phis, [], [entry]
            for phi in call.phis:
                phi.block = call
        else:
            # It is a loop's header, with one edge from outside.
            _replace(first.predecessors, call.predecessors[0], entry)
        blocks = self._caller.blocks
        blocks.insert(len(blocks) if call.predecessors else 0, call)

    def _redirect_exits(self, exits: list[tuple[Block, Block]]) -> None:
        """Make each edge return its number, and let a chain of tests in the caller go on to its target."""
        test = self._call.block
        for number, (source, target) in enumerate(exits):
            leave = Block(f"{self._name}.exit.{number}", predecessors=[source])
            _append(leave, RETURN, VOID, Literal(INT32, number))
            self.function.blocks.append(leave)
            _replace(source.successors, target, leave)
            _replace(target.predecessors, source, test)
            test.successors.append(target)
            if number == len(exits) - 1:
                _append(test, JUMP, VOID)
            else:
                _append(test, BRANCH, VOID, _append(test, EQ, BOOLEAN, self._call, Literal(INT32, number)))
                following = Block(f"{self._name}.test.{number + 1}", predecessors=[test])
                test.successors.append(following)
                self._caller.blocks.append(following)
                test = following


def _append(block: Block, opcode: Opcode, type: Scalar, *operands: Value) -> Instruction:
    block.instructions.append(Instruction(opcode, type, list(operands), block))
    return block.instructions[-1]


def _replace(blocks: list[Block], old: Block, new: Block) -> None:
    blocks[blocks.index(old)] = new
