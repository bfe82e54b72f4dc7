"""Reads a profile: a built-in one by its name, or a user's TOML file."""

from collections.abc import Collection
from importlib import resources
from pathlib import Path
from typing import Annotated, Any

import msgspec

from fuzz.errors import SetupError
from fuzz.files.toml_file import (
    Mistake,
    Strings,
    Switch,
    Table,
    between,
    check_format,
    check_names,
    load_table,
    load_value,
    read_toml,
)
from fuzz.generate.all_productions import PRODUCTION_NAMES
from fuzz.generate.core.features import FEATURES
from fuzz.generate.core.grammar import PRODUCTIONS
from fuzz.generate.core.profile import MAX_SIZE, TYPE_NAMES, Idiom, Profile
from fuzz.generate.kernels.idioms.library import read_idioms
from fuzz.migrations import current_features, current_weights

FORMAT = 1
_BUILT_IN = resources.files(__package__) / "profiles"
_DEFAULT = Profile()
_Weight = Annotated[int, between(0, 10_000)]


class _File(msgspec.Struct):
    format: Any = FORMAT
    size: Annotated[int, between(1, MAX_SIZE)] = _DEFAULT.size
    inputs: Annotated[int, between(1, 64)] = _DEFAULT.inputs
    swarm: Switch = _DEFAULT.swarm
    always: Strings = ()
    never: Strings = ()
    integer_types: Strings = TYPE_NAMES
    screened: Annotated[int, between(0, 100)] = _DEFAULT.screened
    variations: Annotated[int, between(0, 2000)] = _DEFAULT.variations
    idioms: Strings = ()
    weights: Table = msgspec.field(default_factory=dict)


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
    check_format(table, FORMAT)
    file = load_table(table, _File)
    if astray := [key for key in file.weights if key in _File.__struct_fields__]:
        raise Mistake(f"'{astray[0]}' stands below [weights], which makes it a weight; move it above")
    weights = current_weights(
        {key: load_value(given, _Weight, key, " in [weights]") for key, given in file.weights.items()},
        {name: production.weight for name, production in PRODUCTIONS.items()},
    )
    productions = _names(weights, "production", PRODUCTION_NAMES)
    profile = Profile(
        name,
        file.size,
        file.inputs,
        file.swarm,
        _names(current_features(file.always), "feature", FEATURES),
        _names(current_features(file.never), "feature", FEATURES),
        _names(file.integer_types, "integer type", TYPE_NAMES),
        tuple((key, weights[key]) for key in productions),
        file.screened,
        tuple(idiom for path in file.idioms for idiom in _own_idioms(Path(name).parent / path)),
        file.variations,
    )
    if not profile.integer_types:
        raise Mistake("integer_types must name at least one type")
    if both := set(profile.always) & set(profile.never):
        raise Mistake(f"'{min(both)}' is in both always and never")
    return profile


def _own_idioms(path: Path) -> list[Idiom]:
    try:
        return read_idioms(path)
    except OSError as error:
        raise Mistake(f"the file of idioms {path}: {error.strerror}") from None
    except Mistake as error:
        raise Mistake(f"the file of idioms {path}: {error}") from None


def _names(given: Collection[str], what: str, known: Collection[str]) -> tuple[str, ...]:
    """The names in the order of `known`, so that their order in the file changes nothing."""
    check_names(given, what, known)
    return tuple(name for name in known if name in given)
