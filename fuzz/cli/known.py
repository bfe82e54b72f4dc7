"""`mica-fuzz known`."""

from functools import partial
from pathlib import Path

import click

from fuzz.cli import options
from fuzz.cli.results import show_and_exit
from fuzz.corpus.batch import for_each_case
from fuzz.corpus.check import Status
from fuzz.corpus.record import mark_case


@click.command("known")
@options.paths_argument
@click.option("--reason", metavar="TEXT", help="Why it may fail for now, such as a link to the bug report.")
@click.option("--remove", is_flag=True, help="Remove the mark.")
@options.inputs_option
@options.faults_option
@options.targets_option
def command(
    paths: tuple[Path, ...],
    reason: str | None,
    remove: bool,
    inputs: tuple[str, ...],
    faults: tuple[str, ...],
    targets: tuple[str, ...],
) -> None:
    """Mark failing cases as known failures.

    A marked case fails neither a campaign nor pytest as long as it fails in the same way, and is flagged once
    it passes. Give the --target, --fault and --input that make it fail.

    Exit status: 0, or 2 if a case is not valid or does not fail.

    \b
    Example:
      mica-fuzz known corpus/lost-store.mica --target gcc --reason "reported upstream"
    """
    if bool(reason) == remove:
        raise click.UsageError("give either --reason TEXT or --remove")
    action = partial(mark_case, reason=reason or None, extra_inputs=inputs)
    words = {Status.PASSED: "unmarked", Status.INVALID: "refused"}
    show_and_exit(for_each_case(action, paths, targets, faults, jobs=1), as_json=False, words=words)
