"""How a command ends: its output, its messages and its exit status."""

import json
import os
import sys
import traceback
from enum import IntEnum
from typing import NoReturn

import click

from mica.opt.pipeline import PassFailed

_OUT_OF_MEMORY = "mica: error: out of memory"


class Status(IntEnum):
    ERROR = 1
    USAGE = 2
    TRAP = 3
    LIMIT = 4
    INTERNAL = 70
    # What a shell reports for a process that SIGINT or SIGPIPE ended.
    INTERRUPTED = 130
    BROKEN_PIPE = 141


def show(text: str, *, aside: bool = False) -> None:
    """Write UTF-8 whatever the locale, to standard output or, aside, to standard error."""
    try:
        click.echo(text.encode(errors="surrogateescape"), nl=False, err=aside)
    except OSError as error:
        # Python flushes the stream again as it exits, and would report the failure a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if aside else sys.stdout).fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(Status.BROKEN_PIPE)
        fail(Status.USAGE, f"mica: error: cannot write the output: {error.strerror}")


def show_json(document: object) -> None:
    show(json.dumps(document, indent=2) + "\n")


def fail(status: Status, message: str) -> NoReturn:
    show(message + "\n", aside=True)
    sys.exit(status)


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            fail(Status.INTERRUPTED, "mica: interrupted")
        except MemoryError:
            fail(Status.USAGE, _OUT_OF_MEMORY)
        except PassFailed as error:
            cause = error.__cause__
            if isinstance(cause, MemoryError):
                fail(Status.USAGE, _OUT_OF_MEMORY)
            details = f"{type(cause).__name__}: {cause}"
            fail(Status.INTERNAL, f"mica: internal error in the pass '{error.pass_name}': {details}")
        except (click.ClickException, click.exceptions.Exit):
            raise
        except Exception:
            # Left to Python this would be status 1, which blames the user's file.
            fail(
                Status.INTERNAL,
                f"{traceback.format_exc()}mica: internal error: this is a bug in the compiler",
            )
