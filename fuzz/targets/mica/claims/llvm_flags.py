"""Claims that the LLVM backend makes in its text: flags such as `nsw`, and the attributes of routines.

A flagged line is evaluated here, on the values of the IR instruction that it was written for.
"""

import math
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any
from unittest.mock import patch

from fuzz.targets.mica.claims.activations import Activation, Activations, Location, touched
from fuzz.targets.mica.claims.claim import BrokenClaim, Claim, described
from fuzz.targets.mica.ir_interpreter import Monitor, RegisterOf, Registers, Step
from fuzz.targets.mica.ir_operations import Trapped
from mica.analysis.places import place_of
from mica.backend.llvm.rules import RULES
from mica.backend.llvm.translation import translate
from mica.backend.llvm.writer import ModuleContext, Writer
from mica.ir.model import Function, Instruction, Module, Value
from mica.ir.opcodes import CALL

_FLAGS = "nsw|nuw|exact|disjoint|nneg|samesign|inbounds|nnan|ninf|nsz|arcp|fast"
_ATTRIBUTES = r"noalias|readonly|readnone|writeonly|willreturn|memory\([^)]*\)"
_FLAGGED = re.compile(rf" = \w+ (?:{_FLAGS}) ")
_HEADER = re.compile(r"^define [^@]*@[^(]*\((.*?)\) ([^{]*)\{$", re.MULTILINE)
_LINE = re.compile(rf" *(\S+) = (\w+)((?: (?:{_FLAGS}))*) (.*)")
_INTEGER_OPERANDS = re.compile(r"(?:\w+ )?i(\d+) ([^ ,]+)(?:, ([^ ,]+)| to i(\d+))")
_ADDRESS_OPERANDS = re.compile(r"(?:\[(\d+) x i8\]|i8), ptr ([^ ,]+), i(\d+) (\S+)")
_FLOAT_OPERAND = re.compile(r"(?:double|,) ([^ ,]+)")
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "xor")},
    "and": operator.and_,
    "or": operator.or_,
    "shl": lambda value, count: value << (count & 63),
    **dict.fromkeys(("lshr", "ashr"), lambda value, count: value >> (count & 63)),
    **dict.fromkeys(("trunc", "zext", "sext"), lambda value, _: value),
}


@dataclass(frozen=True, slots=True)
class _Translation:
    lines: list[str]
    operands: dict[str, Value]
    """The instruction's operands, by the names that they have in those lines."""


@dataclass(slots=True)
class _OwnAccesses:
    """A call's own loads and stores, each with the variable or parameter that its address starts at."""

    accesses: set[tuple[Location, object]] = field(default_factory=set)
    written_roots: set[object] = field(default_factory=set)
    """The variables and parameters that this call wrote, itself or through a callee."""


class LlvmClaims(Monitor):
    def __init__(self, module: Module, level: str, activations: Activations) -> None:
        self._activations = activations
        self._own: list[_OwnAccesses] = []
        self._ended = _OwnAccesses()
        text = translate(module, ModuleContext(), for_pipeline=level == "O3")
        self._flagged = _flagged_instructions(module, level) if _FLAGGED.search(text) else {}
        self._headers = {
            function: header
            for function, header in zip(module.functions, _HEADER.findall(text), strict=False)
            if re.search(rf" (?:{_ATTRIBUTES})[ ,]", f"{header[0]} {header[1]}")
        }
        self.claims = len(self._flagged) + len(self._headers)

    def after(self, function: Function, instruction: Instruction, register: RegisterOf) -> Iterator[Step]:
        def check(registers: Registers) -> None:
            values = {name: registers[register[value]] for name, value in translation.operands.items()}
            floats = [
                each for each in (*values.values(), registers[register[instruction]]) if type(each) is float
            ]
            for found in filter(None, map(_LINE.fullmatch, translation.lines)):
                name, opcode, flags, rest = found.groups()
                values[name], operands, false = _evaluate(opcode, rest, values, floats)
                if broken := sorted(false.intersection(flags.split())):
                    raise BrokenClaim(
                        Claim.LLVM_FLAG,
                        f"{described(instruction)} becomes `{opcode} {broken[0]}`, which is not true of"
                        f" {' and '.join(map(str, operands))}",
                    )

        def note_access(registers: Registers) -> None:
            address = instruction.operands[0]
            root, own = place_of(address)[0], self._own[-1]
            own.accesses.update((each, root) for each in touched(instruction, registers[register[address]]))
            if instruction.opcode.writes:
                own.written_roots.add(root)

        def note_callees_writes(registers: Registers) -> None:
            for parameter, argument in zip(instruction.detail.parameters, instruction.operands, strict=False):
                if parameter in self._ended.written_roots:
                    self._own[-1].written_roots.add(place_of(argument)[0])

        if self._headers and instruction.opcode is CALL:
            yield note_callees_writes
        elif self._headers and (instruction.opcode.reads or instruction.opcode.writes):
            yield note_access
        if instruction in self._flagged:
            translation = self._flagged[instruction]
            yield check

    def entered(self, function: Function, registers: Registers, register: RegisterOf) -> None:
        self._own.append(_OwnAccesses())

    def left(self, function: Function, result: Any, trap: Trapped | None) -> None:
        own = self._ended = self._own.pop()
        if function in self._headers:
            parameters, attributes = self._headers[function]
            for message in _false_attributes(self._activations.ended, own, parameters, attributes, trap):
                raise BrokenClaim(Claim.LLVM_ATTRIBUTE, message)


def _flagged_instructions(module: Module, level: str) -> dict[Instruction, _Translation]:
    """Translates the module to LLVM IR again, and notes the lines that each instruction becomes."""
    flagged = {}
    rules = dict(RULES)

    def noting(writer: Writer, instruction: Instruction) -> str | None:
        start = len(writer.lines)
        name = rules[instruction.opcode](writer, instruction)
        lines = writer.lines[start:]
        if any(map(_FLAGGED.search, lines)):
            flagged[instruction] = _Translation(
                lines, {writer.name(each): each for each in instruction.operands}
            )
        return name

    with patch.dict(RULES, dict.fromkeys(RULES, noting)):
        translate(module, ModuleContext(), for_pipeline=level == "O3")
    return flagged


def _evaluate(
    opcode: str, rest: str, values: dict[str, Any], floats: list[float]
) -> tuple[Any, list[Any], set[str]]:
    """One line's result, its operands, and the flags that they make false. The result is None if unknown."""

    def known(name: str | None) -> Any:
        return int(name) if name and name.lstrip("-").isdecimal() else values.get(name or "")

    if opcode == "getelementptr" and (found := _ADDRESS_OPERANDS.fullmatch(rest)):
        base, index = known(found[2]), known(found[4])
        if base and base[0] and index is not None:
            offset = base[1] + _signed(index, int(found[3])) * int(found[1] or 1)
            shown = [f"byte {offset} of a variable of {len(base[0])}"]
            return (base[0], offset), shown, set() if 0 <= offset <= len(base[0]) else {"inbounds"}
    elif found := _INTEGER_OPERANDS.fullmatch(rest):
        bits, operands = int(found[1]), [known(name) for name in found.group(2, 3) if name]
        if None not in operands:
            result, false = _integer_line(opcode, operands[0], operands[-1], bits, int(found[4] or bits))
            return result, operands, false
    elif opcode.startswith("f"):
        tests = {"nnan": math.isnan, "ninf": math.isinf, "nsz": lambda value: repr(value) == "-0.0"}
        false = {flag for flag, test in tests.items() if any(map(test, floats))}
        if opcode == "fdiv" and None not in (pair := [known(name) for name in _FLOAT_OPERAND.findall(rest)]):
            false |= {"arcp"} if _reciprocal_differs(*pair) else set()
        return None, floats, false and false | {"fast"}
    return None, [], set()


def _reciprocal_differs(dividend: float, divisor: float) -> bool:
    return divisor != 0 and repr(dividend / divisor) != repr(dividend * (1 / divisor))


def _integer_line(
    opcode: str, first: int, last: int, bits: int, result_bits: int
) -> tuple[int | None, set[str]]:
    unsigned = first % (1 << bits), last % (1 << bits)
    signed = _signed(first, bits), _signed(last, bits)
    holds = {
        "nneg": signed[0] >= 0,
        "samesign": (signed[0] < 0) == (signed[1] < 0),
        "disjoint": not unsigned[0] & unsigned[1],
    }
    dividend, divisor = signed if opcode in ("sdiv", "ashr", "sext") else unsigned
    holds["exact"] = not dividend % ((divisor or 1) if opcode.endswith("div") else 1 << (divisor & 63))
    result = None
    if compute := _ARITHMETIC.get(opcode):
        holds["nuw"] = 0 <= compute(*unsigned) < 1 << result_bits
        holds["nsw"] = compute(*signed) == _signed(compute(*signed), result_bits)
        result = compute(dividend, divisor) % (1 << result_bits)
    return result, {flag for flag, is_true in holds.items() if not is_true}


def _signed(value: int, bits: int) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def _false_attributes(
    call: Activation, own: _OwnAccesses, parameters: str, attributes: str, trap: Trapped | None
) -> Iterator[str]:
    name = call.function.name
    for attribute in re.findall(_ATTRIBUTES, attributes):
        if attribute == "willreturn" and trap:
            yield f"{name} is marked `willreturn`, and {described(trap.instruction)} traps"
        elif attribute in ("readnone", "memory(none)") and (call.reads or call.writes or call.observable):
            yield f"{name} is marked `{attribute}`, and uses memory or does input or output"
        elif attribute in ("readonly", "memory(read)") and (call.writes or call.observable):
            yield f"{name} is marked `{attribute}`, and writes memory or does input or output"
    # The first parameter in LLVM is the depth of calls.
    for parameter, text in zip(call.function.parameters, parameters.split(", ")[1:], strict=False):
        marked = set(text.split())
        written = {
            location for location, root in own.accesses if root is parameter and location in call.writes
        }
        shared = {location for location, root in own.accesses if root not in (parameter, None)}
        if "noalias" in marked and written & shared:
            yield f"{parameter.name} of {name} is marked `noalias`, and another name reaches what is written"
        if parameter in own.written_roots and (false := marked & {"readonly", "readnone"}):
            yield f"{parameter.name} of {name} is marked `{min(false)}`, and is written through"
