"""Local value numbering: reuse within each block, where it never costs a register across an edge.

Requires the effects of callees. Keeps the graph and the memory versions. Breaks ranges and liveness.
"""

from mica.analysis.numbering import find_twins
from mica.analysis.owner import Change, FunctionAnalyses
from mica.ir.model import Function
from mica.ir.opcodes import BOUNDS
from mica.opt.counters import Log
from mica.opt.reuse import reuse


def run(function: Function, analyses: FunctionAnalyses, log: Log) -> Change:
    twins = find_twins(analyses.flow, analyses.versions, analyses.effects, local=True)
    return reuse(function, {twin: value for twin, value in twins.items() if twin.opcode is not BOUNDS}, log)
