import math
import random
import re

import pytest

from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from mica.ir.clone import clone
from mica.ir.lower import lower
from mica.ir.parser import IRSyntaxError, is_ir_text, parse_module
from mica.ir.printer import print_module
from mica.ir.verify import InvalidIR, verify
from mica.opt.pipeline import LEVELS, Optimizer
from mica.syntax.parser import parse
from mica.tree.types import INT8, INT32, INT64, UINT8

EVERYTHING = r"""module sample format 1

type Point = record(x: int8, y: float64)
type Row = array[-2..5] of Point

global @rows: array[0..1] of Row
global @port: volatile uint8
global @flag: atomic boolean

function int8(%p: var Point, %n: int32, %row: private Row): int32
  slot $copy.1: Point
entry:
  %1 = field %p, Point.x  !3
  store %1, -128  !3
  %2 = lt 10, %n
  branch %2, checked, slot
slot: from checked, entry
  %3 = phi int32 [checked: %6], [entry: 0]
  retired %4 = phi int32 [checked: gone], [entry: 1:int32], [gone: 2:int32]
  return %3
checked:
  bounds checked %n, Row  !7
  %5 = element %row, %n, Row
  copy $copy.1, %5, Point
  %6 = shl checked int32 1, 3:uint8
  retired %7 = add int32 gone, 1:int32
  jump slot

function program()
  slot $p: Point
  slot $row: Row
entry:
  %1 = call int32 int8($p, 3, $row)  !12
  volatile_store @port, 255
  atomic_store @flag, true
  %2 = constant -0.0
  %3 = add float64 nan, -nan
  %4 = fdiv -inf, 1e-07
  %5 = trunc 1e+300
  %6 = eq 1:uint8, 2:uint8
  write 18446744073709551615:uint64
  write_text "é; \"quoted\" \\ !3\n"
  write_text "\u001b[0m\u2028"
  return
"""


def test_everything_round_trips():
    module = parse_module(EVERYTHING)
    verify(module)
    assert print_module(module) == EVERYTHING


@pytest.mark.parametrize("seed", range(5))
def test_generated_programs_round_trip_after_every_pass(seed):
    def round_trip(name, module):
        text = print_module(module)
        again = parse_module(text)
        verify(again)
        assert print_module(again) == print_module(clone(module)) == text, name

    Optimizer(lower(generate(seed, Profile(size=20)).program), after_pass=round_trip).run(LEVELS["O3"])


def test_what_the_text_leaves_out_is_inferred():
    routine, main = parse_module(EVERYTHING).functions
    _, store, less, _ = routine.blocks[0].instructions
    call, port, _, zero, nans, _, trunc, *_ = main.blocks[0].instructions
    literals = [store.operands[1], less.operands[0], call.operands[1], port.operands[1]]
    assert [literal.type for literal in literals] == [INT8, INT32, INT32, UINT8]
    assert [math.copysign(1, each.value) for each in zero.operands + nans.operands] == [-1, 1, -1]
    assert trunc.checked and trunc.type is INT64


def test_phi_inputs_may_be_written_in_any_order():
    text = EVERYTHING.replace("[checked: %6], [entry: 0]", "[entry: 0], [checked: %6]")
    assert print_module(parse_module(text)) == EVERYTHING


def test_comments_and_windows_line_ends_change_nothing():
    assert print_module(parse_module("; note\r\n" + EVERYTHING.replace("\n", " ; note\r\n"))) == EVERYTHING


def test_records_of_one_name_stay_apart():
    module = lower(
        parse("""program p;
        type int8 = record a: int32 end;
        var g: int8; h: record a: boolean end; k: record a: uint8 end;
        procedure q; type int8 = record a: real end; var l: int8; begin l.a := g.a end;
        begin h.a := k.a = 1 end.""")
    )
    text = print_module(module)
    assert re.findall(r"type (\S+)", text) == ["int8.1", "record.1", "record.2", "int8.2"]
    again = parse_module(text)
    verify(again)
    assert print_module(again) == text


def test_a_table_of_names_keeps_differences_small():
    names = {}
    module = parse_module(
        "function f()\nentry:\n%a = read int8\n%7 = read int8\n%b = read int8\nreturn", names
    )
    instructions = module.functions[0].blocks[0].instructions
    instructions[1] = clone(module).functions[0].blocks[0].instructions[1]
    assert re.findall(r"%\w+", print_module(module, names)) == ["%a", "%8", "%b"]


def test_a_clone_is_equal_and_shares_no_code():
    module = parse_module(EVERYTHING)
    copy = clone(module)
    for function in module.functions:
        function.slots.clear()
        for block in function.blocks:
            for instruction in block.phis + block.instructions:
                instruction.operands.clear()
            block.predecessors.clear()
    verify(copy)
    assert print_module(copy) == EVERYTHING


@pytest.mark.parametrize(
    ("line", "column", "message"),
    [
        ("%b = frob %a", 6, "there is no opcode 'frob'"),
        ("%b = add %a, 1", 10, "there is no result type '%a'"),
        ("%b = add int8 %a, %c", 19, "there is no value '%c'"),
        ("%b = add int8 %a,", 18, "expected an operand"),
        ("%b = add int8 %a 1", 18, "expected the end of the line, not '1'"),
        ("%a = read int8", 1, "'%a' is already defined"),
        ("jump nowhere", 6, "there is no block 'nowhere'"),
        ("call g()", 6, "there is no function 'g'"),
        ("%b = field %a, P.x", 16, "there is no field 'P.x'"),
        ('write_text "\\q"', 12, "escapes of JSON"),
        ('write_text "\\ud800"', 12, "whole characters"),
        ("write " + "9" * 5000, 7, "fits no integer type"),
        ("slot $s: array[2..1] of int8", 16, "at least one element"),
        ("slot $s: void", 10, "no variable has the type void"),
        ("slot @s: int8", 6, "a name that starts with $"),
        ("%b = phi int8 [entry: 1]", 15, "one input for each predecessor"),
        ("module m format 2", 17, "format 2"),
        ("write %a !-1", 11, "a line number is from 0 to"),
        ("write %a !4294967296", 11, "a line number is from 0 to"),
        (f"slot $s: array[{2**63}..{2**63}] of int8", 16, "must fit in int64"),
        ("slot $s: array[0..268435456] of int8", 10, "larger than the limit of 256 MB"),
        ("type T = record(a: array[1..268435456] of int8, b: int8)", 6, "larger than the limit of 256 MB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_syntax_error_has_its_place(line, column, message):
    with pytest.raises(IRSyntaxError, match=re.escape(message)) as caught:
        parse_module(f"function f()\nentry:\n%a = read int8\n{line}\nreturn")
    assert (caught.value.line, caught.value.column) == (4, column)


def test_the_globals_together_have_a_limit():
    full = "global @a: array[1..268435455] of int8\nglobal @b: int8\nfunction f()\n"
    assert len(parse_module(full).globals) == 2
    with pytest.raises(IRSyntaxError, match="4:8: '@c' takes the globals past the limit of 256 MB"):
        parse_module(full + "global @c: int8")


def declared_in_steps(level):
    return lambda depth: (
        "type t0 = int8\n" + "".join(f"type t{n + 1} = {level.format(n)}\n" for n in range(depth))
    )


@pytest.mark.parametrize(
    "declare",
    [
        lambda depth: f"type t{depth} = {'array[0..0] of ' * depth}int8\n",
        declared_in_steps("array[0..0] of t{}"),
        declared_in_steps("record(deep: t{}, flat: int8)"),
    ],
    ids=["written out", "named arrays", "records"],
)
def test_types_nest_as_deep_as_in_the_source(declare):
    text = print_module(parse_module(declare(200) + "global @a: t200\nfunction f()"))
    assert print_module(parse_module(text)) == text
    for depth in 201, 3000:
        with pytest.raises(IRSyntaxError, match="nesting limit of 200"):
            parse_module(declare(depth))


def test_damaged_text_is_refused_or_prints():
    chance = random.Random(0)
    words = re.findall(r'"[^\n]*"|[%$@]?[\w.]+|\s+|.', EVERYTHING)
    places = [index for index, word in enumerate(words) if word.strip()]
    endings = set()
    for _ in range(600):
        damaged = list(words)
        damaged[chance.choice(places)] = chance.choice(["", words[chance.choice(places)]])
        try:
            module = parse_module("".join(damaged))
            verify(module)
        except (IRSyntaxError, InvalidIR) as error:
            endings.add(type(error))
        else:
            text = print_module(module)
            assert print_module(parse_module(text)) == text
            endings.add(None)
    assert endings == {IRSyntaxError, InvalidIR, None}


def test_ir_is_told_from_source():
    assert is_ir_text(EVERYTHING) and is_ir_text("; to begin\n\nfunction f()")
    assert is_ir_text("function f()") and not is_ir_text("function f(): int8; begin end; begin end.")
    assert not is_ir_text("program p; begin end.") and not is_ir_text("{ module } program p;")
