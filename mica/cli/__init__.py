"""The `mica` command. Backends and analyses are imported where they are used, so that it starts quickly."""

import click

from mica.cli.analyze import analyze
from mica.cli.compile import compile
from mica.cli.endings import Commands
from mica.cli.opt import opt
from mica.cli.run import run


@click.group("mica", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mica-fuzz", prog_name="mica", message="%(prog)s %(version)s")
def main() -> None:
    """An optimizing compiler for Mica, a small Pascal with no undefined behaviour.

    \b
    Exit status:
      0   success
      1   the file has an error, shown as FILE:LINE:COL
      2   wrong usage, a file that cannot be read, or too little memory
      3   the program trapped
      4   the program ran out of time, stack or output
      70  a bug in the compiler
    """


for command in (run, compile, opt, analyze):
    main.add_command(command)
