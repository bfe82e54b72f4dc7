"""Follows the operations that the front end made through the optimizer, for the derived minimums."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fuzz.targets.mica.leftovers.flow import loop_depths, loops_of
from fuzz.targets.mica.minimums.required import Inventory, Site
from mica.ir.model import Block, Function, Instruction, Literal, Module, Slot
from mica.ir.opcodes import CALL, COMPARISONS, JUMP, LOAD, OPCODES, RETURN, STORE
from mica.opt.counters import Remark

_SORT_OF = {opcode: "comparison" if opcode in COMPARISONS else name for name, opcode in OPCODES.items()}
_NEEDED = frozenset(
    opcode for opcode in OPCODES.values() if opcode.observable or opcode.writes or opcode.terminator
) | {CALL}


class _Position(NamedTuple):
    site: Site
    depth: int
    """The number of loops around the operation."""
    loops: int
    """The number of loops in its function."""


class Originals:
    def __init__(self, module: Module) -> None:
        """Gives a serial number to each operation of a module that has not been optimized yet."""
        self._positions: dict[int, _Position] = {}
        for serial, (instruction, position) in enumerate(_operations(module), 1):
            instruction.serial, self._positions[serial] = serial, position
        self._made = Counter(position.site for position in self._positions.values())

    def inventory(self, optimized: Module, remarks: Iterable[Remark]) -> Inventory:
        """Tells what has become of the operations in that module, or in a copy of it."""
        inventory = Inventory(self._made, counted=Counter((str(each.counter), each.line) for each in remarks))
        unseen = self._positions.copy()
        for instruction, now in _operations(optimized):
            before = unseen.pop(instruction.serial, None)
            # A pass that gives an instruction another opcode has replaced the operation.
            if before and before.site[0] == now.site[0]:
                inventory.left[before.site] += 1
                if before.depth:
                    # In a function that has gained a loop, the same depth need not mean the same loop.
                    stayed = now.depth >= before.depth and now.loops <= before.loops
                    (inventory.left_in_loops if stayed else inventory.hoisted)[before.site] += 1
        for position, function in enumerate(optimized.functions):
            inventory.unused += _unused(function)
            inventory.mergeable.update(
                (position, each) for block in function.blocks for each in _merges(block)
            )
        return inventory


def _operations(module: Module) -> Iterator[tuple[Instruction, _Position]]:
    for function in module.functions:
        loops = list(loops_of(function))
        depths = loop_depths(loops)
        for block in function.blocks:
            depth = depths[block]
            for each in filter(_counts, block.instructions):
                yield each, _Position((_SORT_OF[each.opcode], each.line), depth, len(loops))


def _counts(instruction: Instruction) -> bool:
    """Accesses to local scalars are left out, since SSA construction removes them by the dozen."""
    opcode = instruction.opcode
    if opcode is LOAD or opcode is STORE:
        address = instruction.operands[0]
        if type(address) is Slot and not address.is_global:
            return False
    return not (instruction.retired or opcode is JUMP or opcode is RETURN)


def _merges(block: Block) -> list[int | float]:
    """Returns the literals that several edges, but not all, bring to the block's only phi."""
    if len(block.phis) != 1:
        return []
    literals = Counter(each.value for each in block.phis[0].operands if type(each) is Literal)
    return [value for value, edges in literals.items() if 1 < edges < len(block.predecessors)]


def _unused(function: Function) -> list[tuple[str, int]]:
    """Finds the instructions that no effect, check or branch depends on, even through others."""
    everything = [each for block in function.blocks for each in (*block.phis, *block.instructions)]
    needed = [each for each in everything if (each.checked or each.opcode in _NEEDED) and not each.retired]
    found = set(needed)
    for instruction in needed:
        for operand in instruction.operands:
            if type(operand) is Instruction and operand not in found:
                found.add(operand)
                needed.append(operand)
    return [(each.opcode.name, each.line) for each in everything if each not in found]
