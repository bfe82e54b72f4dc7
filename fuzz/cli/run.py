"""`mica-fuzz run`."""

import re
from pathlib import Path

import click

from fuzz.campaign.plan import DEFAULT_SHRINK_SECONDS, Bounds
from fuzz.campaign.run import Request, run_campaign
from fuzz.campaign.time_limits import Deadline
from fuzz.cli import options
from fuzz.cli.results import print_summary
from fuzz.generate.profile_file import load_profile


def _shard(_: click.Context, __: click.Parameter, text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter(f"'{text}' is not I/N with I from 1 to N, such as 1/4")
    return int(found[1]), int(found[2])


@click.command("run")
@click.option(
    "--time",
    "seconds",
    type=options.DURATION,
    help="How long to generate, such as 90s or 8h. Shrinking comes on top.  [default: 1m, without --count]",
)
@click.option(
    "--count",
    type=options.Whole(1, 10**15),
    metavar="N",
    help="How many programs for the whole matrix, over all shards. Screened ones come on top.",
)
@click.option(
    "--seed", type=int, metavar="N", help="The same seed gives the same programs.  [default: a fresh one]"
)
@click.option(
    "--deadline",
    type=options.DURATION,
    help="End within this time whatever is left to do, with the reports written. For a CI job's limit.",
)
@click.option("--fail-fast", is_flag=True, help="Stop generating at the first new finding.")
@options.jobs_option
@click.option(
    "--corpus",
    type=options.FOLDER,
    metavar="DIR",
    help="The cases to check and to vary; shrunk findings join them."
    "  [default: ./corpus; with --fault, under --out]",
)
@click.option(
    "--out",
    type=options.FOLDER,
    metavar="DIR",
    help="The campaign's folder; an unfinished one resumes.  [default: ./campaigns/DATE]",
)
@options.targets_option
@options.faults_option
@options.profile_options
@click.option(
    "--from",
    "chosen",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="CASE...",
    help="Check these cases, or those in these folders, and test only variations of them.",
)
@click.argument("more_chosen", nargs=-1, type=click.Path(path_type=Path), metavar="")
@click.option("--focus", metavar="REV", help="Aim at the lines of mica/ that differ from this git revision.")
@options.against_option
@options.waive_option
@click.option(
    "--shrink-time",
    "shrink_seconds",
    type=options.DURATION,
    default=DEFAULT_SHRINK_SECONDS,
    help="The limit for confirming, shrinking and explaining one failure.  [default: 2m]",
)
@click.option("--keep", is_flag=True, help="Save the passing programs too, under --out.")
@click.option(
    "--shard", default="1/1", callback=_shard, metavar="I/N", help="Take the Ith of N equal shares."
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, which you must trust.")
@options.baseline_option
@options.json_option
def command(
    seconds: float | None,
    count: int | None,
    seed: int | None,
    deadline: float | None,
    fail_fast: bool,
    jobs: int,
    corpus: Path | None,
    out: Path | None,
    targets: tuple[str, ...],
    faults: tuple[str, ...],
    profile: str | None,
    size: int | None,
    chosen: tuple[Path, ...],
    more_chosen: tuple[Path, ...],
    focus: str | None,
    against: str | None,
    waived: tuple[str, ...],
    shrink_seconds: float,
    keep: bool,
    shard: tuple[int, int],
    scheduler: str | None,
    baseline: Path | None,
    as_json: bool,
) -> None:
    """Check and vary the corpus, generate programs, and shrink what fails.

    The campaign's folder gets a bug report for each finding, and a page, index.html. Ctrl-C stops in good
    order; to go on from there, give the same options and that folder as --out.

    Exit status: 0 if all is clean, 1 if there are new findings, 2 if the set-up is wrong or nothing ran.

    \b
    Examples:
      mica-fuzz run --time 8h --out campaigns/tonight
      mica-fuzz run --target gcc --target clang --count 200
      mica-fuzz run --from suspect.mica corpus/found --time 5m
      mica-fuzz run --focus HEAD
      mica-fuzz run --against HEAD
      mica-fuzz run --fault subtraction-commutes --fail-fast
    """
    if more_chosen and not chosen:
        raise click.UsageError(
            f"Got unexpected extra argument ({more_chosen[0]}); to vary a case, use --from"
        )
    request = Request(
        profile=load_profile(profile).sized(size),
        chosen=(*chosen, *more_chosen),
        focus=focus,
        against=against,
        waived=waived,
        bounds=Bounds(seconds, count, fail_fast),
        seed=seed,
        shard=shard,
        targets=targets,
        faults=faults,
        jobs=jobs,
        scheduler=scheduler,
        out=out,
        corpus=corpus,
        baseline=baseline,
        keep=keep,
        shrink_seconds=shrink_seconds,
        deadline=Deadline(click.get_current_context().meta["started"], deadline) if deadline else None,
    )
    overview = run_campaign(request)
    print_summary(overview, as_json)
    raise SystemExit(overview.exit_status)
