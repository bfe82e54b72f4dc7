"""The [report] table of a target file, which says how the compiler's own project writes a bug report."""

import re
from collections.abc import Collection, Mapping

import msgspec

from fuzz.files.toml_file import Strings, Table, Text, check_names, load_table
from fuzz.targets.external.tables import PLACEHOLDER

_OPTIONAL = re.compile(r"<<(.*?)>>", re.DOTALL)
_FACTS = ("flags", "problem", "message", "pass", "machine", "marker", "major", "minor", "patch")


class Report(msgspec.Struct, frozen=True):
    title: Text = "{problem}<< with {flags}>><< in {pass}>><<: {message}>>"
    run_test: Strings = ()
    """The directives that begin a test which is built and run."""
    compile_test: Strings = ()
    """The same for a test that only has to compile."""
    dead_call_test: Strings = ()
    """The same for a test whose assembly must not name `{marker}`."""
    command: Strings = ()
    """A shorter command than the target's own, which the report gives if it shows the bug too."""
    formatter: Strings = ()
    """A command that lays out `{source}` in place."""
    version: Strings = ()
    """A command that prints more than the target's `version` does."""
    versions: Strings = ()
    """Other binaries of the compiler to try the test with, besides those on PATH."""
    explorer: Strings = ()
    """The names of the compilers that the link to Compiler Explorer opens."""


def report_table(entries: Table, environment: Collection[str]) -> Report:
    table = load_table(entries, Report, " in [report]")
    for key, value in msgspec.structs.asdict(table).items():
        known = {"formatter": ["source", "here"], "version": ["here"], "versions": ["here"]}.get(
            key, [*_FACTS, *environment, *["source", "here", "emulator"] * (key == "command")]
        )
        for text in [value] if isinstance(value, str) else value:
            check_names(PLACEHOLDER.findall(text), f"placeholder in '{key}' of [report]:", known)
    return table


def filled(template: str, facts: Mapping[str, str]) -> str:
    """Fills in the placeholders. A part in `<<` and `>>` is left out if one of its placeholders is empty."""
    kept = _OPTIONAL.sub(lambda part: part[1] * all(map(facts.get, PLACEHOLDER.findall(part[1]))), template)
    return PLACEHOLDER.sub(lambda found: facts.get(found[1], ""), kept)
