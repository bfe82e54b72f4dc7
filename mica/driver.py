"""The compiler's stages put together: what the command line and the harness call.

A backend is imported only when it is used, because loading LLVM takes longer than most compilations.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from mica.ir.clone import clone
from mica.ir.model import Module
from mica.opt.pipeline import Optimizer, optimize_levels

if TYPE_CHECKING:
    from mica.runtime.executable import Executable

BACKENDS = ("x86", "llvm")


def optimized(
    module: Module, backend: str, levels: Sequence[str], *, verify_each: bool = False
) -> Iterator[tuple[str, Optimizer]]:
    """Optimize a copy of the module for one backend. Each result is valid until the next is asked for.

    Nothing is shared between backends, so their counters agree only if the optimizer is deterministic.
    """
    _require(backend)
    return optimize_levels(clone(module), levels, verify_each=verify_each)


def build(module: Module, backend: str, level: str, *, check_allocation: bool = False) -> Executable:
    """Generate machine code for a module that is already optimized for `level`."""
    _require(backend)
    if backend == "x86":
        from mica.backend import x86

        return x86.compile_module(module, check_allocation=check_allocation)
    from mica.backend import llvm

    return llvm.compile_module(module, level)


def assembly(module: Module, backend: str, level: str) -> str:
    """The code that `build` generates, as text."""
    _require(backend)
    if backend == "x86":
        from mica.backend import x86

        return x86.assembly(module)
    from mica.backend import llvm

    return llvm.assembly(module, level)


def _require(backend: str) -> None:
    if backend not in BACKENDS:
        raise ValueError(f"there is no backend '{backend}': choose {' or '.join(BACKENDS)}")
