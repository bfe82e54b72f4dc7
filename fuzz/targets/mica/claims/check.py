"""Runs inside the sandbox: tests the claims about one cell's optimized IR on a program's inputs."""

from collections.abc import Callable, Mapping

from fuzz.failure import Cell, Kind, Mismatch
from fuzz.targets.base import FurtherChecks
from fuzz.targets.mica.claims.activations import Activations
from fuzz.targets.mica.claims.claim import BrokenClaim, Claim, described
from fuzz.targets.mica.claims.memory import AliasClaims, EffectClaims
from fuzz.targets.mica.claims.values import ValueClaims
from fuzz.targets.mica.ir_interpreter import Machine, Monitor, Unfinished
from fuzz.targets.mica.ir_operations import BrokenPromise
from mica.analysis.owner import Analyses
from mica.ir.model import Module

MOST_BLOCKS = 100_000
"""How many blocks all the runs together may execute. Claims are not checked beyond that point."""
_LARGEST_MEMORY = 1 << 16
"""A module with more bytes of variables is not checked, because noting each copied scalar would be slow."""


def check_claims(
    module: Module, cell: Cell, inputs: Mapping[int, str], before_runs: Callable[[], None]
) -> FurtherChecks:
    """Stops at the first broken claim. `inputs` are by their index in the subject.

    `before_runs` is called between the compiler's analyses, which may hang, and the slow, bounded runs.
    """
    checks = FurtherChecks()
    slots = [*module.globals, *(slot for function in module.functions for slot in function.slots)]
    if sum(slot.shape.size for slot in slots) > _LARGEST_MEMORY:
        return checks
    activations = Activations()
    claimants = _claimants(module, cell, activations)
    before_runs()
    machine, blocks = Machine(module, [activations, *claimants]), MOST_BLOCKS
    for index, text in inputs.items() if claimants else ():
        try:
            machine.run(text, blocks)
            blocks = machine.blocks_left
            continue
        except BrokenClaim as broken:
            claim, message = broken.claim, broken.message
        except BrokenPromise as broken:
            claim, message = (
                Claim.REMOVED_CHECK,
                f"{described(broken.instruction)} has no check, and {broken.what}",
            )
        except Unfinished:
            break
        checks.mismatches.append(Mismatch(Kind.BROKEN_CLAIM, cell, message, claim.value, index))
        break
    checks.made["claims"] = sum(each.claims for each in claimants)
    return checks


def _claimants(module: Module, cell: Cell, activations: Activations) -> list[Monitor]:
    """The optimizer is the same for both backends, so the LLVM cells check only what that backend adds."""
    if cell.backend == "llvm":
        # Imported here, since only the sandbox loads LLVM.
        from fuzz.targets.mica.claims.llvm_flags import LlvmClaims

        claims = LlvmClaims(module, cell.level, activations)
        return [claims] if claims.claims else []
    analyses = Analyses(module)
    analyses.update_effects()
    return [
        ValueClaims(module, analyses),
        EffectClaims(analyses, activations),
        AliasClaims(analyses, activations),
    ]
