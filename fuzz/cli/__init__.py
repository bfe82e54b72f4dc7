"""The `mica-fuzz` command. Each subcommand is the `command` of the module with its name."""

import atexit
import gc
import importlib
import time
from typing import Any

import click

from fuzz.checkout.version import VERSION
from fuzz.cli.streams import guarded_streams
from fuzz.errors import SetupError, machine_errors
from fuzz.text.escaping import printable

_COMMANDS = (
    "run",
    "report",
    "merge",
    "gen",
    "emit",
    "check",
    "record",
    "known",
    "reduce",
    "conform",
    "faults",
)
_INTERRUPTED = 130


class _Refusal(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    """Imports a subcommand only when it is used."""

    def __init__(self, **settings: Any) -> None:
        # Click takes its "Did you mean" from the registered commands, so empty ones stand in for them.
        super().__init__(commands=[click.Command(name) for name in _COMMANDS], **settings)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        # `run --deadline` counts from here, before the subcommand's imports.
        ctx.meta["started"] = time.monotonic()
        try:
            with machine_errors():
                return super().invoke(ctx)
        except SetupError as error:
            raise _Refusal(printable(str(error))) from None
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(_INTERRUPTED)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(VERSION, prog_name="mica-fuzz")
def _group() -> None:
    """A differential fuzzer for optimizing compilers.

    It writes random programs, compiles each at every level, and holds the outcomes to a reference
    interpreter and the optimizer's counters to their minimums. Every failure is shrunk into a corpus.

    Start with `mica-fuzz run`. To see it find a bug, add --fault and a name from `mica-fuzz faults`.
    """


def main() -> None:
    # By default Python collects after 700 allocations, and would scan the imported modules again and again.
    gc.set_threshold(30_000)
    # It would also collect them all as it exits.
    atexit.register(gc.freeze)
    with guarded_streams():
        _group(prog_name="mica-fuzz")
