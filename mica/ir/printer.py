"""The text form of the IR, which docs/mica/compiler.md describes. Invalid IR prints too, for the verifier."""

import json
import math
from collections.abc import Iterator
from itertools import count, zip_longest
from typing import TypeAlias

from mica.ir import opcodes
from mica.ir.model import Block, Function, Instruction, Literal, Module, Parameter, Slot, Value
from mica.ir.signatures import ALWAYS_CHECKED, FIXED_RESULT, literal_type
from mica.limits import deep_recursion
from mica.tree.types import BOOLEAN, FLOAT64, SCALARS, VOID, Array, Field, Record, Scalar, Type

FORMAT_VERSION = 1
OPERAND_WORDS = frozenset({"true", "false", "inf", "nan", "gone"})

ValueNames: TypeAlias = dict[Instruction, str]

# A type with one of these names would be read as something else.
_RESERVED = frozenset(
    {scalar.name for scalar in SCALARS}
    | {"address", "void", "array", "record", "var", "private", "volatile", "atomic", "checked"}
    | OPERAND_WORDS
)


def print_module(module: Module, names: ValueNames | None = None, *, lines: bool = True) -> str:
    """Values keep the names that they have in `names`, and new ones are added to it.

    So a caller that keeps the table between two prints gets a small difference.
    """
    printer = Printer(module, names, lines=lines)
    functions = ["\n".join(text for _, text in printer.listing(function)) for function in module.functions]
    globals = [f"global {printer.declaration(slot)}" for slot in module.globals]
    heading = f"module {module.name} format {FORMAT_VERSION}"
    sections = [heading, "\n".join(printer.type_declarations), "\n".join(globals), *functions]
    return "\n\n".join(section for section in sections if section) + "\n"


class Printer:
    """Names the types and values of one module, and prints its parts."""

    def __init__(self, module: Module, names: ValueNames | None = None, *, lines: bool = True) -> None:
        self._lines = lines
        self.type_declarations: list[str] = []
        self._type_names: dict[int, str] = {}
        self._name_uses = dict.fromkeys(_RESERVED, 1)
        self._field_names: dict[Field, str] = {}
        self._names: ValueNames = {}
        known = {} if names is None else names
        # A deleted value's number is not given to another.
        first = 1 + max((int(name) for name in known.values() if name.isdecimal()), default=0)
        with deep_recursion():
            for slot in module.globals:
                self.type(slot.shape)
            for function in module.functions:
                for shape in [variable.shape for variable in function.parameters + function.slots]:
                    if shape:
                        self.type(shape)
                self._name_values(function, known, first)

    def _name_values(self, function: Function, known: ValueNames, first: int) -> None:
        taken = {parameter.name for parameter in function.parameters}
        fresh = (name for name in map(str, count(first)) if name not in taken)
        for block in function.blocks:
            for instruction in block.phis + block.instructions:
                if instruction.type is not VOID:
                    if instruction not in known:
                        known[instruction] = next(fresh)
                    self._names[instruction] = known[instruction]

    def type(self, type: Type) -> str:
        if isinstance(type, Scalar):
            return type.name
        # By identity, since arrays of one shape are equal whatever their names.
        if id(type) in self._type_names:
            return self._type_names[id(type)]
        if isinstance(type, Array):
            text = f"array[{type.low}..{type.high}] of {self.type(type.element)}"
            if type.name is None:
                return text
        else:
            fields = [f"{field.name}: {self.type(field.type)}" for field in type.fields]
            text = f"record({', '.join(fields)})"
        self._type_names[id(type)] = name = self._unused_name(type.name or "record")
        self.type_declarations.append(f"type {name} = {text}")
        if isinstance(type, Record):
            self._field_names.update((field, f"{name}.{field.name}") for field in type.fields)
        return name

    def _unused_name(self, wanted: str) -> str:
        name = wanted
        while name in self._name_uses:
            name = f"{wanted}.{self._name_uses[wanted]}"
            self._name_uses[wanted] += 1
        self._name_uses[name] = 1
        return name

    def declaration(self, variable: Slot | Parameter) -> str:
        if isinstance(variable, Slot):
            mode = f"{variable.ordering} " if variable.ordering else ""
        else:
            mode = "private " if variable.private else "var " if variable.shape else ""
        return f"{self.value(variable)}: {mode}{self.type(variable.shape or variable.type)}"

    def value(self, value: Value) -> str:
        match value:
            case Instruction():
                return f"%{self._names[value]}" if value in self._names else "gone"
            case Slot():
                return f"{'@' if value.is_global else '$'}{value.name}"
            case Parameter():
                return f"%{value.name}"
        if value.type is BOOLEAN and value.value in (0, 1):
            return "true" if value.value else "false"
        if value.value != value.value:
            return "-nan" if math.copysign(1, value.value) < 0 else "nan"
        return repr(value.value)

    def listing(self, function: Function) -> Iterator[tuple[Function | Block | Instruction | Slot, str]]:
        """The lines of a function, each with what it shows."""
        parameters = ", ".join(map(self.declaration, function.parameters))
        result = "" if function.result is VOID else f": {function.result.name}"
        yield function, f"function {function.name}({parameters}){result}"
        for slot in function.slots:
            yield slot, f"  slot {self.declaration(slot)}"
        for block in function.blocks:
            sources = ", ".join(source.name for source in block.predecessors)
            yield block, f"{block.name}: from {sources}" if len(block.predecessors) > 1 else f"{block.name}:"
            for instruction in block.phis + block.instructions:
                yield instruction, f"  {self.instruction(function, block, instruction)}"

    def instruction(self, function: Function, block: Block, instruction: Instruction) -> str:
        opcode = instruction.opcode
        words = ["retired"] if instruction.retired else []
        if instruction in self._names:
            words.append(f"%{self._names[instruction]} =")
        words.append(opcode.name)
        if instruction.checked and opcode not in ALWAYS_CHECKED:
            words.append("checked")
        if instruction.type is not FIXED_RESULT.get(opcode, VOID):
            words.append(instruction.type.name)
        if arguments := self._arguments(function, block, instruction):
            words.append(arguments)
        if self._lines and instruction.line:
            words.append(f" !{instruction.line}")
        return " ".join(words)

    def _arguments(self, function: Function, block: Block, user: Instruction) -> str:
        items = []
        for position, operand in enumerate(user.operands):
            text = self.value(operand)
            if isinstance(operand, Literal):
                implied = (
                    FLOAT64 if isinstance(operand.value, float) else literal_type(function, user, position)
                )
                if operand.type is not implied and text not in ("true", "false"):
                    text = f"{text}:{operand.type.name}"
            items.append(text)
        if user.opcode is opcodes.PHI:
            sources = [source.name for source in block.predecessors[: len(items)]]
            items = [f"[{source}: {item}]" for source, item in zip_longest(sources, items, fillvalue="gone")]
        elif user.opcode.terminator:
            items += [target.name for target in block.successors]
        match user.detail:
            case Function(name=name):
                return f"{name}({', '.join(items)})"
            case str(text):
                items.append(json.dumps(text, ensure_ascii=not text.replace("\n", "").isprintable()))
            case Field() as field:
                items.append(self._field_names.get(field, f"gone.{field.name}"))
            case Array() | Record() | Scalar():
                items.append(self.type(user.detail))
        return ", ".join(items)
