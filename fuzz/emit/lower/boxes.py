"""Does without references to scalars, for a language in which arrays and records are shared objects.

A scalar variable or field that is ever a `var` argument becomes a box, an array of one element. Every such
argument is then an element, and is passed as its array and its index. The array's parameter takes any
length, and its type has length zero. Indices must already start at zero.
"""

from dataclasses import replace

from fuzz.edit import build
from fuzz.emit import usage
from fuzz.emit.flat import FlatProgram, FlatRoutine
from fuzz.emit.lower.rewriter import Redeclarer, name_of
from mica.tree import nodes
from mica.tree.nodes import Expression, Literal, Storage, Variable
from mica.tree.types import INT32, Array, Field, Scalar


def references_to_boxes(program: FlatProgram) -> FlatProgram:
    places = [place for place in usage.referenced_places(program) if isinstance(place.type, Scalar)]
    boxed: set[Variable | Field] = {place.field for place in places if isinstance(place, nodes.Member)}
    boxed |= {place.variable for place in places if isinstance(place, nodes.Name)}
    return _Boxes(boxed).program(program) if places else program


def _is_reference(variable: Variable) -> bool:
    return variable.storage is Storage.VAR_PARAMETER and isinstance(variable.type, Scalar)


class _Boxes(Redeclarer):
    def __init__(self, boxed: set[Variable | Field]) -> None:
        super().__init__()
        self._boxed = boxed
        self._indices: dict[Variable, Variable] = {}
        """The parameter that holds the index, for each reference."""

    def new_field(self, field: Field) -> Field:
        return (
            Field(field.name, Array(0, 0, field.type)) if field in self._boxed else super().new_field(field)
        )

    def new_variable(self, variable: Variable) -> Variable:
        if _is_reference(variable):
            self._indices[variable] = Variable(f"{variable.name}_at", INT32, Storage.VALUE_PARAMETER)
            return replace(variable, type=Array(0, -1, variable.type))
        if variable in self._boxed:
            storage = Storage.GLOBAL if variable.storage is Storage.GLOBAL else Storage.LOCAL
            return Variable(variable.name, Array(0, 0, variable.type), storage)
        return super().new_variable(variable)

    def new_parameters(self, parameter: Variable) -> list[Variable]:
        if _is_reference(parameter):
            return [self.variable(parameter), self._indices[parameter]]
        if parameter in self._boxed:
            return [replace(parameter, name=f"given_{parameter.name}")]
        return super().new_parameters(parameter)

    def routine(self, routine: FlatRoutine) -> FlatRoutine:
        new = super().routine(routine)
        given = [each for each in new.heading.parameters if each not in self._indices.values()]
        for parameter, value in zip(routine.heading.parameters, given, strict=True):
            if parameter in self._boxed and not _is_reference(parameter):
                new.locals.append(self.variable(parameter))
                new.body.insert(0, nodes.Assign(self.place(name_of(parameter)), name_of(value)))
        return new

    def expression(self, node: Expression) -> Expression:
        new = super().expression(node)
        if isinstance(node, nodes.Call):
            assert isinstance(new, nodes.Call)
            pairs = zip(node.routine.parameters, new.arguments, strict=True)
            new.arguments = [part for parameter, argument in pairs for part in _passed(parameter, argument)]
        elif isinstance(node.type, Scalar) and isinstance(new.type, Array):
            assert isinstance(new, nodes.Place)
            index = self._indices.get(node.variable) if isinstance(node, nodes.Name) else None
            return nodes.Index(node.type, new, name_of(index) if index else Literal(INT32, 0))
        return new


def _passed(parameter: Variable, argument: Expression) -> list[Expression]:
    if not _is_reference(parameter):
        return [argument]
    assert isinstance(argument, nodes.Index)
    return [argument.base, build.cast(argument.index, INT32)]
