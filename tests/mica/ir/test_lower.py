import re

import pytest

from mica.backend import x86
from mica.ir.lower import lower
from mica.ir.model import Literal
from mica.ir.parser import parse_module
from mica.ir.printer import print_module
from mica.ir.verify import verify
from mica.reference.interpreter import interpret
from mica.syntax.parser import parse

DECLARATIONS = """program p; label 1, 2; type Three = array[1..3] of int8;
var i, n: int32; small: int8; b, c: boolean; x: real; row: Three; port: volatile uint8;
function touch(var r: Three): int8; begin end; procedure take(r: Three; k: int8; s: Three); begin end;
"""


def lowered(source):
    module = lower(parse(source))
    verify(module)
    text = print_module(module)
    assert print_module(parse_module(text)) == text
    return module


def main_of(statements):
    return lowered(f"{DECLARATIONS}begin {statements} end.").functions[-1]


def code(statements):
    text = print_module(lowered(f"{DECLARATIONS}begin {statements} end."), lines=False)
    lines = text.partition("function program()\n")[2].splitlines()
    return [line.strip() for line in lines if line != "entry:"]


def operations(statements):
    instructions = [each for block in main_of(statements).blocks for each in block.instructions]
    return " ".join(each.opcode.name + "!" * each.checked for each in instructions[:-1])


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("row[i] := n", "load bounds! element load convert! store"),
        ("row[2] := 300", "bounds! element convert! store"),
        ("n := small", "load convert store"),
        ("small := int8(n)", "load convert store"),
        ("n := n +% i - 1", "load load add sub! store"),
        ("x := -x * 2.0", "load neg constant mul store"),
        ("inc(row[i], n)", "load bounds! element load convert load add! convert! store"),
        ("inc(port, port)", "volatile_load volatile_load add! volatile_store"),
        ("read(i, row[i])", "read! store load bounds! element read! store"),
        ("writeln('a', 'b', n, '', 'c')", "write_text load write write_text"),
        ("take(row, touch(row), row)", "copy call copy call"),
        ("n := ord(odd(n))", "load and ne convert store"),
        ("exit; n := 1; while b do n := 2", "jump"),
    ],
)
def test_order_and_checks(statements, expected):
    assert operations(statements) == expected


def test_each_trap_has_the_line_of_its_operator():
    instructions = main_of("row\n[i]\n:= i\ndiv\nn\n+ 1").blocks[0].instructions
    assert [(each.opcode.name, each.line) for each in instructions if each.checked] == [
        ("bounds", 5),
        ("div", 7),
        ("add", 9),
        ("convert", 6),
    ]


def test_for_tests_at_the_bottom_before_it_steps():
    assert code("for i := n downto 1 do write(0)") == [
        "%1 = load int32 @n",
        "%2 = ge %1, 1",
        "branch %2, loop1, return",
        "loop1: from entry, step1",
        "%3 = phi int32 [entry: %1], [step1: %5]",
        "store @i, %3",
        "write 0",
        "%4 = gt %3, 1",
        "branch %4, step1, return",
        "step1:",
        "%5 = sub int32 %3, 1",
        "jump loop1",
        "return: from entry, loop1",
        "return",
    ]


def test_only_a_loop_that_surely_runs_has_no_guard():
    assert code("for i := 1 to 1 do ;")[0] == "jump loop1"
    assert code("for i := 2 to 1 do ;")[0] == "%1 = le 2:int32, 1:int32"


def test_a_condition_is_branches_and_a_value_is_a_phi():
    assert operations("if b and not c then n := 1") == "load branch load branch store jump"
    assert "%4 = phi boolean [entry: true], [or3: true], [or2: %3]" in code("b := b or c or b")


def test_all_exits_share_one_return():
    function = lowered("""program p; function f(n: int32): boolean;
        begin if n = 1 then exit(false); if n = 2 then exit(false); f := true end; begin end.""").functions[0]
    assert [len(block.predecessors) for block in function.blocks if not block.successors] == [3]


def test_copies_for_arguments_are_reused_only_after_their_call():
    calls = [line for line in code("take(row, 1, row); take(row, 2, row)") if line.startswith("call")]
    first, second = (set(re.findall(r"\$copy\.\d+", call)) for call in calls)
    assert len(first) == 2 and first == second


def test_no_literal_has_two_uses():
    main = main_of("n := sqr(3); row[1] := 1; case 2 of 1, 3..4: ; end; for i := 2 to 1 do n := 0")
    uses = [use for block in main.blocks for each in block.phis + block.instructions for use in each.operands]
    literals = [use for use in uses if isinstance(use, Literal)]
    assert len(set(literals)) == len(literals) > 10


@pytest.mark.parametrize(
    "statements",
    [
        "1: goto 1",
        "goto 1; while b do begin n := 1; 1: n := 2 end",
        "if b then goto 2; 1: n := 1; 2: if c then goto 1",
        "goto 1; case n of 1: begin n := 1; 1: n := 2 end end",
        "for i := 1 to n do break",
        "exit; for i := 1 to n do begin 1: b := b and c; goto 1 end",
        "repeat if b then break else break until c",
        "repeat exit until b and c",
        "while b or c do if b and c then continue",
        "if b and c then else",
        "case b of true: ; false: exit end",
    ],
)
def test_awkward_control_flow_gives_valid_ir_that_ends_as_the_reference_does(statements):
    # Alone as well, since a label may then mark the entry.
    lowered(f"{DECLARATIONS}begin {statements} end.")
    source = f"{DECLARATIONS}begin read(i); b := odd(i); c := i > 1; n := i; {statements}; write(n) end."
    executable = x86.compile_module(lowered(source))
    for input in "0123":
        expected = interpret(parse(source), input, max_steps=200).outcome
        assert expected.limit or executable.run(input) == expected


@pytest.mark.parametrize(
    "statements",
    [
        "n := n" + " + 1" * 2000,
        "b := b" + " and c" * 2000,
        "if b then n := 1 else " * 2000,
    ],
    ids=["sum", "and", "else if"],
)
def test_long_chains(statements):
    module = lower(parse(f"{DECLARATIONS}begin {statements} end."))
    verify(module)
    assert 2000 < sum(len(block.instructions) for block in module.functions[-1].blocks) < 8100
