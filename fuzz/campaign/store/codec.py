"""The journal's rows as JSON, in each released format. Unlike a pickle, JSON cannot run code."""

import json
from collections import Counter
from typing import TypeVar

import msgspec

from fuzz.migrations import JOURNAL_FORMAT, upgrade_journal_row

FORMAT = JOURNAL_FORMAT
Row = TypeVar("Row")


def encode(value: object) -> str:
    # The standard library writes the text, since it can escape the lone surrogates of a file's name.
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))


def decode(kind: type[Row], text: str, format: int = FORMAT) -> Row:
    """Raises `ValueError` if the text is not such a row in that format."""
    try:
        row = json.loads(text)
        upgrade_journal_row(row, format)
        return msgspec.convert(
            row, kind, dec_hook=lambda _, counts: Counter(msgspec.convert(counts, dict[str, int]))
        )
    except (msgspec.ValidationError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"not a valid {kind.__name__}: {error}") from error
