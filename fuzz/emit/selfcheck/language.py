"""What printing a test needs of a language, and the part of that which C and Go share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence, Set

from fuzz.emit.flat import FlatProgram

INITIALIZERS = "initializers"
"""The style in which the constants that a test begins by storing stand in the declarations."""
IN_MAIN = "in main"
"""The style in which the test's statements stand in `main`, and not in a function that `main` calls."""

_CONSTANT = r"-?\d[\w.+-]*|true|false|INT\d+_MIN|-?HUGE_VAL|\(double\)NAN|math\.\w+\([-\d, ]*\)"
_VECTOR = rf"\(\w+\)\{{(?:{_CONSTANT})(?:, (?:{_CONSTANT}))*\}}"
_STORE = re.compile(rf"\s*(?P<name>\w+)(?:\[(?P<index>\d+)\])? = (?P<value>{_CONSTANT}|{_VECTOR});?")


class Language(ABC):
    styles: Sequence[str]
    """Ways to write a test more briefly. Any of them keeps its meaning, but may lose the bug."""

    @abstractmethod
    def text(self, test: FlatProgram, styles: Set[str]) -> str:
        """Prints a whole source file. Call it under `deep_recursion`."""


def move_stores(
    lines: list[str], start: int, initialize: Callable[[str, dict[int | None, str]], bool]
) -> None:
    """Removes the stores of constants that begin at `lines[start]`, as far as `initialize` takes them.

    `initialize` gets a name and its values by index, or under None for a scalar. It returns whether it has
    put them in the variable's declaration. It may change a line, but not add or remove one.
    """
    stores: list[re.Match[str]] = []
    while start + len(stores) < len(lines) and (store := _STORE.fullmatch(lines[start + len(stores)])):
        stores.append(store)
    values: dict[str, dict[int | None, str]] = {}
    for store in stores:
        values.setdefault(store["name"], {})[int(store["index"]) if store["index"] else None] = store["value"]
    # A vector may be stored whole and by lanes, and then the order matters.
    moved = {
        name for name, its in values.items() if (None not in its or len(its) == 1) and initialize(name, its)
    }
    lines[start : start + len(stores)] = [each[0] for each in stores if each["name"] not in moved]


def elements(values: dict[int | None, str], keyed: str) -> str:
    """The braces that initialize an array. `keyed` formats an index and a value, for where there are gaps."""
    is_dense = list(values) == list(range(len(values)))
    return (
        "{"
        + ", ".join(value if is_dense else keyed.format(index, value) for index, value in values.items())
        + "}"
    )
