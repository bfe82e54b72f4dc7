"""What each name means at a point of the text.

There are three levels: the built-in names, the program's, and one routine's. A name is visible from the end
of its declaration, and hides the same name of an outer level.
"""

from collections.abc import Iterator
from enum import StrEnum
from typing import TypeAlias

from mica.semantics.rules import RuleError
from mica.tree.intrinsics import Form, Operation
from mica.tree.nodes import Constant, Function, Label, Routine, Storage, TypeName, Variable
from mica.tree.types import FLOAT64, INT32, SCALARS, VECTORS, Type


class Command(StrEnum):
    """The statements that are written like calls."""

    WRITE = "write"
    WRITELN = "writeln"
    READ = "read"
    READLN = "readln"
    INC = "inc"
    DEC = "dec"
    EXIT = "exit"
    BREAK = "break"
    CONTINUE = "continue"


Declared: TypeAlias = Variable | Constant | TypeName | Routine | Label
Meaning: TypeAlias = Declared | Function | Operation | Command | bool

RESULT = "result"

_TYPE_NAMES = (
    *(TypeName(scalar.name, scalar) for scalar in SCALARS),
    TypeName("integer", INT32),
    TypeName("real", FLOAT64),
    TypeName("double", FLOAT64),
)
_BUILT_IN: dict[str, Meaning] = {
    "true": True,
    "false": False,
    **{command.value: command for command in Command},
    **{named.value: named for named in Function if named.isalpha() and named is not Function.NOT},
    **{named.value: named for named in Operation if named.isalpha() and named.form is not Form.LANEWISE},
    **{vector.name: TypeName(vector.name, vector) for vector in VECTORS.values()},
}


class Scope:
    def __init__(self) -> None:
        self.visible = dict(_BUILT_IN)
        """By name in lower case."""
        self._type_names: dict[int, list[TypeName]] = {}
        self._levels: list[dict[str, Meaning | None]] = [{}]
        """For each open level, the names that it declares and what each one hides."""
        for type_name in _TYPE_NAMES:
            self.declare(type_name)
        self.enter()

    def enter(self) -> None:
        self._levels.append({})

    def leave(self) -> None:
        for word, hidden in self._levels.pop().items():
            if hidden is None:
                del self.visible[word]
            else:
                self.visible[word] = hidden

    def declare(self, declared: Declared, name: str | None = None) -> None:
        name = name or declared.name
        word = name.lower()
        level = self._levels[-1]
        if word in level:
            raise RuleError(f"'{name}' is already declared, as {describe_meaning(self.visible[word])}")
        level[word] = self.visible.get(word)
        self.visible[word] = declared
        if isinstance(declared, TypeName):
            self._type_names.setdefault(id(declared.type), []).append(declared)

    def is_innermost(self, word: str) -> bool:
        return word in self._levels[-1]

    def names_of(self, type: Type) -> Iterator[str]:
        """The visible names of this very type, oldest first."""
        for type_name in self._type_names.get(id(type), ()):
            if self.visible.get(type_name.name.lower()) is type_name:
                yield type_name.name


def describe_meaning(meaning: Meaning) -> str:
    match meaning:
        case Variable():
            return "the function's result" if meaning.storage is Storage.RESULT else "a variable"
        case Constant() | bool():
            return "a constant"
        case TypeName():
            return "a type"
        case Label():
            return "a label"
        case Routine():
            return "a function" if meaning.result else "a procedure"
        case Function() | Operation():
            return "a built-in function"
        case Command():
            return "a built-in procedure"
