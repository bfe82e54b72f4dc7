"""The owner of all analyses: it computes each when first asked, and drops those that a change outdates."""

from __future__ import annotations

from enum import IntFlag, auto
from functools import cache, cached_property

from mica.analysis.effects import Effects, Summary, infer_effects, summarize
from mica.analysis.flow import Flow
from mica.analysis.loops import Loops
from mica.analysis.memory import Accesses, Versions, find_accesses, find_versions
from mica.analysis.numbering import Twins, find_twins
from mica.analysis.pressure import Pressure
from mica.analysis.ranges import Ranges
from mica.ir.model import Function, Module


class Change(IntFlag):
    """What a pass did to a function."""

    NOTHING = 0
    SWEPT = auto()
    """It deleted retired instructions, which no analysis looks at."""
    CHECKS = auto()
    """It discharged checks."""
    UNUSED = auto()
    """It deleted instructions that were not retired."""
    REUSED = auto()
    """It redirected uses to values that numbering knew to be the same."""
    VALUES = auto()
    """It redirected uses in a way that numbering has not seen."""
    PLACES = auto()
    """It changed what an address is known to point to."""
    MOTION = auto()
    GRAPH = auto()
    CALLEES = auto()
    """The function is as it was, but a routine touches less memory than before."""


_CODE = Change.UNUSED | Change.REUSED | Change.VALUES | Change.PLACES | Change.MOTION | Change.GRAPH
_OUTDATED_BY = {
    "flow": Change.GRAPH,
    "loops": Change.GRAPH,
    "accesses": Change.PLACES | Change.CALLEES,
    "versions": Change.PLACES | Change.CALLEES | Change.MOTION | Change.GRAPH,
    "pressure": _CODE,
    "ranges": _CODE,
    "twins": _CODE | Change.CHECKS | Change.CALLEES,
    "summary": _CODE | Change.CHECKS,
}


class FunctionAnalyses:
    def __init__(self, function: Function, owner: Analyses) -> None:
        self._function = function
        self._owner = owner

    @property
    def effects(self) -> dict[Function, Effects]:
        """Those of each routine of the module, as `Analyses.update_effects` last found them."""
        return self._owner.effects

    @cached_property
    def flow(self) -> Flow:
        return Flow(self._function)

    @cached_property
    def loops(self) -> Loops:
        return Loops(self.flow)

    @cached_property
    def accesses(self) -> Accesses:
        return find_accesses(self._function, self.effects)

    @cached_property
    def versions(self) -> Versions:
        return find_versions(self.flow, self.accesses)

    @cached_property
    def twins(self) -> Twins:
        return find_twins(self.flow, self.versions, self.effects, local=False)

    @cached_property
    def pressure(self) -> Pressure:
        return Pressure(self.flow)

    @cached_property
    def ranges(self) -> Ranges:
        return Ranges(self.flow, self.loops)

    @cached_property
    def summary(self) -> Summary:
        return summarize(self._function, self.flow, self.loops)

    def drop(self, change: Change) -> None:
        outdated = _outdated(change)
        if "summary" in outdated and "summary" in self.__dict__:
            self._owner.effects_are_stale = True
        for name in outdated:
            self.__dict__.pop(name, None)


@cache
def _outdated(change: Change) -> list[str]:
    return [name for name, causes in _OUTDATED_BY.items() if change & causes]


class Analyses:
    """Passes only ever take effects away, so outdated effects are safe, and are updated between passes."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._functions = {function: FunctionAnalyses(function, self) for function in module.functions}
        self.effects: dict[Function, Effects] = {}
        """Of every function but the main program, which nothing calls."""
        self.effects_are_stale = True

    def of(self, function: Function) -> FunctionAnalyses:
        return self._functions[function]

    def update_effects(self) -> None:
        if not self.effects_are_stale:
            return
        before = self.effects
        routines = self._module.functions[:-1]
        self.effects = infer_effects({routine: self.of(routine).summary for routine in routines})
        if before and any(_memory(before[routine]) != _memory(self.effects[routine]) for routine in routines):
            for analyses in self._functions.values():
                analyses.drop(Change.CALLEES)
        self.effects_are_stale = False


def _memory(effects: Effects) -> object:
    return effects.reads, effects.writes, effects.observable, effects.barrier
