"""Reads a TOML file that a user wrote, and checks its tables against schemas.

A schema is a `msgspec.Struct`. msgspec checks each value, and the `description` in the value's annotation
words the error, since msgspec's own messages speak of JSON's types and do not suggest a spelling.
"""

import difflib
import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from importlib.resources.abc import Traversable
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta

_LARGEST_FILE = 1 << 20

Schema = TypeVar("Schema", bound=msgspec.Struct)

_WithoutNull = Annotated[str, Meta(pattern=r"^[^\x00]*$")]
Text = Annotated[str, Meta(description="a string")]
Switch = Annotated[bool, Meta(description="true or false")]
Strings = Annotated[tuple[_WithoutNull, ...], Meta(description='a list of strings, as in ["a", "b"]')]
Pairs = Annotated[tuple[tuple[str, str], ...], Meta(description='a list of pairs, as in [["old", "new"]]')]
Table = Annotated[dict[str, Any], Meta(description="a table, under a line [{key}]")]
Tables = Annotated[tuple[dict[str, Any], ...], Meta(description="a table, under a line [[{key}]]")]


class Mistake(Exception):
    """Something is wrong in the file. The code that opened the file adds its name to the message."""


def read_toml(file: Traversable) -> dict[str, Any]:
    """Raises `Mistake` or `OSError`."""
    try:
        with file.open("r", encoding="utf-8-sig") as stream:
            text = stream.read(_LARGEST_FILE + 1)
    except UnicodeDecodeError:
        raise Mistake("not UTF-8 text; save it as UTF-8") from None
    except ValueError as error:
        raise Mistake(str(error)) from None
    if len(text) > _LARGEST_FILE:
        raise Mistake("it is larger than 1 MB, so it is probably some other file")
    return parse_toml(text)


def parse_toml(text: str) -> dict[str, Any]:
    """Raises `Mistake`, with a message that shows the line at fault."""
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise Mistake("its brackets nest too deeply") from None
    except ValueError as error:
        place = re.search(r"\(at line (\d+), column (\d+)\)$", str(error))
        if not place:
            raise Mistake(str(error)) from None
        line, column = text.split("\n")[int(place[1]) - 1], int(place[2])
        problem, found = str(error), line[column - 1 : column]
        # Text that is pasted from a page or a word processor has spaces and quotes that only look plain.
        if not found.isascii():
            name = unicodedata.name(found, "").lower()
            problem = f"line {place[1]} has a character that TOML allows only in a string or a comment"
            problem += f" ({name}, U+{ord(found):04X}); type it again as plain text"
        raise Mistake(f"{problem}: {line.strip(' ')[:200]!r}") from None


def check_format(entries: Mapping[str, Any], latest: int) -> None:
    """Refuse a `format` other than 1 to `latest`. Do this first, since a later format may have other keys."""
    given = entries.get("format", latest)
    if given in range(1, latest + 1):
        return
    if not isinstance(given, int):
        raise Mistake(f"'format' must be a whole number without quotes, as in format = 1, not {given!r}")
    readable = "format 1" if latest == 1 else f"formats 1 to {latest}"
    raise Mistake(f"it has format {given}, and this version of mica-fuzz reads {readable}")


def between(low: int, high: int) -> Meta:
    """The annotation of an `int` that must lie in this range."""
    return Meta(ge=low, le=high, description=f"a whole number from {low} to {high}")


def load_table(entries: Mapping[str, Any], schema: type[Schema], where: str = "") -> Schema:
    """`where` names the table in messages, as in ` in [limits]`."""
    types = {field.name: field.type for field in msgspec.structs.fields(schema)}
    check_names(entries, f"key{where}", types)
    return schema(**{key: load_value(value, types[key], key, where) for key, value in entries.items()})


def load_value(value: object, annotated_type: Any, key: str, where: str = "") -> Any:
    try:
        return msgspec.convert(value, annotated_type)
    except msgspec.ValidationError:
        expected = annotated_type.__metadata__[-1].description.format(key=key)
        raise Mistake(f"'{key}'{where} must be {expected}, not {value!r}") from None


def check_names(given: Iterable[str], what: str, known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            close = difflib.get_close_matches(name.lower(), known, 1)
            hint = f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(known)}"
            raise Mistake(f"unknown {what} {name!r}; {hint}")
