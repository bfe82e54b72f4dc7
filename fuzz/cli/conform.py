"""`mica-fuzz conform`."""

import sys
import textwrap

import click

from fuzz.cli.languages import target_file
from fuzz.conformance.trial import Conformance, conform
from fuzz.text.quantities import counted

_LONGEST = 4000


@click.command("conform")
@click.option(
    "--target",
    required=True,
    metavar="TARGET",
    help="A target file that names the emitter, or a built-in one.",
)
def command(target: str) -> None:
    """Test an emitter on small programs, and name the first construct that it gets wrong.

    The programs go from the basics, through every integer operation and the language's own cases, to a few
    generated ones. They are built at the target's first level.

    Exit status: 0 if all are right, 1 if one is not, 2 if the set-up is wrong.

    \b
    Example:
      mica-fuzz conform --target docs/examples/javascript.toml
    """
    result = conform(target_file(target))
    for topic, count in result.passed.items():
        click.echo(f"right: {topic}, {counted(count, 'program')}")
    if result.failed:
        _show_failure(result)
        sys.exit(1)
    skipped = f"; {result.skipped} left out for an omitted feature or a listed bug" if result.skipped else ""
    click.echo(f"All {sum(result.passed.values())} programs are right{skipped}.")


def _show_failure(result: Conformance) -> None:
    assert result.failed and result.fault
    click.echo(f"WRONG: {result.failed.topic}: {result.failed.name}\n  {result.fault.message}")
    if result.constructs:
        click.echo(f"No program before it has: {'; '.join(result.constructs)}")
    if not result.failed.subject.source.neighbours:
        _quote("The Mica program:", result.failed.subject.text)
    if result.saved:
        _quote(f"The emitted program is saved as {result.saved}. In its folder, run:", result.commands)
    if result.fault.printed.strip():
        _quote("That prints:", result.fault.printed)


def _quote(title: str, text: str) -> None:
    click.echo(f"{title}\n{textwrap.indent(text[:_LONGEST].rstrip(), '    ')}")
