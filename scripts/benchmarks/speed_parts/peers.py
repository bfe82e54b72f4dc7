"""Programs and gcc counters per CPU second, beside Csmith's."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count, takewhile
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from fuzz.emit import emit_batch
from fuzz.errors import SetupError
from fuzz.generate import generate
from fuzz.targets.external.description import built_in_descriptions, read_description
from fuzz.targets.external.toolchain import Attempt, Toolchain
from scripts.benchmarks.speed_parts.clock import cpu_seconds, seeds_for

CSMITH_HEADERS = Path("/usr/include/csmith")
SMALL_CSMITH = ("--max-funcs", "5", "--max-block-depth", "3", "--max-block-size", "4")
RUN_LIMIT, TIMED_OUT = ("timeout", "0.3"), 124
"""Csmith's programs end in milliseconds, or go round a 32-bit counter. One of those would skew its rate."""
C_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
C_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|[\w.]+|<<=|>>=|<<|>>|\+\+|--|&&|\|\||->|[-+*/%&|^<>=!]=|\S')


@dataclass(frozen=True, slots=True)
class Rate:
    programs: int
    tokens: int
    seconds: float

    @property
    def per_second(self) -> float:
        return self.programs / self.seconds

    def __str__(self) -> str:
        return (
            f"{self.per_second:.2f} programs and {self.tokens / self.seconds:,.0f} tokens per CPU second"
            f" ({self.programs} programs in {self.seconds:.0f} s)"
        )


def require_csmith() -> None:
    if not shutil.which("csmith") or not (CSMITH_HEADERS / "csmith.h").is_file():
        raise SetupError(
            "this part runs Csmith, which is not installed; try: apt install csmith libcsmith-dev"
        )


def csmith(seed: int, options: Sequence[str] = ()) -> str:
    # It leaves a file in the working folder.
    with TemporaryDirectory() as scratch:
        command = ["csmith", "--seed", str(seed), *options]
        return subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=True).stdout


def toolchain(name: str, *, run: bool = True) -> Toolchain:
    """The compiler as a campaign calls it, with Csmith's headers in reach and a short limit on a run."""
    description = read_description(built_in_descriptions()[name])
    extra = (f"-I{CSMITH_HEADERS}", *(() if run else ("-c",)))
    return Toolchain(
        replace(
            description,
            compile=tuple(command + extra for command in description.compile),
            run=RUN_LIMIT + description.run if run else ("true",),
        )
    )


def built(chain: Toolchain, source: str, level: str, *, counting: bool = False) -> Attempt:
    attempt = chain.attempt(source, level, count=counting)
    if attempt.run is None:
        raise click.ClickException(f"{chain.description.name} -{level} fails: {attempt.build.errors[:500]}")
    return attempt


def csmith_rate(seeds: Iterable[int]) -> Rate:
    """A program that times out is dropped with its time, which favours Csmith."""
    cells = [
        (chain, level) for chain in map(toolchain, ("gcc", "clang")) for level in ("O0", "O1", "O2", "O3")
    ]
    rate, dropped = Rate(0, 0, 0), 0
    for seed in seeds:
        start, source = cpu_seconds(), csmith(seed, SMALL_CSMITH)
        runs = (built(chain, source, level).run for chain, level in cells)
        if any(run and run.status == TIMED_OUT for run in runs):
            dropped += 1
            continue
        spent, tokens = cpu_seconds() - start, len(C_TOKEN.findall(C_COMMENT.sub(" ", source)))
        rate = Rate(rate.programs + 1, rate.tokens + tokens, rate.seconds + spent)
    if not rate.programs:
        raise click.ClickException("none of Csmith's programs ended; give it more --time")
    click.echo(f"Csmith through gcc and clang: {rate}; {dropped} more timed out and are not counted")
    return rate


@contextmanager
def one_core() -> Iterator[None]:
    """A virtual core's speed can drift by a fifth within a minute. Sides that share one drift together."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def is_running(child: int) -> bool:
    """It is not waited for, which would add its CPU time to ours."""
    return os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None


def campaign(limit: str, seed: int, targets: Sequence[str], *, may_find: bool = False) -> None:
    """Csmith works for as long as the campaign does, whose start-up and report are counted.

    `may_find` allows for the bugs of real compilers. Shrinking is left out, as Csmith's side has none.
    """
    require_csmith()
    with TemporaryDirectory() as scratch, one_core():
        command = [sys.executable, "-m", "fuzz", "run", "--json", "--jobs=1", f"--seed={seed}"]
        command += [limit, f"--out={scratch}/out", f"--corpus={scratch}/corpus"]
        command += [f"--target={name}" for name in targets]
        if "mica" not in targets:
            # Csmith's programs are built at every level, and a screened program would not be.
            Path(scratch, "whole.toml").write_text("format = 1\nscreened = 0\n")
            command.append(f"--profile={scratch}/whole.toml")
        output, errors = Path(scratch, "output"), Path(scratch, "errors")
        with output.open("w") as out, errors.open("w") as err:
            process = subprocess.Popen(command, stdout=out, stderr=err)
        try:
            peer = csmith_rate(takewhile(lambda _: is_running(process.pid), count(seed)))
        except BaseException:
            process.terminate()
            raise
        start, status = cpu_seconds(), process.wait()
        spent = cpu_seconds() - start
        if status and not (may_find and status == 1):
            raise click.ClickException(f"the campaign with the seed {seed} failed:\n{errors.read_text()}")
        summary = json.loads(output.read_text())
    # Each of the two measures can miss a process that the other sees.
    spent = max(spent, summary["cpu_seconds"]) - summary["shrink_cpu_seconds"]
    ours = Rate(summary["programs"], summary["tokens"], spent)
    click.echo(f"mica-fuzz through {' and '.join(targets)}: {ours}; findings: {len(summary['findings'])}")
    click.echo(
        f"{ours.per_second / peer.per_second:.1f} times Csmith's programs,"
        f" and {ours.tokens / ours.seconds / (peer.tokens / peer.seconds):.2f} times its tokens;"
        f" ours average {summary['statements'] / ours.programs:.0f} statements, and their tokens are Mica's"
    )


def default(seconds: float, seed: int) -> None:
    """The default campaign. It tests Mica, so the two sides use different compilers."""
    campaign(f"--time={2 * seconds}s", seed, ["mica"])


def external(seconds: float, seed: int) -> None:
    """A campaign through the same compilers as Csmith: gcc and clang at O0 to O3."""
    # A program takes about a second. By the clock, a busy machine would measure little but the start-up.
    campaign(f"--count={ceil(seconds)}", seed, ["gcc", "clang"], may_find=True)


def counters(seconds: float, seed: int) -> None:
    """The counters of gcc that fire at O2 and O3, in equal CPU time for generating and compiling."""
    require_csmith()
    gcc = toolchain("gcc", run=False)
    batch, emitter = gcc.description.batch, gcc.description.emitter

    def ours(first: int) -> str:
        """Spelled as in a campaign. No flags are drawn, so that the two sides have the same."""
        samples = [generate(seed) for seed in range(first, first + batch)]
        for seed, sample in enumerate(samples, first):
            sample.source = replace(sample.source, spelling=emitter.draw_spelling(seed))
        return emit_batch(samples, emitter)

    def reach(name: str, source_of: Callable[[int], str], programs: int) -> Counter[str]:
        fired: Counter[str] = Counter()
        start, files = cpu_seconds(), 0
        for source in map(source_of, seeds_for(seconds, seed, programs)):
            totals = [built(gcc, source, level, counting=True).counters or {} for level in ("O2", "O3")]
            fired.update({name for total in totals for name, amount in total.items() if amount})
            files += 1
        spent = cpu_seconds() - start
        click.echo(
            f"{name}: {len(fired)} counters from {files * programs} programs in {files} files, {spent:.0f} s"
        )
        return fired

    sides = {
        "Csmith": reach("Csmith, default options", csmith, 1),
        "mica-fuzz": reach("mica-fuzz", ours, batch),
    }
    click.echo(f"{len(sides['mica-fuzz']) / len(sides['Csmith']):.2f} times Csmith's")
    for (name, fired), other in zip(sides.items(), reversed(sides.values()), strict=True):
        click.echo(f"Only {name} reaches {len(fired.keys() - other.keys())}, each in this many files:")
        for counter in sorted(fired.keys() - other.keys()):
            click.echo(f"{fired[counter]:5}  {counter}")
