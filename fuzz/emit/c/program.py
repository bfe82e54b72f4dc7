"""Prints whole files of C, in the dialect that a target file asks for."""

import re
from collections.abc import Iterable, Sequence, Set
from weakref import WeakKeyDictionary

from fuzz.emit import usage
from fuzz.emit.c import library
from fuzz.emit.c.dialect import Dialect
from fuzz.emit.c.probes import PROBES
from fuzz.emit.c.spelling import EXTENSIONS, PERCENTS, Spelling
from fuzz.emit.c.unit import Unit
from fuzz.emit.choices import SpellingEmitter
from fuzz.emit.emitter import Ability
from fuzz.emit.flat import FlatProgram
from fuzz.emit.page import paragraphs
from fuzz.files.toml_file import Mistake, Strings
from mica.tree.nodes import Intrinsic
from mica.tree.types import Vector

# gcc warns of this pragma, and fuses nothing in a standard mode.
_NO_FUSING = ["#if defined __clang__ || !defined __GNUC__", "#pragma STDC FP_CONTRACT OFF", "#endif"]

_UNITS: WeakKeyDictionary[FlatProgram, dict[tuple[Dialect, str], str]] = WeakKeyDictionary()
"""Printing a program may take a run of it, and targets with the same dialect ask for the same text."""


class CEmitter(SpellingEmitter):
    name, suffix = "c", ".c"
    abilities = frozenset(Ability)
    percents, doubtful = PERCENTS, tuple(PROBES)

    def __init__(
        self,
        *,
        extensions: bool = False,
        omit: Strings = (),
        freestanding: bool = False,
        write_character: str = "putchar",
        int_bits: int = 32,
    ) -> None:
        """The arguments are the keys of [emitter], which docs/c.md describes. Raises `Mistake`."""
        super().__init__(omit)
        if int_bits not in (16, 32):
            raise Mistake(f"'int_bits' in [emitter] must be 16 or 32, not {int_bits}")
        if not freestanding and (int_bits, write_character) != (32, "putchar"):
            raise Mistake("'int_bits' and 'write_character' in [emitter] need 'freestanding = true'")
        if not re.fullmatch(r"[A-Za-z_]\w*", write_character, re.ASCII):
            raise Mistake(
                f"'write_character' in [emitter] must be a function's name, not {write_character!r}"
            )
        self.leave_out(set() if extensions else EXTENSIONS)
        self._machine = int_bits, write_character if freestanding else ""
        if freestanding:
            # It has no longjmp, and a compiler may turn the assignment of a struct into a call of memcpy.
            self.abilities = self.abilities - {Ability.EXCEPTIONS, Ability.AGGREGATE_COPIES}

    def avoid(self, features: Set[str]) -> None:
        """A compiler that omits records may lack `struct`, and a hosted one that omits floats, `union`."""
        lacking = (
            {Spelling.BIT_FIELDS, Spelling.WIDE_BIT_FIELDS, Spelling.UNIONS}
            if "records" in features
            else set()
        )
        if "floats" in features and not self.dialect.is_freestanding:
            lacking.add(Spelling.UNIONS)
        if "floats" in features:
            lacking.add(Spelling.FLOAT)
        self.leave_out(lacking)

    def has_vector(self, type: Vector) -> bool:
        return self.dialect.has_vector(type)

    def has_intrinsic(self, node: Intrinsic, spelling: tuple[str, ...]) -> bool:
        return self.dialect.has_intrinsic(node, spelling)

    @property
    def dialect(self) -> Dialect:
        return Dialect(self.spellings, *self._machine)

    def probe(self, spellings: Iterable[str]) -> str:
        return "\n".join([*(PROBES[each] for each in spellings), "int main(void) { return 0; }", ""])

    def standalone(self, program: FlatProgram, comment: list[str]) -> str:
        return self._file(comment, [program], self._unit(program, ""))

    def batch(self, programs: Sequence[FlatProgram]) -> str:
        units = [self._unit(program, f"p{number}_") for number, program in enumerate(programs)]
        # Calls through a volatile table keep each program apart, to be optimized as it is when alone.
        entries = ", ".join(f"p{number}_main" for number in range(len(programs)))
        main = paragraphs(
            [f"void (*volatile programs[])(void) = {{{entries}}};"],
            [
                "int main(void) {",
                f"  for (int i = 0; i < {len(programs)}; i++) programs[i]();",
                "  return 0;",
                "}",
            ],
        )
        return self._file([], programs, "\n".join([*units, main]))

    def _unit(self, program: FlatProgram, prefix: str) -> str:
        units, key = _UNITS.setdefault(program, {}), (self.dialect, prefix)
        if key not in units:
            units[key] = Unit(program, self.dialect, prefix).text()
        return units[key]

    def _file(self, comment: list[str], programs: Sequence[FlatProgram], text: str) -> str:
        lines = library.preamble(text, self.dialect)
        if any(map(usage.multiplies_floats, programs)):
            lines += _NO_FUSING
        return "\n".join([*comment, *lines, "", text])
