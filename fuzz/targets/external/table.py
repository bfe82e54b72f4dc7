"""Reads the values of a target file's tables, with errors that say what to mend."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import Any

from fuzz.toml_file import Mistake, check_names, whole_number

PLACEHOLDER = re.compile(r"(?<!\$)\{(\w+)\}")
"""The shell's `${name}` is not one."""


class Table:
    def __init__(self, entries: dict[str, Any], keys: Sequence[str] | None, title: str = "") -> None:
        self.entries = entries
        self._where = f" in [{title}]" if title else ""
        if keys is not None:
            check_names(entries, f"key{self._where}", keys)

    def table(self, key: str, keys: Sequence[str] | None) -> Table:
        entries = self.entries.get(key, {})
        if not isinstance(entries, dict):
            raise Mistake(f"'{key}' must be a table, under a line [{key}]")
        return Table(entries, keys, key)

    def tables(self, key: str, keys: Sequence[str]) -> list[Table]:
        entries = self.entries.get(key, [])
        if not isinstance(entries, list) or not all(isinstance(each, dict) for each in entries):
            raise Mistake(f"each '{key}' must be a table, under a line [[{key}]]")
        return [Table(each, keys, f"[{key}]") for each in entries]

    def text(self, key: str, default: str) -> str:
        value = self.entries.get(key, default)
        if not isinstance(value, str):
            raise Mistake(f"'{key}'{self._where} must be a string, not {value!r}")
        return value

    def number(self, key: str, default: int, low: int, high: int) -> int:
        return whole_number(self.entries.get(key, default), f"'{key}'{self._where}", low, high)

    def strings(self, key: str) -> tuple[str, ...]:
        return self._strings(key, self.entries.get(key, []))

    def pairs(self, key: str) -> list[tuple[str, str]]:
        value = self.entries.get(key, [])
        if not isinstance(value, list) or not all(
            isinstance(each, list) and len(each) == 2 for each in value
        ):
            raise Mistake(f"""'{key}'{self._where} must be a list of pairs, as in [["old", "new"]]""")
        return [(old, new) for old, new in (self._strings(key, each) for each in value)]

    def arguments(self, key: str, placeholders: Collection[str]) -> tuple[str, ...]:
        return self._arguments(key, self.entries.get(key, []), placeholders)

    def commands(self, key: str, placeholders: Collection[str]) -> tuple[tuple[str, ...], ...]:
        """One list of arguments, or a list of them."""
        value = self.entries.get(key, [])
        several = isinstance(value, list) and all(isinstance(each, list) for each in value)
        commands = tuple(self._arguments(key, each, placeholders) for each in (value if several else [value]))
        if not commands or not all(commands):
            raise Mistake(f"""'{key}' needs a command, such as ["cc", "{{source}}", "-o", "{{program}}"]""")
        return commands

    def _arguments(self, key: str, value: object, placeholders: Collection[str]) -> tuple[str, ...]:
        arguments = self._strings(key, value)
        for argument in arguments:
            check_names(PLACEHOLDER.findall(argument), f"placeholder in '{key}'{self._where}:", placeholders)
            if "{level}" in argument and argument != "{level}":
                raise Mistake(
                    f"{{level}} stands for a list of arguments, so it cannot be part of '{argument}'"
                )
        return arguments

    def _strings(self, key: str, value: object) -> tuple[str, ...]:
        if not isinstance(value, list) or not all(
            isinstance(each, str) and "\0" not in each for each in value
        ):
            raise Mistake(
                f"""'{key}'{self._where} must be a list of strings, as in ["a", "b"], not {value!r}"""
            )
        return tuple(value)
