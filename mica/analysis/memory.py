"""What each instruction reads and may overwrite, and the version of memory that each read sees."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from mica.analysis.effects import Effects, Purity, arguments_of, at_call
from mica.analysis.flow import Flow, ScopedTable
from mica.analysis.places import Aliases, Place, place_of
from mica.ir.model import Function, Instruction
from mica.ir.opcodes import CALL, COPY, LOAD, STORE


class Access(NamedTuple):
    """A place is a number here, and a set of places is the bits of an integer."""

    reads: tuple[int, ...]
    """For a call, its by-value arrays and records come first. Empty for a call that is impure."""
    clobbers: int
    defines: int | None = None
    """The place that a store or a copy overwrites, if anything reads it."""


Accesses: TypeAlias = dict[Instruction, Access]
Versions: TypeAlias = dict[Instruction, Instruction | tuple[Instruction, ...]]
"""A version is named after the first access that saw it.

A load or a store has the version of its place. A copy or a call has one for each place that it reads.
"""


def find_accesses(function: Function, effects: Mapping[Function, Effects]) -> Accesses:
    """Only the places that something reads get a number, since no other needs a version."""
    numbers: dict[Place, int] = {}
    accesses: Accesses = {}
    loads: dict[Place, Access] = {}
    stores: dict[Place, list[Instruction]] = {}
    others: list[tuple[Instruction, tuple[int, ...], list[Place], bool]] = []
    for block in function.blocks:
        for instruction in block.instructions:
            opcode = instruction.opcode
            if instruction.retired:
                continue
            if opcode is LOAD:
                place = place_of(instruction.operands[0])
                if place not in loads:
                    loads[place] = Access((numbers.setdefault(place, len(numbers)),), 0)
                accesses[instruction] = loads[place]
            elif opcode is STORE:
                stores.setdefault(place_of(instruction.operands[0]), []).append(instruction)
            elif opcode is CALL or opcode is COPY or opcode.barrier:
                read, written, barrier = _footprint(instruction, effects)
                reads = tuple([numbers.setdefault(place, len(numbers)) for place in read])
                others.append((instruction, reads, written, barrier))

    aliases = Aliases(list(numbers), function.parameters)
    clobbers = {place: aliases.overlapping(place) for place in stores}
    for place, instructions in stores.items():
        if clobbers[place]:
            accesses.update(dict.fromkeys(instructions, Access((), clobbers[place], numbers.get(place))))
    for instruction, reads, written, barrier in others:
        bits = aliases.shared if barrier else 0
        for place in written:
            if place not in clobbers:
                clobbers[place] = aliases.overlapping(place)
            bits |= clobbers[place]
        defines = numbers.get(written[0]) if instruction.opcode is COPY else None
        accesses[instruction] = Access(reads, bits, defines)
    return accesses


def _footprint(
    instruction: Instruction, effects: Mapping[Function, Effects]
) -> tuple[list[Place], list[Place], bool]:
    """The places that a copy, a call or a barrier reads and writes, and whether it is a barrier."""
    if instruction.opcode is COPY:
        target, source = instruction.operands
        return [place_of(source)], [place_of(target)], False
    if instruction.opcode is not CALL:
        return [], [], True
    called = effects[instruction.detail]
    arguments = arguments_of(instruction)
    # The callee may do as it likes with the copies that it is given.
    copies = [place for parameter, place in arguments.items() if parameter.private]
    read = [] if called.purity is Purity.IMPURE else copies + at_call(called.reads, arguments)
    return read, copies + at_call(called.writes, arguments), called.barrier


def find_versions(flow: Flow, accesses: Accesses) -> Versions:
    """Two accesses, one dominating the other, share a version if nothing between may write the place."""
    in_block = []
    written = []
    for block in flow.order:
        found = [each for each in block.instructions if each in accesses and not each.retired]
        bits = 0
        for instruction in found:
            bits |= accesses[instruction].clobbers
        in_block.append(found)
        written.append(bits)
    merged = flow.merged(written)

    versions: Versions = {}
    latest: ScopedTable[int, Instruction] = ScopedTable(flow)
    # The places whose latest version still holds at the end of each block.
    intact_after = [0] * len(written)
    for position, found in enumerate(in_block):
        intact = intact_after[flow.parents[position]] & ~merged[position]
        if found:
            latest.enter(position)
        for instruction in found:
            reads, clobbers, defines = accesses[instruction]
            for place in reads:
                if not intact >> place & 1:
                    intact |= 1 << place
                    latest.bind(place, instruction)
            if instruction.opcode is LOAD:
                versions[instruction] = latest[reads[0]]
                continue
            if instruction.opcode is not STORE:
                versions[instruction] = tuple([latest[place] for place in reads])
            elif defines is not None:
                versions[instruction] = instruction
            intact &= ~clobbers
            if defines is not None:
                intact |= 1 << defines
                latest.bind(defines, instruction)
        intact_after[position] = intact
    return versions
