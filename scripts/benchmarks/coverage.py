"""The branches of Mica's optimizer, analyses and backends that generated programs reach, and those missed."""

import json
import random
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from coverage import Coverage

import mica

PACKAGE = Path(mica.__file__).parent
PARTS = ("opt", "analysis", "graph", "backend/x86", "backend/llvm")
MEASURED = sorted({part.partition("/")[0] for part in PARTS})
SELF_CHECKED = 8
"""As in a campaign, one program in this many gets the slow self-checks."""


@dataclass(frozen=True, slots=True)
class File:
    name: str
    branches: int
    lines: int
    missed_branches: list[tuple[int, int]]
    """From a line to a line. A negative destination leaves the function."""
    missed_lines: list[int]

    @staticmethod
    def of(path: str, entry: dict[str, Any]) -> "File":
        name, summary = Path(path).resolve().relative_to(PACKAGE.resolve()), entry["summary"]
        missed = [(source, destination) for source, destination in entry["missing_branches"]]
        return File(
            str(name), summary["num_branches"], summary["num_statements"], missed, entry["missing_lines"]
        )


def compile_everywhere(text: str, passes: tuple[str, ...], self_checks: bool) -> None:
    """The builds of a campaign's matrix. The machine code is not run: that is the runtime's work."""
    from mica import driver
    from mica.ir.clone import clone
    from mica.ir.lower import lower
    from mica.opt.pipeline import LEVELS, Optimizer
    from mica.syntax.parser import parse

    module, first = lower(parse(text)), driver.BACKENDS[0]
    for level, optimizer in driver.optimized(module, first, list(LEVELS), verify_each=self_checks):
        _ = optimizer.counters
        for backend in driver.BACKENDS:
            driver.build(optimizer.module, backend, level, check_allocation=self_checks)
    if passes:
        optimizer = Optimizer(clone(module), verify_each=self_checks)
        optimizer.run(passes)
        driver.build(optimizer.module, first, "O0", check_allocation=self_checks)


def measure(seeds: range, profile_name: str | None) -> list[File]:
    tracer = Coverage(
        data_file=None, config_file=False, branch=True, source=[str(PACKAGE / part) for part in MEASURED]
    )
    # No line is exempt, not even by coverage.py's own defaults.
    tracer.clear_exclude()
    tracer.clear_exclude("partial")
    # The compiler is imported while it is traced, or its definitions would be listed as missed.
    with tracer.collect():
        from fuzz.errors import SetupError
        from fuzz.generate import generate
        from fuzz.generate.profile_file import load_profile

    try:
        profile = load_profile(profile_name)
    except SetupError as error:
        raise click.BadParameter(str(error), param_hint="--profile") from None
    with click.progressbar(seeds, file=sys.stderr) as progress:
        for seed in progress:
            source = generate(seed, profile).source
            try:
                with tracer.collect():
                    compile_everywhere(source.text, source.passes, seed % SELF_CHECKED == 0)
            except Exception as error:
                raise click.ClickException(f"the compiler fails on the seed {seed}: {error!r}") from error
    with TemporaryDirectory() as scratch:
        report = Path(scratch, "coverage.json")
        tracer.json_report(outfile=str(report))
        return [File.of(*item) for item in json.loads(report.read_text())["files"].items()]


def list_misses(file: File) -> None:
    text = (PACKAGE / file.name).read_text(encoding="utf-8").splitlines()
    destinations = defaultdict(list)
    for source, destination in file.missed_branches:
        destinations[source].append(str(destination) if destination > 0 else "exit")
    explained = {destination for _, destination in file.missed_branches}
    for line in sorted({*destinations, *(set(file.missed_lines) - explained)}):
        what = "never run" if line in file.missed_lines else f"never to {' or '.join(destinations[line])}"
        click.echo(f"mica/{file.name}:{line}: {what}: {text[line - 1].strip()}")


def summarize(title: str, files: list[File]) -> None:
    branches, lines = sum(file.branches for file in files), sum(file.lines for file in files)
    taken = branches - sum(len(file.missed_branches) for file in files)
    run = lines - sum(len(file.missed_lines) for file in files)
    click.echo(
        f"{title:<13}{taken:5} of {branches:4} branches, {taken / branches:6.1%}; {run / lines:6.1%} of lines"
    )


@click.command(help=__doc__)
@click.option(
    "--count", type=click.IntRange(1), default=2000, show_default=True, help="Programs to generate."
)
@click.option("--seed", type=click.IntRange(0), help="That of the first program. By default a fresh one.")
@click.option("--profile", help="A profile's name or file. By default that of a campaign.")
def main(count: int, seed: int | None, profile: str | None) -> None:
    seed = random.getrandbits(32) if seed is None else seed
    files = measure(range(seed, seed + count), profile)
    for file in files:
        list_misses(file)
    click.echo(f"\n{count:,} programs from seed {seed}, in {time.process_time():.0f} CPU seconds")
    for part in PARTS:
        summarize(part, [file for file in files if file.name.startswith(part)])
    summarize("all", files)


if __name__ == "__main__":
    main()
