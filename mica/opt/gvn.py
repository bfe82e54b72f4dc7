"""Global value numbering: reuse a dominating instruction that computes the same value.

Requires the effects of callees. Keeps the graph and the memory versions. Breaks ranges and liveness.

    %s = add checked int32 %a, %b        %s = add checked int32 %a, %b
    %t = add checked int32 %b, %a   ->   write %s
    write %t

Legality is `mica.analysis.numbering`. A twin that is not worth reusing still has its representative's
number there, so what is computed from it is found all the same.
"""

from mica.analysis.owner import Change, FunctionAnalyses
from mica.ir.model import Function, Instruction, Value
from mica.opt.counters import Log
from mica.opt.reuse import reuse

REGISTER_BUDGET = 24
"""The same for both backends, whose counters must agree. x86-64 has 32 registers, integer and float."""


def run(function: Function, analyses: FunctionAnalyses, log: Log) -> Change:
    twins = {twin: value for twin, value in analyses.twins.items() if is_profitable(twin, value, analyses)}
    return reuse(function, twins, log)


def is_profitable(twin: Instruction, representative: Value, analyses: FunctionAnalyses) -> bool:
    """Computing again is better only if it takes one cycle and reuse would keep one value too many alive."""
    if twin.opcode.cycles > 1 or twin.checked:
        return True
    if type(representative) is not Instruction or representative.block is twin.block:
        return True
    pressure = analyses.pressure
    return pressure.is_live_at(representative, twin) or pressure.at(twin) < REGISTER_BUDGET
