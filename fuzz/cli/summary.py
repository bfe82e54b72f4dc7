"""How `run`, `merge` and `report` show a campaign's summary."""

import json

import click

from fuzz.report.document import summary_document
from fuzz.report.terminal import terminal_summary
from fuzz.results.overview import Overview


def print_summary(overview: Overview, as_json: bool) -> None:
    click.echo(json.dumps(summary_document(overview), indent=2) if as_json else terminal_summary(overview))
