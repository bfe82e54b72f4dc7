"""Stops a command over a program that shows a wrong set-up, and says how to see it go wrong."""

import tempfile
import textwrap
from pathlib import Path
from typing import NoReturn

from fuzz.errors import SetupError
from fuzz.targets.external.toolchain import Toolchain
from fuzz.text.escaping import printable

_LONGEST_MESSAGE = 20_000


def refuse(message: str, toolchain: Toolchain, source: str, level: str, *, repeat: bool = True) -> NoReturn:
    """Raises `SetupError`. With `repeat`, the program is built once more, to show what the commands print."""
    printed = ""
    if repeat:
        attempt = toolchain.attempt(source, level)
        printed = attempt.build.errors + attempt.build.output + (attempt.run.errors if attempt.run else "")
    saved = Path(tempfile.mkdtemp(prefix="mica-fuzz-proof-"), toolchain.source_name)
    saved.write_text(source, encoding="utf-8")
    parts = [
        message,
        f"The program is saved as {saved}. In its folder, run:",
        _quoted(toolchain.script(level)),
    ]
    if printed.strip():
        parts += ["That prints:", _quoted(printed[:_LONGEST_MESSAGE])]
    raise SetupError("\n".join(parts)) from None


def _quoted(text: str) -> str:
    return textwrap.indent(printable(text).rstrip(), "    ")
