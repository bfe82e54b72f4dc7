"""Takes a module through LLVM.

Below O3 LLVM only generates code, so that it can neither hide nor mend what our optimizer did.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from mica.backend.llvm import toolchain
from mica.backend.llvm.loader import LinkedCode
from mica.backend.llvm.splitting import split_long_functions
from mica.backend.llvm.translation import translate
from mica.backend.llvm.writer import ModuleContext
from mica.backend.storage import place_globals
from mica.ir.model import Module
from mica.runtime.executable import Executable


def compile_module(module: Module, level: str = "O0", *, passes: Sequence[str] | None = None) -> Executable:
    """`passes` are names from PASSES, to run in place of what the level would have LLVM run."""
    offsets, globals_size = place_globals(module)
    with _prepared(module, level, passes) as (context, llvm_module, machine):
        object_file = machine.emit_object(llvm_module)
    code = LinkedCode(object_file, {name: offsets[slot] for slot, name in context.globals.items()})
    return Executable(code, context.events, globals_size)


def llvm_text(module: Module, level: str = "O0") -> str:
    """What LLVM is given."""
    module, parts = split_long_functions(module) if level == "O3" else (module, set())
    return toolchain.with_target(translate(module, ModuleContext(parts=parts), for_pipeline=level == "O3"))


def assembly(module: Module, level: str) -> str:
    with _prepared(module, level, None) as (_, llvm_module, machine):
        return str(machine.emit_assembly(llvm_module))


@contextmanager
def _prepared(
    module: Module, level: str, passes: Sequence[str] | None
) -> Iterator[tuple[ModuleContext, Any, Any]]:
    """The module as the code generator should get it, and that code generator."""
    for name in passes or ():
        if name not in toolchain.PASSES:
            raise ValueError(f"there is no LLVM pass '{name}': choose from {', '.join(toolchain.PASSES)}")
    context = ModuleContext()
    if passes is None and level == "O3":
        module, context.parts = split_long_functions(module)
    text = translate(module, context, for_pipeline=level == "O3" and passes is None)
    with toolchain.parsed(text) as llvm_module:
        if level == "O3" or passes is not None:
            toolchain.optimize(llvm_module, passes)
        yield (
            context,
            llvm_module,
            toolchain.machine(toolchain.OPTIMIZING if level == "O3" else toolchain.FAST),
        )
