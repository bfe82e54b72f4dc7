"""Options that several commands have."""

import click

file = click.argument("file", type=click.Path(readable=False))
level = click.option(
    "-O",
    "level",
    type=click.Choice(["0", "1", "2", "3"]),
    default="2",
    metavar="LEVEL",
    callback=lambda context, parameter, digit: f"O{digit}",
    help="How much to optimize: -O0, -O1, -O2 (the default) or -O3.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON document and nothing else.")
remarks = click.option(
    "--remarks", is_flag=True, help="List each change that was counted, with its source line."
)
