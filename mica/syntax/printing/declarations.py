"""Printing programs, routines, sections and types."""

from itertools import groupby
from typing import TypeGuard

from mica.semantics.scopes import RESULT
from mica.syntax.printing.statements import StatementPrinter
from mica.tree import nodes, walk
from mica.tree.nodes import Declaration, Routine, Statement, Storage, Variable
from mica.tree.types import Array, Record, Type, Vector

_SECTIONS = {nodes.Constant: "const", nodes.TypeName: "type", Variable: "var"}


class DeclarationPrinter(StatementPrinter):
    def program(self, program: nodes.Program) -> None:
        self.put(f"program {program.name}{'(input, output)' if self.varies() else ''};")
        self._block(program.declarations, program.body)
        self.put(".")
        self.page.new_line(0)

    def _block(self, declarations: list[Declaration], body: list[Statement]) -> None:
        for section, run in groupby(declarations, lambda declared: _SECTIONS.get(type(declared))):
            if section:
                self._section(section, list(run))
                continue
            for declared in run:
                assert isinstance(declared, Routine | nodes.Forward)
                self._routine(declared)
        if not self.routine and declarations and isinstance(declarations[-1], Routine):
            self.page.new_line(0)
        # Labels come last, where they can hide no name from another declaration.
        labels = [statement.label for statement in walk.statements(body) if isinstance(statement, nodes.Mark)]
        if labels:
            self.page.new_line(0)
            self.put(f"label {', '.join(label.name for label in labels)};")
            for label in labels:
                self.scope.declare(label)
        self.page.new_line(0)
        self.put("begin")
        self.sequence(body, 1)
        self.page.new_line(0)
        self.put("end")

    def _section(self, keyword: str, declarations: list[Declaration]) -> None:
        entries = [list(group) for _, group in groupby(declarations, _entry_key)]
        for count, entry in enumerate(entries):
            if count == 0 or self.varies():
                self.page.new_line(0)
                self.put(keyword)
            if len(entries) == 1:
                self.put(" ")
            else:
                self.page.new_line(1)
            self._entry(entry)

    def _entry(self, entry: list[Declaration]) -> None:
        """A constant, a type, or variables of one type."""
        named = [declared for declared in entry if not isinstance(declared, nodes.Forward)]
        self.put(", ".join([declared.name for declared in named]))
        match named[0]:
            case nodes.Constant(definition=definition):
                self.put(" = ")
                self.expression(definition)
            case nodes.TypeName(type=type):
                self.put(f" = {self._type(type)}")
            case Variable(type=type, ordering=ordering):
                self.put(f": {ordering} {self._type(type)}" if ordering else f": {self._type(type)}")
        self.put(";")
        for declared in named:
            self.scope.declare(declared)

    def _routine(self, declared: Routine | nodes.Forward) -> None:
        routine = declared.routine if isinstance(declared, nodes.Forward) else declared
        if routine is declared:
            self.page.new_line(0)
        self.page.new_line(0)
        self._header(routine)
        if self.scope.visible.get(routine.name.lower()) is not routine:
            self.scope.declare(routine)
        if routine is not declared:
            self.put(" forward;")
            return
        self.routine = routine
        self.scope.enter()
        if routine.result:
            self.scope.declare(routine.result, RESULT)
        for parameter in routine.parameters:
            self.scope.declare(parameter)
        self._block(routine.declarations, routine.body)
        self.put(";")
        self.scope.leave()
        self.routine = None

    def _header(self, routine: Routine) -> None:
        self.put(f"{'function' if routine.result else 'procedure'} {routine.name}")
        groups = []
        for (type, storage), run in groupby(routine.parameters, lambda each: (each.type, each.storage)):
            prefix = "var " if storage is Storage.VAR_PARAMETER else ""
            groups.append(f"{prefix}{', '.join([parameter.name for parameter in run])}: {self._type(type)}")
        if groups or self.varies():
            self.put(f"({'; '.join(groups)})")
        self.put(f": {self._type(routine.result.type)};" if routine.result else ";")

    def _is_nameless_array(self, type: Type) -> TypeGuard[Array]:
        return isinstance(type, Array) and not isinstance(type, Vector) and not self.type_name(type)

    def _type(self, type: Type) -> str:
        if name := self.type_name(type):
            return name
        if isinstance(type, Vector):
            return type.name
        if isinstance(type, Array):
            dimensions = [self.bounds(type.low, type.high)]
            while self._is_nameless_array(type.element) and not self.varies():
                type = type.element
                dimensions.append(self.bounds(type.low, type.high))
            return f"array[{', '.join(dimensions)}] of {self._type(type.element)}"
        if isinstance(type, Record):
            groups = [
                f" {', '.join([field.name for field in run])}: {self._type(field_type)}"
                for field_type, run in groupby(type.fields, lambda field: field.type)
            ]
            return f"record{';'.join(groups)}{';' if groups and self.varies() else ''} end"
        return type.name


def _entry_key(declared: Declaration) -> object:
    """Neighbours with equal keys share an entry."""
    return (declared.type, declared.ordering) if isinstance(declared, Variable) else declared
