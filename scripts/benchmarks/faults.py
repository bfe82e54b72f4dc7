"""How soon a campaign finds each planted fault, and how small the case then gets.

The faults are planted together, and each is taken out as it is found. With --alone each has a campaign of its
own, which costs far more and is what a user would see. A campaign has the project's corpus, without the cases
of corpus/planted that catch its faults. The CPU seconds include its start and its check of the corpus, but
not the work of telling which fault a failure needs. A failure about counters finds only a fault that just
loses an optimization. A row has the median over the seeds, and the worst; a miss is worse than any find.
"""

import gc
import math
import random
import shutil
import time
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click

from fuzz.campaign.plan import DEFAULT_SHRINK_SECONDS
from fuzz.corpus.case import Case
from fuzz.corpus.check import Status, check_case
from fuzz.corpus.files import SUFFIX, find_cases, write_case
from fuzz.corpus.record import record_case
from fuzz.errors import SetupError
from fuzz.faults.catalog import Fault, all_faults, find_fault
from fuzz.faults.patching import patched_sources
from fuzz.generate.core.profile import Profile
from fuzz.guide import explored
from fuzz.guide.parents import corpus_parents
from fuzz.judge.judge import Judge
from fuzz.shrink.failures import shrink_failure
from fuzz.subject import Subject
from scripts.benchmarks.faults_parts.blame import Blamer, counts_for
from scripts.benchmarks.faults_parts.groups import groups_of
from scripts.benchmarks.faults_parts.search import Find, Search

CORPUS = Path(__file__).parents[2] / "corpus"
MISS = math.inf
SETS = ("broad", "narrow", "blind")
MEANS = {
    "authors": (),
    "corpus": (),
    "explored": (),
    "variations": (),
    "claims": (),
    "screening": (),
    "kernels": (),
    "grammar": (),
    "expressions": (
        "two_operators",
        "one_operator",
        "larger_expression",
        "mixed_widths",
        "selection_of_values",
        "tested_value",
        "paired_operands",
        "operands_in_memory",
        "constant_expression",
    ),
    "flow": (
        "free_loop",
        "loop_in_callee",
        "branching_values",
        "memory_cells",
        "access_sequence",
        "accesses_in_loops",
        "flow_graph",
        "call_graph",
        "case_table",
        "nested_statements",
        "tested_index",
        "array_recurrence",
        "many_values",
    ),
    "idioms": ("idiom", "changed_idiom"),
}
"""What `--without` can switch off, each with its productions of kernels."""
HEADINGS = ("found", "find s", "worst", "shrink s", "worst", "tokens", "worst")


@dataclass(frozen=True, slots=True)
class Options:
    first_seed: int
    seeds: int
    limit: float
    shrink: bool
    cases: Path | None
    without: tuple[str, ...]
    loading_seconds: float


@dataclass(slots=True)
class Measurement:
    """The figures of one fault. The search has an entry for each seed, and shrinking for each find."""

    fault: Fault
    find_seconds: list[float] = field(default_factory=list)
    shrink_seconds: list[float] = field(default_factory=list)
    tokens: list[float] = field(default_factory=list)
    found_by: list[str] = field(default_factory=list)


def profile_without(means: Sequence[str]) -> Profile:
    """What is left takes over the time, as it would in a campaign."""
    return Profile(
        always=("kernels",) if "grammar" in means else (),
        never=("kernels",) if "kernels" in means else (),
        weights=tuple((name, 0) for each in means for name in MEANS[each]),
        screened=0 if "screening" in means else Profile().screened,
        variations=0 if "variations" in means else Profile().variations,
    )


def measure(group: Sequence[Fault], options: Options) -> tuple[list[Measurement], Counter[str]]:
    """Returns the notes of the searches too. A process measures one group at a time, as it has one clock."""
    gc.set_threshold(30_000)  # As in a campaign's workers.
    profile, claims = profile_without(options.without), "claims" not in options.without
    # Each group has seeds of its own, or the same few programs would decide every row.
    first = options.first_seed + zlib.crc32(group[0].name.encode())
    searches = [
        Search(group, seed, options.limit, profile, claims, options.loading_seconds)
        for seed in range(first, first + options.seeds)
    ]
    notes: Counter[str] = Counter()
    with TemporaryDirectory() as scratch, closing(Blamer()) as blamer:
        corpus = Path(scratch, "corpus")
        if "corpus" not in options.without:
            copy_corpus(corpus, group, "authors" not in options.without)
        if "explored" in options.without:
            (corpus / explored.FILE_NAME).unlink(missing_ok=True)
        for search in searches:
            search.run(corpus, blamer)
            notes.update(search.notes)
        results = []
        for fault in group:
            finds = [search.finds[fault] for search in searches if fault in search.finds]
            seconds = [find.seconds for find in finds] + [MISS] * (len(searches) - len(finds))
            results.append(result := Measurement(fault, seconds, found_by=[find.found_by for find in finds]))
            shrunk = [shrink(find, blamer.judge(fault), result) for find in finds if options.shrink]
            if options.cases and shrunk and not keep_smallest(fault, shrunk, options.cases, blamer):
                notes[f"no case was written for {fault.name}: none needs the fault to fail"] += 1
    return results, notes


def copy_corpus(folder: Path, group: Sequence[Fault], with_authors: bool) -> None:
    shutil.copytree(CORPUS, folder)
    for fault in group:
        for own in ("planted",) if with_authors else ("planted", "authors"):
            (folder / own / f"{fault.name}{SUFFIX}").unlink(missing_ok=True)
    # A fault's test is as new to the campaign as its code is.
    tests = corpus_parents((folder / "authors" / f"{fault.name}{SUFFIX}" for fault in group), {})
    explored.write_explored(folder, explored.read_explored(folder) - {each.number for each in tests})
    with Judge(faults=[fault.name for fault in group]) as judge:
        for path in find_cases([folder / "planted"]):
            if any(counts_for(group[0], each.signature) for each in check_case(path, judge).failures):
                path.unlink()


def shrink(find: Find, judge: Judge, result: Measurement) -> Subject:
    start = judge.cpu_seconds
    whole = Subject.of_any_text(find.source)
    subject = shrink_failure(whole, find.failure, [judge], time_limit=DEFAULT_SHRINK_SECONDS).subject
    result.shrink_seconds.append(judge.cpu_seconds - start)
    result.tokens.append(subject.source.tokens)
    return subject


def keep_smallest(fault: Fault, shrunk: Sequence[Subject], folder: Path, blamer: Blamer) -> bool:
    """Writes the smallest case that passes without the fault and fails with it, if there is one."""
    with TemporaryDirectory() as scratch:
        draft = Path(scratch, fault.name + SUFFIX)
        for subject in sorted(shrunk, key=lambda subject: subject.source.tokens):
            write_case(draft, Case.of(subject, faults=(fault.name,)))
            recorded = record_case(draft, blamer.judge(None))
            is_right = recorded.status is Status.PASSED
            if recorded.case and is_right and check_case(draft, blamer.judge(fault)).failures:
                folder.mkdir(parents=True, exist_ok=True)
                write_case(folder / draft.name, recorded.case)
                return True
    return False


def figures(results: Sequence[Measurement]) -> list[str]:
    """A cell for each heading. Over several faults, a median is that of their own medians."""
    searches = [seconds for result in results for seconds in result.find_seconds]
    cells = [f"{len(searches) - searches.count(MISS)}/{len(searches)}"]
    for column, digits in (("find_seconds", 1), ("shrink_seconds", 1), ("tokens", 0)):
        samples = [values for result in results if (values := getattr(result, column))]
        if samples:
            pair = median(map(median, samples)), max(map(max, samples))
            cells += ["miss" if value == MISS else f"{value:,.{digits}f}" for value in pair]
        else:
            cells += ["-", "-"]
    return cells


def set_of(fault: Fault) -> str:
    return "blind" if fault.held_out else "narrow" if fault.narrow else "broad"


def by_set(results: Sequence[Measurement]) -> dict[str, list[Measurement]]:
    members = {name: [result for result in results if set_of(result.fault) == name] for name in SETS}
    return {f"{title} ({len(group)})": group for title, group in members.items() if group}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, metavar="[FAULT]...")
@click.option("--set", "sets", multiple=True, type=click.Choice(SETS), help="Only the faults of this set.")
@click.option("--alone", is_flag=True, help="Plant one fault at a time.")
@click.option("--seeds", type=click.IntRange(1), default=3, show_default=True, help="Searches for a fault.")
@click.option("--seed", type=click.IntRange(0), help="Fixes the seeds. By default a fresh one.")
@click.option("--limit", default=60.0, show_default=True, help="CPU seconds until a search gives up.")
@click.option(
    "--without",
    multiple=True,
    type=click.Choice(list(MEANS)),
    help="Switch off a means. `authors` leaves out the planted faults' tests in corpus/authors."
    " Without `explored`, a campaign cannot tell that a fault's code is new.",
)
@click.option("--shrink", "shrinks", is_flag=True, help="Shrink each find too.")
@click.option(
    "--cases",
    type=click.Path(file_okay=False, path_type=Path),
    help="Shrink, and write each fault's smallest case to this folder, as FAULT.mica.",
)
@click.option("--jobs", type=click.IntRange(1), default=1, show_default=True, help="Campaigns at a time.")
def main(
    names: tuple[str, ...],
    sets: tuple[str, ...],
    alone: bool,
    seeds: int,
    seed: int | None,
    limit: float,
    without: tuple[str, ...],
    shrinks: bool,
    cases: Path | None,
    jobs: int,
) -> None:
    seed = random.getrandbits(32) if seed is None else seed
    options = Options(seed, seeds, limit, shrinks or bool(cases), cases, without, time.process_time())
    try:
        faults = [find_fault(name) for name in dict.fromkeys(names)] or all_faults()
        faults = [fault for fault in faults if not sets or set_of(fault) in sets]
        if not faults:
            raise SetupError("none of those faults is in that set")
        for fault in faults:
            patched_sources([fault.name])
    except SetupError as error:
        raise click.ClickException(str(error)) from None
    groups = [[fault] for fault in faults] if alone else groups_of(faults)
    width = max(24, *(len(fault.name) for fault in faults))

    def show(title: str, cells: Iterable[str]) -> None:
        click.echo(title.ljust(width) + "".join(cell.rjust(10) for cell in cells))

    click.echo(f"--seed {seed}; groups of faults: {len(groups)}; a search gives up at {limit:g} CPU seconds")
    show("fault", HEADINGS)
    results = []
    processes = ProcessPoolExecutor(jobs)
    try:
        for measured, notes in processes.map(partial(measure, options=options), groups):
            results += measured
            for result in measured:
                show(result.fault.name, [*figures([result]), "  " + " ".join(result.found_by)])
            for note, times in notes.items():
                click.echo(f"    {note}" + (f" ({times} times)" if times > 1 else ""))
    finally:
        processes.shutdown(cancel_futures=True)
    click.echo()
    for title, members in by_set(results).items():
        show(title, figures(members))
        shares = Counter(each for result in members for each in result.found_by).most_common()
        click.echo(f"    found by: {', '.join(f'{name} {count}' for name, count in shares) or 'nothing'}")
    if missed := sorted(result.fault.name for result in results if MISS in result.find_seconds):
        click.echo(f"missed with at least one seed: {', '.join(missed)}")


if __name__ == "__main__":
    main()
