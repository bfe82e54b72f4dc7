"""Bounds checks: discharge each check that value ranges, or a dominating check of the same index, prove.

Requires nothing. Keeps the graph, memory and the ranges. Breaks value numbers, whose keys hold the flag.

The same ranges discharge overflow, range and divide checks, which count as folded. A discharged division,
like a load whose bounds check is gone, is safe only below what proved it: see `mica.opt.legality`.
"""

from mica.analysis.owner import Change, FunctionAnalyses
from mica.ir.model import Function
from mica.ir.opcodes import BOUNDS
from mica.opt.counters import Counter, Log


def run(function: Function, analyses: FunctionAnalyses, log: Log) -> Change:
    change = Change.NOTHING
    for instruction in analyses.ranges.needless:
        if instruction.retired or not instruction.checked:
            continue
        change = Change.CHECKS
        if instruction.opcode is BOUNDS:
            instruction.retired = True
            log.count(Counter.BOUNDS_CHECKS_REMOVED, instruction, "check cannot fail")
        else:
            instruction.checked = False
            log.count(Counter.CONSTANTS_FOLDED, instruction, "needs no check")
    return change
