"""`mica-fuzz emit`."""

from pathlib import Path

import click

from fuzz.cli import languages, options
from fuzz.corpus.export import export_case


@click.command("emit")
@click.argument("case", type=click.Path(path_type=Path))
@click.option("--lang", metavar="LANGUAGE", help=f"{languages.CHOICES}.  [default: c]")
@languages.target_option
@options.inputs_option
def command(case: Path, lang: str | None, target: str | None, inputs: tuple[str, ...]) -> None:
    """Print a Mica program or case in another language.

    The result has its inputs built in, and is spelt as the case says. It makes one run for each input on
    which the reference ends.

    \b
    Examples:
      mica-fuzz emit corpus/lost-store.mica --lang c > case.c
      mica-fuzz emit sum.mica --input "3 4" --lang go
    """
    emitter = languages.chosen_emitter("c" if lang is None and target is None else lang, target)
    if emitter is None:
        raise click.BadParameter(f"the case is Mica already; choose {languages.CHOICES}", param_hint="--lang")
    click.echo(export_case(case, inputs, emitter).encode(), nl=False)
