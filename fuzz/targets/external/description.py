"""A target file's contents, and the checks that they pass on being read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import msgspec

from fuzz.emit import Emitter, avoid, open_emitter
from fuzz.errors import SetupError
from fuzz.files.toml_file import (
    Mistake,
    Strings,
    Switch,
    Table,
    Tables,
    Text,
    between,
    check_format,
    check_names,
    load_table,
    load_value,
    read_toml,
)
from fuzz.generate.core.features import FEATURES
from fuzz.migrations import current_features
from fuzz.targets.external import link_time
from fuzz.targets.external.emulation import Machine
from fuzz.targets.external.pools import Pool
from fuzz.targets.external.reporting.table import Report, report_table
from fuzz.targets.external.specs import TargetSpec, with_base, with_binary
from fuzz.targets.external.specs import built_in_descriptions as built_in_descriptions
from fuzz.targets.external.tables import (
    PATHS,
    Arguments,
    Bug,
    Counters,
    DeadCalls,
    Diagnosis,
    Pipeline,
    bug_table,
    checked_arguments,
    counters_table,
    dead_calls_table,
    diagnosis_table,
    machine_table,
    pipeline_table,
    pool_table,
)

FORMAT = 1
_NAME = re.compile(r"[\w.+-]{1,40}")


class Limits(msgspec.Struct, frozen=True):
    """The limits on each command. The times are for one program of an ordinary size."""

    compile_seconds: Annotated[int, between(1, 3600)] = 10
    run_seconds: Annotated[int, between(1, 3600)] = 1
    sleep_seconds: Annotated[int, between(1, 3600)] = 1
    """How long a command may sleep at a stretch. The other two times are CPU time."""
    memory_mb: Annotated[int, between(0, 1 << 20)] = 4096
    """The limit on address space, or 0 for none."""
    output_mb: Annotated[int, between(1, 1024)] = 16


@dataclass(frozen=True, slots=True)
class Description:
    path: Path
    name: str
    family: str
    """The name under which a case stores drawn flags. It is the target's name without a label."""
    emitter: Emitter
    install: str
    compile: tuple[Arguments, ...]
    run: Arguments
    """The command that runs the program, with the runner first if there is one."""
    version: Arguments
    omit: frozenset[str]
    batch: int
    levels: Mapping[str, Arguments]
    compile_only: frozenset[str]
    """The levels whose programs are built and not run, unless they have a machine."""
    environment: Arguments
    """The variables that a level's argument may set, as `NAME=value`, for each of its commands."""
    pools: tuple[Pool, ...]
    limits: Limits
    counters: Counters | None
    dead_calls: DeadCalls | None
    diagnosis: Diagnosis
    report: Report
    bugs: tuple[Bug, ...]
    screening: Mapping[str, int] = field(default_factory=dict)
    """The levels in which extra programs are screened, each with its weight."""
    pipeline: Pipeline | None = None
    filters: Mapping[str, Arguments] = field(default_factory=dict)
    """For some levels, a further command that follows the first one."""
    machines: Mapping[str, tuple[str, Machine]] = field(default_factory=dict)
    """For some compile-only levels, what they build for, and the flag that chose it if one did."""
    link: tuple[Arguments, ...] = ()
    """The commands that make a program for such a machine from what `compile` leaves."""

    def pools_with(self, flag: str) -> list[Pool]:
        return [pool for pool in self.pools if flag in pool.flags]

    def with_flags(self, flags: Sequence[str]) -> "Description":
        """Each of these flags is added to the levels that its pools are for."""
        levels, compile_only = dict(self.levels), set(self.compile_only)
        machines = dict(self.machines)
        for flag in flags:
            pools = self.pools_with(flag)
            for level in {level for pool in pools for level in pool.levels}:
                levels[level] += tuple(flag.split())
            compile_only.update(level for pool in pools if not pool.runs_here for level in pool.levels)
            for pool in (pool for pool in pools if pool.machines or not pool.runs_here):
                for level in self.compile_only.intersection(pool.levels):
                    machines.pop(level, None)
                    if flag in pool.machines and pool.runs_here:
                        machines[level] = flag, pool.machines[flag]
        flagged = replace(self, levels=levels, compile_only=frozenset(compile_only), machines=machines)
        for level in filter(flagged.optimizes_at_link_time, self.levels):
            levels[level] += link_time.for_the_linker(levels[level][len(self.levels[level]) :])
        return flagged

    def optimizes_at_link_time(self, level: str) -> bool:
        return link_time.optimizes_at_link_time(chain(*self.compile, self.levels[level]))


class _File(msgspec.Struct):
    format: Any = None
    base: Text = ""
    name: Text = ""
    language: Text = ""
    install: Text = ""
    compile: Any = ()
    """One command or a list of commands, which `_commands` tells apart."""
    link: Annotated[tuple[Strings, ...], msgspec.Meta(description="a list of commands")] = ()
    run: Strings = ()
    runner: Strings = ()
    version: Strings = ()
    omit: Strings = ()
    environment: Strings = ()
    batch: Annotated[int, between(1, 200)] = 16
    emitter: Table = msgspec.field(default_factory=dict)
    levels: Table = msgspec.field(default_factory=dict)
    limits: Table = msgspec.field(default_factory=dict)
    counters: Table = msgspec.field(default_factory=dict)
    dead_calls: Table = msgspec.field(default_factory=dict)
    diagnosis: Table = msgspec.field(default_factory=dict)
    report: Table = msgspec.field(default_factory=dict)
    pipeline: Table = msgspec.field(default_factory=dict)
    bug: Tables = ()
    pool: Tables = ()


class _LevelTable(msgspec.Struct):
    arguments: Strings = ()
    run: Switch = True
    screening: Annotated[int, between(0, 100)] = 0
    machine: Any = None


def read_description(given: Path | TargetSpec) -> Description:
    """Raises `SetupError`."""
    spec = given if isinstance(given, TargetSpec) else TargetSpec(str(given))
    path = spec.path
    try:
        entries = _entries(path)
        description = _description(path.absolute(), entries)
        # The file is checked as it stands first, so that replacing its compiler meets only sound commands.
        if (binary := spec.absolute().binary) is not None:
            description = _description(path.absolute(), with_binary(entries, binary))
        if spec.label:
            description = replace(description, name=_name(f"{description.name}+{spec.label}"))
        return description
    except OSError as error:
        raise SetupError(f"target file {path}: {error.strerror}") from None
    except Mistake as error:
        raise SetupError(f"target file {path}: {error}") from None


def _entries(path: Path) -> dict[str, Any]:
    entries = read_toml(path)
    check_format(entries, FORMAT)
    file = load_table(entries, _File)
    if file.format is None:
        raise Mistake(f"add the line 'format = {FORMAT}' at the top")
    return with_base(entries, path.parent) if file.base else entries


def _description(path: Path, entries: dict[str, Any]) -> Description:
    file = load_table(entries, _File)
    if not file.language:
        raise Mistake("""add a line such as 'language = "c"' near the top""")
    emitter = open_emitter(file.language, file.emitter, path.parent)
    omit = [*current_features(file.omit), *emitter.omitted_features]
    check_names(omit, "feature in 'omit':", FEATURES)
    avoid(emitter, frozenset(omit))
    commands = _commands(file.compile)
    levels = _levels(file.levels, (*commands, file.run))
    name = _name(file.name or re.sub(r"[^\w.+-]+", "-", path.stem)[:40])
    diagnosis = diagnosis_table(file.diagnosis)
    return Description(
        path,
        name,
        name,
        emitter,
        file.install,
        commands,
        checked_arguments(file.runner, "'runner'")
        + (checked_arguments(file.run, "'run'", (*PATHS, "level")) or ("{program}",)),
        checked_arguments(file.version, "'version'", ["here"]),
        frozenset(omit),
        file.batch,
        {name: level.arguments for name, level in levels.items()},
        frozenset(name for name, level in levels.items() if not level.run),
        file.environment,
        tuple(pool_table(table, levels, diagnosis) for table in file.pool),
        load_table(file.limits, Limits, " in [limits]"),
        counters_table(file.counters, levels) if "counters" in entries else None,
        dead_calls_table(file.dead_calls, emitter, levels) if "dead_calls" in entries else None,
        diagnosis,
        report_table(file.report, file.environment),
        tuple(map(bug_table, file.bug)),
        {name: level.screening for name, level in levels.items() if level.screening},
        pipeline=pipeline_table(file.pipeline, emitter) if "pipeline" in entries else None,
        machines={
            name: ("", machine_table(level.machine, name))
            for name, level in levels.items()
            if level.machine is not None
        },
        link=tuple(checked_arguments(each, "'link'", (*PATHS, "machine", "lld")) for each in file.link),
    )


def _commands(value: Any) -> tuple[Arguments, ...]:
    several = isinstance(value, list) and all(isinstance(each, list) for each in value)
    commands = tuple(
        checked_arguments(load_value(each, Strings, "compile"), "'compile'", (*PATHS, "level"))
        for each in (value if several else [value])
    )
    if not commands or not all(commands):
        raise Mistake("""'compile' needs a command, such as ["cc", "{source}", "-o", "{program}"]""")
    if not any("{source}" in argument for command in commands for argument in command):
        raise Mistake("'compile' must name {source}, the file to compile")
    return commands


def _name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise Mistake(f"'name' must be up to 40 letters, digits and . + - _, not '{name}'")
    if name in ("mica", "llvm"):
        raise Mistake(f"""'{name}' is a built-in target's name; add a line such as 'name = "my-{name}"'""")
    return name


def _levels(entries: Table, commands: tuple[Arguments, ...]) -> dict[str, _LevelTable]:
    levels = {name: _level(name, value) for name, value in entries.items()}
    if levels and not any("{level}" in command for command in commands):
        raise Mistake("""'compile' must have "{level}" where a level's arguments go""")
    for name in levels:
        # These keys came after format 1 was released, so a stored file may have levels of their names.
        if name in _File.__struct_fields__ and name not in (
            "base",
            "pool",
            "environment",
            "link",
            "pipeline",
            "report",
        ):
            raise Mistake(
                f"'{name}' stands below [levels], which makes it a level; move it above the first table"
            )
        if not _NAME.fullmatch(name):
            raise Mistake(f"a level's name must be up to 40 letters, digits and . + - _, not '{name}'")
    return levels or {"default": _LevelTable()}


def _level(name: str, value: Any) -> _LevelTable:
    if isinstance(value, dict):
        level = load_table(value, _LevelTable, f" in the level '{name}'")
        if level.run and level.machine is not None:
            raise Mistake(f"the level '{name}' has a 'machine', so it needs 'run = false' too")
    else:
        level = _LevelTable(load_value(value, Strings, name, " in [levels]"))
    checked_arguments(level.arguments, f"'{name}' in [levels]")
    return level
