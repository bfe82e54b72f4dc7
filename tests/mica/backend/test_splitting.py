"""Many loops in a row: the work to compile them grows in proportion, and splitting keeps the outcome."""

import cProfile
import pstats
import re

import pytest

from mica.analysis.flow import Flow
from mica.analysis.loops import Loops
from mica.backend import llvm, x86
from mica.backend.llvm import splitting, toolchain
from mica.ir.lower import lower
from mica.ir.printer import print_module
from mica.limits import CALL_DEPTH
from mica.opt.pipeline import optimize_levels
from mica.outcome import Limit
from mica.reference.interpreter import interpret
from mica.syntax.parser import parse

# `#` stands for the loop's number.
LOOPS = {
    "for": "for i := 1 to n do s := s + i",
    "own counter": "for i# := n downto 0 do t[i#] := t[i#] xor s",
    "while": "i := 0; while i < n do begin s := s + i; inc(i) end",
    "bare while": "while s < # do s := s + n + 1",
    "repeat": "i := 0; repeat s := s +% n * 3; inc(i) until i > n",
    "exit": "for i := 1 to n do begin if s = 77 then exit; if odd(s) then continue; inc(s, i) end",
    "goto": "i := 0; a#: inc(s, i); inc(i); if i < n then goto a#",
    "two entries": "i := 0; if odd(s) then goto b#; a#: inc(s, 3); b#: inc(i); if i < n then goto a#",
    "branch": "if odd(s) then inc(s) else for i := 0 to n do for j := 0 to i do inc(t[n], j)",
    "other types": "repeat x := x / 2 + n; odds := not odds; inc(t[n]); inc(v) until odds",
}
PLACES = {
    "main": "{variables} begin read(n); {body}; {output} end.",
    "routine": "procedure f(n: int32; var v: int32); {variables} begin {body}; {output} end;"
    " begin read(n); f(n, v); f(n + 1, v) end.",
    "outer loop": "{variables} begin read(n); for k := 1 to 2 do begin {body} end; {output} end.",
}


def program(loops, place="routine"):
    body = ";\n".join(loop.replace("#", str(number)) for number, loop in enumerate(loops))
    labels = ", ".join(re.findall(r"\b([ab]\d+):", body))
    counters = ", ".join(dict.fromkeys(["i", "j", "k", "s", *re.findall(r"\bi\d+", body)]))
    variables = f"label {labels}; " if labels else ""
    variables += f"var {counters}: int32; x: float64; odds: boolean; t: array[0..7] of int32;"
    output = "writeln(s, ' ', i, ' ', v, ' ', x, ' ', odds, ' ', t[n])"
    return "var n, v: int32; " + PLACES[place].format(variables=variables, body=body, output=output)


def optimized(text, level="O3"):
    return next(optimize_levels(lower(parse(text)), [level]))[1].module


@pytest.fixture
def tiny_parts(monkeypatch):
    monkeypatch.setattr(splitting, "MOST_LOOPS_UNSPLIT", 0)
    monkeypatch.setattr(splitting, "MOST_LOOPS_IN_A_PART", 2)


@pytest.mark.parametrize("level", ["O0", "O3"])
@pytest.mark.parametrize("place", PLACES)
def test_a_split_function_keeps_its_outcomes(tiny_parts, place, level):
    text = program(LOOPS.values(), place)
    module = optimized(text, level)
    before = print_module(module)
    assert llvm.llvm_text(module, "O3").count("noinline") >= 5
    assert ".part." in llvm.assembly(module, "O3")
    executable = llvm.compile_module(module, "O3")
    for given in map(str, range(9)):
        assert executable.run(given) == interpret(parse(text), given).outcome
    assert print_module(module) == before


def test_a_part_does_not_count_as_a_call(tiny_parts):
    module = optimized("""var n: int32;
        procedure f(n: int32); var i: int32; begin for i := 1 to ord(n > 1) do f(n - 1) end;
        begin read(n); f(n); write(n) end.""")
    assert "f.part.0" in llvm.llvm_text(module, "O3")
    split, whole = (llvm.compile_module(module, level) for level in ("O3", "O0"))
    inputs = [str(CALL_DEPTH + offset) for offset in (-1, 0, 1)]
    outcomes = [split.run(given) for given in inputs]
    assert outcomes == [whole.run(given) for given in inputs]
    assert (outcomes[0].limit, outcomes[-1].limit) == (None, Limit.STACK)


def test_only_a_long_function_is_split_and_only_for_the_pipeline():
    short, long = (optimized(program([LOOPS["for"]] * (splitting.MOST_LOOPS_UNSPLIT + n))) for n in (0, 1))
    assert ".part." not in llvm.llvm_text(short, "O3") + llvm.llvm_text(long, "O2")
    assert ".part." in llvm.llvm_text(long, "O3")


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("kind", LOOPS)
def test_no_function_keeps_many_loops(kind, place):
    module, parts = splitting.split_long_functions(optimized(program([LOOPS[kind]] * 64, place)))
    for function in module.functions:
        assert len(Loops(Flow(function)).inner_first) <= splitting.MOST_LOOPS_IN_A_PART
    assert 4 <= len(parts) <= 20


def test_llvm_does_not_join_the_parts_again():
    def largest_function(count):
        with toolchain.parsed(
            llvm.llvm_text(optimized(program([LOOPS["for"]] * count, "main")), "O3")
        ) as module:
            toolchain.optimize(module, None)
            return max(len(list(function.blocks)) for function in module.functions)

    assert largest_function(160) <= 1.2 * largest_function(40)


@pytest.mark.parametrize("place", ["main", "routine"])
def test_our_own_work_grows_in_proportion(place):
    def calls(copies):
        with cProfile.Profile() as profile:
            module = optimized(program([*LOOPS.values()] * copies, place))
            x86.compile_module(module, check_allocation=True)
            llvm.llvm_text(module, "O3")
        return pstats.Stats(profile).total_calls

    assert calls(20) < 5.5 * calls(4)
