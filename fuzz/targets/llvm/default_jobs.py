"""Runs inside the sandbox: sends a program's IR through one of LLVM's default pipelines, for one machine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from llvmlite import binding

from fuzz.failure import Cell, Kind
from fuzz.processes.sandbox.watchdog import Watchdog
from fuzz.targets.base import Abort, CellResult
from fuzz.targets.llvm.emitted import Transcript
from fuzz.targets.llvm.jobs import optimized_module, run_code
from fuzz.targets.llvm.machines import VERIFY, Machine
from fuzz.targets.llvm.pipelines import DefaultPipeline
from fuzz.targets.mica import jobs
from mica.backend.llvm import InvalidModule, toolchain
from mica.backend.llvm.loader import LinkedCode
from mica.backend.llvm.translation import translate
from mica.backend.llvm.writer import ModuleContext
from mica.backend.storage import place_globals
from mica.runtime.executable import Executable

OPTIMIZER, CODE_GENERATOR = "LLVM's optimizer", "LLVM's code generator"
"""The stages that the watchdog is told of."""


def run_pipeline(
    watchdog: Watchdog, request: jobs.Request, cell: Cell, pipeline: DefaultPipeline
) -> Iterator[CellResult | Transcript]:
    try:
        code = _build(watchdog, request, pipeline)
    except InvalidModule as error:
        complaint = str(error).strip().splitlines()[0][:200]
        yield CellResult(cell, abort=Abort(Kind.INVALID_IR, f"LLVM's verifier says: {complaint}", complaint))
    except Exception as error:
        yield CellResult(cell, abort=jobs.abort_for(error, jobs.OPTIMIZER))
    else:
        yield run_code(watchdog, request, cell, code)


def show_modules(watchdog: Watchdog, request: jobs.Request, pipeline: DefaultPipeline) -> Iterator[str]:
    """LLVM's text of the module before the optimizer, and after it unless that ends the process."""
    watchdog.compiling(OPTIMIZER, request.compile_seconds)
    with _parsed(request, pipeline, ModuleContext()) as module:
        yield str(module)
        _optimize(module, pipeline)
        yield str(module)


def trace(_: Watchdog, log: Path, limit: int) -> Iterator[None]:
    """From now on LLVM names its optional passes in the log, and skips those beyond the limit.

    Only a new process undoes that.
    """
    with log.open("w") as stream:
        os.dup2(stream.fileno(), 2)
    binding.set_option("", f"-opt-bisect-limit={limit}")
    yield None


def _build(watchdog: Watchdog, request: jobs.Request, pipeline: DefaultPipeline) -> Executable | bytes | None:
    """Compiles the program. Returns None if that succeeds, but the machine's code cannot run here."""
    watchdog.compiling(jobs.OPTIMIZER, request.compile_seconds)
    context = ModuleContext()
    with _parsed(request, pipeline, context) as module:
        watchdog.compiling(OPTIMIZER, request.compile_seconds)
        _optimize(module, pipeline)
        toolchain.verify(module)
        watchdog.compiling(CODE_GENERATOR, request.compile_seconds)
        with _verifying(pipeline.verifies):
            code = _target_machine(pipeline.machine, pipeline.codegen_level).emit_object(module)
    if not pipeline.machine.runs_here:
        return None
    if not pipeline.mica_level:
        return bytes(code)
    offsets, size = place_globals(optimized_module(request.text, pipeline.mica_level))
    linked = LinkedCode(code, {name: offsets[slot] for slot, name in context.globals.items()})
    return Executable(linked, context.events, size)


@contextmanager
def _parsed(request: jobs.Request, pipeline: DefaultPipeline, context: ModuleContext) -> Iterator[Any]:
    layout = _target_machine(pipeline.machine, pipeline.level).target_data
    header = f'target datalayout = "{layout}"\ntarget triple = "{pipeline.machine.triple}"\n'
    text = request.text
    if pipeline.mica_level:
        text = translate(optimized_module(text, pipeline.mica_level), context, for_pipeline=True)
    with binding.create_context() as own, binding.parse_assembly(header + text, own) as module:
        yield module


def _optimize(module: Any, pipeline: DefaultPipeline) -> None:
    """As in `opt` and clang, both vectorizers run from O2 up."""
    options = binding.create_pipeline_tuning_options(pipeline.level)
    options.loop_vectorization = options.slp_vectorization = pipeline.level > 1
    with binding.create_pass_builder(_target_machine(pipeline.machine, pipeline.level), options) as builder:
        manager = builder.getModulePassManager()
        manager.run(module, builder)
        # llvmlite's own `close` resolves to a base class's method that frees nothing.
        binding.newpassmanagers.NewPassManager._dispose(manager)
        manager.detach()


@contextmanager
def _verifying(verifies: bool) -> Iterator[None]:
    """Sets LLVM's machine verifier for a block. The option holds for the whole process, so it is reset."""
    binding.set_option("", f"{VERIFY}={int(verifies)}")
    try:
        yield
    finally:
        binding.set_option("", f"{VERIFY}=0")


@cache
def _target_machine(machine: Machine, level: int) -> Any:
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    return binding.Target.from_triple(machine.triple).create_target_machine(
        machine.cpu, machine.features, level, "pic" if machine.is_pic else "static", "small"
    )
