"""`mica-fuzz check`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from fuzz.cli import options
from fuzz.cli.results import show_and_exit
from fuzz.corpus.batch import for_each_case
from fuzz.corpus.check import CaseResult, check_case
from fuzz.judge.judge import Judge


@click.command("check")
@options.paths_argument
@options.inputs_option
@options.faults_option
@options.targets_option
@options.against_option
@options.waive_option
@click.option(
    "--out", type=options.FOLDER, metavar="DIR", help="Write a bug report for each failing case here."
)
@options.jobs_option
@options.json_option
def command(
    paths: tuple[Path, ...],
    inputs: tuple[str, ...],
    faults: tuple[str, ...],
    targets: tuple[str, ...],
    against: str | None,
    waived: tuple[str, ...],
    out: Path | None,
    jobs: int,
    as_json: bool,
) -> None:
    """Check Mica programs, or folders of them, at every level.

    Each build must do what the reference interpreter does. A file with a record must also give the recorded
    outcomes and meet its counter minimums. A case that no target can build is skipped.

    Exit status: 0 if none fails, 1 if one does, 2 if one is not a valid case or all are skipped.

    \b
    Examples:
      mica-fuzz check corpus
      mica-fuzz check sum.mica --input "3 4" --target gcc
      mica-fuzz check corpus/found --target gcc --out reports
    """
    check = _reporting_check(out, paths, targets, against) if out else check_case
    open_judge = partial(Judge, targets, faults, against=against, waived=waived)
    show_and_exit(for_each_case(partial(check, extra_inputs=inputs), paths, open_judge, jobs), as_json)


def _reporting_check(
    out: Path, paths: tuple[Path, ...], targets: tuple[str, ...], against: str | None
) -> Callable[..., CaseResult]:
    # Reports need the shrinker and most of a campaign, which a plain check should not wait to import.
    from fuzz.campaign.case_reports import CaseReports

    return CaseReports(out, paths, targets, against).check
