"""Takes a module through the stages of the x86 backend."""

import os

from mica.backend.storage import place_globals
from mica.backend.x86 import checker
from mica.backend.x86.allocation import allocate
from mica.backend.x86.assembler import Assembler
from mica.backend.x86.builder import ModuleContext
from mica.backend.x86.emission import emit_function
from mica.backend.x86.listing import listing
from mica.backend.x86.operands import Label
from mica.backend.x86.selection import select
from mica.backend.x86.support import emit_support
from mica.collector import collector_paused
from mica.ir.model import Module
from mica.runtime.events import EventTable
from mica.runtime.executable import Executable, NativeCode, is_emulated


def compile_module(
    module: Module, *, check_allocation: bool = False, emulate: bool | None = None
) -> Executable:
    """By default the code is emulated only off x86-64, or with MICA_EMULATE=1 in the environment.

    With `check_allocation`, a wrong register allocation raises InvalidAllocation.
    """
    context, globals_size = _assemble(module, check_allocation)
    image, _ = context.code.finish()
    if emulate is None:
        emulate = is_emulated()
    if emulate or os.uname().machine != "x86_64":
        from mica.runtime.emulation import EmulatedCode  # unicorn is optional on x86-64.

        return Executable(EmulatedCode(image), context.events, globals_size)
    return Executable(NativeCode(image), context.events, globals_size)


def assembly(module: Module) -> str:
    return listing(_assemble(module, check_allocation=False)[0].code)


@collector_paused()
def _assemble(module: Module, check_allocation: bool) -> tuple[ModuleContext, int]:
    offsets, globals_size = place_globals(module)
    entries = {function: Label(function.name) for function in module.functions}
    context = ModuleContext(Assembler(), EventTable(), offsets, entries)
    main = module.functions[-1]
    emit_support(context.code, entries[main])
    for function in module.functions:
        machine = select(function, context, function is main)
        allocate(machine)
        if check_allocation:
            checker.check_allocation(machine)
        emit_function(context.code, machine)
    return context, globals_size
