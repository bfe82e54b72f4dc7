"""Profiles: which features programs may have, and how likely each production is."""

from __future__ import annotations

import difflib
import hashlib
import tomllib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from importlib import resources
from pathlib import Path
from typing import Any

from fuzz.errors import SetupError
from fuzz.generate.grammar import FEATURES
from fuzz.generate.productions import PRODUCTION_NAMES
from mica.tree.types import INTEGERS

__all__ = ["FEATURES", "MAX_SIZE", "Profile", "built_in_profiles", "load_profile"]

FORMAT = 1
MAX_SIZE = 5_000
_KEYS = ("format", "size", "inputs", "swarm", "always", "never", "integer_types", "weights")
_TYPE_NAMES = tuple(type.name for type in INTEGERS)
_BUILT_IN = resources.files(__package__) / "profiles"


@dataclass(frozen=True, slots=True)
class Profile:
    name: str = field(default="default", repr=False)
    size: int = 50
    """Statements in a program; programs come out a little larger."""
    inputs: int = 4
    swarm: bool = True
    """Each program draws its own subset of the features, and its own weights."""
    always: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    integer_types: tuple[str, ...] = _TYPE_NAMES
    weights: tuple[tuple[str, int], ...] = ()

    @property
    def fingerprint(self) -> str:
        """Equal for profiles that give the same programs, whatever their names."""
        return hashlib.sha256(repr(self).encode()).hexdigest()[:12]

    def without(self, features: Iterable[str]) -> Profile:
        return replace(self, never=tuple(sorted({*self.never, *features})))

    def sized(self, statements: int | None) -> Profile:
        if statements is not None and not 1 <= statements <= MAX_SIZE:
            raise SetupError(f"a program's size must be from 1 to {MAX_SIZE} statements, not {statements}")
        return replace(self, size=statements or self.size)


def built_in_profiles() -> list[str]:
    return sorted(entry.name.removesuffix(".toml") for entry in _BUILT_IN.iterdir())


def load_profile(name_or_path: str | None) -> Profile:
    """A built-in profile by its name, or a TOML file. Raises `SetupError`."""
    name = name_or_path or "default"
    file = _BUILT_IN / f"{name}.toml" if name in built_in_profiles() else Path(name)
    try:
        return _from_table(name, tomllib.loads(file.read_text(encoding="utf-8-sig")))
    except FileNotFoundError:
        known = ", ".join(built_in_profiles())
        raise SetupError(f"no profile '{name}': give a TOML file, or one of {known}") from None
    except UnicodeDecodeError:
        raise SetupError(f"profile {name}: not UTF-8 text; save it as UTF-8") from None
    except (OSError, ValueError) as error:
        raise SetupError(f"profile {name}: {error}") from None


def _from_table(name: str, table: dict[str, Any]) -> Profile:
    _names(list(table), "key", _KEYS)
    if table.get("format", FORMAT) != FORMAT:
        raise ValueError(f"it has format {table['format']!r}, and this version reads format {FORMAT}")
    default = Profile()
    swarm, weights = table.get("swarm", True), table.get("weights", {})
    if not isinstance(swarm, bool):
        raise ValueError("swarm must be true or false")
    if not isinstance(weights, dict):
        raise ValueError("weights must be a table, as in [weights]")
    if astray := [key for key in weights if key in _KEYS]:
        raise ValueError(f"'{astray[0]}' stands below [weights], which makes it a weight; move it above")
    productions = _names(list(weights), "production", PRODUCTION_NAMES)
    profile = Profile(
        name,
        _number(table.get("size", default.size), "size", 1, MAX_SIZE),
        _number(table.get("inputs", default.inputs), "inputs", 1, 64),
        swarm,
        _names(table.get("always", []), "feature", FEATURES),
        _names(table.get("never", []), "feature", FEATURES),
        _names(table.get("integer_types", list(_TYPE_NAMES)), "integer type", _TYPE_NAMES),
        tuple((key, _number(weights[key], f"the weight of {key}", 0, 10_000)) for key in productions),
    )
    if not profile.integer_types:
        raise ValueError("integer_types must name at least one type")
    if both := set(profile.always) & set(profile.never):
        raise ValueError(f"'{min(both)}' is in both always and never")
    return profile


def _number(value: object, what: str, low: int, high: int) -> int:
    if type(value) is not int or not low <= value <= high:
        raise ValueError(f"{what} must be a whole number from {low} to {high}, not {value!r}")
    return value


def _names(given: object, what: str, known: Collection[str]) -> tuple[str, ...]:
    """The names in the order of `known`, so that their order in the file changes nothing."""
    if not isinstance(given, list):
        raise ValueError(f"expected a list of {what} names in [ ], not {given!r}")
    for name in given:
        if not isinstance(name, str) or name not in known:
            close = difflib.get_close_matches(str(name).lower(), known, 1)
            hint = f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(known)}"
            raise ValueError(f"unknown {what} {name!r}; {hint}")
    return tuple(name for name in known if name in given)
