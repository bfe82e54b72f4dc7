"""Where a program's time goes, and how that grows with its size."""

import gc
import resource
import signal
import time
import tracemalloc
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import count, takewhile
from statistics import mean
from traceback import walk_stack
from types import FrameType

import click

from fuzz.campaign.tasks import JudgeBatch
from fuzz.campaign.workers.judging import judge_batch
from fuzz.failure import Cell
from fuzz.generate.core.profile import Profile
from fuzz.generate.profile_file import load_profile
from fuzz.judge.judge import Judge
from fuzz.processes.sandbox.watchdog import Watchdog
from fuzz.results.shard import Shard
from fuzz.results.tally import Tally
from fuzz.targets.base import CellResult
from fuzz.targets.mica import jobs
from fuzz.targets.mica.target import MicaTarget
from mica.collector import collector_paused
from scripts.benchmarks.speed_parts.clock import cpu_seconds, seeds_for

STAGES = {
    "LLVM itself": "llvmlite/",
    "LLVM backend: text and linking": "mica/backend/llvm/",
    "x86 backend": "mica/backend/",
    "claims": "fuzz/targets/mica/claims/",
    "running machine code": "mica/runtime/",
    "verifier": "mica/ir/verify.py",
    "optimizer, once for each backend": "mica/opt/",
    "copying IR": "mica/ir/clone.py",
    "lowering": "mica/ir/lower/",
    "parser": "mica/syntax/parser.py",
    "generator": "fuzz/generate/",
    "reference": "mica/reference/",
    "derived minimums": "fuzz/targets/mica/minimums/",
    "judge, tally and freeing memory": "",
}
"""A moment belongs to the first stage that has a file on the stack."""
SMALL, LARGE = 50, 500


class Unwatched(Watchdog):
    def _enter(self, stage: str, interrupt_after: float, kill_after: float) -> None:
        """No time limits: the profiler needs the timer."""


class InProcess(MicaTarget):
    """Mica without its sandbox, so that one profile covers all that is done for a program."""

    def _run(self, order: jobs.Request, cells: Sequence[Cell]) -> list[CellResult]:
        with collector_paused():
            return list(jobs.run_cells(Unwatched(), order, cells))


def worker(seed: int, size: int | None = None) -> Callable[[int], int]:
    """A campaign's job for one program, by its position. It returns the number of statements."""
    judge, profile = Judge([InProcess()]), load_profile(None).sized(size)

    def work(position: int) -> int:
        batch = judge_batch(
            JudgeBatch(Shard(seed, 1, 1), range(position, position + 1), False), judge, profile
        )
        if batch.hits:
            raise click.ClickException(f"the program of the seed {batch.hits[0].seed} fails")
        return batch.tally.statements

    # The first program pays for loading the backends.
    work(0)
    gc.freeze()
    return work


def stages(seconds: float, seed: int) -> None:
    """Where a program's time goes, by sampling a worker's job done in one process."""
    work, spent, last = worker(seed), dict.fromkeys(STAGES, 0.0), time.thread_time()

    @cache
    def rank(path: str) -> int:
        return next(index for index, part in enumerate(STAGES.values()) if f"/{part}" in f"/{path}")

    def sample(_: int, frame: FrameType | None) -> None:
        # A signal waits for a call into LLVM to return, so each sample weighs the time since the last.
        nonlocal last
        elapsed = time.thread_time() - last
        spent[list(STAGES)[min(rank(each.f_code.co_filename) for each, _ in walk_stack(frame))]] += elapsed
        last = time.thread_time()

    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, 0.001, 0.001)
    try:
        programs = len([work(position) for position in seeds_for(seconds, 1)])
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    total = sum(spent.values())
    for stage, part in sorted(spent.items(), key=lambda item: -item[1]):
        click.echo(f"{stage:<34}{1000 * part / programs:6.1f} ms {part / total:6.1%}")
    click.echo(
        f"{1000 * total / programs:.1f} ms a program over {programs} programs, without the sandbox and the"
        f" coordinator: {total / spent['LLVM itself']:.1f} times LLVM's own share"
    )


def kernels(seconds: float, seed: int) -> None:
    """Kernels per CPU second through all eight cells, with the sandbox and without screening."""
    profile, tally = Profile(always=("kernels",), screened=0), Tally()
    with Judge() as judge:
        start = judge.cpu_seconds
        for position in takewhile(lambda _: judge.cpu_seconds - start < seconds, count()):
            tally.add(
                judge_batch(JudgeBatch(Shard(seed), range(position, position + 1)), judge, profile).tally
            )
        spent = judge.cpu_seconds - start
    if tally.failing:
        raise click.ClickException(f"{tally.failing} programs fail")
    click.echo(f"{tally.kernels / spent:.0f} kernels per CPU second ({tally.kernels} in {spent:.0f} s)")


def cost(seconds: float, seed: int, size: int) -> dict[str, float]:
    """Needs a process of its own, since it reads the peak."""
    work, start = worker(seed, size), cpu_seconds()
    statements = [work(position) for position in seeds_for(seconds * 2 / 3, 1)]
    costs = {"statements": mean(statements), "ms": 1000 * (cpu_seconds() - start) / len(statements)}
    costs["MB resident at the peak"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    peaks = []
    for position in seeds_for(seconds / 3, 1):
        tracemalloc.start()
        work(position)
        peaks.append(tracemalloc.get_traced_memory()[1] / 2**20)
        tracemalloc.stop()
    return costs | {"MB of Python objects for one program": mean(peaks)}


def growth(seconds: float, seed: int) -> None:
    """Time and memory for a program of --size 500, against one of 50."""
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as processes:
        small, large = processes.map(cost, (seconds / 4, seconds * 3 / 4), (seed, seed), (SMALL, LARGE))
    for unit, amount in small.items():
        click.echo(f"{amount:7.1f} to {large[unit]:7.1f} {unit} ({large[unit] / amount:.1f} times)")
