"""Reads files of idioms, the built-in ones and a user's."""

import re
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Any

import msgspec

from fuzz.files.toml_file import Mistake, Table, check_format, load_table, read_toml
from fuzz.generate.core.choices import SeededChoices
from fuzz.generate.core.features import features_in
from fuzz.generate.core.profile import Idiom
from fuzz.generate.kernels.holes import Holes, VectorHoles
from fuzz.generate.kernels.kernel import Kernel
from fuzz.generate.kernels.text import SEPARATOR, InvalidText, parse_idiom
from mica.tree import nodes, walk
from mica.tree.types import FLOAT64, INT16, INTEGERS, VECTORS, Scalar

FORMAT = 1
TYPES: dict[str, list[Scalar]] = {
    "integer": list(INTEGERS),
    "signed": [type for type in INTEGERS if type.signed],
    "unsigned": [type for type in INTEGERS if not type.signed],
    "float": [FLOAT64],
    "vector": list(INTEGERS),
}
"""What `T` or its lanes may be, for each table of a file."""
_LONGEST_IDIOM = 4000
_TRIES = 24
_TYPED_SEPARATOR = re.compile(r"\n[ \t]*---[ \t]*\n")


class _File(msgspec.Struct):
    format: Any = FORMAT
    integer: Table = msgspec.field(default_factory=dict)
    signed: Table = msgspec.field(default_factory=dict)
    unsigned: Table = msgspec.field(default_factory=dict)
    float: Table = msgspec.field(default_factory=dict)
    vector: Table = msgspec.field(default_factory=dict)


@cache
def built_in_idioms() -> list[Idiom]:
    files = sorted((resources.files(__package__) / "files").iterdir(), key=lambda file: file.name)
    return [idiom for file in files for idiom in _idioms_in(file)]


def read_idioms(file: Traversable) -> list[Idiom]:
    """A user's idioms, each of which is tried. Raises `Mistake` or `OSError`."""
    idioms = _idioms_in(file)
    if not idioms:
        raise Mistake("it holds no idiom; put each below a line such as [integer]")
    for idiom in idioms:
        if problem := problem_with(idiom):
            raise Mistake(f"the idiom '{idiom.name}' {problem}")
    return idioms


def problem_with(idiom: Idiom) -> str | None:
    """Some ways to fill the holes may be invalid, as when no type holds both operands. One must be valid."""
    if len(idiom.text) > _LONGEST_IDIOM:
        return f"is longer than {_LONGEST_IDIOM:,} characters"
    for attempt in range(_TRIES):
        choices = SeededChoices(attempt)
        lane = choices.pick(TYPES[idiom.types])
        holes = (
            VectorHoles(choices, VECTORS[lane, 4], INT16)
            if idiom.types == "vector"
            else Holes(choices, lane, INT16)
        )
        try:
            word = own_input(parse_idiom(holes.fill(idiom.text), holes))
            return word and f"uses '{word}'; its inputs are x, y, z and u"
        except KeyError as error:
            problem = f"uses the hole {error}, which a float has no value for"
        except InvalidText as error:
            problem = f"is not valid Mica: {error}"
    return problem


def own_input(kernel: Kernel) -> str | None:
    """`read` or `random`, if the kernel uses one. Its result would then depend on the kernels before it."""
    if any(isinstance(each, nodes.Read) for each in walk.program_statements(kernel.program)):
        return "read"
    return "random" if "random" in features_in(kernel.program) else None


def _idioms_in(file: Traversable) -> list[Idiom]:
    table = read_toml(file)
    check_format(table, FORMAT)
    load_table(table, _File)
    idioms = [Idiom(name, types, text) for types in TYPES for name, text in table.get(types, {}).items()]
    for idiom in idioms:
        if not isinstance(idiom.text, str) or not idiom.text.strip():
            raise Mistake(f"the idiom '{idiom.name}' must be Mica text in quotes")
    return [Idiom(each.name, each.types, _TYPED_SEPARATOR.sub(SEPARATOR, each.text)) for each in idioms]
