import pytest

from mica.opt.counters import Counter
from tests.mica.opt.expectations import expect, opcodes, optimize, routine

PROVED = [
    "write(r[7])",
    "for i := 0 to 7 do write(r[i])",
    "for i := 7 downto 0 do write(r[i])",
    "for h := 0 to 7 do write(row1[h])",
    "for i := 0 to 6 do for j := i + 1 to 7 do write(r[j])",
    "for i := 0 to 7 do for j := 0 to i do for x := j to i do write(r[x])",
    "for i := 0 to 1 do for j := 0 to 3 do write(r[i * 4 + j])",
    "if a <= 8 then for i := 0 to a - 1 do write(r[i])",
    "write(r[a and 7])",
    "write(r[uint32(a) mod 8])",
    "write(r[abs(a) mod 8])",
    "write(r[a mod 4 + 3])",
    "write(r[uint8(a) shr 5])",
    "write(r[uint8(a) div 32])",
    "write(r[(a and 3) xor (b and 7)])",
    "write(r[ord(a > b) * 7])",
    "write(r[random(8)])",
    "if (a >= 0) and (a < 8) then write(r[a])",
    "if not ((a < 0) or (7 < a)) then write(r[a])",
    "if (a < 1) or (a > 8) then exit; write(r[a - 1])",
    "if (b <= 8) and (a >= 0) and (a < b) then write(r[a])",
    "if (a >= 0) and (int64(a) < 8) then write(r[a])",
    "if a = 3 then write(r[a])",
    "x := a and 15; if x <> 0 then if x <= 8 then write(r[x - 1])",
    "write(a + 1); if (a >= 0) and (a < 7) then write(r[a + 1])",
    "case a of 2..5: write(r[a]) end",
    "if a > 0 then x := 2 else x := b and 7; write(r[x])",
    "x := a; if x < 0 then x := 0; if x > 7 then x := 7; write(r[x])",
    "while i < 8 do begin write(r[i]); inc(i) end",
    "while i <= 7 do begin write(r[i]); inc(i, 2) end",
    "i := 7; repeat write(r[i]); dec(i) until i < 0",
    "for i := 1 to 20 do begin write(r[j]); j := (j + 1) mod 8 end",
    "for i := 1 to 20 do begin write(r[j]); inc(j); if j > 7 then j := 0 end",
]

UNPROVED = [
    "write(r[8])",
    "write(r[a])",
    "for i := 0 to 8 do write(r[i])",
    "for i := 7 downto -1 do write(r[i])",
    "for i := 0 to a do write(r[i])",
    "for i := 0 to 7 do begin i := a; write(r[i]) end",
    "for g := 0 to 7 do begin p := a; write(row1[g]) end",
    "write(r[a and 8])",
    "write(r[a mod 8])",
    "if a < 8 then write(r[a])",
    "if (a >= 0) and (a <= 8) then write(r[a])",
    "if (a >= 0) or (a < 8) then write(r[a])",
    "if (a >= 0) and (a < 8) then write(1); write(r[a])",
    "if (uint8(a) < 8) then write(r[a])",
    "write(r[(uint32(a) and 7) -% 1])",
    "if a > 0 then x := 2 else x := -1; write(r[x])",
    "repeat write(r[i]); inc(i) until i > 8",
    "while i < 8 do begin write(r[i]); i := i -% 1 end",
    "x := 2147483646; while (x > 0) or (j = 0) do begin x := x +% 1; if x < 8 then write(r[x]) end",
    "for i := 1 to 9 do begin write(r[x]); x := y; y := j; j := i end",
    "if a > 0 then goto l2; l1: write(r[i]); l2: inc(i); if i < 9 then goto l1",
]


@pytest.mark.parametrize("statement", PROVED)
def test_proved(statement):
    expect(Counter.BOUNDS_CHECKS_REMOVED, routine(f"{statement} // fires"))


@pytest.mark.parametrize("statement", UNPROVED)
def test_unproved(statement):
    expect(Counter.BOUNDS_CHECKS_REMOVED, routine(statement), "O3")


@pytest.mark.parametrize("passes", ["ssa,bounds", "O2", "O3"])
def test_a_dominating_check_implies_a_later_one_and_counts_it_once(passes):
    body = """if b > 0 then r[a] := 1;
        own[a] := 2;
        if c > 0 then row2[a] := 3; // fires
        row1[7 - a] := 4 // fires"""
    expect(Counter.BOUNDS_CHECKS_REMOVED, routine(body), passes)


def test_a_check_against_wider_bounds_implies_nothing():
    source = """var big: array[0..9] of int8; small: array[0..4] of int8; n: int32;
        begin read(n); big[n] := 1; small[n] := 2 end."""
    expect(Counter.BOUNDS_CHECKS_REMOVED, source)


@pytest.mark.parametrize(
    ("statement", "check", "stays"),
    [
        ("if a < 100 then write(a + 1)", "add!", False),
        ("if a > 100 then write(a + 1)", "add!", True),
        ("write((a and 255) * (b and 255))", "mul!", False),
        ("write((a and 127) as int8)", "convert!", False),
        ("write((a and 128) as int8)", "convert!", True),
        ("write(a shl (b and 31))", "shl!", False),
        ("write(a shl (b and 32))", "shl!", True),
        ("if b > 0 then write(a div b)", "div!", False),
        ("if b >= 0 then write(a div b)", "div!", True),
        ("if b < 0 then write(a div b)", "div!", True),
        ("if b < 0 then write(a mod b)", "mod!", False),
        ("if a <= 0 then write(-a)", "neg!", True),
    ],
)
def test_other_checks_are_discharged_as_folded(statement, check, stays):
    optimizer = expect(Counter.CONSTANTS_FOLDED, routine(statement + ("" if stays else " // fires")), "O3")
    assert (check in opcodes(optimizer)) == stays


def test_o1_keeps_every_check():
    assert opcodes(optimize(routine("r[1] := a; r[1] := b"), "O1")).count("bounds!") == 2
