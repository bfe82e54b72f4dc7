"""Runs inside a sandbox, with either build of Mica: optimizes a text, and tells what is left."""

from collections.abc import Iterator, Sequence
from hashlib import blake2b

from fuzz.processes.sandbox.watchdog import Watchdog
from fuzz.targets.mica.leftovers.measures import Left, instructions_in, left_in
from mica import driver
from mica.ir.lower import lower
from mica.ir.model import Module
from mica.ir.printer import print_module
from mica.opt.pipeline import LEVELS, Optimizer
from mica.syntax.parser import parse

BACKEND = "x86"
_STAGE = "measuring"


def _optimizers(watchdog: Watchdog, text: str, seconds: float, levels: Sequence[str]) -> Iterator[Optimizer]:
    watchdog.compiling(_STAGE, seconds)
    return (optimizer for _, optimizer in driver.optimized(lower(parse(text)), BACKEND, levels))


def measure(watchdog: Watchdog, text: str, seconds: float, levels: Sequence[str]) -> Iterator[Left]:
    for optimizer in _optimizers(watchdog, text, seconds, levels):
        yield left_in(optimizer.module)


def counters(
    watchdog: Watchdog, text: str, seconds: float, levels: Sequence[str]
) -> Iterator[dict[str, int]]:
    for optimizer in _optimizers(watchdog, text, seconds, levels):
        yield {str(counter): count for counter, count in optimizer.counters.items() if count}


def machine_code(watchdog: Watchdog, text: str, seconds: float, level: str) -> Iterator[tuple[bytes, int]]:
    """Yields a digest of the final IR, and the number of machine instructions that are made from it."""
    module = _final(watchdog, text, seconds, level)
    digest = blake2b(print_module(module, lines=False).encode(), digest_size=8).digest()
    yield digest, instructions_in(driver.assembly(module, BACKEND, level))


def listing(watchdog: Watchdog, text: str, seconds: float, level: str, as_assembly: bool) -> Iterator[str]:
    module = _final(watchdog, text, seconds, level)
    yield driver.assembly(module, BACKEND, level) if as_assembly else print_module(module, lines=False)


def _final(watchdog: Watchdog, text: str, seconds: float, level: str) -> Module:
    return next(_optimizers(watchdog, text, seconds, [level])).module


def trace(watchdog: Watchdog, text: str, seconds: float, level: str) -> Iterator[list[tuple[str, Left]]]:
    """Yields what is left before the first pass, under an empty name, and after each pass of the level."""
    watchdog.compiling(_STAGE, 10 * seconds)
    optimizer = Optimizer(lower(parse(text)))
    steps = [("", left_in(optimizer.module))]
    for name in LEVELS[level]:
        done = len(optimizer.history)
        optimizer.run([name])
        ran = len(optimizer.history) > done
        steps.append((name, left_in(optimizer.module, with_retired=False) if ran else steps[-1][1]))
    yield steps
