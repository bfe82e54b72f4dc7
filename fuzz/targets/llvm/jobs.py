"""Runs inside the sandbox: sends a module through one of LLVM's pipelines, and runs the code."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import llvmlite
from llvmlite import binding

from fuzz.failure import Cell, Kind
from fuzz.processes.sandbox.watchdog import Watchdog
from fuzz.targets.base import Abort, CellResult
from fuzz.targets.llvm import emitted
from fuzz.targets.llvm.machines import VERIFY, Machine
from fuzz.targets.llvm.pipelines import DefaultPipeline, Pipeline
from fuzz.targets.mica import jobs
from mica.backend.llvm import InvalidModule, toolchain
from mica.backend.llvm.loader import LinkedCode
from mica.backend.llvm.translation import translate
from mica.backend.llvm.writer import ModuleContext
from mica.backend.storage import place_globals
from mica.ir.lower import lower
from mica.ir.model import Module
from mica.opt.pipeline import LEVELS, Optimizer
from mica.runtime.executable import Executable
from mica.syntax.parser import parse

OPTIMIZER, CODE_GENERATOR = "LLVM's optimizer", "LLVM's code generator"
"""The stages that the watchdog is told of."""


def run_pipeline(
    watchdog: Watchdog, request: jobs.Request, cell: Cell, pipeline: Pipeline | DefaultPipeline
) -> Iterator[CellResult | emitted.Transcript]:
    context = ModuleContext()
    try:
        watchdog.compiling(jobs.OPTIMIZER, request.compile_seconds)
        with _parsed(request, pipeline, context) as module:
            watchdog.compiling(OPTIMIZER, request.compile_seconds)
            _optimize(module, pipeline)
            toolchain.verify(module)
            watchdog.compiling(CODE_GENERATOR, request.compile_seconds)
            code = _object_code(module, pipeline)
        runs = request.runs and (isinstance(pipeline, Pipeline) or pipeline.machine.runs_here)
        level = pipeline.mica_level
        linked = _linked(code, _mica_module(request.text, level), context) if runs and level else None
    except InvalidModule as error:
        complaint = str(error).strip().splitlines()[0][:200]
        yield CellResult(cell, abort=Abort(Kind.INVALID_IR, f"LLVM's verifier says: {complaint}", complaint))
    except Exception as error:
        yield CellResult(cell, abort=jobs.abort_for(error, jobs.OPTIMIZER))
    else:
        if linked:
            yield CellResult(cell, jobs.run_inputs(watchdog, request, linked))
        else:
            yield emitted.run(watchdog, request, code) if runs else CellResult(cell)


def show_modules(
    watchdog: Watchdog, request: jobs.Request, pipeline: Pipeline | DefaultPipeline
) -> Iterator[str]:
    """LLVM's text of the module before the passes, and after them unless they end the process."""
    watchdog.compiling(OPTIMIZER, request.compile_seconds)
    with suppress(InvalidModule), _parsed(request, pipeline, ModuleContext()) as module:
        yield str(module)
        with suppress(InvalidModule):
            _optimize(module, pipeline)
        yield str(module)


def show_version(_: Watchdog) -> Iterator[str]:
    yield f"LLVM {'.'.join(map(str, binding.llvm_version_info))} (llvmlite {llvmlite.__version__})"


def trace(_: Watchdog, log: Path, limit: int) -> Iterator[None]:
    """From now on LLVM names its optional passes in the log, and skips those beyond the limit.

    Only a new process undoes that.
    """
    with log.open("w") as stream:
        os.dup2(stream.fileno(), 2)
    binding.set_option("", f"-opt-bisect-limit={limit}")
    yield None


@lru_cache(maxsize=2)
def _mica_module(text: str, level: str) -> Module:
    optimizer = Optimizer(lower(parse(text)))
    optimizer.run(LEVELS[level])
    return optimizer.module


def _linked(code: bytes, module: Module, context: ModuleContext) -> Executable:
    offsets, size = place_globals(module)
    linked = LinkedCode(code, {name: offsets[slot] for slot, name in context.globals.items()})
    return Executable(linked, context.events, size)


def _parsed(
    request: jobs.Request, pipeline: Pipeline | DefaultPipeline, context: ModuleContext
) -> AbstractContextManager[Any]:
    text, is_default = request.text, isinstance(pipeline, DefaultPipeline)
    if pipeline.mica_level:
        text = translate(_mica_module(text, pipeline.mica_level), context, for_pipeline=is_default)
    if isinstance(pipeline, DefaultPipeline):
        # These lines follow those for the host, and LLVM takes the later ones.
        layout, triple = _machine(pipeline).target_data, pipeline.machine.triple
        text = f'target datalayout = "{layout}"\ntarget triple = "{triple}"\n{text}'
    return toolchain.parsed(text)


def _optimize(module: Any, pipeline: Pipeline | DefaultPipeline) -> None:
    if isinstance(pipeline, Pipeline):
        toolchain.optimize(module, pipeline.passes)
        return
    # As in `opt` and clang, both vectorizers run from O2 up.
    options = binding.create_pipeline_tuning_options(pipeline.level)
    options.loop_vectorization = options.slp_vectorization = pipeline.level > 1
    with binding.create_pass_builder(_target_machine(pipeline.machine, pipeline.level), options) as builder:
        manager = builder.getModulePassManager()
        manager.run(module, builder)
        # llvmlite's own `close` resolves to a base class's method that frees nothing.
        binding.newpassmanagers.NewPassManager._dispose(manager)
        manager.detach()


def _object_code(module: Any, pipeline: Pipeline | DefaultPipeline) -> bytes:
    """The machine verifier's option holds for the whole process, so it is reset."""
    binding.set_option("", f"{VERIFY}={int(isinstance(pipeline, DefaultPipeline) and pipeline.verifies)}")
    try:
        return bytes(_machine(pipeline).emit_object(module))
    finally:
        binding.set_option("", f"{VERIFY}=0")


def _machine(pipeline: Pipeline | DefaultPipeline) -> Any:
    if isinstance(pipeline, DefaultPipeline):
        return _target_machine(pipeline.machine, pipeline.codegen_level)
    return toolchain.machine(toolchain.OPTIMIZING if pipeline.optimizing_codegen else toolchain.FAST)


@cache
def _target_machine(machine: Machine, level: int) -> Any:
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    return binding.Target.from_triple(machine.triple).create_target_machine(
        machine.cpu, machine.features, level, "pic" if machine.is_pic else "static", "small"
    )
