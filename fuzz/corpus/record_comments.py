"""Carries a user's comments over from a record's old TOML to its new TOML.

A comment belongs to the entry or table heading on its line, or else to the one below it. A table is
recognized by what it describes, such as a run by its input, so a comment follows its table when others are
added or removed.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

_PIECE = re.compile(
    r'"""(?:\\.|[^\\])*?"{3,5}' r"|'''.*?'{3,5}" r'|"(?:\\.|[^"\\])*"' r"|'[^']*'" r"|#[^\n]*|.", re.DOTALL
)
"""A string in one of TOML's four forms, a comment, or any other character."""
_IDENTIFYING_KEYS = ("input", "target", "version")


@dataclass(frozen=True, slots=True)
class _Statement:
    """An entry or a table's heading. The last statement of a text is empty, and holds the final comments."""

    text: str
    above: list[str]
    """The comments and blank lines between the previous statement and this one."""
    inside: list[str]
    """The comments on its own lines, which are also part of `text`."""

    @property
    def value(self) -> dict[str, Any]:
        return tomllib.loads(self.text)

    @property
    def is_heading(self) -> bool:
        return self.text.startswith("[")


def keep_comments(old: str, new: str) -> str:
    """Return the new text with every comment of the old one. Both must be valid TOML."""
    statements = dict(_by_place(new))
    above: dict[Hashable, list[str]] = {}
    texts: dict[Hashable, str] = {}
    waiting: list[str] = []
    for place, statement in _by_place(old):
        waiting += filter(None, statement.above)
        if statement.inside and place in statements and statement.value == statements[place].value:
            texts[place] = statement.text
        else:
            waiting += statement.inside
        # The comments of a statement that is gone go to the next one that stays.
        if place in statements:
            above[place], waiting = waiting, []
    lines: list[str] = []
    for place, statement in statements.items():
        lines += *statement.above, *above.get(place, ()), texts.get(place, statement.text)
    return "\n".join(lines).rstrip("\n")


def _by_place(text: str) -> Iterator[tuple[Hashable, _Statement]]:
    """Yield each statement with a place that is the same in the old text and the new."""
    *statements, last = _statements(text)
    tables: list[list[_Statement]] = [[]]
    for statement in statements:
        if statement.is_heading:
            tables.append([])
        tables[-1].append(statement)
    seen: Counter[Hashable] = Counter()
    for table in filter(None, tables):
        entries = {key: value for each in table if not each.is_heading for key, value in each.value.items()}
        name = _name(table[0]) if table[0].is_heading else ""
        subject = name, next((str(entries[key]) for key in _IDENTIFYING_KEYS if key in entries), "")
        seen[subject] += 1
        yield from (((subject, seen[subject], _name(each)), each) for each in table)
    yield "end", last


def _name(statement: _Statement) -> str:
    """Return a heading's or an entry's name. `[known]` and `[[known]]` have the same."""
    name = statement.text.partition("#" if statement.is_heading else "=")[0]
    return re.sub(r"""[\[\]\s"']""", "", name)


def _statements(text: str) -> Iterator[_Statement]:
    pieces: list[str] = []
    above: list[str] = []
    depth = 0
    for piece in _PIECE.findall(text + "\n"):
        depth += (piece == "[") - (piece == "]")
        if piece != "\n" or depth:
            pieces.append(piece)
            continue
        line = "".join(pieces).strip()
        if line and not line.startswith("#"):
            yield _Statement(line, above, [each for each in pieces if each.startswith("#")])
            above = []
        else:
            above.append(line)
        pieces = []
    yield _Statement("", above, [])
