"""Runs inside the sandbox: compiles a text for some cells and runs each on the inputs."""

from __future__ import annotations

import re
import traceback
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from pathlib import Path

import mica
from fuzz.failure import Cell, Culprit, Kind
from fuzz.processes.sandbox.watchdog import CompilerTimeout, Watchdog
from fuzz.targets.base import Abort, CellResult, FurtherChecks
from fuzz.targets.branch import Branch
from fuzz.targets.mica import probes
from fuzz.targets.mica.claims.check import check_claims
from fuzz.targets.mica.leftovers.jobs import BACKEND
from fuzz.targets.mica.leftovers.measures import Left, left_in
from fuzz.targets.mica.leftovers.originals import Originals
from fuzz.targets.mica.minimums.required import Inventory
from mica import driver
from mica.ir.clone import clone
from mica.ir.lower import lower
from mica.ir.model import Module
from mica.ir.verify import InvalidIR, verify
from mica.opt.pipeline import Optimizer, PassFailed, optimize_levels
from mica.outcome import Outcome
from mica.runtime.executable import Executable
from mica.syntax.errors import CompileError
from mica.syntax.parser import parse

OWN_ORDER = "passes"
"""The level of the cell that runs a program's own order of passes."""
FRONT_END, OPTIMIZER = "front end", "optimizer"
_PACKAGE = Path(mica.__file__).parent
_OPTIMIZER_SHARE = 0.25
"""The optimizer gets only this share of a stage's time limit, since its time varies less than LLVM's."""
_CLAIM_SECONDS = 30
"""The time limit for `check_claims`. Its bounded runs take far less, so they never look like a hang."""
_ADDRESS = re.compile(r" at 0x[0-9a-f]+(?=>)")


@dataclass(frozen=True, slots=True)
class RunRequest:
    index: int
    input: str
    seconds: float
    output_limit: int


@dataclass(frozen=True, slots=True)
class Request:
    text: str
    valid: bool
    passes: tuple[str, ...]
    runs: tuple[RunRequest, ...]
    compile_seconds: float
    self_checks: bool
    """Whether to verify the IR after every pass, and check the allocation. Finished IR is always verified."""
    claims: frozenset[Cell] = frozenset()
    """The cells whose IR is also interpreted, to test the compiler's claims about it."""
    claim_stride: int = 1
    """Claims are tested on one line in this many of an input, since a wrong claim fails on most lines."""
    takes_inventory: bool = True
    """Whether to follow the operations through the optimizer, for derived minimums."""
    measures: bool = False
    """Whether to measure what is left in each function, for a comparison with an old build."""


@dataclass(slots=True)
class MicaResult(CellResult):
    claims: FurtherChecks = field(default_factory=FurtherChecks)
    inventory: Inventory | None = None
    left: Left | None = None


def backend_stage(backend: str) -> str:
    return f"{backend} backend"


def run_cells(watchdog: Watchdog, request: Request, cells: Sequence[Cell]) -> Iterator[CellResult]:
    """Yields a result for each cell, in order. A backend's cells must be adjacent, and its levels rising."""
    watchdog.compiling(FRONT_END, request.compile_seconds)
    probes.take_reached()
    module = _front_end(request)
    if not isinstance(module, Module):
        yield from (CellResult(cell, abort=module) for cell in cells)
        return
    # Every backend is given the same IR, or else their counters disagree. So one backend's is enough.
    inspected = {cell for cell in cells if cell.backend == BACKEND and cell.level not in ("O0", OWN_ORDER)}
    originals = Originals(module) if inspected and request.takes_inventory else None
    for backend, group in groupby(cells, lambda cell: cell.backend):
        pending = list(group)
        while pending:
            try:
                watchdog.compiling(OPTIMIZER, request.compile_seconds * _OPTIMIZER_SHARE)
                for optimizer in optimizers(module, request, backend, [cell.level for cell in pending]):
                    if optimizer.history and not request.self_checks and backend == cells[0].backend:
                        verify(optimizer.module)
                    result = _counted(pending[0], optimizer)
                    if result.cell in inspected and originals:
                        result.inventory = originals.inventory(optimizer.module, optimizer.remarks)
                    if result.cell in inspected and request.measures:
                        result.left = left_in(optimizer.module)
                    yield _run_cell(watchdog, request, result, optimizer)
                    del pending[0]
                    watchdog.compiling(OPTIMIZER, request.compile_seconds * _OPTIMIZER_SHARE)
            except Exception as error:
                abort = abort_for(error, OPTIMIZER)
                yield CellResult(pending.pop(0), abort=abort, reached=probes.take_reached())


def list_branches(_: Watchdog) -> Iterator[dict[int, Branch]]:
    yield probes.branches


def reach(watchdog: Watchdog, text: str, seconds: float) -> Iterator[frozenset[int]]:
    """Takes a valid text through every pass and both backends, but leaves out LLVM's own slow work."""
    from mica.backend import llvm

    watchdog.compiling(OPTIMIZER, seconds)
    probes.take_reached()
    # A crash is the corpus check's to report. What the compiler reached before it is still worth aiming at.
    with suppress(Exception):
        *_, (level, optimizer) = optimize_levels(lower(parse(text)), ("O1", "O3"))
        driver.build(optimizer.module, "x86", level)
        llvm.llvm_text(optimizer.module, level)
    yield probes.take_reached()


def optimizers(module: Module, request: Request, backend: str, levels: Sequence[str]) -> Iterator[Optimizer]:
    usual = [level for level in levels if level != OWN_ORDER]
    for _, optimizer in driver.optimized(module, backend, usual, verify_each=request.self_checks):
        yield optimizer
    if OWN_ORDER in levels:
        optimizer = Optimizer(clone(module), verify_each=request.self_checks)
        optimizer.run(request.passes)
        yield optimizer


def _front_end(request: Request) -> Module | Abort | None:
    """Returns the text's IR, or what the front end did wrong, or None if it rightly refused the text."""
    here = Culprit(FRONT_END)
    try:
        try:
            module = lower(parse(request.text))
        except CompileError as error:
            # Showing a diagnostic must not crash either.
            error.render("case.mica", request.text)
            if request.valid:
                message = f"a valid program is refused at line {error.line}: {error.message}"
                return Abort(Kind.WRONG_DIAGNOSTIC, message, "refused", here)
            if (
                not 1 <= error.line <= len(request.text.encode(errors="replace").splitlines()) + 1
                or error.column < 1
            ):
                message = f"the diagnostic points outside the text, at {error.line}:{error.column}"
                return Abort(Kind.WRONG_DIAGNOSTIC, message, "no place", here)
            return None
        if not request.valid:
            return Abort(Kind.WRONG_DIAGNOSTIC, "an invalid program is accepted", "accepted", here)
        verify(module)
    except Exception as error:
        return abort_for(error, FRONT_END)
    return module


def _counted(cell: Cell, optimizer: Optimizer) -> MicaResult:
    counters = {str(counter): count for counter, count in optimizer.counters.items()}
    return MicaResult(cell, {}, counters)


def _run_cell(watchdog: Watchdog, request: Request, result: MicaResult, optimizer: Optimizer) -> MicaResult:
    cell = result.cell
    stage = backend_stage(cell.backend)
    watchdog.compiling(stage, request.compile_seconds)
    try:
        executable = driver.build(
            optimizer.module, cell.backend, cell.level, check_allocation=request.self_checks
        )
    except Exception as error:
        result.abort, result.reached = abort_for(error, stage), probes.take_reached()
        return result
    result.runs = run_inputs(watchdog, request, executable)
    result.reached = probes.take_reached()
    if cell in request.claims:
        watchdog.compiling(OPTIMIZER, request.compile_seconds * _OPTIMIZER_SHARE)
        allow_runs = partial(watchdog.compiling, OPTIMIZER, request.compile_seconds + _CLAIM_SECONDS)
        # The last line stays, since it may be one that traps.
        inputs = {
            run.index: "\n".join(run.input.split("\n")[:: -request.claim_stride][::-1])
            for run in request.runs
        }
        result.claims = check_claims(optimizer.module, cell, inputs, allow_runs)
        # The check calls Mica's analyses, which is no part of the next cell's build.
        probes.take_reached()
    return result


def run_inputs(watchdog: Watchdog, request: Request, executable: Executable) -> dict[int, Outcome | Abort]:
    runs: dict[int, Outcome | Abort] = {}
    for run in request.runs:
        watchdog.running(run.index, run.seconds)
        try:
            runs[run.index] = executable.run(run.input, output_limit=run.output_limit)
        except Exception as error:
            runs[run.index] = Abort(Kind.RUN_CRASH, f"the run left nonsense behind: {_summary(error)}")
            break
    return runs


def abort_for(error: BaseException, stage: str) -> Abort:
    # Imported here, since only the sandbox needs to load a backend.
    from mica.backend.x86 import InvalidAllocation

    culprit = Culprit(stage)
    if isinstance(error, PassFailed) and error.__cause__:
        culprit, error = Culprit(error.pass_name, is_pass=True), error.__cause__
    if isinstance(error, CompilerTimeout):
        return Abort.hung_compiler(culprit)
    if isinstance(error, InvalidIR):
        return Abort(Kind.INVALID_IR, error.complaint, "", culprit)
    if isinstance(error, InvalidAllocation):
        # Which of the checker's rules was broken depends on the program, and not on the bug.
        return Abort(Kind.COMPILER_CRASH, _summary(error), type(error).__name__, culprit)
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if _PACKAGE in Path(frame.filename).parents
    ]
    site = f" in {Path(frames[-1].filename).stem}.{frames[-1].name}" if frames else ""
    return Abort(Kind.COMPILER_CRASH, _summary(error), type(error).__name__ + site, culprit)


def _summary(error: BaseException) -> str:
    """Describes an error in one line, without the addresses of objects, which differ from run to run."""
    return _ADDRESS.sub("", f"{type(error).__name__}: {error}".splitlines()[0])[:300]
