"""Reads a TOML file that a user wrote, and checks its tables against schemas.

A schema is a `msgspec.Struct`. msgspec checks each value, and the `description` in the value's annotation
words the error, since msgspec's own messages speak of JSON's types and do not suggest a spelling.
"""

import difflib
import tomllib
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
        if len(text) > _LARGEST_FILE:
            raise Mistake("it is larger than 1 MB, so it is probably some other file")
        return tomllib.loads(text)
    except UnicodeDecodeError:
        raise Mistake("not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise Mistake("its brackets nest too deeply") from None
    except ValueError as error:
        raise Mistake(str(error)) from None


def check_format(entries: Mapping[str, Any], readable: int) -> None:
    if entries.get("format", readable) != readable:
        raise Mistake(f"it has format {entries['format']!r}, and this version reads format {readable}")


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
