"""Options that several subcommands share."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from fuzz.cli.cores import usable_cores
from fuzz.generate.core.profile import MAX_SIZE
from fuzz.generate.profile_file import built_in_profiles
from fuzz.targets.external.description import built_in_descriptions
from fuzz.targets.mica.minimums.required import RULES

Command = TypeVar("Command", bound=Callable[..., Any])
_SECONDS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}


class _Duration(click.ParamType):  # type: ignore[type-arg]
    name = "duration"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        text = str(value).lower().replace(" ", "")
        parts = re.findall(r"(\d+(?:\.\d+)?)(min|[smhd]|$)", text)
        seconds = sum(float(number) * _SECONDS[unit] for number, unit in parts)
        if "".join(map("".join, parts)) != text or seconds <= 0:
            self.fail(f"'{value}' is not a length of time such as 90s, 10m, 8h or 1h30m", param, ctx)
        return seconds


class Whole(click.ParamType):  # type: ignore[type-arg]
    """An integer in a range. Unlike `click.IntRange`, it shows the range in errors but not in `--help`."""

    name = "integer"

    def __init__(self, least: int, most: int | None = None) -> None:
        self._least, self._most = least, most

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        number = int(click.INT.convert(value, param, ctx))
        if number < self._least:
            self.fail(f"it must be at least {self._least}, not {number}", param, ctx)
        if self._most is not None and number > self._most:
            self.fail(f"it must be at most {self._most}, not {number}", param, ctx)
        return number


DURATION = _Duration()
FOLDER = click.Path(file_okay=False, path_type=Path)

paths_argument = click.argument(
    "paths", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="PATH..."
)
faults_option = click.option(
    "--fault",
    "faults",
    multiple=True,
    metavar="NAME",
    help="Plant a fault in Mica; see `mica-fuzz faults`. May be repeated.",
)
targets_option = click.option(
    "--target",
    "targets",
    multiple=True,
    default=("mica",),
    metavar="TARGET",
    help=f"The compiler: mica (the default), llvm, wasmtime, {', '.join(built_in_descriptions())},"
    " a TOML file, or MODULE:FACTORY for one in Python. NAME=BINARY, as in gcc=build/bin/gcc, runs a target"
    " with another binary. May be repeated.",
)
against_option = click.option(
    "--against",
    metavar="OLD",
    help="Also fail where the code is worse than this old build's, and list the gains. For mica, OLD is a git"
    " revision or another checkout; for any other compiler, another target.",
)
waive_option = click.option(
    "--waive",
    "waived",
    multiple=True,
    type=click.Choice(RULES),
    metavar="COUNTER",
    help="Derive no minimums for this counter of Mica's, such as invariants_hoisted. May be repeated.",
)
inputs_option = click.option(
    "--input",
    "inputs",
    multiple=True,
    metavar="TEXT",
    help="Standard input for one run, besides those in the file's record. May be repeated.",
)
jobs_option = click.option(
    "--jobs",
    "-j",
    type=Whole(1, 1024),
    default=usable_cores,
    metavar="N",
    help="How many cores to use.  [default: all, or as many as a CPU quota allows]",
)
baseline_option = click.option(
    "--baseline",
    type=FOLDER,
    metavar="DIR",
    help="An earlier campaign, with whose findings and counters this one's are compared.",
)
json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON document and nothing else."
)


def profile_options(command: Command) -> Command:
    """Adds `--profile` and `--size`, which the command passes to `load_profile(profile).sized(size)`."""
    size = click.option(
        "--size",
        type=Whole(1, MAX_SIZE),
        metavar="STATEMENTS",
        help=f"The size of a program, up to {MAX_SIZE}.  [default: 50, or the profile's]",
    )
    profile = click.option(
        "--profile",
        metavar="NAME|FILE",
        help=f"What programs contain: {', '.join(built_in_profiles())}, or a TOML file.",
    )
    return profile(size(command))
