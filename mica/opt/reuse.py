"""Replacing redundant instructions, for forwarding and both numbering passes."""

from mica.analysis.literals import bare
from mica.analysis.numbering import Twins
from mica.analysis.owner import Change
from mica.ir.model import Function
from mica.ir.opcodes import BOUNDS, LOAD
from mica.opt.counters import Counter, Log
from mica.opt.edits import replace


def reuse(function: Function, twins: Twins, log: Log) -> Change:
    """What an instruction is decides its counter, whichever pass found it."""
    replacements = dict(twins)
    for twin, value in twins.items():
        if twin.opcode is LOAD:
            replacements[twin] = bare(value)
            log.count(Counter.LOADS_FORWARDED, twin, "takes the value that its place is known to hold")
        elif twin.opcode is BOUNDS:
            log.count(Counter.BOUNDS_CHECKS_REMOVED, twin, "check repeats one that dominates it")
        else:
            log.count(Counter.REDUNDANCIES_NUMBERED, twin, "reuses an earlier result")
    return replace(function, replacements, Change.REUSED)
