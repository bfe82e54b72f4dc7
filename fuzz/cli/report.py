"""`mica-fuzz report`."""

from pathlib import Path

import click

from fuzz.campaign.store.pages import report_campaign
from fuzz.cli import options
from fuzz.cli.results import print_summary


@click.command("report")
@click.argument("folder", type=options.FOLDER, metavar="DIR")
@options.baseline_option
@options.json_option
def command(folder: Path, baseline: Path | None, as_json: bool) -> None:
    """Write a campaign's index.html, junit.xml and summary.md.

    DIR is one campaign's folder: the --out of `run`, or a dated one in ./campaigns. The campaign may still be
    running, or have been killed.
    """
    print_summary(report_campaign(folder, baseline), as_json)
