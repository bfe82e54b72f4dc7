"""Different bugs that we, an older checkout, Csmith and YARPGen find in one compiler in equal CPU time."""

import random
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from fuzz.cli.options import DURATION
from fuzz.errors import SetupError
from scripts.benchmarks.race_parts.campaigns import run_campaigns
from scripts.benchmarks.race_parts.causes import examine
from scripts.benchmarks.race_parts.compiler import Compiler
from scripts.benchmarks.race_parts.peers import csmith_peer, run_peer, yarpgen_peer
from scripts.benchmarks.race_parts.records import Record
from scripts.benchmarks.race_parts.table import table
from scripts.benchmarks.speed_parts.peers import require_csmith

SIDES = ("ours", "old", "csmith", "yarpgen")


def runner(
    side: str, compiler: Compiler, old: Path | None, yarpgen: Path | None
) -> Callable[[Record, float, int], None]:
    """Raises `SetupError` if the side lacks something."""
    match side:
        case "ours":
            return partial(run_campaigns, Path(sys.executable), compiler)
        case "old":
            if not old or not (python := old.absolute() / ".venv/bin/python").exists():
                raise SetupError("the side 'old' needs --old, a checkout in which scripts/setup has run")
            return partial(run_campaigns, python, compiler)
        case "csmith":
            require_csmith()
            return partial(run_peer, csmith_peer(), compiler)
    if not yarpgen:
        raise SetupError("the side 'yarpgen' needs --yarpgen, its binary")
    return partial(run_peer, yarpgen_peer(yarpgen, compiler), compiler)


@click.command(help=f"{__doc__} The same command goes on with a race that was stopped. See docs/race.md.")
@click.option(
    "--target", metavar="gcc|clang[=BINARY]", help="The compiler. Without it, only print the table."
)
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="The race's folder."
)
@click.option(
    "--side",
    "sides",
    type=click.Choice(SIDES),
    multiple=True,
    help="Run only this side. May be repeated.  [default: ours, csmith, and those that are named below]",
)
@click.option(
    "--old", type=click.Path(exists=True, file_okay=False, path_type=Path), help="An older checkout."
)
@click.option(
    "--yarpgen",
    type=click.Path(exists=True, dir_okay=False, executable=True, path_type=Path),
    help="YARPGen's binary.",
)
@click.option(
    "--time", "seconds", type=DURATION, default="15m", show_default=True, help="CPU time for a side."
)
@click.option(
    "--examine-time",
    type=DURATION,
    default="10m",
    show_default=True,
    help="CPU time after which no more of a side's failures are examined.",
)
@click.option("--seed", type=click.IntRange(0, 2**30), help="By default a fresh one.")
def main(
    target: str | None,
    out: Path,
    sides: tuple[str, ...],
    old: Path | None,
    yarpgen: Path | None,
    seconds: float,
    examine_time: float,
    seed: int | None,
) -> None:
    if not target and (sides or not Record.all_in(out)):
        raise click.UsageError("name the compiler with --target")
    if target:
        seed = random.getrandbits(30) if seed is None else seed
        sides = sides or tuple(each for each in SIDES if {"old": old, "yarpgen": yarpgen}.get(each, True))
        try:
            compiler = Compiler(target)
            if others := {each.progress.compiler for each in Record.all_in(out).values()} - {
                compiler.version
            }:
                raise SetupError(f"{out} holds a race on another compiler, {others.pop()}")
            for side, run in {each: runner(each, compiler, old, yarpgen) for each in sides}.items():
                click.echo(f"{side}: testing with the seed {seed}", err=True)
                run(record := Record(out / side, compiler.version), seconds, seed)
                click.echo(f"{side}: examining {len(record.suspects())} failures", err=True)
                examine(record, compiler, examine_time)
        except SetupError as error:
            raise click.ClickException(str(error)) from None
    click.echo("\n".join(table(Record.all_in(out))))


if __name__ == "__main__":
    main()
