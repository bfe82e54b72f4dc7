"""Counts the work that is left in each function, and decides which of two builds leaves the worse code."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from fuzz.targets.mica.leftovers.flow import loop_depths, loops_of, on_every_path

if TYPE_CHECKING:
    from mica.ir.model import Function, Module

_SORTS = ("checks", "loads", "slow_operations", "operations")
"""Loads and slow operations count as operations too, so that to turn one into a quick one is a pure gain."""
_WORK = (*_SORTS, *(f"{sort}_in_loops" for sort in _SORTS))
"""The measures of work. In those ending in `_in_loops`, an operation counts once for each loop around it."""
_PLACEMENT = ("operations_on_every_path", "phi_inputs")
"""These measures count only if the work is the same, since hoisting and merging raise them on purpose."""
MACHINE_INSTRUCTIONS = "machine_instructions"
MEASURES = (*_WORK, *_PLACEMENT, MACHINE_INSTRUCTIONS)
_FREE = frozenset({"jump", "return"})
_SLOW = frozenset({"mul", "div", "mod", "fdiv", "sqrt", "call", "copy"})
_COSTLY = _SLOW | {"abs", "tofloat", "trunc", "round", "store", "branch"}
"""A pass may rightly replace one of these by several other operations, even by slow ones."""


@dataclass(frozen=True, slots=True)
class Work:
    measures: Counter[str]
    operations_by_line: Counter[int]
    costly: Counter[tuple[str, str, bool]]
    """Counts the costly operations by opcode and type: once in all, and once for each loop around them."""


Left: TypeAlias = dict[str, Work]
"""The work that is left in each function, by the function's name."""


def left_in(module: Module, *, with_retired: bool = True) -> Left:
    """Measures each function. Leave out retired instructions between passes, since `dce` will remove them."""
    return {function.name: _work(function, with_retired) for function in module.functions}


def _work(function: Function, with_retired: bool) -> Work:
    work = Work(Counter(), Counter(), Counter())
    unavoidable = on_every_path(function)
    depths = loop_depths(loops_of(function))
    for block in function.blocks:
        depth = depths[block]
        operations = [
            each
            for each in block.instructions
            if each.opcode.name not in _FREE and (with_retired or not each.retired)
        ]
        names = [each.opcode.name for each in operations]
        checks = sum([each.checked for each in operations])
        counts = (checks, names.count("load"), sum([name in _SLOW for name in names]), len(names))
        for name, count in zip(_WORK, (*counts, *(depth * each for each in counts)), strict=True):
            work.measures[name] += count
        work.measures["operations_on_every_path"] += len(names) * (block in unavoidable)
        work.measures["phi_inputs"] += sum(
            [len(phi.operands) for phi in block.phis if with_retired or not phi.retired]
        )
        work.operations_by_line.update([each.line for each in operations])
        for each in operations:
            if each.opcode.name in _COSTLY:
                work.costly[each.opcode.name, each.type.name, False] += 1
                work.costly[each.opcode.name, each.type.name, True] += depth
    return work


def totals(left: Left) -> Counter[str]:
    return sum((work.measures for work in left.values()), Counter())


def losses(new: Left, old: Left) -> list[str]:
    """Returns the measures by which some function of the new build is worse, and the whole program too.

    A function with fewer operations on some line has only moved work. For example, an unused operation that
    is removed early can no longer stand in for its equals in two branches.
    """
    unmoved = [
        name
        for name in new.keys() & old.keys()
        if old[name].operations_by_line <= new[name].operations_by_line
    ]
    return _rises({name: old[name] for name in unmoved}, {name: new[name] for name in unmoved}, old, new)


def gains(new: Left, old: Left) -> list[str]:
    """Returns the measures by which some function of the new build is better, and the whole program too."""
    return _rises(new, old, new, old)


def _rises(lower: Left, higher: Left, whole_lower: Left, whole_higher: Left) -> list[str]:
    risen = {
        measure for name in lower.keys() & higher.keys() for measure in _pure_rise(lower[name], higher[name])
    }
    if not risen:
        return []
    before, after = totals(whole_lower), totals(whole_higher)
    return [name for name in MEASURES if name in risen and after[name] > before[name]]


def _pure_rise(lower: Work, higher: Work) -> list[str]:
    """Returns the measures that rise, if none falls. More of one and less of another is a trade.

    It is also a trade if a costly operation has gone, since no count can weigh a division against a
    multiplication and a few shifts.
    """
    if not lower.costly <= higher.costly:
        return []
    before, after = lower.measures, higher.measures
    for rank in (_WORK, _PLACEMENT):
        if any(after[name] < before[name] for name in rank):
            break
        if risen := [name for name in rank if after[name] > before[name]]:
            return risen
    return []


def instructions_in(assembly: str) -> int:
    """Counts the indented lines of assembly, but for directives, which start with a dot."""
    return sum(line.startswith(" ") and not line.lstrip().startswith(".") for line in assembly.splitlines())
