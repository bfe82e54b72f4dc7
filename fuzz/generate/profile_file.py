"""Reads a profile: a built-in one by its name, or a user's TOML file."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from importlib import resources
from pathlib import Path
from typing import Any

from fuzz.errors import SetupError
from fuzz.generate.core.aliases import FEATURE_ALIASES, PRODUCTION_ALIASES
from fuzz.generate.core.grammar import FEATURES
from fuzz.generate.core.profile import MAX_SIZE, TYPE_NAMES, Profile
from fuzz.generate.productions import PRODUCTION_NAMES
from fuzz.toml_file import Mistake, check_names, read_toml, whole_number

FORMAT = 1


_KEYS = ("format", "size", "inputs", "swarm", "always", "never", "integer_types", "weights")


_BUILT_IN = resources.files(__package__) / "profiles"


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
    weights = _under_current_names(weights)
    productions = _names(list(weights), "production", PRODUCTION_NAMES)
    profile = Profile(
        name,
        whole_number(table.get("size", default.size), "size", 1, MAX_SIZE),
        whole_number(table.get("inputs", default.inputs), "inputs", 1, 64),
        swarm,
        _names(table.get("always", []), "feature", FEATURES, FEATURE_ALIASES),
        _names(table.get("never", []), "feature", FEATURES, FEATURE_ALIASES),
        _names(table.get("integer_types", list(TYPE_NAMES)), "integer type", TYPE_NAMES),
        tuple((key, whole_number(weights[key], f"the weight of {key}", 0, 10_000)) for key in productions),
    )
    if not profile.integer_types:
        raise Mistake("integer_types must name at least one type")
    if both := set(profile.always) & set(profile.never):
        raise Mistake(f"'{min(both)}' is in both always and never")
    return profile


def _under_current_names(weights: dict[str, Any]) -> dict[str, Any]:
    """A production's current name takes precedence over a released one."""
    renamed = {PRODUCTION_ALIASES[name]: weights[name] for name in weights if name in PRODUCTION_ALIASES}
    return renamed | {name: weight for name, weight in weights.items() if name not in PRODUCTION_ALIASES}


def _names(
    given: object, what: str, known: Collection[str], aliases: Mapping[str, str] = {}
) -> tuple[str, ...]:
    """The names in the order of `known`, so that their order in the file changes nothing."""
    if not isinstance(given, list):
        raise Mistake(f"expected a list of {what} names in [ ], not {given!r}")
    given = [aliases.get(name, name) if isinstance(name, str) else name for name in given]
    check_names(given, what, known)
    return tuple(name for name in known if name in given)
