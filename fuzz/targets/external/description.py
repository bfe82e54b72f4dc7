"""The target file: what it says, and how it is read and checked."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from fuzz.emit import Language
from fuzz.errors import SetupError
from fuzz.generate.core.aliases import FEATURE_ALIASES
from fuzz.generate.core.grammar import FEATURES
from fuzz.targets.external.table import Table
from fuzz.toml_file import Mistake, check_names, read_toml

FORMAT = 1
_NAME = re.compile(r"[\w.+-]{1,40}")
_KEYS = (
    *("format", "name", "language", "install", "compile", "run", "runner", "version", "omit", "batch"),
    *("levels", "limits", "counters", "diagnosis", "bug"),
)
_FILES = ("source", "program", "here")

Arguments: TypeAlias = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Limits:
    """The times are CPU time, for one program."""

    compile_seconds: int
    run_seconds: int
    memory_mb: int
    """Of address space; 0 for no limit."""
    output_mb: int


@dataclass(frozen=True, slots=True)
class Counters:
    arguments: Arguments
    files: str
    """A glob in the scratch folder. If empty, the compiler's own output is read."""
    patterns: tuple[re.Pattern[str], ...]


@dataclass(frozen=True, slots=True)
class Diagnosis:
    bisect: Arguments
    """Arguments that stop an LLVM compiler optimizing after `{limit}` passes."""
    optimizations: Arguments
    """A command that lists a level's `-f` flags as gcc does."""
    cures: Arguments
    """Arguments that each turn one optimization off."""


@dataclass(frozen=True, slots=True)
class Bug:
    """How to tell one bug of the compiler: by its message, by a workaround that cures it, or by both."""

    name: str
    message: re.Pattern[str] | None
    replace: tuple[tuple[re.Pattern[str], str], ...]
    """Changes to the source that leave its meaning as it is."""
    arguments: Arguments


@dataclass(frozen=True, slots=True)
class Description:
    path: Path
    name: str
    language: Language
    install: str
    compile: tuple[Arguments, ...]
    run: Arguments
    """With the runner first, if there is one."""
    version: Arguments
    omit: frozenset[str]
    batch: int
    levels: Mapping[str, Arguments]
    limits: Limits
    counters: Counters | None
    diagnosis: Diagnosis
    bugs: tuple[Bug, ...]


def built_in_descriptions() -> dict[str, Path]:
    files = (Path(__file__).parent.parent / "files").glob("*.toml")
    return dict(sorted((path.stem, path) for path in files))


def read_description(path: Path) -> Description:
    """Raises `SetupError`."""
    try:
        return _description(path.absolute(), Table(read_toml(path), _KEYS))
    except OSError as error:
        raise SetupError(f"target file {path}: {error.strerror}") from None
    except Mistake as error:
        raise SetupError(f"target file {path}: {error}") from None


def _description(path: Path, table: Table) -> Description:
    if "format" not in table.entries:
        raise Mistake(f"add the line 'format = {FORMAT}' at the top")
    if table.entries["format"] != FORMAT:
        raise Mistake(f"it has format {table.entries['format']!r}, and this version reads format {FORMAT}")
    if "language" not in table.entries:
        raise Mistake("""add the line 'language = "c"' or 'language = "pascal"' near the top""")
    language = table.text("language", "")
    check_names([language], "language", [each.value for each in Language])
    omit = [FEATURE_ALIASES.get(name, name) for name in table.strings("omit")]
    check_names(omit, "feature in 'omit':", FEATURES)
    commands = table.commands("compile", (*_FILES, "level"))
    run = table.arguments("runner", _FILES) + (table.arguments("run", _FILES) or ("{program}",))
    if not any("{source}" in argument for command in commands for argument in command):
        raise Mistake("'compile' must name {source}, the file to compile")
    limits = table.table("limits", ("compile_seconds", "run_seconds", "memory_mb", "output_mb"))
    return Description(
        path,
        _name(path, table),
        Language(language),
        table.text("install", ""),
        commands,
        run,
        table.arguments("version", ["here"]),
        frozenset(omit),
        table.number("batch", 16, 1, 200),
        _levels(table.table("levels", None), commands),
        Limits(
            limits.number("compile_seconds", 10, 1, 3600),
            limits.number("run_seconds", 1, 1, 3600),
            limits.number("memory_mb", 4096, 0, 1 << 20),
            limits.number("output_mb", 16, 1, 1024),
        ),
        _counters(table) if "counters" in table.entries else None,
        _diagnosis(table.table("diagnosis", ("bisect", "optimizations", "cures"))),
        tuple(map(_bug, table.tables("bug", ("name", "message", "replace", "arguments")))),
    )


def _name(path: Path, table: Table) -> str:
    name = table.text("name", re.sub(r"[^\w.+-]+", "-", path.stem)[:40])
    if not _NAME.fullmatch(name):
        raise Mistake(f"'name' must be up to 40 letters, digits and . + - _, not '{name}'")
    if name in ("mica", "llvm"):
        raise Mistake(f"""'{name}' is a built-in target's name; add a line such as 'name = "my-{name}"'""")
    return name


def _levels(table: Table, commands: tuple[Arguments, ...]) -> dict[str, Arguments]:
    levels = {name: table.arguments(name, _FILES) for name in table.entries}
    if levels and not any("{level}" in command for command in commands):
        raise Mistake("""'compile' must have "{level}" where a level's arguments go""")
    for name in levels:
        if name in _KEYS:
            raise Mistake(
                f"'{name}' stands below [levels], which makes it a level; move it above the first table"
            )
        if not _NAME.fullmatch(name):
            raise Mistake(f"a level's name must be up to 40 letters, digits and . + - _, not '{name}'")
    return levels or {"default": ()}


def _counters(outer: Table) -> Counters:
    table = outer.table("counters", ("arguments", "files", "patterns"))
    patterns = []
    for text in table.strings("patterns"):
        pattern = _pattern(text)
        if pattern.groups == ("count" in pattern.groupindex):
            raise Mistake(f"the pattern '{text}' needs a group in ( ) that matches the counter's name")
        patterns.append(pattern)
    if not patterns:
        raise Mistake("[counters] needs 'patterns', a list of regular expressions")
    return Counters(table.arguments("arguments", _FILES), _counter_files(table), tuple(patterns))


def _counter_files(table: Table) -> str:
    files = table.text("files", "")
    parts = Path(files).parts
    if Path(files).is_absolute() or ".." in parts:
        raise Mistake(f"'files' in [counters] must lie in the folder where the compiler runs, not '{files}'")
    if files and (not parts or any("**" in part and part != "**" for part in parts)):
        raise Mistake(f"'files' in [counters] must match files, as '*.log' or '**/*.log' does, not '{files}'")
    return files


def _diagnosis(table: Table) -> Diagnosis:
    bisect = table.arguments("bisect", ["limit"])
    if bisect and not any("{limit}" in argument for argument in bisect):
        raise Mistake("'bisect' in [diagnosis] must have {limit} where the number of passes goes")
    return Diagnosis(
        bisect, table.arguments("optimizations", ("level", "here")), table.arguments("cures", ["here"])
    )


def _bug(table: Table) -> Bug:
    name = table.text("name", "").strip()
    if not name or len(name) > 80 or not name.isprintable():
        raise Mistake("each [[bug]] needs a 'name', one line of up to 80 characters")
    replace = tuple((_pattern(text), replacement) for text, replacement in table.pairs("replace"))
    for pattern, replacement in replace:
        try:
            pattern.sub(replacement, "")
        except (re.error, IndexError) as error:
            raise Mistake(
                f"'{replacement}' cannot replace the pattern '{pattern.pattern}': {error}"
            ) from None
    message, arguments = table.text("message", ""), table.arguments("arguments", ["here"])
    if not (message or replace or arguments):
        raise Mistake(f"the [[bug]] '{name}' needs 'message', 'replace' or 'arguments' to tell it by")
    return Bug(name, _pattern(message) if message else None, replace, arguments)


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text, re.MULTILINE)
    except (re.error, OverflowError) as error:
        raise Mistake(f"the pattern '{text}' is no regular expression: {error}") from None
