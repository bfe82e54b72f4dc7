"""Dead code: mark what the program needs, and sweep the rest, retired instructions and dead phi cycles too.

Requires the effects of callees. Keeps the graph. Breaks liveness. An unused operation that can trap stays,
and so does a call that may trap or not return.
"""

from mica.analysis.owner import Change, FunctionAnalyses
from mica.ir.model import Function, Instruction
from mica.ir.opcodes import CALL
from mica.opt.counters import Counter, Log
from mica.opt.legality import HAS_EFFECT, is_impure_call, may_stop


def run(function: Function, analyses: FunctionAnalyses, log: Log) -> Change:
    live = _mark(function, analyses)
    dead: list[Instruction] = []
    for block in function.blocks:
        for instructions in (block.phis, block.instructions):
            if not live.issuperset(instructions):
                dead += [instruction for instruction in instructions if instruction not in live]
                instructions[:] = [instruction for instruction in instructions if instruction in live]
    for instruction in dead:
        log.count(Counter.DEAD_REMOVED, instruction, "was replaced" if instruction.retired else "is unused")
    if not dead:
        return Change.NOTHING
    return Change.SWEPT if all(instruction.retired for instruction in dead) else Change.UNUSED


def _mark(function: Function, analyses: FunctionAnalyses) -> set[Instruction]:
    effects = analyses.effects
    needed = [
        instruction
        for block in function.blocks
        for instruction in block.instructions
        if (
            instruction.checked
            or instruction.opcode in HAS_EFFECT
            or (
                instruction.opcode is CALL
                and (may_stop(instruction, effects) or is_impure_call(instruction, effects))
            )
        )
        and not instruction.retired
    ]
    live = set(needed)
    for instruction in needed:
        for operand in instruction.operands:
            if type(operand) is Instruction and operand not in live:
                live.add(operand)
                needed.append(operand)
    return live
