"""`mica-fuzz gen`."""

import secrets
from pathlib import Path

import click

from fuzz.cli import languages, options
from fuzz.corpus.export import Language, export, export_all
from fuzz.generate.profile_file import load_profile


@click.command("gen")
@click.option(
    "--seed", type=options.Whole(0), metavar="N", help="The first program's seed.  [default: a fresh one]"
)
@click.option(
    "--count",
    type=options.Whole(1),
    default=1,
    metavar="N",
    help="How many, from consecutive seeds. Several need --out.",
)
@click.option(
    "--out",
    type=options.FOLDER,
    metavar="DIR",
    help="Write a file for each program in this folder.",
)
@click.option("--force", is_flag=True, help="With --out, also overwrite files whose text differs.")
@click.option("--lang", metavar="LANGUAGE", help=f"mica, {languages.CHOICES}.  [default: mica]")
@languages.target_option
@options.profile_options
def command(
    seed: int | None,
    count: int,
    out: Path | None,
    force: bool,
    lang: str | None,
    target: str | None,
    profile: str | None,
    size: int | None,
) -> None:
    """Print or write generated programs.

    A Mica program comes with its inputs and outcomes in a record, ready for `mica-fuzz check`. In another
    language it has its inputs built in. A finding's seed gives its program, unless that was a variation.

    \b
    Examples:
      mica-fuzz gen --seed 7 --size 20
      mica-fuzz gen --lang c --count 100 --out programs
    """
    if count > 1 and out is None:
        raise click.UsageError("several programs need --out DIR")
    option = ("--lang", lang or "mica") if target is None else ("--target", target)
    language = Language(languages.chosen_emitter(lang, target), option)
    if out is not None and out.suffix in (".mica", ".c", ".pas", language.suffix) and not out.is_dir():
        click.echo(f"Note: --out makes a folder; for one file, use `mica-fuzz gen > {out}`", err=True)
    chosen = load_profile(profile).sized(size)
    first = secrets.randbits(48) if seed is None else seed
    if out is None:
        click.echo(export(first, chosen, language).encode(), nl=False)
    else:
        export_all(range(first, first + count), chosen, language, out, force)
