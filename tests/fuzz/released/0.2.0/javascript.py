"""Mica programs as JavaScript for Node.js. docs/emitters.md walks through this file.

An integer of up to 32 bits is a Number, and one of 64 bits is a BigInt. Arrays and records are objects.
"""

import json
import math
from collections.abc import Sequence

from fuzz import emitters as flat
from fuzz.emitters import BOOLEAN, FLOAT64, Ability, Emitter, FlatProgram, FlatRoutine, name_parts

RESERVED = frozenset(
    """arguments await break case catch class const continue debugger default delete do else enum eval export
    exports extends false finally for function if implements import in instanceof interface let module new
    null package private protected public require return static super switch this throw true try typeof
    undefined var void while with yield
    output process round write_text""".split()  # noqa: SIM905
)
PRELUDE = """\
"use strict";
const output = [];
function write_byte(byte) { output.push(byte); }
function write_text(text) { for (const byte of Buffer.from(text)) output.push(byte); }
function float_bits(x) { return new BigUint64Array(new Float64Array([x]).buffer)[0]; }
function round(x) { const up = Math.round(x); return up - x === 0.5 && up % 2 ? up - 1 : up; }
"""
SIGNS = {"+%": "+", "-%": "-", "*%": "*", "div": "/", "mod": "%", "shl": "<<", "shr": ">>"}
SIGNS |= {"and": "&", "or": "|", "xor": "^", "=": "===", "<>": "!=="}
ON_BOOLEANS = {"&": "&&", "|": "||", "^": "!=="}


class JavaScript(Emitter):
    name, suffix = "javascript", ".js"
    abilities = frozenset({Ability.LABELED_BREAKS})

    def batch(self, programs: Sequence[FlatProgram]) -> str:
        lines = [PRELUDE]
        for number, program in enumerate(programs):
            lines += Printer(program, f"p{number}_" if len(programs) > 1 else "").program()
        return "\n".join([*lines, "process.stdout.write(Buffer.from(output));", ""])


def is_big(type: flat.Scalar) -> bool:
    return type.is_integer and type.bits == 64


def literal(value: float, type: flat.Scalar) -> str:
    if type is BOOLEAN:
        return "true" if value else "false"
    if type is FLOAT64:
        text = "NaN" if math.isnan(value) else repr(float(value)).replace("inf", "Infinity")
    else:
        text = f"{value}n" if is_big(type) else str(value)
    return f"({text})" if text.startswith("-") else text


def wrapped(text: str, type: flat.Scalar) -> str:
    """Brings a result into its type. That also drops a quotient's fraction, and the sign of a zero."""
    if not type.is_integer:
        return f"({text})"
    if is_big(type):
        return f"BigInt.as{'Int' if type.signed else 'Uint'}N(64, {text})"
    spare, shift = 32 - type.bits, ">>" if type.signed else ">>>"
    return f"(({text}) << {spare} {shift} {spare})" if spare else f"(({text}) {shift} 0)"


def converted(text: str, source: flat.Scalar, target: flat.Scalar) -> str:
    if target is FLOAT64:
        return f"Number({text})"
    if is_big(source) != is_big(target):
        text = f"BigInt({text})" if is_big(target) else f"Number(BigInt.asIntN(32, {text}))"
    return wrapped(text, target)


class Printer:
    def __init__(self, program: FlatProgram, prefix: str) -> None:
        self.flat = program
        self.names = name_parts(program, RESERVED, prefix)

    def program(self) -> list[str]:
        program, names, lines = self.flat, self.names, []
        for table, numbers in program.tables.items():
            items = ", ".join(literal(number, table.type.element) for number in numbers)
            lines.append(f"const {names[table]} = [{items}];")
        lines += [f"let {names[each]} = {self.zero(each.type)};" for each in program.globals]
        for routine in program.routines:
            lines += self.routine(routine)
        return [*lines, f"for (let Run = 0; Run < {program.runs}; Run++) {names[program.entry]}(Run);", ""]

    def zero(self, type: flat.Type) -> str:
        if isinstance(type, flat.Array):
            return f"Array.from({{length: {type.length}}}, () => {self.zero(type.element)})"
        if isinstance(type, flat.Record):
            fields = [f"{self.names[field]}: {self.zero(field.type)}" for field in type.fields]
            return f"({{{', '.join(fields)}}})"
        return literal(0, type)

    def routine(self, routine: FlatRoutine) -> list[str]:
        parameters = ", ".join(self.names[each] for each in routine.heading.parameters)
        variables = [f"  let {self.names[each]} = {self.zero(each.type)};" for each in routine.variables]
        heading = f"function {self.names[routine.heading]}({parameters}) {{"
        return [heading, *variables, *self.body(routine.body), "}"]

    def body(self, statements: list[flat.Statement]) -> list[str]:
        return [f"  {line}" for statement in statements for line in self.statement(statement)]

    def statement(self, node: flat.Statement) -> list[str]:
        match node:
            case flat.Assign():
                return [f"{self.value(node.target)} = {self.value(node.value)};"]
            case flat.Invoke():
                return [f"{self.value(node.call)};"]
            case flat.Write():
                return [f"write_text({json.dumps(node.items[0])});"]
            case flat.If():
                otherwise = ["} else {", *self.body(node.otherwise)] if node.otherwise else []
                return [f"if ({self.value(node.condition)}) {{", *self.body(node.then), *otherwise, "}"]
            case flat.Block():
                return [f"{self.names[node.label]}: {{", *self.body(node.body), "}"]
            case flat.Loop():  # a kind of While, so it comes first
                return [f"{self.names[node.label]}: for (;;) {{", *self.body(node.body), "}"]
            case flat.While():
                return [f"while ({self.value(node.condition)}) {{", *self.body(node.body), "}"]
            case flat.Leave():
                return [f"break {self.names[node.label]};"]
            case flat.Again():
                return [f"continue {self.names[node.label]};"]
            case flat.Break():
                return ["break;"]
            case flat.Continue():
                return ["continue;"]
            case flat.Exit():
                return [f"return {self.value(node.value)};" if node.value else "return;"]
        raise NotImplementedError(node)

    def value(self, node: flat.Expression) -> str:
        """The text never needs parentheses around it."""
        match node:
            case flat.Literal():
                return literal(node.value, node.type)
            case flat.Name():
                return self.names[node.variable]
            case flat.Index():
                return f"{self.value(node.base)}[{self.value(node.index)}]"
            case flat.Member():
                return f"{self.value(node.base)}.{self.names[node.field]}"
            case flat.Call():
                arguments = [self.value(each) for each in node.arguments]
                return f"{self.names[node.routine]}({', '.join(arguments)})"
            case flat.Convert():
                return converted(self.value(node.operand), node.operand.type, node.type)
            case flat.Unary():
                return self.unary(node.function, self.value(node.operand), node.type)
        return self.binary(node)

    def unary(self, function: str, operand: str, type: flat.Scalar) -> str:
        match function:
            case "-":
                return wrapped(f"-{operand}", type)
            case "not":
                return wrapped(f"!{operand}" if type is BOOLEAN else f"~{operand}", type)
            case "abs" if is_big(type):
                return f"(n => n < 0n ? -n : n)({operand})"
            case "abs" | "sqrt":
                return f"Math.{function}({operand})"
            case "ord":
                return f"Number({operand})"
        return f"BigInt({'round' if function == 'round' else 'Math.trunc'}({operand}))"

    def binary(self, node: flat.Binary) -> str:
        left, right, type = self.value(node.left), self.value(node.right), node.left.type
        sign = SIGNS.get(node.operator, node.operator)
        if type is BOOLEAN:
            sign = ON_BOOLEANS.get(sign, sign)
        elif sign in ("<<", ">>"):
            # Only a shift's count can be of another type than the left operand.
            right = converted(right, node.right.type, type)
            sign = ">>>" if sign == ">>" and not type.signed and not is_big(type) else sign
        elif sign == "*" and type.is_integer and not is_big(type):
            return wrapped(f"Math.imul({left}, {right})", type)
        return wrapped(f"{left} {sign} {right}", node.type)
