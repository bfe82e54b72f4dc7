"""Dataclasses to JSON and back, by their annotations. Unlike a pickle, a stored journal cannot run code."""

import json
from collections import Counter
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

T = TypeVar("T")


def encode(value: object) -> str:
    return json.dumps(value, default=_plain, separators=(",", ":"))


def decode(kind: type[T], text: str) -> T:
    """Raises `ValueError` if the text is not what `encode` writes for such a value."""
    try:
        return cast(T, _build(kind, json.loads(text)))
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"not a {kind.__name__}: {error!r}") from error


def _plain(value: Any) -> object:
    if isinstance(value, Enum):
        return value.value
    return {field.name: getattr(value, field.name) for field in fields(value)}


_annotations = cache(get_type_hints)


def _build(kind: Any, data: Any) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType:
        (present,) = (argument for argument in arguments if argument is not NoneType)
        return None if data is None else _build(present, data)
    if origin is Counter:
        return Counter(data)
    if origin is dict:
        return {key: _build(arguments[1], value) for key, value in data.items()}
    if origin in (list, tuple):
        # The items of every stored tuple are of one type.
        return origin(_build(arguments[0], item) for item in data)
    if isinstance(kind, type) and is_dataclass(kind):
        hints = _annotations(kind)
        return kind(**{name: _build(hints[name], value) for name, value in data.items()})
    return kind(data)
