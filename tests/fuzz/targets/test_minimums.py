"""Each case is a function's body. A line marked `// required` must have a minimum, and no other may."""

from collections import Counter

import pytest

from fuzz.generate.sample import generate
from fuzz.subject import Source, Subject
from fuzz.targets.mica.minimums.derive import derive_minimums
from mica.ir.lower import lower
from mica.opt.pipeline import optimize_levels
from mica.syntax.parser import parse

PROGRAM = """
var g, h, z: int32; small: int8; port: volatile int32; flag: atomic int32;
    r: record x, y: int32 end; t: array[0..7] of int32;
function twice(n: int32): int32; begin result := n + n end;
function peek: int32; begin result := h end;
function poke: boolean; begin g := 1 end;
function f(a, b: int32; var v: int32): int32;
label l;
var i, k: int32;
begin
{}
end;
begin writeln(f(1, 2, z), f(2, 3, z), f(3, 1, z)) end.
"""


def assert_met(subject):
    minimums = derive_minimums(subject)
    for level, optimizer in optimize_levels(lower(parse(subject.text)), ("O1", "O2", "O3")):
        counted = Counter((remark.counter.value, remark.line) for remark in optimizer.remarks)
        required = minimums.get(level, [])
        places = [(minimum.counter, line) for minimum in required for line in minimum.lines]
        assert len(places) == len(set(places))
        for minimum in required:
            assert sum(counted[minimum.counter, line] for line in minimum.lines) >= minimum.count, minimum
    return minimums


def check(counter, body, level="O3"):
    subject = Subject.parse(Source(PROGRAM.format(body)))
    required = [minimum for minimum in assert_met(subject).get(level, []) if minimum.counter == counter]
    marked = {number for number, line in enumerate(subject.text.splitlines(), 1) if "// required" in line}
    assert {line for minimum in required for line in minimum.lines} == marked


@pytest.mark.parametrize(
    "body",
    [
        "writeln(a + b); if a > 1 then\n writeln(b + a) // required",
        "writeln((a + b) * a); k := b + a; // required\n writeln(a * k) // required",
        "writeln(a * 3);\n writeln(3 * a) // required",
        "writeln(a < b);\n writeln(b > a) // required",
        "writeln(twice(a));\n writeln(twice(a)) // required",
        "writeln(a - b); writeln(b - a)",
        "writeln(a + b); writeln(a +% b)",
        "writeln(a * 1); writeln(a * 1)",
        "k := a; writeln(a - k); writeln(a - k)",
        "writeln(k * 3); writeln(k * 3)",
        "g := 4; writeln(g * 3); writeln(g * 3)",
        "writeln(a + b); a := 1; writeln(a + b)",
        "if a > 1 then writeln(a + b) else writeln(a + b); writeln(a + b)",
        "if (a > 1) and (a + b > 2) then writeln(1); writeln(a + b)",
        "if a > 1 then goto l; writeln(a + b); l: writeln(a + b)",
        "writeln(a xor b); if a > 1 then writeln(a xor b); writeln(a)",
        "writeln(a xor b); if a > 1 then\n writeln(a xor b) // required\n",
        "writeln(a xor b); if a > 1 then writeln(a xor b, g, h, a, b, g)",
        "writeln(peek()); h := 1; writeln(peek())",
        "exit; writeln(a + b); writeln(a + b)",
    ],
)
def test_redundant_operations(body):
    check("redundancies_numbered", body)


@pytest.mark.parametrize(
    "body",
    [
        "if a > 1 then begin writeln(a xor b);\n writeln(b xor a) // required\n end",
        "writeln(a + b); if a > 1 then writeln(a + b)",
        "k := a + b; if a > 1 then begin i := a + b; writeln(k * 3, i * 3) end",
    ],
)
def test_redundant_operations_within_a_block(body):
    check("redundancies_numbered", body, "O1")


@pytest.mark.parametrize(
    "body",
    [
        "writeln(g); h := a;\n writeln(g) // required",
        "r.x := a; r.y := b;\n writeln(r.x) // required",
        "t[1] := a; if a > 1 then t[2] := b;\n writeln(t[1]) // required",
        "writeln(t[a + 1]); g := b;\n writeln(t[1 + a]) // required",
        "writeln(small); v := a;\n writeln(small) // required",
        "writeln(h); poke(); port := 1;\n writeln(h) // required",
        "writeln(g); v := a; writeln(g)",
        "writeln(v); r.x := a; writeln(v)",
        "t[1] := a; t[b] := b; writeln(t[1])",
        "writeln(g); if (a > 1) and poke() then writeln(1); writeln(g)",
        "writeln(g); flag := 1; writeln(g)",
        "writeln(port); writeln(port)",
        "writeln(g); for i := 1 to 2 do begin writeln(g); g := i end",
    ],
)
def test_reloads(body):
    check("loads_forwarded", body)


@pytest.mark.parametrize(
    "body",
    [
        "writeln(t[a and 7]) // required",
        "writeln(t[a mod 4 + 3]) // required",
        "for i := 3 downto 0 do\n writeln(t[2 * i + 1]) // required",
        "writeln(t[a]);\n t[a] := 1 // required",
        "writeln(t[a and 8])",
        "writeln(t[a mod 8])",
        "for i := 0 to 7 do begin i := a; writeln(t[i]) end",
        "if false then writeln(t[a and 7])",
    ],
)
def test_indices(body):
    check("bounds_checks_removed", body)


@pytest.mark.parametrize(
    "body",
    [
        "for i := 1 to 3 do\n writeln(a * b) // required",
        "while i < 3 do begin inc(i);\n writeln(a xor b) // required\n end",
        "repeat inc(i);\n writeln(r.x) // required\n until i = 3",
        "for i := 1 to 3 do begin writeln(i); writeln(a * b) end",
        "for i := 1 to 3 do writeln(a * i)",
        "for i := 1 to 3 do begin writeln(g); v := i end",
        "for i := 1 to 3 do begin writeln(a * b); break end",
        "writeln(b * a); for i := 1 to 3 do writeln(a * b)",
        "repeat writeln(a * b) until true",
    ],
)
def test_invariants(body):
    check("invariants_hoisted", body)


@pytest.mark.parametrize(
    "body",
    [
        "if a = 1 then exit(5); // required\n if a = 2 then exit(5); // required\n result := b",
        "case a of\n 1: k := 5; // required\n 2: k := 5; // required\n else k := 6 end; writeln(k)",
        "if a = 1 then exit(5); if a = 2 then exit(6); exit(7)",
        "if a = 1 then exit(5); if a = 2 then exit(5); exit(5)",
        "if a = 1 then exit(5); if a = 1 then exit(5); exit(7)",
        "case a of 1: k := 5; 2: k := 5; else k := 6 end; writeln(a)",
        "case a of 1: g := 5; 2: g := 5; else g := 6 end; writeln(g)",
    ],
)
def test_duplicate_phi_inputs(body):
    check("phi_inputs_merged", body)


def test_text_that_does_not_compile_has_no_minimums():
    assert derive_minimums(Subject.of_any_text(Source("begin"))) == {}


def test_a_long_chain_needs_no_deep_stack():
    check("redundancies_numbered", f"writeln({' +% '.join(['a'] * 2000)})")


@pytest.mark.parametrize("seed", range(10))
def test_fresh_programs_have_minimums_and_meet_them(seed):
    assert assert_met(generate(seed))["O3"]
