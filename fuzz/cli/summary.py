"""What `run`, `merge` and `report` share: each ends with a campaign's summary."""

import json
from pathlib import Path

import click

from fuzz.report.document import summary_document
from fuzz.report.overview import Overview
from fuzz.report.terminal import terminal_summary

FOLDER = click.Path(file_okay=False, path_type=Path)

baseline_option = click.option(
    "--baseline", type=FOLDER, help="An earlier campaign; counters that have dropped since are flagged."
)


def print_summary(overview: Overview, as_json: bool) -> None:
    click.echo(json.dumps(summary_document(overview), indent=2) if as_json else terminal_summary(overview))
