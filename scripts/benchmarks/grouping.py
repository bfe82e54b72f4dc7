"""How well a campaign tells bugs apart: whether one hides under another, and how often one is repeated."""

import random

import click

from scripts.benchmarks.grouping_parts.nights import measure_nights
from scripts.benchmarks.grouping_parts.pairs import measure_pairs
from scripts.benchmarks.grouping_parts.triples import measure_triples

seed_option = click.option(
    "--seed", type=click.IntRange(0), default=lambda: random.getrandbits(32), help="By default a fresh one."
)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@seed_option
@click.option("--pairs", "count", type=click.IntRange(2), default=50, show_default=True)
@click.option("--programs", type=click.IntRange(1), default=3, show_default=True, help="For each fault.")
def pairs(seed: int, count: int, programs: int) -> None:
    """Marks one planted fault as known, and counts the failures of another that are then taken for it.

    Half of the pairs lie in one pass. For each fault the generator finds a few failing programs. Those of the
    first fault are shrunk and marked, as is its case in corpus/planted. Then both faults are planted, and
    each program of the second is examined as a campaign would examine it.
    """
    click.echo(f"--seed {seed}")
    measure_pairs(seed, count, programs)


@main.command()
@seed_option
@click.option("--triples", "count", type=click.IntRange(1), default=12, show_default=True)
@click.option("--programs", type=click.IntRange(1), default=30, show_default=True, help="For each triple.")
def triples(seed: int, count: int, programs: int) -> None:
    """Counts the findings for each bug, in ordinary campaigns with three planted faults."""
    click.echo(f"--seed {seed}")
    measure_triples(seed, count, programs)


@main.command()
@seed_option
@click.option("--nights", "count", type=click.IntRange(2), default=3, show_default=True)
@click.option("--programs", type=click.IntRange(1), default=300, show_default=True, help="For each night.")
def nights(seed: int, count: int, programs: int) -> None:
    """Counts the old bugs that return as new, on Free Pascal, when every finding is marked each morning.

    The campaigns run without the target's [[bug]] tables. Those tables then tell which bug a finding is.
    """
    click.echo(f"--seed {seed}")
    measure_nights(seed, count, programs)


if __name__ == "__main__":
    main()
