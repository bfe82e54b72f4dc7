"""Runs inside the sandbox: sends a program's IR through pipelines of LLVM's passes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

import llvmlite.binding

from fuzz.failure import Cell, Kind
from fuzz.processes.sandbox.watchdog import Watchdog
from fuzz.targets.base import Abort, CellResult
from fuzz.targets.llvm import emitted
from fuzz.targets.llvm.pipelines import Pipeline
from fuzz.targets.mica import jobs
from mica.backend import llvm
from mica.backend.llvm import toolchain
from mica.ir.lower import lower
from mica.ir.model import Module
from mica.opt.pipeline import LEVELS, Optimizer
from mica.runtime.executable import Executable
from mica.syntax.parser import parse

LLVM = "llvm"


def run_pipeline(
    watchdog: Watchdog, request: jobs.Request, cell: Cell, pipeline: Pipeline
) -> Iterator[CellResult | emitted.Transcript]:
    stage = jobs.OPTIMIZER
    code: Executable | bytes
    try:
        watchdog.compiling(stage, request.compile_seconds)
        module = optimized_module(request.text, pipeline.mica_level) if pipeline.mica_level else None
        watchdog.compiling(stage := LLVM, request.compile_seconds)
        if module:
            level = "O3" if pipeline.optimizing_codegen else "O0"
            code = llvm.compile_module(module, level, passes=pipeline.passes)
        else:
            code = _object_code(request.text, pipeline)
    except llvm.InvalidModule as error:
        complaint = str(error).strip().splitlines()[0][:200]
        yield CellResult(cell, abort=Abort(Kind.INVALID_IR, f"LLVM's verifier says: {complaint}", complaint))
    except Exception as error:
        yield CellResult(cell, abort=jobs.abort_for(error, stage))
    else:
        yield run_code(watchdog, request, cell, code)


def _object_code(text: str, pipeline: Pipeline) -> bytes:
    with toolchain.parsed(text) as module:
        toolchain.optimize(module, pipeline.passes)
        level = toolchain.OPTIMIZING if pipeline.optimizing_codegen else toolchain.FAST
        return bytes(toolchain.machine(level).emit_object(module))


def run_code(
    watchdog: Watchdog, request: jobs.Request, cell: Cell, code: Executable | bytes | None
) -> CellResult | emitted.Transcript:
    """Bytes are the object code of an emitted module. None stands for code that cannot run here."""
    if code is None or not request.runs:
        return CellResult(cell)
    if isinstance(code, bytes):
        return emitted.run(watchdog, request, code)
    return CellResult(cell, jobs.run_inputs(watchdog, request, code))


def show_module(
    watchdog: Watchdog, request: jobs.Request, mica_level: str | None, passes: Sequence[str]
) -> Iterator[str]:
    """LLVM's text of the module after these passes."""
    watchdog.compiling(LLVM, request.compile_seconds)
    try:
        text = llvm.llvm_text(optimized_module(request.text, mica_level)) if mica_level else request.text
        with toolchain.parsed(text) as module:
            toolchain.optimize(module, passes)
            yield str(module)
    except Exception as error:
        yield f"{type(error).__name__}: {error}"


def run_on_text(watchdog: Watchdog, request: jobs.Request, text: str, name: str) -> Iterator[None]:
    """Runs one pass on a module that is read afresh, as `opt` would. The pass may end the process."""
    watchdog.compiling(LLVM, request.compile_seconds)
    with suppress(llvm.InvalidModule), toolchain.parsed(text) as module:
        toolchain.optimize(module, [name])
    yield None


def show_version(_: Watchdog) -> Iterator[str]:
    yield f"LLVM {'.'.join(map(str, llvmlite.binding.llvm_version_info))} (llvmlite {llvmlite.__version__})"


@lru_cache(maxsize=2)
def optimized_module(text: str, level: str) -> Module:
    optimizer = Optimizer(lower(parse(text)))
    optimizer.run(LEVELS[level])
    return optimizer.module
