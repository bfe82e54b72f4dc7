"""Profiles: which features programs may have, and how likely each production is."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from importlib import resources
from pathlib import Path
from typing import Any

from fuzz.errors import SetupError
from fuzz.generate.grammar import FEATURES
from fuzz.generate.productions import PRODUCTION_NAMES
from fuzz.toml_file import Mistake, check_names, read_toml, whole_number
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
        return _from_table(name, read_toml(file))
    except FileNotFoundError:
        known = ", ".join(built_in_profiles())
        raise SetupError(f"no profile '{name}': give a TOML file, or one of {known}") from None
    except OSError as error:
        raise SetupError(f"profile {name}: {error.strerror}") from None
    except Mistake as error:
        raise SetupError(f"profile {name}: {error}") from None


def _from_table(name: str, table: dict[str, Any]) -> Profile:
    check_names(table, "key", _KEYS)
    if table.get("format", FORMAT) != FORMAT:
        raise Mistake(f"it has format {table['format']!r}, and this version reads format {FORMAT}")
    default = Profile()
    swarm, weights = table.get("swarm", True), table.get("weights", {})
    if not isinstance(swarm, bool):
        raise Mistake("swarm must be true or false")
    if not isinstance(weights, dict):
        raise Mistake("weights must be a table, as in [weights]")
    if astray := [key for key in weights if key in _KEYS]:
        raise Mistake(f"'{astray[0]}' stands below [weights], which makes it a weight; move it above")
    productions = _names(list(weights), "production", PRODUCTION_NAMES)
    profile = Profile(
        name,
        whole_number(table.get("size", default.size), "size", 1, MAX_SIZE),
        whole_number(table.get("inputs", default.inputs), "inputs", 1, 64),
        swarm,
        _names(table.get("always", []), "feature", FEATURES),
        _names(table.get("never", []), "feature", FEATURES),
        _names(table.get("integer_types", list(_TYPE_NAMES)), "integer type", _TYPE_NAMES),
        tuple((key, whole_number(weights[key], f"the weight of {key}", 0, 10_000)) for key in productions),
    )
    if not profile.integer_types:
        raise Mistake("integer_types must name at least one type")
    if both := set(profile.always) & set(profile.never):
        raise Mistake(f"'{min(both)}' is in both always and never")
    return profile


def _names(given: object, what: str, known: Collection[str]) -> tuple[str, ...]:
    """The names in the order of `known`, so that their order in the file changes nothing."""
    if not isinstance(given, list):
        raise Mistake(f"expected a list of {what} names in [ ], not {given!r}")
    check_names(given, what, known)
    return tuple(name for name in known if name in given)
