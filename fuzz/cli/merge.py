"""`mica-fuzz merge`."""

from pathlib import Path

import click

from fuzz.campaign.merge import merge_campaigns
from fuzz.cli import options
from fuzz.cli.results import print_summary


@click.command("merge")
@click.argument("folders", nargs=-1, required=True, type=options.FOLDER, metavar="DIR...")
@click.option(
    "--out", type=options.FOLDER, metavar="DIR", required=True, help="A new folder for the merged campaign."
)
@click.option("--corpus", type=options.FOLDER, metavar="DIR", help="Add the findings' cases to this corpus.")
@options.baseline_option
@options.json_option
def command(
    folders: tuple[Path, ...], out: Path, corpus: Path | None, baseline: Path | None, as_json: bool
) -> None:
    """Join the folders of a campaign's shards, and write its reports.

    Each DIR is the --out of one `run --shard I/N`. The exit status is that of `run`.

    \b
    Example:
      mica-fuzz merge shard-1 shard-2 --out night --corpus corpus
    """
    overview = merge_campaigns(list(folders), out, corpus, baseline)
    print_summary(overview, as_json)
    raise SystemExit(overview.exit_status)
