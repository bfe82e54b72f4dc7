"""The journal's rows as JSON, in each released format. Unlike a pickle, JSON cannot run code."""

import json
from collections import Counter
from typing import Any, TypeVar

import msgspec

from fuzz.corpus.check import Status
from fuzz.generate.core.aliases import PRODUCTION_ALIASES

FORMAT = 2
Row = TypeVar("Row")


def encode(value: object) -> str:
    # The standard library writes the text, since it can escape the lone surrogates of a file's name.
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))


def decode(kind: type[Row], text: str, format: int = FORMAT) -> Row:
    """Raises `ValueError` if the text is not such a row in that format."""
    try:
        row = json.loads(text)
        for older in range(format, FORMAT):
            _UPGRADES[older](row)
        return msgspec.convert(
            row, kind, dec_hook=lambda _, counts: Counter(msgspec.convert(counts, dict[str, int]))
        )
    except (msgspec.ValidationError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"not a valid {kind.__name__}: {error}") from error


def _upgrade_from_1(row: dict[str, Any]) -> None:
    if "setting" in row:
        _rename(row, setting="identity", shares="shards")
        row["identity"]["profile"] = {"fingerprint": row["identity"]["profile"]}
        for shard in row["shards"]:
            _rename(shard, shard="number", shards="total")
        _rename(row["tally"]["productions"], **PRODUCTION_ALIASES)
    for evidence in filter(None, map(row.get, ("first", "best", "evidence"))):
        _rename(evidence, exhibits="attachments", shape="skeleton", traits="constructs")
        marks = evidence["case"]["known"] = list(filter(None, [evidence["case"]["known"]]))
        if row.get("status") == Status.KNOWN:
            row["reason"] = marks[0]["reason"]


def _rename(table: dict[str, Any], /, **names: str) -> None:
    for old in names.keys() & table.keys():
        table[names[old]] = table.pop(old)


_UPGRADES = {1: _upgrade_from_1}
"""By format, the function that changes one of its rows, in place, into a row of the next format."""
