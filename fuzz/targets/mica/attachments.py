"""Runs inside the sandbox: shows what the guilty stage did, for the bug report."""

import difflib
import traceback
from collections.abc import Iterator, Sequence

from fuzz.failure import Cell
from fuzz.processes.sandbox.watchdog import Watchdog
from fuzz.targets.base import Attachment
from fuzz.targets.mica.bisection import Expectation, allow_replays, bisect, for_both_backends
from fuzz.targets.mica.jobs import FRONT_END, OPTIMIZER, OWN_ORDER, Request, optimizers
from mica import driver
from mica.ir.lower import lower
from mica.ir.model import Module
from mica.ir.printer import ValueNames, print_module
from mica.ir.verify import InvalidIR
from mica.opt.pipeline import LEVELS, Optimizer, PassFailed
from mica.syntax.parser import parse

_LONGEST_LISTING = 80


def show_wrong_run(
    watchdog: Watchdog, request: Request, cell: Cell, expected: Expectation
) -> Iterator[Attachment]:
    allow_replays(watchdog, request, expected.max_blocks)
    module = lower(parse(request.text))
    culprit, passes = bisect(module, request, cell, expected)
    if culprit.is_pass:
        yield _last_pass(module, passes)
        return
    Optimizer(module).run(passes)
    if culprit.name == FRONT_END:
        yield listing("The IR from the front end, which is already wrong", print_module(module))
    else:
        yield listing(f"The IR at {cell.level}, which is still right", print_module(module, lines=False))
        yield listing("The code made from it", driver.assembly(module, cell.backend, cell.level), "asm")


def show_claimed_code(watchdog: Watchdog, request: Request, cell: Cell) -> Iterator[Attachment]:
    """Yields the code that a broken claim is about."""
    allow_replays(watchdog, request)
    module = next(optimizers(lower(parse(request.text)), request, cell.backend, [cell.level])).module
    yield listing(f"The IR at {cell.level}, of which that is claimed", print_module(module))
    if cell.backend == "llvm":
        from mica.backend.llvm import llvm_text

        yield listing("What LLVM is given", llvm_text(module, cell.level), "llvm")


def show_pass(watchdog: Watchdog, request: Request, cell: Cell, name: str) -> Iterator[Attachment]:
    """Shows what a pass did, for a failure that appears only in its counter."""
    allow_replays(watchdog, request)
    passes = _passes(request, cell)
    if name in passes:
        yield _last_pass(lower(parse(request.text)), passes[: passes.index(name) + 1])


def show_final_ir(watchdog: Watchdog, request: Request, cell: Cell) -> Iterator[Attachment]:
    allow_replays(watchdog, request)
    module = next(optimizers(lower(parse(request.text)), request, cell.backend, [cell.level])).module
    yield listing(f"The IR that is left at {cell.level}", print_module(module))


def show_backends(watchdog: Watchdog, request: Request, cell: Cell) -> Iterator[Attachment]:
    """Shows how the optimizer's result for this cell differs from its result for the first backend."""
    allow_replays(watchdog, request)
    both = for_both_backends(lower(parse(request.text)), request, cell)
    first, other = (print_module(optimizer.module, lines=False) for optimizer in both)
    if first != other:
        difference = diff(first, other, f"{driver.BACKENDS[0]}-{cell.level}", str(cell))
        yield listing("The optimized IR of the two cells", difference, "diff")


def show_abort(watchdog: Watchdog, request: Request, cell: Cell) -> Iterator[Attachment]:
    """Compiles again, to catch the exception with the IR that caused it."""
    watchdog.compiling(OPTIMIZER, request.compile_seconds)
    final_ir = ""
    try:
        module = lower(parse(request.text))
        optimizer = next(optimizers(module, request, cell.backend, [cell.level]))
        final_ir = print_module(optimizer.module, lines=False)
        driver.build(optimizer.module, cell.backend, cell.level, check_allocation=True)
    except PassFailed as failed:
        watchdog.compiling(OPTIMIZER, 2 * request.compile_seconds)
        yield _error(failed.__cause__ or failed)
        yield _failing_pass(module, request, cell)
    except Exception as error:
        yield _error(error)
        if final_ir:
            yield listing(f"The IR at {cell.level}", final_ir)


def _passes(request: Request, cell: Cell) -> Sequence[str]:
    return request.passes if cell.level == OWN_ORDER else LEVELS[cell.level]


def _failing_pass(module: Module, request: Request, cell: Cell) -> Attachment:
    names: ValueNames = {}
    optimizer = Optimizer(module, verify_each=True)
    for name in _passes(request, cell):
        before = print_module(module, names, lines=False)
        try:
            optimizer.run([name])
        except PassFailed as failed:
            if isinstance(failed.__cause__, InvalidIR):
                return _change(name, before, print_module(module, names, lines=False))
            return listing(f"The IR before {name}", before)
    return listing("The IR", print_module(module, lines=False))


def _last_pass(module: Module, passes: Sequence[str]) -> Attachment:
    names: ValueNames = {}
    optimizer = Optimizer(module)
    optimizer.run(passes[:-1])
    before = print_module(module, names, lines=False)
    optimizer.run(passes[-1:])
    return _change(passes[-1], before, print_module(module, names, lines=False))


def _change(name: str, before: str, after: str) -> Attachment:
    if before == after:
        return listing(f"The IR, which {name} leaves as it is", before)
    return listing(
        f"What {name} did to the IR", diff(before, after, f"before {name}", f"after {name}"), "diff"
    )


def diff(old: str, new: str, old_title: str, new_title: str) -> str:
    context = _LONGEST_LISTING if old.count("\n") < _LONGEST_LISTING // 2 else 4
    lines = difflib.unified_diff(old.splitlines(True), new.splitlines(True), old_title, new_title, n=context)
    return "".join(lines)


def _error(error: BaseException) -> Attachment:
    if isinstance(error, InvalidIR):
        return listing("The verifier", str(error))
    frames = traceback.extract_tb(error.__traceback__)[-5:]
    places = [f"{frame.filename.rpartition('/mica/')[2]}:{frame.lineno} in {frame.name}" for frame in frames]
    return listing("The exception", "\n".join([*places, f"{type(error).__name__}: {error}"]))


def listing(title: str, text: str, language: str = "text") -> Attachment:
    lines = text.splitlines()
    if len(lines) > _LONGEST_LISTING:
        lines[_LONGEST_LISTING:] = [f"... and {len(lines) - _LONGEST_LISTING} more lines"]
    return Attachment(title, "\n".join(lines) + "\n", language)
