"""The result of an analysis, as tables or as JSON. Both are made from the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

FORMAT_VERSION = 1

# A longer cell pushes the rest of its own row aside, and not that of every row.
_COLUMN_WIDTH = 64


@dataclass(frozen=True, slots=True)
class Report:
    """A table for each function. A row is a dataclass, whose fields are the columns."""

    analysis: str
    row_kind: str
    """What the rows are, in the plural."""
    tables: Sequence[tuple[str, Sequence[Any]]]

    def document(self) -> dict[str, object]:
        functions = [
            {"name": name, self.row_kind: [_columns(row) for row in rows]} for name, rows in self.tables
        ]
        return _document(self.analysis, functions)

    def text(self) -> str:
        sections = [
            f"function {name}\n{_table(rows, '  ') if rows else f'  no {self.row_kind}'}\n"
            for name, rows in self.tables
        ]
        return "\n".join(sections) or "no functions\n"


@dataclass(frozen=True, slots=True)
class Summary:
    """One table, with a row for each function."""

    analysis: str
    rows: Sequence[Any]

    def document(self) -> dict[str, object]:
        return _document(self.analysis, [_columns(row) for row in self.rows])

    def text(self) -> str:
        return _table(self.rows, "") + "\n"


def _document(analysis: str, functions: Sequence[object]) -> dict[str, object]:
    return {"format": FORMAT_VERSION, "analysis": analysis, "functions": functions}


def _columns(row: Any) -> dict[str, object]:
    return {column.name: getattr(row, column.name) for column in fields(row)}


def _cell(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "-"
    if isinstance(value, bool):
        return "yes" if value else "-"
    return "-" if value is None else str(value)


def _table(rows: Sequence[Any], indent: str) -> str:
    cells = [[column.name.replace("_", " ") for column in fields(rows[0])]]
    cells += [[_cell(value) for value in _columns(row).values()] for row in rows]
    widths = [min(_COLUMN_WIDTH, max(map(len, column))) for column in zip(*cells, strict=True)]
    lines = ("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) for row in cells)
    return "\n".join(indent + line.rstrip() for line in lines)
