"""What is decided about a whole program before any of its routines is printed."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from fuzz.emit import usage
from fuzz.emit.aliasing import Aliasing, holder_of, path_of
from fuzz.emit.c import library
from fuzz.emit.c.arithmetic import Arithmetic
from fuzz.emit.c.dialect import Dialect
from fuzz.emit.c.hints import hinted
from fuzz.emit.c.inlines import Inlines
from fuzz.emit.c.layout import NEED_STORES, Layout
from fuzz.emit.c.spelling import Spelling
from fuzz.emit.c.types import Types
from fuzz.emit.c.walks import Walk, find_walks
from fuzz.emit.choices import ChosenSpellings
from fuzz.emit.facts import Facts
from fuzz.emit.flat import Count, FlatProgram
from fuzz.emit.long_loops import parts_of_long_loops
from fuzz.emit.names import Names
from mica.tree import walk
from mica.tree.nodes import Name, Place, Routine, Statement, Storage, Variable
from mica.tree.types import SCALARS, Array, Scalar, Vector

_RESERVED = frozenset(
    """alignas alignof asm auto bool break case char const constexpr continue default do double else enum
    extern false float for goto if inline int long nullptr register restrict return short signed sizeof
    static static_assert struct switch thread_local true typedef typeof typeof_unqual union unsigned void
    volatile while
    abs errno exit fabs linux llabs llrint math_errhandling memmove printf sqrt stderr stdin stdout
    unix atan2 exp2 exp10 expm1 i386 j0 j1 jn log2 log10 y0 y1 yn""".split()  # noqa: SIM905
)
_HELPERS = frozenset({"bits", "main", "stop", "trap"})
"""The global names that `runs` adds to each program, after its prefix."""
_UNLIKE_THE_LIBRARY = re.compile(r"[a-z]{1,2}[0-9]*|\w*[0-9](?<!16|32|48|64)")
"""Matches names that no C library declares. Any other global name gets an underscore, to be safe."""


class Pointer(NamedTuple):
    """The pointer to a variable, or at depth 2 the pointer to that. It is also the key of its name."""

    variable: Variable
    depth: int


class Cursor(NamedTuple):
    """The global pointer that is aimed anew for each store of this type."""

    type: Scalar


class Plan:
    def __init__(self, program: FlatProgram, dialect: Dialect, prefix: str) -> None:
        """Each global name begins with the prefix."""
        self.program, self.dialect, self.prefix = program, dialect, prefix
        self.choices = choices = ChosenSpellings(program.spelling, dialect.spellings)
        if program.spelling and Spelling.IN_LOOPS not in choices:
            choices.spared = parts_of_long_loops(program)
        self.arithmetic = Arithmetic(dialect.int_bits, has_library=not dialect.is_freestanding)
        self.inlines = Inlines(dialect, choices, self.arithmetic, prefix)
        self.own_routines = [each for each in program.routines if each.heading not in program.support]
        """The routines that get spellings, which the support does not. The last is the main program."""
        # A compiler that is given no records may lack `struct`.
        self.types = Types(
            program, Names(_RESERVED, prefix, support=_HELPERS), wraps_arrays=usage.uses_records(program)
        )
        self.aliasing = Aliasing(program, self.types.is_passed_by_address)
        self.hints: dict[Statement, list[Name]] = {}
        self._walks: dict[Count, list[Walk]] = {}
        stores = any(each in choices for each in NEED_STORES)
        self.facts = Facts(replace(program, routines=self.own_routines), self._probes(), stores=stores)
        self.layout = Layout(program, dialect, choices, self.types, self.aliasing, self.facts)
        self.constants = self._constants()
        """The parameters and temporaries that are declared `const`."""
        self.pointers: dict[Variable, int] = {}
        """The variables that some accesses reach through a pointer, and through how many."""
        for scope in (None, *(each.heading for each in program.routines)):
            self.pointers |= {
                each: depth for each in self.layout.declared(scope) if (depth := self._depth(each))
            }
        self.used: set[Pointer | Cursor] = set()
        """The pointers and cursors that the printed routines turn out to need, and that must be declared."""
        self.names = Names(_RESERVED | library.reserved(dialect), prefix, support=_HELPERS)
        self._name_globals()

    def walks(self, loop: Count) -> list[Walk]:
        return [
            each
            for each in self._walks.get(loop, ())
            if self.can_point_at(next(iter(each.offsets))) and each.stays_inside(loop, self.facts)
        ]

    def can_point_at(self, place: Place) -> bool:
        """Whether a plain pointer to the place's own type can hold its address."""
        variable = walk.root_variable(place)
        return not (
            variable.ordering
            or variable in self.layout.members
            or holder_of(place) in self.types.slots
            or self.types.is_bare_array(place.type)
            or any(self.layout.is_packed(step.base.type) for step in path_of(place))
            or any(isinstance(step.base.type, Vector) for step in path_of(place))
        )

    def name_pointers(self, variable: Variable, names: Names) -> None:
        for depth in range(1, self.pointers.get(variable, 0) + 1):
            names.declare(Pointer(variable, depth), f"{variable.name[:30]}_{'p' * depth}")

    def _probes(self) -> dict[Statement, list[Name]]:
        """Chooses the hints and the walking pointers. Returns the variables whose values they need."""
        probes: defaultdict[Statement, list[Name]] = defaultdict(list)
        for routine in self.own_routines:
            # Before a long loop, a hint may bound its count so tightly that it is unrolled instead.
            if Spelling.UNREACHABLE in self.choices and routine.heading not in self.choices.spared:
                self.hints.update(hinted(routine.body, self.choices))
            for loop in walk.statements(routine.body) if Spelling.WALKING_POINTERS in self.choices else ():
                if isinstance(loop, Count):
                    self._walks[loop] = [each for each in find_walks(loop) if self._wants(each)]
                    probes[loop] += [name for each in self._walks[loop] for name in each.names]
        for statement, names in self.hints.items():
            probes[statement] += names
        return probes

    def _wants(self, found: Walk) -> bool:
        return self.choices.picks(Spelling.WALKING_POINTERS, walk.root_variable(found.array).name)

    def _constants(self) -> set[Variable]:
        def wanted(variable: Variable) -> bool:
            # Before C23, the address of an array does not convert to a pointer to a const array.
            is_array = self.types.is_bare_array(variable.type)
            return not is_array and self.choices.picks(Spelling.CONST, variable.storage, variable.type.size)

        if Spelling.CONST not in self.choices:
            return set()
        values = {
            each
            for routine in self.program.routines
            for each in (*routine.heading.parameters, *routine.temporaries)
            if each.storage is not Storage.VAR_PARAMETER and wanted(each)
        }
        return (
            self.aliasing.constant_parameters(wanted) | values - self.aliasing.assigned - self.aliasing.passed
        )

    def _depth(self, variable: Variable) -> int:
        if not self.layout.may_respell(variable) or variable in self.types.slots:
            return 0
        if self.choices.picks(Spelling.DOUBLE_POINTERS, variable.name, site=variable):
            return 2
        # Vectorizers expect to reach an array through a pointer.
        site = None if isinstance(variable.type, Array) else variable
        return int(self.choices.picks(Spelling.POINTERS, variable.name, site=site))

    def _name_globals(self) -> None:
        program, variables = self.program, self.layout.declared(None)
        things: list[Variable | Routine] = [*variables, *(each.heading for each in program.routines)]
        keep_names = {*program.support.intersection(things), *program.tables, *program.undefined}
        keep_names.add(self.own_routines[-1].heading)
        for thing in keep_names:
            self.names.adopt(thing, thing.name)
        for thing in (each for each in things if each not in keep_names):
            safe = _UNLIKE_THE_LIBRARY.fullmatch(thing.name.lower())
            self.names.declare(thing, thing.name if safe else f"{thing.name[:30]}_")
        for variable in variables:
            self.name_pointers(variable, self.names)
        for type in SCALARS if Spelling.MOVING_POINTERS in self.choices else ():
            self.names.declare(Cursor(type), f"{type.name}_cursor")
