"""Names that are legal and distinct in the emitted language, and close to the Mica program's own."""

import re
from collections.abc import Hashable, Set

from fuzz.emit import usage
from fuzz.emit.flat import FLOAT_BITS, WRITE_BYTE, FlatProgram

_LONGEST = 40


class Names:
    """Gives each thing a name. A routine's names differ from the global ones, so nothing is shadowed."""

    def __init__(
        self,
        reserved: Set[str],
        prefix: str = "",
        outer: "Names | None" = None,
        support: Set[str] = frozenset(),
    ) -> None:
        """Every name gets the prefix. `support` has the names that the printer itself uses after it."""
        self._reserved, self._prefix, self._outer, self._support = reserved, prefix, outer, support
        self._taken = {prefix + name for name in support}
        self._given: dict[Hashable, str] = {}
        self._tries: dict[str, int] = {}

    def inner(self) -> "Names":
        """Makes the scope of a routine. Declare every global name first."""
        return Names(self._reserved, "", self, self._support)

    def __getitem__(self, thing: Hashable) -> str:
        if thing in self._given or self._outer is None:
            return self._given[thing]
        return self._outer[thing]

    def adopt(self, thing: Hashable, name: str) -> None:
        """Gives a thing exactly this name. Call it before anything is declared."""
        self._given[thing] = self._prefix + name
        self._taken.add(self._given[thing])

    def declare(self, thing: Hashable, preferred: str) -> str:
        # C keeps capitals for its macros, and for itself a leading underscore or a trailing `_t`.
        stem = re.sub(r"[^a-z0-9_]", "_", preferred.lower())[:_LONGEST]
        stem = self._prefix + re.sub(r"_t$", "_t_", re.sub(r"^(?![a-z])", "n", stem))
        name = stem
        while name in self._reserved or name in self._taken or (self._outer and name in self._outer._taken):
            self._tries[stem] = self._tries.get(stem, 1) + 1
            name = f"{stem.rstrip('_')}_{self._tries[stem]}"
        self._taken.add(name)
        self._given[thing] = name
        return name


def name_parts(program: FlatProgram, reserved: Set[str], prefix: str = "") -> dict[Hashable, str]:
    """A name for each routine, variable, label, record and field of a lowered program.

    A name is a small letter followed by small letters, digits and `_`. None is reserved or hides another.
    Global names begin with the prefix, except that `write_byte` and `float_bits` keep theirs.
    """
    found: dict[Hashable, str] = {routine: routine.name for routine in (WRITE_BYTE, FLOAT_BITS)}
    outer = Names({*reserved, *found.values()}, prefix)
    for variable in (*program.tables, *program.globals):
        found[variable] = outer.declare(variable, variable.name)
    for routine in program.routines:
        found[routine.heading] = outer.declare(routine.heading, routine.heading.name)
    for record in usage.records(program):
        found[record] = outer.declare(record, record.name or "record")
        fields = Names(reserved)
        found |= {field: fields.declare(field, field.name) for field in record.fields}
    for routine in program.routines:
        inner = outer.inner()
        found |= {each: inner.declare(each, each.name) for each in routine.heading.parameters}
        found |= {each: inner.declare(each, each.name) for each in routine.variables}
        found |= {each: inner.declare(each, each.name) for each in usage.labels(routine)}
    return found
