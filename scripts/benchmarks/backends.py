"""The backends: how fast their code runs, how long they take, and how that grows with a routine's length."""

import gc
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import click

from fuzz.generate import generate
from mica import driver
from mica.ir.lower import lower
from mica.ir.model import Module
from mica.opt.pipeline import LEVELS
from mica.syntax.parser import parse
from mica.syntax.source import read_source

PROGRAMS = Path(__file__).parents[2] / "corpus" / "programs"
WORKLOADS = {
    "insertion-sort": "500 300",
    "quicksort": "2000 100",
    "sieve": "20000 200",
    "matrices": "5 5000",
    "queens": "10",
    "mandelbrot": "200 200",
}
STATEMENTS = (
    "v{0} := v{1} +% v{2} *% {n}",
    "if v{0} > v{1} then v{2} := v{2} xor {n}",
    "a[v{0} and 63] := v{1} - v{2}",
    "v{0} := a[v{1} and 63] div (v{2} or 1)",
    "for i := 1 to v{0} and 3 do v{1} := v{1} +% a[i]",
    "writeln(v{0})",
    "v{0} := twice(v{1})",
)
VARIABLES = 24
SHORT, LONG = 500, 5000


def cpu_seconds(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return time.process_time() - start


def optimized(text: str, level: str) -> Module:
    return next(driver.optimized(lower(parse(text)), "x86", [level]))[1].module


def long_routine(length: int) -> str:
    names = ", ".join(f"v{number}" for number in range(VARIABLES))
    body = ";\n".join(
        STATEMENTS[n % len(STATEMENTS)].format(*(n * step % 101 % VARIABLES for step in (5, 11, 17)), n=n)
        for n in range(length)
    )
    return f"""program Long; var a: array[0..63] of int64;
        function twice(x: int64): int64; begin result := x +% x end;
        procedure work; var {names}, i: int64; begin read({names}); {body} end;
        begin work end."""


def build_all(texts: list[str], backend: str, level: str) -> None:
    for text in texts:
        driver.build(optimized(text, level), backend, level)


def compile_megabytes(length: int, backend: str, level: str) -> float:
    """Needs a process of its own, since it reads the peak."""
    build_all([long_routine(10)], backend, level)
    before = resident_kilobytes("VmRSS")
    build_all([long_routine(length)], backend, level)
    return (resident_kilobytes("VmHWM") - before) / 1024


def resident_kilobytes(field: str) -> int:
    return int(Path("/proc/self/status").read_text().partition(f"{field}:")[2].split()[0])


def compile_seconds(backend: str, level: str) -> tuple[float, float]:
    """For a short and a long routine: the median of pairs, each timed in turn on as many statements."""
    copies = LONG // SHORT
    pairs = []
    for _ in range(5):
        gc.collect()
        short = cpu_seconds(partial(build_all, [long_routine(SHORT)] * copies, backend, level))
        gc.collect()
        pairs.append((short / copies, cpu_seconds(partial(build_all, [long_routine(LONG)], backend, level))))
    return sorted(pairs, key=lambda pair: pair[1] / pair[0])[len(pairs) // 2]


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
def code() -> None:
    """Run time of x86 code at O0 and at O2."""
    ratios = []
    for name, input_text in WORKLOADS.items():
        text = read_source(PROGRAMS / f"{name}.mica")
        slow, fast = (driver.build(optimized(text, level), "x86", level) for level in ("O0", "O2"))
        outcome = slow.run(input_text)
        if outcome != fast.run(input_text) or outcome.trap or outcome.limit:
            raise click.ClickException(f"{name} does not run correctly")
        # The two take turns, so that a busy spell on the machine slows both.
        tries = [[cpu_seconds(partial(build.run, input_text)) for build in (slow, fast)] for _ in range(25)]
        before, after = map(min, zip(*tries, strict=True))
        ratios.append(before / after)
        click.echo(
            f"{name:15} O0 {before * 1000:6.1f} ms   O2 {after * 1000:6.1f} ms   {ratios[-1]:.2f} times"
        )
    click.echo(f"geometric mean {geometric_mean(ratios):.2f} times")


@main.command()
@click.option("--count", type=click.IntRange(1), default=100, help="How many generated programs.")
def cells(count: int) -> None:
    """Time to build and load a generated program, by backend and level."""
    totals: defaultdict[str, float] = defaultdict(float)
    for seed in range(count + 1):
        for level, optimizer in driver.optimized(lower(parse(generate(seed).text)), "x86", list(LEVELS)):
            for backend in driver.BACKENDS:
                seconds = cpu_seconds(partial(driver.build, optimizer.module, backend, level))
                if seed > 0:  # The first program pays for loading the backends.
                    totals[f"{backend:5}{level}"] += seconds
    for cell, seconds in sorted(totals.items()):
        click.echo(f"{cell} {1000 * seconds / count:6.1f} ms")


@main.command()
@click.option("--backend", type=click.Choice(driver.BACKENDS), default="x86")
def growth(backend: str) -> None:
    """Compile time and memory for a routine of 5,000 statements, against one of 500."""
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as processes:
        for level in LEVELS:
            small, large = processes.map(
                partial(compile_megabytes, backend=backend, level=level), (SHORT, LONG)
            )
            short, long = compile_seconds(backend, level)
            click.echo(
                f"{level}  {short:.2f} s to {long:.2f} s ({long / short:.1f} times)   "
                f"{small:.1f} MB to {large:.1f} MB ({large / small:.1f} times)"
            )


if __name__ == "__main__":
    main()
