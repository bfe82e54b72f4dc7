"""The optional tables of a target file, and the checks that they pass on being read."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeAlias

import msgspec

from fuzz.emit import Emitter
from fuzz.files.toml_file import (
    Mistake,
    Pairs,
    Strings,
    Table,
    Text,
    between,
    check_names,
    load_table,
)
from fuzz.targets.external.emulation import Machine
from fuzz.targets.external.pools import Pool

PLACEHOLDER = re.compile(r"(?<!\$)\{(\w+)\}")
"""Matches `{name}`, but not the shell's `${name}`."""
PATHS = ("source", "program", "here")
"""The placeholders that stand for paths."""

Arguments: TypeAlias = tuple[str, ...]


class Diagnosis(msgspec.Struct, frozen=True):
    bisect: Strings = ()
    """Arguments that stop an LLVM compiler optimizing after `{limit}` passes."""
    optimizations: Strings = ()
    """A command that lists a level's `-f` flags as gcc does."""
    gcc_passes: Strings = ()
    """The passes that gcc can do without, as -fdump-passes names them but for the instance's number."""
    cures: Strings = ()
    """Arguments that each turn one optimization off."""
    passes: Annotated[dict[str, Strings], msgspec.Meta(description="a table of lists of strings")] = {}
    """For each pass, the arguments that turn it off. The first that cures a failure is its culprit."""


@dataclass(frozen=True, slots=True)
class Removed:
    """A counter of the places in the source that the compiler does not report as left in the code."""

    sites: re.Pattern[str]
    left: re.Pattern[str]
    """It has the groups `line` and `column`."""
    silenced_by: frozenset[str]
    """Arguments with which the compiler reports nothing, so that there is no count."""
    last_column: int
    """The last column that the compiler can name. A report of a later place has only its line."""


@dataclass(frozen=True, slots=True)
class Counters:
    arguments: Arguments
    files: str
    """A glob in the scratch folder. If empty, the compiler's own output is read."""
    patterns: tuple[re.Pattern[str], ...]
    compared: frozenset[str]
    """The counters that measure what was removed from the code, whichever pass removed it."""
    removed: Mapping[str, Removed]
    levels: tuple[str, ...]
    """Empty for all levels."""

    def are_read_at(self, level: str) -> bool:
        return not self.levels or level in self.levels


class Pipeline(msgspec.Struct, frozen=True):
    """The table that makes a file a target for LLVM's `opt`."""

    plugin: Text = ""
    passes: Text = ""
    """The passes under test, as `-passes` takes them."""
    omit: Strings = ()
    """The standard passes that are never drawn."""


class DeadCalls(msgspec.Struct, frozen=True):
    arguments: Strings = ("-S",)
    """What makes the first compile command stop before linking."""
    files: Text = "case"
    """A glob that matches the assembly or the object file. The default is {program}."""
    levels: Strings = ()


@dataclass(frozen=True, slots=True)
class Bug:
    """How to tell one bug of the compiler: by its message, by a workaround that cures it, or by both."""

    name: str
    message: re.Pattern[str] | None
    replace: tuple[tuple[re.Pattern[str], str], ...]
    """Changes to the source that leave its meaning as it is."""
    arguments: Arguments


class _CountersTable(msgspec.Struct):
    arguments: Strings = ()
    files: Text = ""
    patterns: Strings = ()
    compared: Strings = ()
    levels: Strings = ()
    removed: Annotated[dict[str, Table], msgspec.Meta(description="tables, as [counters.removed.NAME]")] = {}


class _RemovedTable(msgspec.Struct):
    sites: Text = ""
    left: Text = ""
    silenced_by: Strings = ()
    last_column: Annotated[int, between(1, 1 << 30)] = 1 << 30


class _BugTable(msgspec.Struct):
    name: Text = ""
    message: Text = ""
    replace: Pairs = ()
    arguments: Strings = ()


def checked_arguments(arguments: Arguments, key: str, placeholders: Collection[str] = PATHS) -> Arguments:
    """Returns the arguments, having checked that they use only these placeholders."""
    for argument in arguments:
        check_names(PLACEHOLDER.findall(argument), f"placeholder in {key}:", placeholders)
        if (whole := re.search(r"(?<!\$)\{(?:level|machine|lld)\}", argument)) and argument != whole[0]:
            raise Mistake(f"{whole[0]} stands for a list of arguments, so it cannot be part of '{argument}'")
    return arguments


def pool_table(entries: Table, levels: Collection[str], diagnosis: Diagnosis) -> Pool:
    pool = load_table(entries, Pool, " in [[pool]]")
    machines = {flag: machine_table(each, flag) for flag, each in pool.machines.items()}
    pool = msgspec.structs.replace(pool, flags=(*pool.flags, *machines), machines=machines)
    if pool.listed and not diagnosis.optimizations:
        raise Mistake("'listed' in [[pool]] needs the command 'optimizations' in [diagnosis]")
    if not (pool.flags or pool.listed) or not all(map(str.split, pool.flags)):
        raise Mistake("""each [[pool]] needs 'flags', none of them empty, as in ["-flto", "-g -Os"]""")
    checked_arguments(pool.flags, "'flags' in [[pool]]", ["here"])
    if odd := [name for name in pool.needs if not re.fullmatch(r"[a-z0-9_]+", name)]:
        raise Mistake(f"'{odd[0]}' in 'needs' is not as /proc/cpuinfo names a feature, such as \"sse4_2\"")
    check_names(pool.levels, "level in [[pool]]:", levels)
    return msgspec.structs.replace(
        pool, levels=pool.levels or (*levels,), optional=pool.optional or bool(pool.listed)
    )


def machine_table(entries: object, name: str) -> Machine:
    if not isinstance(entries, dict):
        raise Mistake(f"""the machine of '{name}' must be a table, as in {{ qemu = "aarch64" }}""")
    return load_table(entries, Machine, f" in the machine of '{name}'")


def counters_table(entries: Table, levels: Collection[str]) -> Counters:
    table = load_table(entries, _CountersTable, " in [counters]")
    patterns = []
    for text in table.patterns:
        pattern = _pattern(text)
        if pattern.groups == ("count" in pattern.groupindex):
            raise Mistake(f"the pattern '{text}' needs a group in ( ) that matches the counter's name")
        patterns.append(pattern)
    if not patterns and not table.removed:
        raise Mistake("[counters] needs 'patterns', a list of regular expressions")
    arguments = checked_arguments(table.arguments, "'arguments' in [counters]")
    files = _scratch_files(table.files, "[counters]")
    removed = {name: _removed(name, each) for name, each in table.removed.items()}
    check_names(table.levels, "level in [counters]:", levels)
    compared = frozenset({*table.compared, *removed})
    return Counters(arguments, files, tuple(patterns), compared, removed, table.levels)


def pipeline_table(entries: Table, emitter: Emitter) -> Pipeline:
    table = load_table(entries, Pipeline, " in [pipeline]")
    if emitter.name != "llvm":
        raise Mistake("""[pipeline] is for LLVM's opt; add the line 'base = "opt"' near the top""")
    if table.plugin and not table.passes:
        raise Mistake("""[pipeline] needs the plugin's passes too, as in 'passes = "my-pass"'""")
    checked_arguments((table.plugin,), "'plugin' in [pipeline]", ["here"])
    checked_arguments((table.passes,), "'passes' in [pipeline]", [])
    return table


def _removed(name: str, entries: Table) -> Removed:
    where = f"[counters.removed.{name}]"
    table = load_table(entries, _RemovedTable, f" in {where}")
    removed = Removed(
        _pattern(table.sites), _pattern(table.left), frozenset(table.silenced_by), table.last_column
    )
    if not table.sites or not {"line", "column"} <= removed.left.groupindex.keys():
        raise Mistake(
            f"{where} needs the patterns 'sites' and 'left', with groups 'line' and 'column' in 'left'"
        )
    return removed


def dead_calls_table(entries: Table, emitter: Emitter, levels: Collection[str]) -> DeadCalls:
    table = load_table(entries, DeadCalls, " in [dead_calls]")
    if emitter.name != "c":
        raise Mistake("[dead_calls] needs a compiler of C")
    check_names(table.levels, "level in [dead_calls]:", levels)
    arguments = checked_arguments(table.arguments, "'arguments' in [dead_calls]")
    return DeadCalls(
        arguments, _scratch_files(table.files or "case", "[dead_calls]"), table.levels or (*levels,)
    )


def _scratch_files(files: str, table: str) -> str:
    parts = Path(files).parts
    if Path(files).is_absolute() or ".." in parts:
        raise Mistake(f"'files' in {table} must lie in the folder where the compiler runs, not '{files}'")
    if files and (not parts or any("**" in part and part != "**" for part in parts)):
        raise Mistake(f"'files' in {table} must match files, as '*.log' or '**/*.log' does, not '{files}'")
    return files


def diagnosis_table(entries: Table) -> Diagnosis:
    table = load_table(entries, Diagnosis, " in [diagnosis]")
    checked_arguments(table.bisect, "'bisect' in [diagnosis]", ["limit"])
    checked_arguments(table.optimizations, "'optimizations' in [diagnosis]", ["level", "here"])
    checked_arguments(table.cures, "'cures' in [diagnosis]", ["here"])
    for arguments in table.passes.values():
        checked_arguments(arguments, "'passes' in [diagnosis]", ["here"])
    if table.bisect and not any("{limit}" in argument for argument in table.bisect):
        raise Mistake("'bisect' in [diagnosis] must have {limit} where the number of passes goes")
    return table


def bug_table(entries: Table) -> Bug:
    table = load_table(entries, _BugTable, " in [[bug]]")
    name = table.name.strip()
    if not name or len(name) > 80 or not name.isprintable():
        raise Mistake(f"each [[bug]] needs a 'name', one plain line of up to 80 characters, not {name!r}")
    replace = tuple((_pattern(text), replacement) for text, replacement in table.replace)
    for pattern, replacement in replace:
        try:
            pattern.sub(replacement, "")
        except (re.error, IndexError) as error:
            raise Mistake(
                f"'{replacement}' cannot replace the pattern '{pattern.pattern}': {error}"
            ) from None
    message, arguments = table.message, checked_arguments(table.arguments, "'arguments' in [[bug]]", ["here"])
    if not (message or replace or arguments):
        raise Mistake(f"the [[bug]] '{name}' needs 'message', 'replace' or 'arguments' to tell it by")
    return Bug(name, _pattern(message) if message else None, replace, arguments)


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text, re.MULTILINE)
    except (re.error, OverflowError) as error:
        raise Mistake(f"the pattern '{text}' is no regular expression: {error}") from None
