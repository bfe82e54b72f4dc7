"""Copies a program's declarations for `Rewriter`, applying an edit to them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import assert_never

from fuzz.edit.edit import Edit, Scope
from fuzz.edit.naming import Named, everything_named
from mica.tree import nodes
from mica.tree.nodes import Declaration, Expression, Storage
from mica.tree.types import Array, Field, Record, Scalar, Type, Vector

_SECTIONS = (nodes.Constant, nodes.TypeName, nodes.Variable)


def scopes(program: nodes.Program) -> Iterator[tuple[Scope, list[Declaration]]]:
    """Yield the main program and each routine, with its declarations."""
    yield None, program.declarations
    for routine in program.routines:
        yield routine, routine.declarations


class Declarations:
    """Copies each declaration when it is first asked for, so one that nothing uses is left out."""

    def __init__(
        self, program: nodes.Program, edit: Edit, copy_expression: Callable[[Expression], Expression]
    ) -> None:
        self.program, self.edit = program, edit
        self.copies: dict[Declaration, Declaration] = {}
        self.awaiting_body: list[tuple[nodes.Routine, nodes.Routine]] = []
        """Pairs of an old routine and its copy, for the copies whose body is not yet written."""
        self._copy_expression = copy_expression
        self._types: dict[int, Type] = {}
        self._type_names = {
            id(declared.type): declared
            for _, declarations in scopes(program)
            for declared in declarations
            if isinstance(declared, nodes.TypeName)
            and not isinstance(declared.type, Scalar | Vector)
            and declared.type.name == declared.name
        }
        self._names = {**self._names_after_moving(), **edit.names}

    def name(self, named: Named) -> str:
        return self._names.get(named, named.name)

    def variable(self, old: nodes.Variable) -> nodes.Variable:
        if old not in self.copies:
            model = self.edit.redeclared.get(old, old)
            storage = model.storage
            if old in self.edit.homes:
                storage = Storage.LOCAL if self.edit.homes[old] else Storage.GLOBAL
            elif old in self.edit.promoted:
                storage = Storage.VALUE_PARAMETER
            self.copies[old] = nodes.Variable(self.name(old), self.type(model.type), storage, model.ordering)
        copy = self.copies[old]
        assert isinstance(copy, nodes.Variable)
        return copy

    def constant(self, old: nodes.Constant) -> nodes.Constant:
        if old not in self.copies:
            self.copies[old] = nodes.Constant(
                self.name(old), self._copy_expression(old.definition), old.value
            )
        copy = self.copies[old]
        assert isinstance(copy, nodes.Constant)
        return copy

    def routine(self, old: nodes.Routine) -> nodes.Routine:
        if old not in self.copies:
            moved = self.edit.homes
            parameters = [self.variable(parameter) for parameter in old.parameters if parameter not in moved]
            parameters += [self.variable(local) for local in self.edit.promoted if local in old.declarations]
            result = self.variable(old.result) if old.result and old.result not in moved else None
            self.copies[old] = new = nodes.Routine(self.name(old), parameters, result)
            self.awaiting_body.append((old, new))
        copy = self.copies[old]
        assert isinstance(copy, nodes.Routine)
        return copy

    def type(self, old: Type) -> Type:
        if isinstance(old, Scalar) or (isinstance(old, Vector) and old not in self.edit.collapsed):
            return self.edit.types.get(old, old)
        if id(old) not in self._types:
            self._types[id(old)] = self._aggregate(old)
        return self._types[id(old)]

    def keep(self, old: Declaration) -> None:
        """Copy a declaration even if nothing uses it."""
        match old:
            case nodes.Variable():
                self.variable(old)
            case nodes.Constant():
                self.constant(old)
            case nodes.Routine():
                self.routine(old)
            case nodes.TypeName():
                self.copies.setdefault(old, nodes.TypeName(self.name(old), self.type(old.type)))
            case nodes.Forward():
                pass  # `section` copies it, if its routine is copied.
            case _:
                assert_never(old)

    def section(self, scope: Scope) -> list[Declaration]:
        """Return the copied declarations of a scope. Call this only after every body is copied."""
        homes = self.edit.homes
        section: list[Declaration] = []
        for old in scope.declarations if scope else self.program.declarations:
            if isinstance(old, nodes.Forward):
                if old.routine in self.copies and old not in self.edit.removed:
                    section.append(nodes.Forward(self.routine(old.routine)))
            elif old in self.copies and old not in homes and old not in self.edit.promoted:
                section.append(self.copies[old])
        arrivals = [self.copies[old] for old, home in homes.items() if home is scope and old in self.copies]
        return _grouped([*section, *arrivals]) if arrivals or scope in self.edit.regrouped else section

    def _aggregate(self, old: Array | Record) -> Type:
        if old in self.edit.collapsed:
            return self.type(self.edit.collapsed[old])
        declared = self._type_names.get(id(old))
        name = self.name(declared) if declared and declared not in self.edit.removed else None
        model = self.edit.types.get(old, old)
        new: Type
        if isinstance(model, Array):
            new = Array(model.low, model.high, self.type(model.element), name)
        else:
            assert isinstance(model, Record)
            members = [member for member in model.fields if member not in self.edit.removed]
            new = Record([Field(self.name(member), self.type(member.type)) for member in members], name)
        if declared and name:
            self.copies[declared] = nodes.TypeName(name, new)
        return new

    def _names_after_moving(self) -> dict[Named, str]:
        """Choose a new name for each declaration that moves to another scope and could clash there."""
        if not self.edit.homes:
            return {}
        moved = [declared for declared in self.edit.homes if not isinstance(declared, nodes.Forward)]
        everything = {*everything_named(self.program), *moved}
        taken = Counter(named.name.lower() for named in everything)
        taken["result"] += 1
        fresh = (name for number in count(1) if (name := f"v{number}") not in taken)
        return {declared: next(fresh) for declared in moved if taken[declared.name.lower()] > 1}


def _grouped(declarations: Sequence[Declaration]) -> list[Declaration]:
    """Sort declarations into constants, types, variables and routines, with variables grouped by type."""
    groups: dict[object, int] = {}

    def rank(declared: Declaration) -> tuple[int, int]:
        if isinstance(declared, nodes.Variable):
            group = groups.setdefault((declared.type, declared.ordering), len(groups))
            return _SECTIONS.index(nodes.Variable), group
        return (_SECTIONS.index(type(declared)) if isinstance(declared, _SECTIONS) else len(_SECTIONS)), 0

    return sorted(declarations, key=rank)
