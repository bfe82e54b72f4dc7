"""Optimizer tests as text: a line that ends in `// fires N` must be counted N times, and any other never."""

import re
from collections import Counter as Tally

from mica.backend import x86
from mica.ir.lower import lower
from mica.ir.parser import parse_module
from mica.ir.printer import print_module
from mica.opt.pipeline import LEVELS, Optimizer
from mica.reference.interpreter import interpret
from mica.syntax.parser import parse

INPUTS = ("3 4 5", "0 0 0", "-1 7 1", "2147483647 2 -2147483648", "9 0 7")

_AROUND = """
type Point = record x, y: int32 end; Row = array[0..7] of int32;
var g, h: int32; wide: int64; real1: float64; row1, row2: Row; point1, point2: Point;
    port: volatile int32; flag: atomic int32;
function pure(n: int32): int32; begin result := n xor 5 end;
function trapping(n: int32): int32; begin result := 100 div n end;
function counting(n: int32): int32; var i: int32; begin for i := 1 to n and 7 do result := result +% i end;
function halving(n: int32): int32; begin while n > 1 do n := n shr 1; result := n end;
function recursive(n: int32): int32; begin if n and 7 = 0 then exit(1); result := recursive(n -% 1) end;
function getG: int32; begin result := g end;
function peek(var n: int32): int32; begin result := n end;
function first(r: Row): int32; begin inc(r[0]); result := r[0] end;
function setG: int32; begin g := g +% 1; result := g end;
function noisy(n: int32): int32; begin write(n); result := n end;
function polls: int32; begin result := port end;
procedure fence; begin flag := 1 end;
procedure poke(var n: int32); begin n := n +% 1 end;
procedure setX; begin point1.x := 9 end;
procedure test(a, b, c: int32; var p, q: int32; var r: Row; var s, t: Point);
label l1, l2;
var i, j, x, y: int32; f, e: float64; ok: boolean; own: Row;
begin
  f := a / b;
BODY
end;
var a, b, c: int32;
begin
  read(a, b, c); g := 11; row1[3] := 6;
  test(a, b, c, g, g, row1, point1, point1);
  test(c, a, b, row1[3], point1.y, row1, point1, point2);
  writeln(g, h, row1[3], point1.x)
end.
"""


def routine(body):
    """A program that runs the statements twice, with its `var` parameters aliased in two ways."""
    return _AROUND.replace("BODY", body)


def optimize(source, passes, inputs=INPUTS):
    """Run the passes, and make sure that the program still does what the reference says."""
    program = parse(source)
    optimizer = Optimizer(lower(program), verify_each=True)
    optimizer.run(LEVELS.get(passes) or passes.split(","))
    executable = x86.compile_module(optimizer.module)
    for text in inputs:
        assert executable.run(text, output_limit=10_000) == interpret(program, text).outcome
    return optimizer


def expect(counter, source, passes="O2", *, only=None, inputs=INPUTS):
    """Hold the remarks to the source's marks: those of the routine `test` if there is one.

    `only` names the opcodes to look at.
    """
    optimizer = optimize(source, passes, inputs)
    has_test = any(function.name == "test" for function in optimizer.module.functions)
    found = Tally(
        remark.line
        for remark in optimizer.remarks
        if remark.counter is counter
        and (remark.function == "test" or not has_test)
        and (only is None or remark.opcode.name in only.split())
    )
    lines = source.split("\n")
    marks = {number: re.search(r"// fires ?(\d*)$", line) for number, line in enumerate(lines, 1)}
    wanted = {number: int(mark[1] or 1) for number, mark in marks.items() if mark}
    assert found == wanted, [(lines[n - 1], found[n]) for n in {*found, *wanted} if found[n] != wanted.get(n)]
    return optimizer


def opcodes(optimizer, name="test"):
    """The names of the instructions that are left in a function, with `!` after those that are checked."""
    function = next(function for function in optimizer.module.functions if function.name == name)
    return [
        instruction.opcode.name + "!" * instruction.checked
        for block in function.blocks
        for instruction in block.phis + block.instructions
    ]


def transforms(before, passes, after):
    """Run the passes on IR text, and compare the result with IR text."""
    names, expected_names = {}, {}
    optimizer = Optimizer(parse_module(before, names), verify_each=True)
    optimizer.run(passes.split(","))
    expected = print_module(parse_module(after, expected_names), expected_names, lines=False)
    found = print_module(optimizer.module, names, lines=False)
    assert found == expected, f"the passes gave:\n{found}\nand not:\n{expected}"
    return optimizer.counters
