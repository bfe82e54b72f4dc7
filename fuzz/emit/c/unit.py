"""Prints one program's part of a file: its declarations and its routines."""

import re
from dataclasses import replace
from functools import cached_property

from fuzz.emit import usage
from fuzz.emit.c.dialect import Dialect
from fuzz.emit.c.expressions import ExpressionPrinter
from fuzz.emit.c.library import UNOPTIMIZED
from fuzz.emit.c.plan import Cursor, Plan, Pointer
from fuzz.emit.c.runs import Runs
from fuzz.emit.c.spelled import SpelledPrinter
from fuzz.emit.c.spelling import Spelling
from fuzz.emit.c.statements import StatementPrinter
from fuzz.emit.c.vector_types import typedefs
from fuzz.emit.flat import Count, Define, FlatProgram, FlatRoutine
from fuzz.emit.names import Names
from fuzz.emit.page import indented, paragraphs
from mica.tree import nodes, walk
from mica.tree.nodes import Ordering, Routine, Storage, Variable
from mica.tree.types import SCALARS, VOID, Array, Scalar

_QUALIFIERS = {None: "", Ordering.VOLATILE: "volatile ", Ordering.ATOMIC: "_Atomic "}
_FILLS_OR_CHECKS = re.compile(r"(?:fill|check)\d+")
"""Matches the routines with which a program of nests fills and checks its arrays. They vary little."""
_READS_OR_WRITES = re.compile(r"(?:read|write)_(?:u?int|float)\d+x\d+")
"""Matches the routines that read and write a vector."""


class Unit:
    def __init__(self, program: FlatProgram, dialect: Dialect, prefix: str) -> None:
        """The program must be lowered for this dialect. Each of its global names begins with the prefix."""
        self._plan = Plan(program, dialect, prefix)
        self._types, self._choices = self._plan.types, self._plan.choices

    def text(self) -> str:
        plan, program, names = self._plan, self._plan.program, self._plan.names
        runs, variables = Runs(plan), plan.layout.declared(None)
        declarations = [runs.table(table, numbers) for table, numbers in program.tables.items()]
        declarations += [
            f"{self._storage(each)}{self._types.declare_holder(each, names[each])};" for each in variables
        ]
        prototypes = [f"{self._heading(routine, names.inner())};" for routine in program.forward]
        prototypes += [f"void {names[routine]}(void);" for routine in program.undefined]
        routines = [self._routine(routine) for routine in program.routines]
        declarations += [line for each in variables for line in self._pointers(each, names)]
        cursors = (each for each in map(Cursor, SCALARS) if each in plan.used)
        declarations += [f"{self._types.declare(each.type, f'*{names[each]}')};" for each in cursors]
        inlines = plan.inlines.definitions("".join(line for each in routines for line in each))
        text = paragraphs(
            runs.helpers(),
            [*self._types.definitions, *declarations, *prototypes],
            inlines,
            *routines,
            runs.main(),
        )
        return "".join(f"{line}\n" for line in typedefs(text)) + text

    @cached_property
    def _kernels(self) -> set[Routine]:
        """The routines that use a bit built-in or an operation on vectors."""
        return {
            each.heading
            for each in self._plan.own_routines
            if any(isinstance(part, nodes.Intrinsic) for part in walk.expressions_in(each.body))
        }

    def _storage(self, variable: Variable) -> str:
        is_own = variable not in self._plan.program.support
        linkage = "" if is_own and self._choices.picks(Spelling.LINKAGE, variable.name) else "static "
        return linkage + _QUALIFIERS[variable.ordering]

    def _is_scalar(self, variable: Variable) -> bool:
        slot = self._types.slots.get(variable)
        return isinstance(variable.type, Scalar) and not (slot and slot.in_union)

    def _zero(self, variable: Variable) -> str:
        """A variable's initializer. In freestanding C it has every level of braces, which sdcc demands."""
        if not self._plan.dialect.is_freestanding:
            return "0" if self._is_scalar(variable) else "{0}"
        depth = self._types.depth(variable)
        return "{" * depth + "0" + "}" * depth

    def _pointers(self, variable: Variable, names: Names) -> list[str]:
        """Declares the pointers to a variable.

        Some global ones are static, so that the compiler can see where they point. It must assume that the
        others may move.
        """
        type, value = variable.type, f"&{names[variable]}"
        if isinstance(type, Array) and self._types.is_bare_array(type):
            type, value = type.element, names[variable]
        is_global = variable.storage is Storage.GLOBAL
        lines = []
        for pointer in (Pointer(variable, 1), Pointer(variable, 2)):
            if pointer in self._plan.used:
                spelling = (
                    Spelling.POINTERS if self._plan.pointers[variable] == 1 else Spelling.DOUBLE_POINTERS
                )
                linkage = "static " * (
                    is_global and self._choices.style(spelling, 2, variable.name, pointer.depth)
                )
                lines.append(
                    f"{linkage}{self._types.declare(type, '*' * pointer.depth + names[pointer])} = {value};"
                )
                value = f"&{names[pointer]}"
        return lines

    def _heading(self, routine: Routine, names: Names) -> str:
        parameters = [
            self._parameter(routine, each, names.declare(each, each.name)) for each in routine.parameters
        ]
        declarator = f"{names[routine]}({', '.join(parameters) or 'void'})"
        return self._specifiers(routine) + self._types.declare(
            routine.result.type if routine.result else VOID, declarator
        )

    def _parameter(self, routine: Routine, parameter: Variable, name: str) -> str:
        if self._types.is_passed_by_address(parameter):
            wanted = parameter.storage is Storage.VAR_PARAMETER and self._choices.picks(
                Spelling.RESTRICT, parameter.name
            )
            is_restricted = wanted and self._plan.aliasing.is_restricted(routine, parameter)
            name = f"*restrict {name}" if is_restricted else f"*{name}"
        return "const " * (parameter in self._plan.constants) + self._types.declare(parameter.type, name)

    def _specifiers(self, routine: Routine) -> str:
        # gcc optimizes for size what only `main` can call, so the main program is external.
        if routine is self._plan.own_routines[-1].heading:
            return ""
        choices, name, is_support = self._choices, routine.name, routine in self._plan.program.support
        moves_lanes = Spelling.VECTORS in self._plan.dialect.spellings and _READS_OR_WRITES.fullmatch(name)
        is_routine_work = is_support or moves_lanes or _FILLS_OR_CHECKS.fullmatch(name)
        if is_routine_work and Spelling.UNOPTIMIZED_SUPPORT in choices:
            return f"static {UNOPTIMIZED} "
        if is_support:
            return "static "
        if moves_lanes or (choices.picks(Spelling.SEPARATE_KERNELS, name) and routine in self._kernels):
            return "static __attribute__((noinline)) "
        if choices.picks(Spelling.INLINING, name):
            # A routine that calls others may be recursive, or grow without bound when they are inlined.
            is_leaf = self._plan.aliasing.callees[routine] <= self._plan.program.support
            if is_leaf and choices.style(Spelling.INLINING, 4, name) == 0:
                return "static inline __attribute__((always_inline)) "
            return "static __attribute__((noinline)) "
        if choices.picks(Spelling.LINKAGE, name):
            return "" if choices.style(Spelling.LINKAGE, 3, name) else "static inline "
        return "static "

    def _routine(self, routine: FlatRoutine) -> list[str]:
        plan, names = self._plan, self._plan.names.inner()
        heading, variables = self._heading(routine.heading, names), plan.layout.declared(routine.heading)
        lines = self._copied_parameters(routine.heading, names)
        for variable in variables:
            preferred = "result" if variable.storage is Storage.RESULT else variable.name
            declaration = self._types.declare_holder(variable, names.declare(variable, preferred))
            lines.append(f"{declaration} = {self._zero(variable)};")
            plan.name_pointers(variable, names)
        declared_in_place = _declared_in_place(routine)
        for variable in routine.temporaries:
            name = names.declare(variable, variable.name)
            if variable not in declared_in_place:
                lines.append(f"{self._types.declare(variable.type, name)};")
        for label in usage.labels(routine):
            names.declare(label, label.name)
        make_printer = StatementPrinter if routine.heading in plan.program.support else SpelledPrinter
        printer = make_printer(ExpressionPrinter(plan, names))
        printer.body(routine.body)
        lines += [line for each in variables for line in self._pointers(each, names)]
        read = _read_variables(routine)
        if unread := [each for each in variables if each in routine.locals and each not in read]:
            lines.append(" ".join(f"(void){names[each]};" for each in unread))
        if UNOPTIMIZED in heading and usage.multiplies_floats(replace(plan.program, routines=[routine])):
            # In an optnone function clang 23 fuses whatever the file's pragma and the command line say.
            lines[:0] = "#ifdef __clang__", "#pragma STDC FP_CONTRACT OFF", "#endif"
        return [f"{heading} {{", *indented(lines), *printer.page.lines, "}"]

    def _copied_parameters(self, routine: Routine, names: Names) -> list[str]:
        """Copies each bare array that is passed by value, since C passes only its address."""
        lines = []
        for parameter in routine.parameters:
            if parameter.storage is Storage.VALUE_PARAMETER and self._types.is_passed_by_address(parameter):
                passed, copy = names[parameter], names.declare(parameter, parameter.name)
                copying = f"memmove({copy}, *{passed}, sizeof {copy});"
                lines.append(f"{self._types.declare(parameter.type, copy)}; {copying}")
        return lines


def _declared_in_place(routine: FlatRoutine) -> set[Variable]:
    """The temporaries that a `Define` or a `for` declares. Those that the lowerings add have neither."""
    defining = (each for each in walk.statements(routine.body) if isinstance(each, Define | Count))
    return {walk.root_variable(each.target) for each in defining}


def _read_variables(routine: FlatRoutine) -> set[Variable]:
    """The variables that the routine reads. The others are cast to void, or `-Wall` would warn of them."""
    roots: list[nodes.Expression] = []
    for statement in walk.statements(routine.body):
        if not isinstance(statement, nodes.Assign):
            roots += walk.own_expressions(statement)
            continue
        roots.append(statement.value)
        place = statement.target
        while not isinstance(place, nodes.Name):
            roots += walk.operands(place)[1:]
            place = place.base
    return {part.variable for part in walk.expressions(roots) if isinstance(part, nodes.Name)}
