"""Reading the text form of the IR. What parses need not be valid: that is for the verifier to say.

Declarations are read first and the rest of each instruction afterwards, so that a block, a value or a
function may be used before the line that defines it. Types, globals and line numbers are held to the
language's limits, on which the analyses and the backends rely.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from mica.ir import opcodes
from mica.ir.model import ADDRESS, Block, Function, Instruction, Literal, Module, Parameter, Slot, Value
from mica.ir.printer import FORMAT_VERSION, OPERAND_WORDS, ValueNames
from mica.ir.scanner import IRSyntaxError, Line
from mica.ir.signatures import ALWAYS_CHECKED, FIXED_RESULT, literal_type
from mica.limits import NESTING_DEPTH, SOURCE_BYTES, VARIABLE_BYTES
from mica.tree.nodes import Ordering
from mica.tree.types import BOOLEAN, FLOAT64, INT64, SCALARS, VOID, Array, Field, Record, Type

__all__ = ["IRSyntaxError", "is_ir_text", "parse_module"]

_SCALARS = {scalar.name: scalar for scalar in (*SCALARS, ADDRESS, VOID)}
_OPENING = re.compile(r"\s*(?:;|module\b|global\b)")
_FUNCTION = re.compile(r"^[ \t]*function [\w.]+\((?:%|\))", re.MULTILINE)
_BEGIN = re.compile(r"\bbegin\b", re.IGNORECASE)
_MEMORY_LIMIT = f"the limit of {VARIABLE_BYTES >> 20} MB"

Entry = TypeVar("Entry")


def is_ir_text(text: str) -> bool:
    """Tells IR from Mica source. Both may open with `type` or `function`, but source needs a `begin`."""
    return bool(_OPENING.match(text) or (_FUNCTION.search(text) and not _BEGIN.search(text)))


def parse_module(text: str, names: ValueNames | None = None) -> Module:
    """`names` receives the names that the text gives to values, so that a print can keep them."""
    return _Parser({} if names is None else names).parse(text)


@dataclass(slots=True)
class _Body:
    """A function's names, and the lines that are still to be read to their end."""

    function: Function
    values: dict[str, Value] = field(default_factory=dict)
    blocks: dict[str, Block] = field(default_factory=dict)
    labels: list[tuple[Block, Line]] = field(default_factory=list)
    instructions: list[tuple[Instruction, Line]] = field(default_factory=list)
    untyped: list[tuple[Instruction, Literal, int]] = field(default_factory=list)
    """Integer literals that take their type from their place, with their user and position."""


def _define(table: dict[str, Entry], name: str, entry: Entry, line: Line, column: int) -> None:
    if name in table:
        raise line.error(f"'{name}' is already defined", column)
    table[name] = entry


def _find(table: dict[str, Entry], line: Line, what: str) -> Entry:
    if line.text in table:
        return table[line.advance()]
    if line.kind in ("name", "value"):
        raise line.error(f"there is no {what} '{line.text}'")
    raise line.expected(f"{'an' if what[0] in 'aeiou' else 'a'} {what}")


def _items(line: Line, closing: str) -> Iterator[None]:
    """Yields before each item of a list with commas."""
    if line.text not in (closing, ""):
        yield
        while line.accept(","):
            yield


class _Parser:
    def __init__(self, names: ValueNames) -> None:
        self._names = names
        self._module = Module("main", [], [])
        self._types: dict[str, Type] = dict(_SCALARS)
        self._fields: dict[str, Field] = {}
        self._globals: dict[str, Value] = {}
        self._functions: dict[str, Function] = {}
        self._bodies: list[_Body] = []
        self._depths: dict[str, int] = {}
        """How many levels of array and record each declared type has."""
        self._globals_size = 0

    def parse(self, text: str) -> Module:
        for number, content in enumerate(text.split("\n"), 1):
            line = Line(number, content)
            if line.text:
                self._line(line)
        if not self._bodies:
            raise IRSyntaxError("a module needs at least one function", 1, 1)
        for body in self._bodies:
            self._complete(body)
        return self._module

    def _line(self, line: Line) -> None:
        if line.kind == "name" and line.following == ":":
            self._label(line)
            return
        if line.accept("module"):
            self._heading(line)
        elif line.accept("type"):
            self._type_declaration(line)
        elif line.accept("global"):
            self._global(line)
        elif line.accept("function"):
            self._function(line)
        elif line.accept("slot"):
            body = self._current(line)
            body.function.slots.append(self._slot(line, "$", body.values))
        else:
            self._instruction(line)
            return
        line.end()

    def _current(self, line: Line) -> _Body:
        if not self._bodies:
            raise line.error("this must stand in a function")
        return self._bodies[-1]

    def _heading(self, line: Line) -> None:
        self._module.name = line.take("name", "the module's name")
        if line.accept("format"):
            column, version = line.column, line.integer()
            if version != FORMAT_VERSION:
                raise line.error(f"this is format {version}, and only {FORMAT_VERSION} can be read", column)

    def _type_declaration(self, line: Line) -> None:
        column, name = line.column, line.take("name", "a name")
        line.expect("=")
        if line.accept("record"):
            line.expect("(")
            fields = []
            depth = 1
            for _ in _items(line, ")"):
                place, field_name = line.column, line.take("name", "a field")
                line.expect(":")
                shape, inner_depth = self._nested_shape(line, 1)
                depth = max(depth, inner_depth)
                fields.append(Field(field_name, shape))
                _define(self._fields, f"{name}.{field_name}", fields[-1], line, place)
            line.expect(")")
            type: Type = Record(fields, name)
            _check_size(type, line, column)
        else:
            type, depth = self._nested_shape(line, 0, name)
        _define(self._types, name, type, line, column)
        self._depths[name] = depth

    def _shape(self, line: Line) -> Type:
        return self._nested_shape(line, 0)[0]

    def _nested_shape(self, line: Line, around: int, name: str | None = None) -> tuple[Type, int]:
        """A type that stands inside `around` levels, and the depth that it brings them to."""
        if line.text in ("void", "address"):
            raise line.error(f"no variable has the type {line.text}")
        start = line.column
        depth = around + (1 if line.text == "array" else self._depths.get(line.text, 0))
        if depth > NESTING_DEPTH:
            raise line.error(f"types nest deeper than the nesting limit of {NESTING_DEPTH}")
        if not line.accept("array"):
            return _find(self._types, line, "type"), depth
        line.expect("[")
        column, low = line.column, line.integer()
        line.expect("..")
        high = line.integer()
        if high < low:
            raise line.error("an array needs at least one element", column)
        if low < INT64.low or high > INT64.high:
            raise line.error("an array bound must fit in int64", column)
        line.expect("]")
        line.expect("of")
        element, depth = self._nested_shape(line, depth)
        array = Array(low, high, element, name)
        _check_size(array, line, start)
        return array, depth

    def _declared_name(self, line: Line, sigil: str) -> str:
        if line.kind != "value" or line.text[0] != sigil:
            raise line.expected(f"a name that starts with {sigil}")
        return line.advance()

    def _slot(self, line: Line, sigil: str, scope: dict[str, Value]) -> Slot:
        column, name = line.column, self._declared_name(line, sigil)
        line.expect(":")
        ordering = Ordering(line.advance()) if line.text in tuple(Ordering) else None
        slot = Slot(name[1:], self._shape(line), sigil == "@", ordering)
        _define(scope, name, slot, line, column)
        return slot

    def _global(self, line: Line) -> None:
        column, slot = line.column, self._slot(line, "@", self._globals)
        self._globals_size += slot.shape.size
        if self._globals_size > VARIABLE_BYTES:
            raise line.error(f"'@{slot.name}' takes the globals past {_MEMORY_LIMIT}", column)
        self._module.globals.append(slot)

    def _function(self, line: Line) -> None:
        column, function = line.column, Function(line.take("name", "the function's name"), [], VOID)
        _define(self._functions, function.name, function, line, column)
        body = _Body(function)
        line.expect("(")
        for _ in _items(line, ")"):
            column, name = line.column, self._declared_name(line, "%")
            line.expect(":")
            if line.text in ("var", "private"):
                private = line.advance() == "private"
                parameter = Parameter(name[1:], ADDRESS, self._shape(line), private)
            else:
                parameter = Parameter(name[1:], _find(_SCALARS, line, "scalar type"))
            _define(body.values, name, parameter, line, column)
            function.parameters.append(parameter)
        line.expect(")")
        if line.accept(":"):
            function.result = _find(_SCALARS, line, "scalar type")
        self._module.functions.append(function)
        self._bodies.append(body)

    def _label(self, line: Line) -> None:
        body = self._current(line)
        column, block = line.column, Block(line.advance())
        line.expect(":")
        _define(body.blocks, block.name, block, line, column)
        body.function.blocks.append(block)
        body.labels.append((block, line))

    def _instruction(self, line: Line) -> None:
        """Reads up to the operands."""
        body = self._current(line)
        if not body.function.blocks:
            raise line.expected("a label such as 'entry:'")
        block = body.function.blocks[-1]
        retired = line.accept("retired")
        column, name = line.column, None
        if line.kind == "value":
            name = self._declared_name(line, "%")
            line.expect("=")
        opcode = _find(opcodes.OPCODES, line, "opcode")
        instruction = Instruction(opcode, FIXED_RESULT.get(opcode, VOID), [], block, retired=retired)
        # A block or a callee may have any name, even that of a type.
        if not opcode.terminator and line.following != "(":
            instruction.checked = line.accept("checked") or opcode in ALWAYS_CHECKED
            if line.text in _SCALARS or (opcode not in FIXED_RESULT and opcode is not opcodes.CALL):
                instruction.type = _find(_SCALARS, line, "result type")
        if name:
            _define(body.values, name, instruction, line, column)
            self._names[instruction] = name[1:]
        is_phi = opcode is opcodes.PHI and not block.instructions
        (block.phis if is_phi else block.instructions).append(instruction)
        body.instructions.append((instruction, line))

    def _complete(self, body: _Body) -> None:
        for instruction, line in body.instructions:
            if instruction.opcode is not opcodes.PHI:
                self._arguments(body, instruction, line)
                _annotation(instruction, line)
        for block, line in body.labels:
            if line.accept("from"):
                block.predecessors = [_find(body.blocks, line, "block") for _ in _items(line, "")]
            line.end()
        for instruction, line in body.instructions:
            if instruction.opcode is opcodes.PHI:
                self._phi_inputs(body, instruction, line)
                _annotation(instruction, line)
        for user, literal, position in body.untyped:
            literal.type = literal_type(body.function, user, position)

    def _arguments(self, body: _Body, user: Instruction, line: Line) -> None:
        if user.opcode is opcodes.CALL:
            user.detail = _find(self._functions, line, "function")
            if user.type is VOID:
                user.type = user.detail.result
            line.expect("(")
            for _ in _items(line, ")"):
                user.operands.append(self._operand(body, user, line))
            line.expect(")")
            return
        for _ in _items(line, "!"):
            if user.opcode is opcodes.JUMP or (user.opcode is opcodes.BRANCH and user.operands):
                target = _find(body.blocks, line, "block")
                user.block.successors.append(target)
                target.predecessors.append(user.block)
            elif line.kind == "string":
                user.detail = _string(line)
            elif line.kind != "name" or line.text in OPERAND_WORDS:
                user.operands.append(self._operand(body, user, line))
            elif user.opcode is opcodes.FIELD:
                user.detail = self._field(user, line)
            elif user.opcode in (opcodes.ELEMENT, opcodes.BOUNDS, opcodes.COPY):
                user.detail = self._shape(line)
            else:
                raise line.expected("an operand")

    def _field(self, user: Instruction, line: Line) -> Field:
        if user.retired and line.text.startswith("gone."):
            # The last variable of its record's type has been deleted, and nothing will read this.
            return Field(line.advance().removeprefix("gone."), INT64)
        return _find(self._fields, line, "field")

    def _phi_inputs(self, body: _Body, phi: Instruction, line: Line) -> None:
        column = line.column
        sources = []
        for _ in _items(line, "!"):
            line.expect("[")
            sources.append(line.take("name", "a block"))
            line.expect(":")
            phi.operands.append(self._operand(body, phi, line))
            line.expect("]")
        if phi.retired:
            return
        wanted = [source.name for source in phi.block.predecessors]
        if sorted(sources) != sorted(wanted):
            raise line.error(
                f"expected one input for each predecessor: {', '.join(wanted) or 'none'}", column
            )
        inputs = dict(zip(sources, phi.operands, strict=True))
        phi.operands = [inputs[source] for source in wanted]

    def _operand(self, body: _Body, user: Instruction, line: Line) -> Value:
        if line.kind == "value":
            return _find(self._globals if line.text[0] == "@" else body.values, line, "value")
        if line.accept("gone"):
            return Instruction(opcodes.PHI, VOID, [], Block("gone"), retired=True)
        if line.text in ("true", "false"):
            return Literal(BOOLEAN, int(line.advance() == "true"))
        if line.kind != "number" and line.text not in ("inf", "nan"):
            raise line.expected("an operand")
        if line.text.lstrip("-").isdecimal():
            literal = Literal(INT64, line.integer())
        else:
            literal = Literal(FLOAT64, float(line.advance()))
        if line.accept(":"):
            literal.type = _find(_SCALARS, line, "scalar type")
        elif literal.type is INT64:
            body.untyped.append((user, literal, len(user.operands)))
        return literal


def _check_size(type: Type, line: Line, column: int) -> None:
    if type.size > VARIABLE_BYTES:
        raise line.error(f"this type is larger than {_MEMORY_LIMIT}", column)


def _string(line: Line) -> str:
    try:
        text: str = json.loads(line.text)
        text.encode()
    except ValueError:
        raise line.error("a string has the escapes of JSON, and whole characters") from None
    line.advance()
    return text


def _annotation(instruction: Instruction, line: Line) -> None:
    if line.accept("!"):
        column, instruction.line = line.column, line.integer()
        if not 0 <= instruction.line <= SOURCE_BYTES:
            raise line.error(f"a line number is from 0 to {SOURCE_BYTES}", column)
    line.end()
