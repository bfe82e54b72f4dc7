"""The support routines, written once in Mica: reading inputs, `random`, printing digits, and making a run."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from fuzz.edit import build
from fuzz.emit.flat import BUILT_INS, FLOAT_BITS, WRITE_BYTE, Clear, FlatProgram, FlatRoutine
from fuzz.emit.flatten import flatten_routines
from fuzz.emit.lower.rewriter import Redeclarer, Rewriter, name_of
from fuzz.emit.transcript import END, NAN_BITS
from mica.syntax.parser import parse
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Literal, Number, Routine, Statement, Storage, Variable
from mica.tree.types import BOOLEAN, FLOAT64, INT32, INT64, VOID, Array, Scalar

_TEXT = f"""
var run, position: int32;
    state: uint64;
    starts, bad_tokens: array[0..0] of int32;    // each table gets its length from the program's inputs
    integers: array[0..0] of int64;
    floats: array[0..0] of float64;

function read_integer: int64;
var at: int32;
begin
  at := starts[run] + position;
  inc(position);
  if at < starts[run + 1] then exit(integers[at]);
  exit(0)
end;

function read_float: float64;
var at: int32;
begin
  at := starts[run] + position;
  inc(position);
  if at < starts[run + 1] then exit(floats[at]);
  exit(0.0)
end;

function bad_token: boolean;
begin exit(position = bad_tokens[run]) end;

function split_mix(n: int64): int64;
var z: uint64;
begin
  state := state +% $9E3779B97F4A7C15;
  z := (state xor state shr 30) *% $BF58476D1CE4E5B9;
  z := (z xor z shr 27) *% $94D049BB133111EB;
  exit(int64((z xor z shr 31) mod uint64(n)))
end;

procedure write_byte(n: uint8); begin end;           // the language supplies these two
function float_bits(n: float64): uint64; begin end;

procedure write_unsigned(n: uint64);
begin
  if n > 9 then write_unsigned(n div 10);
  write_byte(uint8(n mod 10) + 48)
end;

procedure write_signed(n: int64);
begin
  if n < 0 then begin write('-'); n := 0 -% n end;
  write_unsigned(uint64(n))
end;

procedure write_boolean(b: boolean);
begin if b then write('TRUE') else write('FALSE') end;

procedure write_float(x: float64);
var bits: uint64; i, digit: uint8;
begin
  if x = x then bits := float_bits(x) else bits := ${NAN_BITS};
  write_byte(60); write('float ');    // a `<` in a string would be doubled
  for i := 1 to 16 do begin
    digit := uint8(bits shr 60);
    if digit < 10 then write_byte(digit + 48) else write_byte(digit + 55);
    bits := bits shl 4
  end;
  write('>')
end;

begin end.
"""


@cache
def _library() -> dict[str, FlatRoutine]:
    """The support routines by name. Each built-in one gets the heading that flat programs already call."""
    routines = flatten_routines(parse(_TEXT).routines)
    built_ins, linker = {each.name: each for each in (*BUILT_INS, WRITE_BYTE, FLOAT_BITS)}, Redeclarer()
    for heading in (each.heading for each in routines):
        if built_in := built_ins.get(heading.name):
            linker.headings[heading] = built_in
            linker.variables.update(zip(heading.parameters, built_in.parameters, strict=True))
    return {each.heading.name: linker.routine(each) for each in routines}


@cache
def _globals_of(name: str) -> list[Variable]:
    names = (part for part in walk.expressions_in(_library()[name].body) if isinstance(part, nodes.Name))
    return [part.variable for part in names if part.variable.storage is Storage.GLOBAL]


def with_support(program: FlatProgram) -> FlatProgram:
    """Defines the built-in routines that the program calls, and adds the tables of inputs and the entry."""
    inputs, sizer = program.inputs, Redeclarer()
    contents: dict[str, Sequence[Number]] = {
        "starts": inputs.starts,
        "bad_tokens": inputs.bad_tokens,
        "integers": [number for row in inputs.integers for number in row],
        "floats": [number for row in inputs.floats for number in row],
    }
    used = dict.fromkeys(each for routine in program.built_ins for each in _globals_of(routine.name))
    tables = {}
    for variable in used:
        if isinstance(variable.type, Array):
            numbers = contents[variable.name]
            sizer.variables[variable] = replace(
                variable, type=Array(0, len(numbers) - 1, variable.type.element)
            )
            tables[sizer.variables[variable]] = numbers
    own = [variable for variable in used if isinstance(variable.type, Scalar)]
    routines = [sizer.routine(_library()[each.name]) for each in program.built_ins]
    entry = _entry(program, own)
    headings = [each.heading for each in (*routines, entry)]
    variables = [variable for each in routines for variable in each.variables]
    return replace(
        program,
        globals=[*own, *program.globals],
        routines=[*routines, *program.routines, entry],
        support=frozenset((*headings, *own, *variables)),
        built_ins=[],
        tables=tables,
    )


def _entry(program: FlatProgram, own: list[Variable]) -> FlatRoutine:
    number, body = Variable("number", INT32, Storage.VALUE_PARAMETER), list[Statement]()
    for variable in (*own, *program.globals) if program.runs > 1 else ():
        target = name_of(variable)
        if variable in own and variable.name == "run":
            body.append(nodes.Assign(target, name_of(number)))
        elif isinstance(variable.type, Scalar):
            body.append(nodes.Assign(target, build.zero(variable.type)))
        else:
            body.append(Clear(target, Literal(INT32, 0)))
    body += _invoke(program.routines[-1].heading), nodes.Write([END])
    return FlatRoutine(Routine("make_run", [number], None), body)


def numbers_to_digits(program: FlatProgram) -> FlatProgram:
    """Splits each `write` into writes of one string, and calls of support routines that print the values."""
    digits = _Digits()
    program = digits.program(program)
    needed = digits.called | ({"write_unsigned"} if "write_signed" in digits.called else set())
    routines = [digits.routine(routine) for name, routine in _library().items() if name in needed]
    built_ins = [WRITE_BYTE] * bool(needed - {"write_boolean"}) + [FLOAT_BITS] * ("write_float" in needed)
    return replace(program, routines=[*routines, *program.routines], built_ins=program.built_ins + built_ins)


class _Digits(Rewriter):
    def __init__(self) -> None:
        super().__init__()
        self.called: set[str] = set()

    def statement(self, node: Statement) -> list[Statement]:
        if not isinstance(node, nodes.Write):
            return super().statement(node)
        steps: list[Statement] = []
        for item in [*node.items, "\n"] if node.newline else node.items:
            if not isinstance(item, str):
                steps.append(self._print(item))
            elif steps and isinstance(last := steps[-1], nodes.Write):
                last.items = [f"{last.items[0]}{item}"]
            else:
                steps.append(nodes.Write([item], newline=False))
        return steps

    def _print(self, value: Expression) -> Statement:
        type = build.scalar_type(value)
        if type is BOOLEAN or type is FLOAT64:
            name = "write_boolean" if type is BOOLEAN else "write_float"
        else:
            name = "write_signed" if INT64.holds(type) else "write_unsigned"
            value = build.cast(value, INT64) if INT64.holds(type) else value
        self.called.add(name)
        return _invoke(_library()[name].heading, value)


def _invoke(routine: Routine, *arguments: Expression) -> Statement:
    return nodes.Invoke(nodes.Call(VOID, routine, list(arguments)))
