"""Target specs, such as `gcc+old=gcc-12`, and the files that start from a built-in one with `base`."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fuzz.files.toml_file import Mistake, Table, check_names, read_toml

_NAME = re.compile(r"(?P<file>.+?\.toml|[\w-]+)(?:\+(?P<label>[\w.-]+))?(?:=(?P<binary>.*))?", re.I | re.S)


def built_in_descriptions() -> dict[str, Path]:
    files = (Path(__file__).parent.parent / "files").glob("*.toml")
    return dict(sorted((path.stem, path) for path in files))


@dataclass(frozen=True, slots=True)
class TargetSpec:
    """What `--target` says of a target file, as in `gcc`, `mycc.toml=build/cc` or `gcc+old=gcc-12`."""

    file: str
    """A built-in target's name, or a path."""
    label: str = ""
    binary: str | None = None

    @staticmethod
    def parse(text: str) -> "TargetSpec | None":
        """None if the text names no target file."""
        if text.lower().endswith(".toml"):
            return TargetSpec(text)
        found = _NAME.fullmatch(text)
        if found and (found["file"] in built_in_descriptions() or found["file"].lower().endswith(".toml")):
            return TargetSpec(found["file"], found["label"] or "", found["binary"])
        return None

    def __str__(self) -> str:
        label = f"+{self.label}" if self.label else ""
        return f"{self.file}{label}" + ("" if self.binary is None else f"={self.binary}")

    @property
    def is_built_in(self) -> bool:
        return self.file in built_in_descriptions()

    @property
    def path(self) -> Path:
        return built_in_descriptions().get(self.file) or Path(self.file)

    def absolute(self, folder: Path = Path()) -> "TargetSpec":
        """The same spec with absolute paths. A binary without a slash is found on PATH, and is kept."""
        spec = self if self.is_built_in else replace(self, file=os.path.abspath(folder / self.file))
        if self.binary and "/" in self.binary:
            return replace(spec, binary=os.path.abspath(folder / os.path.expanduser(self.binary)))
        return spec


def with_binary(entries: Table, binary: str) -> Table:
    """Replaces the compiler in each command. It is the program that `version` runs, or else `compile`."""
    if not binary:
        raise Mistake("'=' must be followed by the compiler's binary")
    commands = [*_words(entries.get("compile")), *_words(entries.get("run"))]
    compiler = next((word for word in _words(entries.get("version"))[:1] if word in commands), commands[0])
    changed = {key: value for key, value in entries.items() if key != "install"}
    for key in entries.keys() & {"compile", "link", "run", "version", "diagnosis", "report"}:
        changed[key] = _substituted(entries[key], rf"\A{re.escape(compiler)}\Z", binary)
    return changed


def with_base(entries: Table, folder: Path) -> Table:
    """Fills in what a file leaves out from the built-in one that it names. Pools and bugs add up."""
    base = TargetSpec.parse(entries["base"])
    if base is None or not base.is_built_in or base.label:
        check_names(
            [entries["base"].partition("=")[0]], "built-in target in 'base':", built_in_descriptions()
        )
    assert base is not None
    inherited = _substituted(read_toml(base.path), r"\{here\}", str(base.path.parent))
    if "base" in inherited:
        inherited = with_base(inherited, base.path.parent)
    if (binary := base.absolute(folder).binary) is not None:
        inherited = with_binary(inherited, binary)
    inherited.pop("name", None)
    if "compile" in entries and "version" not in entries and "version" in inherited:
        commands = _substituted(_words(entries["compile"]), r"\{here\}", os.path.abspath(folder))
        if (compiler := inherited["version"][0]) not in commands:
            raise Mistake(
                f"'compile' does not run {compiler}, whose version the base would report;"
                f""" say base = "{base.file}=BINARY", or add a 'version' command"""
            )
    if "levels" in entries:
        _keep_levels(inherited, entries["levels"])
    if "diagnosis" in entries and "optimizations" not in entries["diagnosis"]:
        inherited["pool"] = [pool for pool in inherited.get("pool", ()) if "listed" not in pool]
    added = {key: [*inherited.get(key, ()), *entries.get(key, ())] for key in ("pool", "bug")}
    # The base's longer version would be that of another compiler, if this file has a version of its own.
    report = {key: value for key, value in inherited.get("report", {}).items() if key not in entries}
    return dict(inherited | entries | added | {"report": report | entries.get("report", {})})


def _keep_levels(inherited: Table, levels: Table) -> None:
    """Takes the levels that are gone out of the base's tables, and drops a table that then has none."""

    def is_kept(table: Table) -> bool:
        if "levels" in table:
            table["levels"] = [level for level in table["levels"] if level in levels]
        return bool(table.get("levels", True))

    inherited["pool"] = list(filter(is_kept, inherited.get("pool", ())))
    for key in ("dead_calls", "counters"):
        if not is_kept(inherited.get(key, {})):
            del inherited[key]


def _words(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else [word for each in value or () for word in _words(each)]


def _substituted(value: Any, pattern: str, text: str) -> Any:
    match value:
        case str():
            return re.sub(pattern, lambda _: text, value)
        case list():
            return [_substituted(each, pattern, text) for each in value]
        case dict():
            return {key: _substituted(each, pattern, text) for key, each in value.items()}
    return value
