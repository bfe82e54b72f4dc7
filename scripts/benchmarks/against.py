"""What `--against` costs, and whether changes that lose nothing give findings."""

import random
import tomllib
from collections import Counter
from functools import partial
from pathlib import Path

import click

from fuzz.campaign.tasks import JudgeBatch
from fuzz.campaign.workers.judging import judge_batch
from fuzz.checkout.build import ROOT
from fuzz.failure import Cell
from fuzz.faults.patching import source_of
from fuzz.generate import Sample, generate
from fuzz.generate.core.profile import Profile
from fuzz.generate.seeds import with_few
from fuzz.judge.judge import Judge
from fuzz.results.shard import Shard
from fuzz.targets.mica.leftovers.measures import gains, left_in, losses
from fuzz.targets.mica.leftovers.originals import Originals
from fuzz.targets.mica.minimums.check import check_minimums
from mica.syntax.parser import parse
from scripts.benchmarks.mutants_parts.probing import LEVELS, Compiler, Output, allow, with_sources

seed_option = click.option(
    "--seed", type=click.IntRange(0), default=lambda: random.getrandbits(32), help="By default a fresh one."
)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option(
    "--count", type=click.IntRange(1), default=100, show_default=True, help="Programs on each side."
)
@seed_option
def cost(count: int, seed: int) -> None:
    """The CPU time of a campaign's programs with --against and without. The two sides take turns."""
    seconds = [0.0, 0.0]
    with Judge() as plain, Judge(against=str(ROOT)) as comparing:
        for position in range(count):
            for side, judge in enumerate((plain, comparing)):
                start = judge.cpu_seconds
                judge_batch(JudgeBatch(Shard(seed), range(position, position + 1)), judge, Profile())
                seconds[side] += judge.cpu_seconds - start
    click.echo(f"seed {seed}: {seconds[0]:.1f} CPU seconds without, {seconds[1]:.1f} with")
    click.echo(f"--against costs {seconds[1] / seconds[0]:.2f} times as much")


@main.command()
@click.option("--count", type=click.IntRange(1), default=300, show_default=True, help="Programs to generate.")
@click.option("--only", default="", help="Try only the changes whose names have this text.")
@seed_option
def legitimate(count: int, only: str, seed: int) -> None:
    """Makes each change of legitimate.toml, and holds its code to today's and to the derived minimums."""
    changes = tomllib.loads(Path(__file__).with_name("legitimate.toml").read_text(encoding="utf-8"))
    real = Compiler(with_backend=False)
    samples = [generate(with_few(seed + index, Profile())) for index in range(count)]
    programs = [(each, dict(real.outputs(parse(each.text)))) for each in samples if each.executions]
    click.echo(f"{count} programs from seed {seed}\n{'lower counter':>14}{'gain':>6}{'finding':>9}  change")
    findings = 0
    for name, change in changes.items():
        if only in name:
            source = source_of(change["module"])
            for old, new in change["edits"]:
                if old not in source:
                    raise click.ClickException(f"'{name}' no longer applies to {change['module']}")
                source = source.replace(old, new)
            seen = with_sources({change["module"]: source}, partial(_judge, programs))
            if seen is None:
                raise click.ClickException(f"Mica crashes or hangs with '{name}'")
            click.echo(f"{seen['lower']:>14}{seen['gain']:>6}{seen['finding']:>9}  {name}")
            findings += seen["finding"]
    if findings:
        raise click.ClickException(f"{findings} findings")


def _judge(programs: list[tuple[Sample, dict[str, Output]]], changed: Compiler) -> Counter[str]:
    """Counts the programs with a lower counter, with a gain, and with a finding."""
    seen: Counter[str] = Counter()
    for sample, real in programs:
        allow(60)
        module = changed.lower(parse(sample.text))
        originals, inventories, marks, findings = Originals(module), {}, set(), []
        for level, optimizer in changed.optimize(module, LEVELS):
            inventories[Cell("mica", "x86", level)] = originals.inventory(optimizer.module, optimizer.remarks)
            left, old = left_in(optimizer.module), real[level]
            findings += [f"{level}: more {name}" for name in losses(left, old.left)[:1]]
            marks |= {"gain"} if gains(left, old.left) else set()
            marks |= {"lower" for name, count in optimizer.counters.items() if count < old.counters[name]}
        findings += [
            f"{each.cell.level}: {each.message}" for each in check_minimums(sample, inventories).mismatches
        ]
        if findings:
            marks.add("finding")
            click.echo(f"  seed {sample.source.seed}, {'; '.join(findings)}")
        seen.update(marks)
    return seen


if __name__ == "__main__":
    main()
