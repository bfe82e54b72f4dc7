"""Copies and clears arrays and records one scalar at a time, in a procedure for each type.

An array or record that was a value parameter is passed as a `var` parameter, which the callee copies first.
A vector is a value like a scalar, since those that the language lacks are arrays by now.
"""

from dataclasses import replace

from fuzz.edit import build
from fuzz.emit.flat import Clear, Count, FlatProgram, FlatRoutine
from fuzz.emit.lower.rewriter import Redeclarer, name_of
from mica.semantics.intrinsic_rules import construct
from mica.tree import nodes
from mica.tree.nodes import Literal, Place, Routine, Statement, Storage, Variable
from mica.tree.types import INT32, INT64, VOID, Array, Record, Scalar, Type, Vector


def copies_to_loops(program: FlatProgram) -> FlatProgram:
    copies = _Copies()
    program = copies.program(program)
    return replace(program, routines=[*copies.procedures.values(), *program.routines])


def _is_copied(variable: Variable) -> bool:
    return variable.storage is Storage.VALUE_PARAMETER and not isinstance(variable.type, Scalar | Vector)


class _Copies(Redeclarer):
    def __init__(self) -> None:
        super().__init__()
        self.procedures: dict[tuple[Type, int], FlatRoutine] = {}
        """By the type, and the number of places: two to copy, and one to clear."""

    def new_variable(self, variable: Variable) -> Variable:
        new = super().new_variable(variable)
        return replace(new, storage=Storage.LOCAL) if _is_copied(variable) else new

    def new_parameters(self, parameter: Variable) -> list[Variable]:
        if _is_copied(parameter):
            return [Variable(f"given_{parameter.name}", self.type(parameter.type), Storage.VAR_PARAMETER)]
        return super().new_parameters(parameter)

    def routine(self, routine: FlatRoutine) -> FlatRoutine:
        new = super().routine(routine)
        for parameter, given in zip(routine.heading.parameters, new.heading.parameters, strict=True):
            if _is_copied(parameter):
                new.locals.append(self.variable(parameter))
                new.body.insert(0, self._assign([name_of(new.locals[-1]), name_of(given)]))
        return new

    def statement(self, node: Statement) -> list[Statement]:
        if isinstance(node, Clear):
            return [self._assign([self.place(node.target)])]
        if isinstance(node, nodes.Assign) and not isinstance(node.target.type, Scalar | Vector):
            assert isinstance(node.value, Place)
            return [self._assign([self.place(node.target), self.place(node.value)])]
        return super().statement(node)

    def _assign(self, places: list[Place]) -> Statement:
        """Copies the second place to the first, or clears the first if it is alone."""
        target, *source = places
        if isinstance(target.type, Scalar):
            return nodes.Assign(target, source[0] if source else build.zero(target.type))
        if isinstance(target.type, Vector):
            zeros = construct(target.type, [build.zero(target.type.element)])
            return nodes.Assign(target, source[0] if source else zeros)
        key = target.type, len(places)
        if key not in self.procedures:
            self.procedures[key] = self._procedure(target.type, len(places))
        return nodes.Invoke(nodes.Call(VOID, self.procedures[key].heading, list(places)))

    def _procedure(self, type: Array | Record, places: int) -> FlatRoutine:
        parameters = [Variable(name, type, Storage.VAR_PARAMETER) for name in ("target", "source")[:places]]
        heading = Routine(f"{'copy' if places > 1 else 'clear'}_{type.name or 'value'}", parameters, None)
        wholes = [name_of(each) for each in parameters]
        if isinstance(type, Record):
            body = [
                self._assign([nodes.Member(field.type, whole, field) for whole in wholes])
                for field in type.fields
            ]
            return FlatRoutine(heading, body)
        counting = INT32 if INT32.low <= type.low and type.high < INT32.high else INT64
        index = name_of(Variable("i", counting, Storage.LOCAL))
        step = self._assign([nodes.Index(type.element, whole, index) for whole in wholes])
        first, last = Literal(counting, type.low), Literal(counting, type.high)
        loop = Count(index, first, last, False, [step], may_end_at_type_limit=type.high == counting.high)
        return FlatRoutine(heading, [loop], [], [index.variable])
