"""Reads a TOML file that somebody wrote, with errors that say what to mend."""

import difflib
import tomllib
from collections.abc import Collection, Iterable
from importlib.resources.abc import Traversable
from typing import Any

_LARGEST_FILE = 1 << 20


class Mistake(Exception):
    """Whoever opened the file adds its name."""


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


def check_names(given: Iterable[object], what: str, known: Collection[str]) -> None:
    for name in given:
        if not isinstance(name, str) or name not in known:
            close = difflib.get_close_matches(str(name).lower(), known, 1)
            hint = f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(known)}"
            raise Mistake(f"unknown {what} {name!r}; {hint}")


def whole_number(value: object, what: str, low: int, high: int) -> int:
    if type(value) is not int or not low <= value <= high:
        raise Mistake(f"{what} must be a whole number from {low} to {high}, not {value!r}")
    return value
