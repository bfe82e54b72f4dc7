"""Holds the optimizer to the derived minimums of fresh programs, and counts the false alarms."""

import random
import sys
import time
from collections import Counter

import click

from fuzz.errors import SetupError
from fuzz.failure import Cell, Mismatch
from fuzz.faults.patching import patched_sources, plant
from fuzz.subject import Subject
from fuzz.targets.mica.minimums.check import check_minimums
from fuzz.targets.mica.minimums.derive import derive_minimums
from fuzz.targets.mica.minimums.required import MERGED
from mica.syntax.parser import parse

LEVELS = ("O1", "O2", "O3")


def unmet(subject: Subject) -> list[Mismatch]:
    """Returns what a campaign's judge would say of the minimums, without running a backend."""
    # Imported late, so that a fault can be planted first.
    from fuzz.targets.mica.leftovers.originals import Originals
    from mica.ir.lower import lower
    from mica.opt.pipeline import optimize_levels

    originals = Originals(module := lower(parse(subject.text)))
    inventories = {
        Cell("mica", "x86", level): originals.inventory(optimizer.module, optimizer.remarks)
        for level, optimizer in optimize_levels(module, LEVELS)
    }
    return check_minimums(subject, inventories).mismatches


def plant_behind_the_parser(fault: str) -> None:
    """The minimums are derived in this process, so its front end must stay sound."""
    try:
        modules = patched_sources([fault])
    except SetupError as error:
        raise click.BadParameter(str(error), param_hint="--fault") from None
    if modules.keys() & sys.modules.keys():
        raise click.BadParameter(f"{fault} is a fault of the front end, not of a pass", param_hint="--fault")
    plant([fault])


@click.command(help=__doc__)
@click.option(
    "--count", type=click.IntRange(1), default=3000, show_default=True, help="Programs to generate."
)
@click.option("--seed", type=click.IntRange(0), help="That of the first program. By default a fresh one.")
@click.option("--fault", help="Plant this fault, and stop at the first program that reveals it.")
def main(count: int, seed: int | None, fault: str | None) -> None:
    seed = random.getrandbits(32) if seed is None else seed
    if fault:
        plant_behind_the_parser(fault)
    # The generator imports the table of passes.
    from fuzz.generate.sample import generate

    programs: Counter[str] = Counter()
    changes: Counter[str] = Counter()
    alarms, seconds = 0, 0.0
    for index in range(count):
        sample = generate(seed + index)
        # A campaign runs the reference anyway, so that is kept out of the time.
        _ = sample.executions
        start = time.process_time()
        minimums = derive_minimums(sample)
        seconds += time.process_time() - start
        owed = Counter(each.rule for each in minimums.by_level[LEVELS[-1]])
        owed += Counter({MERGED: sum(merge.edges - 1 for merge in minimums.merges)})
        programs.update(owed.keys())
        changes += owed
        for alarm in unmet(sample)[:1]:
            click.echo(f"seed {seed + index}, {alarm.cell.level}: {alarm.message}")
            if fault:
                click.echo(f"{fault} is revealed by program {index + 1}")
                return
            alarms += 1
    if fault:
        raise click.ClickException(f"none of {count} programs from seed {seed} reveals {fault}")
    click.echo(f"{count} programs from seed {seed}; {1000 * seconds / count:.1f} ms each to derive")
    for name, number in programs.most_common():
        click.echo(f"{name:<22} {number / count:6.1%} of programs, {changes[name]} changes required at O3")
    if alarms:
        raise click.ClickException(f"{alarms} programs gave a false alarm")
    click.echo("no false alarm")


if __name__ == "__main__":
    main()
