"""What a call of each routine may do."""

from collections.abc import Iterable
from dataclasses import dataclass

from mica.analysis.effects import Effects, Purity, infer_effects
from mica.analysis.owner import Analyses
from mica.analysis.places import Place
from mica.explain.report import Summary
from mica.ir.model import Function, Module
from mica.tree.types import Field


@dataclass(frozen=True, slots=True)
class RoutineEffects:
    name: str
    effect: Purity
    reads: list[str]
    writes: list[str]
    observable: bool
    barrier: bool
    may_trap: bool
    may_not_return: bool


def module_effects(module: Module) -> dict[Function, Effects]:
    """Those of the main program too, which the optimizer has no need of."""
    analyses = Analyses(module)
    return infer_effects({function: analyses.of(function).summary for function in module.functions})


def effects(module: Module) -> Summary:
    inferred = module_effects(module)
    return Summary("effects", [_row(function.name, inferred[function]) for function in module.functions])


def _row(name: str, found: Effects) -> RoutineEffects:
    flags = found.observable, found.barrier, found.may_trap, found.may_not_return
    return RoutineEffects(name, found.purity, _places(found.reads), _places(found.writes), *flags)


def _places(places: Iterable[Place]) -> list[str]:
    return sorted({(root.name if root else "*") + "".join(map(_step, steps)) for root, *steps in places})


def _step(step: Field | int | None) -> str:
    if isinstance(step, Field):
        return f".{step.name}"
    return "[*]" if step is None else f"[{step}]"
