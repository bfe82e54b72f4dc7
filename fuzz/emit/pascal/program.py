"""Prints whole programs: declarations, routines, and the settings that give them Mica's meaning."""

from collections.abc import Sequence

from fuzz.emit import usage
from fuzz.emit.emitter import Ability, Emitter
from fuzz.emit.flat import FlatProgram, FlatRoutine
from fuzz.emit.names import Names
from fuzz.emit.page import paragraphs, rows
from fuzz.emit.pascal.expressions import number
from fuzz.emit.pascal.statements import StatementPrinter
from fuzz.emit.pascal.support import NAMES, PascalSupport
from fuzz.emit.pascal.types import Types
from mica.tree.nodes import Number, Routine, Storage, Variable
from mica.tree.types import Array, Scalar

_RESERVED = frozenset(
    """absolute and array as asm begin bitpacked case class const constref constructor cppclass destructor
    dispinterface div do downto else end except exports file finalization finally for function generic goto
    if implementation in inherited initialization inline interface is label library mod nil not object of on
    operator or otherwise out packed procedure program property raise record repeat resourcestring self set
    shl shr specialize string then threadvar to try type unit until uses var while with xor
    cvar deprecated experimental export external far forward near platform private protected public published
    static strict unimplemented weakexternal
    abs boolean break byte continue double exit false fillchar flush halt hexstr high inc infinity int8 int16
    int32 int64 isnan jmp_buf longjmp low math move nan neginfinity objpas ord output result round sarint64
    sarlongint sarshortint sarsmallint setexceptionmask setjmp shortstring sizeof sqrt system tfpuexception
    true trunc uint8 uint16 uint32 uint64 write writeln""".split()  # noqa: SIM905
)
_SETTINGS = "{$mode objfpc} {$goto on} {$rangechecks off} {$overflowchecks off} {$booleval off}"
_QUIET_FLOATS = "  SetExceptionMask([low(TFPUException)..high(TFPUException)]);"


class PascalEmitter(Emitter):
    name, suffix = "pascal", ".pas"
    abilities = frozenset(Ability)

    def standalone(self, program: FlatProgram, comment: list[str]) -> str:
        declarations, runs = _Unit(program, "").parts()
        return _file(comment, [program], declarations, runs)

    def batch(self, programs: Sequence[FlatProgram]) -> str:
        declarations = []
        for position, program in enumerate(programs):
            own, runs = _Unit(program, f"p{position}_").parts()
            declarations += [*own, [f"procedure p{position}_main;", "begin", *runs, "end;"]]
        return _file(
            [], programs, declarations, [f"  p{position}_main;" for position in range(len(programs))]
        )


def _file(
    comment: list[str], programs: Sequence[FlatProgram], declarations: list[list[str]], runs: list[str]
) -> str:
    floats = any(map(usage.uses_floats, programs))
    opening = [*comment, _SETTINGS, *["uses math;"] * floats]
    return paragraphs(opening, *declarations, ["begin", *[_QUIET_FLOATS] * floats, *runs, "end."])


class _Unit:
    """One program's part of a file. Each of its global names begins with the prefix."""

    def __init__(self, program: FlatProgram, prefix: str) -> None:
        self._program, self._prefix = program, prefix
        self._names = Names(_RESERVED, prefix, support=NAMES)
        self._types = Types(self._names)
        self._entered = usage.entered_statements(program)
        for variable in (*program.globals, *program.tables):
            self._names.declare(variable, variable.name)
        for each in program.routines:
            self._names.declare(each.heading, each.heading.name)
        # Types share the scope of variables, so they too are named before any local is.
        for variable in usage.variables(program):
            if variable not in program.tables:
                self._types.name(variable.type)

    def parts(self) -> tuple[list[list[str]], list[str]]:
        """Returns the groups of declarations, and the statements that make the runs."""
        program, support = self._program, PascalSupport(self._program, self._prefix)
        declarations = [
            *_section("type", self._types.definitions),
            *[self._table(table, numbers) for table, numbers in program.tables.items()],
            *self._variables(program.globals, self._names),
            *[f"{self._heading(routine, self._names.inner())} forward;" for routine in program.forward],
        ]
        routines = [self._routine(routine) for routine in program.routines]
        own = support.declarations(opaque=bool(self._entered))
        return [own, declarations, *routines], support.runs(self._names[program.entry])

    def _table(self, table: Variable, numbers: Sequence[Number]) -> str:
        """A table is a variable and not a constant, so that Free Pascal cannot fold the inputs."""
        assert isinstance(table.type, Array) and isinstance(table.type.element, Scalar)
        element = table.type.element
        heading = f"var {self._names[table]}: array[0..{table.type.high}] of {self._types.name(element)}"
        return f"{heading} = ({rows([number(each, element) for each in numbers], '  ')});"

    def _variables(self, variables: Sequence[Variable], names: Names) -> list[str]:
        by_type: dict[str, list[str]] = {}
        for variable in variables:
            by_type.setdefault(self._types.name(variable.type), []).append(names[variable])
        return _section("var", [f"{', '.join(group)}: {type};" for type, group in by_type.items()])

    def _heading(self, routine: Routine, names: Names) -> str:
        parameters = [
            f"{'var ' * (each.storage is Storage.VAR_PARAMETER)}{names.declare(each, each.name)}: "
            + self._types.name(each.type)
            for each in routine.parameters
        ]
        heading = names[routine] + (f"({'; '.join(parameters)})" if parameters else "")
        if routine.result is None:
            return f"procedure {heading};"
        return f"function {heading}: {self._types.name(routine.result.type)};"

    def _routine(self, routine: FlatRoutine) -> list[str]:
        names = self._names.inner()
        lines = [self._heading(routine.heading, names)]
        if routine.heading.result:
            names.adopt(routine.heading.result, "result")
        variables = [
            each for each in (*routine.locals, *routine.temporaries) if each.storage is Storage.LOCAL
        ]
        for variable in variables:
            names.declare(variable, variable.name)
        if labels := [names.declare(label, label.name) for label in usage.labels(routine)]:
            lines.append(f"label {', '.join(labels)};")
        printer = StatementPrinter(names, self._types, self._prefix, self._entered)
        printer.body(routine.body)
        clearing = [f"  {_clearing(each, names)}" for each in routine.locals]
        return [*lines, *self._variables(variables, names), "begin", *clearing, *printer.page.lines, "end;"]


def _section(keyword: str, entries: list[str]) -> list[str]:
    return [
        f"{' ' * len(keyword) if position else keyword} {entry}" for position, entry in enumerate(entries)
    ]


def _clearing(variable: Variable, names: Names) -> str:
    name = names[variable]
    if isinstance(variable.type, Scalar):
        return f"{name} := {number(0, variable.type)};"
    return f"fillchar({name}, sizeof({name}), 0);"
