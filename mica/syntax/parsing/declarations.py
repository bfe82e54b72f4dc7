"""Programs, routines, sections and types, with the limit on memory."""

from dataclasses import dataclass

from mica.limits import VARIABLE_BYTES
from mica.semantics.scopes import RESULT, Declared
from mica.syntax import lexer
from mica.syntax.parsing.statements import StatementParser
from mica.tree import nodes
from mica.tree.nodes import Declaration, Ordering, Routine, Storage, Variable
from mica.tree.types import BOOLEAN, INT64, Array, Field, Record, Scalar, Type, Vector, describe

_UNNAMED_PROGRAM = "main"
_MEMORY_LIMIT = f"the limit of {VARIABLE_BYTES >> 20} MB of variables"


@dataclass(frozen=True, slots=True)
class _Extent:
    """What a type counts for against the limits."""

    type: Type
    depth: int
    size: int
    """An empty record counts as a byte, or there would be no bound on the number of elements."""


class DeclarationParser(StatementParser):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._undefined: dict[Routine, int] = {}
        """The routines declared `forward` that have no body yet, with their positions."""
        self._extents: dict[int, _Extent] = {}
        self._memory = 0

    def program(self) -> nodes.Program:
        name = _UNNAMED_PROGRAM
        if self.accept("program"):
            name = self.new_name()
            if self.accept("("):
                self._names()
                self.expect(")")
            self.expect(";")
        declarations = self._declarations()
        if self._undefined and self.words[self.position] == "begin":
            routine, position = next(iter(self._undefined.items()))
            raise self.error(position, f"'{routine.name}' is declared forward, but never defined")
        body = self.routine_body()
        self.expect(".", "'.' after the program's last 'end'")
        return nodes.Program(name, declarations, body)

    def _declarations(self) -> list[Declaration]:
        declarations: list[Declaration] = []
        entries = {"const": self._constant, "type": self._type_name, "var": self._variables}
        while True:
            word = self.words[self.position]
            if word in entries:
                self.position += 1
                declarations += entries[word]()
                while lexer.is_name(self.words[self.position]):
                    declarations += entries[word]()
            elif word == "label":
                self._labels()
            elif word in ("procedure", "function"):
                declarations.append(self._routine())
            else:
                return declarations

    def _declare(self, declared: Declared, position: int) -> None:
        self.blame(position)
        self.scope.declare(declared)

    def _names(self) -> range:
        """The positions of a list of names."""
        start = self.position
        self.new_name()
        while self.accept(","):
            self.new_name()
        return range(start, self.position, 2)

    def _labels(self) -> None:
        self.expect("label")
        while True:
            position = self.position
            self._declare(nodes.Label(self.label_name()), position)
            if not self.accept(","):
                break
        self.expect(";", "',' or ';'")

    def _constant(self) -> list[Declaration]:
        position = self.position
        name = self.new_name()
        if self.words[self.position] == ":":
            raise self.error(self.position, f"a constant has no declared type; write '{name} = value'")
        self.expect("=")
        constant = nodes.Constant(name, *self.constant())
        self._declare(constant, position)
        self.expect(";")
        return [constant]

    def _type_name(self) -> list[Declaration]:
        position = self.position
        name = self.new_name()
        self.expect("=")
        type = self._type()
        if not isinstance(type, Scalar) and type.name is None:
            type.name = name
        type_name = nodes.TypeName(name, type)
        self._declare(type_name, position)
        self.expect(";")
        return [type_name]

    def _variables(self) -> list[Declaration]:
        positions = self._names()
        self.expect(":", "',' or ':'")
        ordering = None if self.routine else self._ordering()
        start = self.position
        type = self._type()
        if ordering and not isinstance(type, Scalar):
            raise self.error(start, f"only a scalar can be {ordering}, not {describe(type)}")
        storage = Storage.LOCAL if self.routine else Storage.GLOBAL
        variables: list[Declaration] = []
        for position in positions:
            variable = Variable(self.texts[position], type, storage, ordering)
            self._declare_variable(variable, position)
            variables.append(variable)
        if self.words[self.position] == "=":
            raise self.error(self.position, "a variable takes no initial value: it starts at zero")
        self.expect(";")
        return variables

    def _declare_variable(self, variable: Variable, position: int) -> None:
        self._declare(variable, position)
        if variable.storage is not Storage.VAR_PARAMETER:
            self._memory += self._extent(variable.type).size
            if self._memory > VARIABLE_BYTES:
                raise self.error(position, f"'{variable.name}' takes the program past {_MEMORY_LIMIT}")

    def _ordering(self) -> Ordering | None:
        """`volatile` and `atomic` are names like any other, unless a type follows."""
        word, following = self.words[self.position : self.position + 2]
        if word in ("volatile", "atomic") and (lexer.is_name(following) or following in ("array", "record")):
            self.position += 1
            return Ordering(word)
        return None

    def _routine(self) -> Routine | nodes.Forward:
        if self.routine:
            raise self.error(self.position, "routines do not nest")
        position = self.position + 1
        routine, parameter_positions = self._header()
        is_forward = self.accept("forward")
        earlier = self.scope.visible.get(self.words[position])
        if not is_forward and isinstance(earlier, Routine) and earlier in self._undefined:
            line = self.lines[self._undefined.pop(earlier)]
            if _signature(routine) != _signature(earlier):
                message = (
                    f"this header differs from the forward declaration of '{earlier.name}' on line {line}"
                )
                raise self.error(position, message)
            routine = earlier
        else:
            self._declare(routine, position)
        if is_forward:
            self._undefined[routine] = position
        else:
            self._routine_block(routine, parameter_positions)
        self.expect(";")
        return nodes.Forward(routine) if is_forward else routine

    def _routine_block(self, routine: Routine, parameter_positions: list[int]) -> None:
        self.routine = routine
        self.scope.enter()
        if routine.result:
            self.scope.declare(routine.result)
        for parameter, position in zip(routine.parameters, parameter_positions, strict=True):
            self._declare_variable(parameter, position)
        routine.declarations = self._declarations()
        routine.body = self.routine_body()
        self.scope.leave()
        self.routine = None

    def _header(self) -> tuple[Routine, list[int]]:
        """A routine without its body, and the positions of its parameters."""
        is_function = self.words[self.position] == "function"
        self.position += 1
        routine = Routine(self.new_name(), [], None)
        positions: list[int] = []
        if self.accept("(") and not self.accept(")"):
            while True:
                storage = Storage.VAR_PARAMETER if self.accept("var") else Storage.VALUE_PARAMETER
                group = self._names()
                self.expect(":", "',' or ':'")
                type = self._type()
                routine.parameters += [Variable(self.texts[position], type, storage) for position in group]
                positions += group
                if not self.accept(";"):
                    break
            self.expect(")", "';' or ')'")
        if is_function:
            self.expect(":", "':' and the function's result type")
            start = self.position
            type = self._type()
            if not isinstance(type, Scalar):
                raise self.error(start, f"a function returns a scalar, not {describe(type)}")
            routine.result = Variable(RESULT, type, Storage.RESULT)
        self.expect(";")
        return routine, positions

    def _type(self, depth: int = 1) -> Type:
        position = self.position
        if ordering := self._ordering():
            raise self.error(position, f"only a global variable can be {ordering}")
        word = self.words[position]
        if word not in ("array", "record"):
            return self.named_type()
        self.check_nesting(depth, "types", position)
        self.position += 1
        return self._array(position, depth) if word == "array" else self._record(position, depth)

    def _array(self, position: int, depth: int) -> Type:
        self.expect("[")
        dimensions = [self._dimension()]
        while self.accept(","):
            self.check_nesting(depth + len(dimensions), "types", self.position)
            dimensions.append(self._dimension())
        self.expect("]", "',' or ']'")
        self.expect("of")
        type = self._type(depth + len(dimensions))
        for low, high in reversed(dimensions):
            element = self._extent(type)
            type = Array(low, high, type)
            self._admit(_Extent(type, element.depth + 1, type.length * element.size), position)
        return type

    def _dimension(self) -> tuple[int, int]:
        position = self.position
        low = self._bound()
        self.expect("..")
        high = self._bound()
        if low > high:
            raise self.error(position, f"the range {low}..{high} is empty, and an array needs an element")
        return low, high

    def _bound(self) -> int:
        position = self.position
        expression, value = self.constant()
        if isinstance(value, float) or expression.type is BOOLEAN:
            raise self.error(position, f"an array bound must be an integer, not {describe(expression.type)}")
        if value > INT64.high:
            raise self.error(position, "an array bound must fit in int64")
        return value

    def _record(self, position: int, depth: int) -> Record:
        fields: dict[str, Field] = {}
        while not self.accept("end"):
            group = self._names()
            self.expect(":", "',' or ':'")
            type = self._type(depth + 1)
            for at in group:
                if self.words[at] in fields:
                    raise self.error(at, f"this record already has a field '{self.texts[at]}'")
                fields[self.words[at]] = Field(self.texts[at], type)
            if self.words[self.position] != "end":
                self.expect(";", "';' or 'end'")
        record = Record(list(fields.values()))
        self.fields[record] = fields
        parts = [self._extent(field.type) for field in record.fields]
        deepest = max((part.depth for part in parts), default=0)
        self._admit(
            _Extent(record, deepest + 1, max(1, record.size, sum(part.size for part in parts))), position
        )
        return record

    def _extent(self, type: Type) -> _Extent:
        return _Extent(type, 0, type.size) if isinstance(type, Scalar | Vector) else self._extents[id(type)]

    def _admit(self, extent: _Extent, position: int) -> None:
        self.check_nesting(extent.depth, "types", position)
        if extent.size > VARIABLE_BYTES:
            raise self.error(position, f"this type is larger than {_MEMORY_LIMIT}")
        self._extents[id(extent.type)] = extent


def _signature(routine: Routine) -> list[tuple[str, Type, Storage]]:
    variables = [*routine.parameters, routine.result] if routine.result else routine.parameters
    return [(variable.name.lower(), variable.type, variable.storage) for variable in variables]
