"""How well a campaign gives one report for each bug, with random triples of planted faults.

Each triple gets an ordinary campaign, whose triage does not know which faults are planted. Afterwards each
failure is tried with each fault alone, and belongs to the faults that give it.

  reported  The main case of some finding fails with this fault alone.
  hidden    The campaign saw a failure of this fault, and counted it under the finding of another.
  masked    A program fails with this fault alone, but another fault spoiled it first, so triage saw nothing.

A finding that needs two faults at once counts as a finding, and as no bug.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, redirect_stderr
from io import StringIO
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from fuzz.campaign.plan import Bounds
from fuzz.campaign.run import Request, run_campaign
from fuzz.cli.options import FOLDER
from fuzz.errors import SetupError
from fuzz.failure import Signature
from fuzz.faults.catalog import all_faults
from fuzz.faults.patching import patched_sources
from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.generate.sample import screened_samples
from fuzz.generate.seeds import with_few_nests
from fuzz.judge.judge import Judge
from fuzz.results.finding import Finding
from fuzz.results.overview import Overview
from fuzz.results.shard import program_seed
from fuzz.subject import Subject
from fuzz.text.quantities import ratio
from scripts.benchmarks.speed_parts.clock import cpu_seconds


def triples(seed: int) -> Iterator[tuple[str, ...]]:
    """No fault comes twice before all have come once. Faults whose patches collide are passed over."""
    chooser = random.Random(seed)
    names = sorted(fault.name for fault in all_faults())
    while True:
        chooser.shuffle(names)
        for triple in zip(names[::3], names[1::3], names[2::3], strict=False):
            try:
                patched_sources(triple)
            except SetupError:
                continue
            yield triple


def families(judge: Judge, subject: Subject) -> set[Signature]:
    return {failure.signature.family for failure in judge.check(subject)}


def suspects(overview: Overview) -> Iterator[Subject]:
    """The programs that `--keep` did not save, those screened with the others, and all damaged texts."""
    for position in range(overview.tally.programs):
        seed = program_seed(overview.shards[0], position)
        sample = generate(with_few_nests(seed, Profile()), Profile())
        if (overview.folder / "kept" / f"{sample.source.seed}.mica").exists():
            yield from screened_samples(seed, Profile())
        else:
            yield sample
        yield from map(Subject.of_any_text, sample.damaged)


def fate_of_unreported(alone: Judge, together: Judge, subjects: Sequence[Subject]) -> str:
    fate = "not met"
    for subject in subjects:
        if own := families(alone, subject):
            if own & families(together, subject):
                return "hidden"
            fate = "masked"
    return fate


def faults_behind(finding: Finding, judges: dict[str, Judge]) -> list[str]:
    """The faults that alone make the finding's case fail in the same way, or else in any way."""
    subject = Subject.of_any_text(finding.evidence.case.source())
    failures = {fault: families(judge, subject) for fault, judge in judges.items()}
    exact = [fault for fault, found in failures.items() if finding.signature.family in found]
    return exact or [fault for fault, found in failures.items() if found]


def measure(overview: Overview) -> tuple[Counter[str], list[str]]:
    """Returns the counts for one campaign, and a line about each fault."""
    faults, findings = overview.identity.faults, overview.findings
    counts, lines = Counter(findings=len(findings)), []
    subjects: list[Subject] = []
    with ExitStack() as opened:
        together = opened.enter_context(Judge(faults=faults))
        alone = {fault: opened.enter_context(Judge(faults=[fault])) for fault in faults}
        truth = {finding.name: faults_behind(finding, alone) for finding in findings}
        for fault in faults:
            if own := [finding for finding in findings if fault in truth[finding.name]]:
                fate = "reported"
            else:
                subjects = subjects or list(suspects(overview))
                fate = fate_of_unreported(alone[fault], together, subjects)
            counts[fate] += 1
            lines.append(f"  {fault:34}{fate:10}{'; '.join(each.title for each in own)}")
    for one, other in combinations(findings, 2):
        same = not set(truth[one.name]).isdisjoint(truth[other.name])
        marked = other.name in one.likely_same_as
        counts.update(duplicates=same, marked=marked, rightly_marked=same and marked)
    return counts, lines


@click.command(help=__doc__)
@click.option(
    "--seed", type=click.IntRange(0), help="Fixes the triples and the programs. By default a fresh one."
)
@click.option("--triples", "most", type=click.IntRange(1), default=29, show_default=True, help="At most.")
@click.option("--count", type=click.IntRange(1), default=50, show_default=True, help="Programs for a triple.")
@click.option("--limit", default=290.0, show_default=True, help="CPU seconds after which no triple starts.")
@click.option("--out", type=FOLDER, help="Keep the campaigns in this new folder.")
def main(seed: int | None, most: int, count: int, limit: float, out: Path | None) -> None:
    seed = random.getrandbits(32) if seed is None else seed
    click.echo(f"--seed {seed}; {count} programs for each triple")
    total: Counter[str] = Counter()
    with TemporaryDirectory() as scratch:
        for number, triple in zip(range(most), triples(seed), strict=False):
            if cpu_seconds() >= limit:
                break
            folder = (out or Path(scratch)) / f"triple-{number + 1}"
            request = Request(
                Profile(),
                Bounds(count=count),
                seed + number,
                faults=triple,
                out=folder,
                keep=True,
                shrink_seconds=15,
            )
            with redirect_stderr(StringIO()):
                overview = run_campaign(request)
            counts, lines = measure(overview)
            total.update(counts, triples=1)
            click.echo("\n".join([f"triple {number + 1}: {counts['findings']} findings", *lines]))
    reported, hidden = total["reported"], total["hidden"]
    click.echo(
        f"\n{total['triples']} triples in {cpu_seconds():.0f} CPU seconds\n"
        f"{total['findings']} findings for {reported} reported bugs:"
        f" {ratio(total['findings'], reported):.2f} each\n"
        f"{hidden} of {reported + hidden} bugs hidden: {ratio(hidden, reported + hidden):.1%};"
        f" {total['masked']} more masked\n"
        f"{total['duplicates']} pairs of findings are one bug; {total['marked']} pairs are marked as likely"
        f" duplicates, {total['rightly_marked']} of them rightly"
    )


if __name__ == "__main__":
    main()
