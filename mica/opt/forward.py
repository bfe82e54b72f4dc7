"""Forwarding: a load takes the value of a dominating store or load of the same address and memory version.

Requires the effects of callees. Keeps the graph and the memory versions. Breaks ranges and liveness.

    store %p, %x              store %p, %x
    %v = load int32 %p   ->   write %x
    write %v

Addresses are compared by value number, so `a[i + 1]` is found again although `gvn` has yet to run.
"""

from mica.analysis.owner import Change, FunctionAnalyses
from mica.ir.model import Function
from mica.ir.opcodes import LOAD
from mica.opt.counters import Log
from mica.opt.reuse import reuse


def run(function: Function, analyses: FunctionAnalyses, log: Log) -> Change:
    return reuse(
        function, {twin: value for twin, value in analyses.twins.items() if twin.opcode is LOAD}, log
    )
