import re

import pytest

from mica.backend import llvm
from mica.ir.lower import lower
from mica.ir.parser import parse_module
from mica.outcome import Outcome, Trap, TrapKind
from mica.syntax.parser import parse

MODULE = lower(
    parse("""program Squares; var a: array[1..8] of int32; n, i: int32;
    function square(x: int32): int32; begin result := x * x end;
    begin
      read(n);
      for i := 1 to n do begin a[i] := square(i) + square(i); write(a[i], ' ') end
    end.""")
)


@pytest.mark.parametrize("name", llvm.PASSES)
def test_every_listed_pass_runs_and_keeps_the_outcome(name):
    executable = llvm.compile_module(MODULE, passes=["sroa", name])
    assert executable.run("9") == Outcome("2 8 18 32 50 72 98 128 ", trap=Trap(TrapKind.BOUNDS, 5))


def test_an_unknown_pass_is_refused():
    with pytest.raises(ValueError, match="no LLVM pass 'gvn2'"):
        llvm.compile_module(MODULE, passes=["gvn2"])


def test_llvm_optimizes_only_at_o3():
    inlined = ["routine.square" not in llvm.assembly(MODULE, level) for level in ("O0", "O1", "O2", "O3")]
    assert inlined == [False, False, False, True]


def test_the_text_promises_llvm_nothing():
    text = llvm.llvm_text(MODULE)
    assert "llvm.smul.with.overflow.i32" in text
    assert not re.search(r"\b(nsw|nuw|inbounds|undef|poison|fast|contract)\b", text)


def test_an_invalid_module_is_an_exception():
    use_without_dominance = parse_module("""
        function program()
        entry:
          branch true, define, use
        define:
          %x = read checked int64
          jump use
        use:
          write %x
          return""")
    with pytest.raises(llvm.InvalidModule, match="does not dominate"):
        llvm.compile_module(use_without_dominance)


def test_programs_with_globals_of_the_same_name_stay_apart():
    first, second = (
        llvm.compile_module(
            lower(parse(f"program P; var {names}: int64; begin read(a, b); write(a, b) end."))
        )
        for names in ("a, b", "b, c, a")
    )
    assert [first.run("1 2").output, second.run("3 4").output] == ["12", "34"]
