"""Each case is a function's body. A line marked `// required` must have a minimum, and no other may."""

from dataclasses import replace

import pytest

from fuzz.failure import Cell
from fuzz.generate.sample import generate
from fuzz.subject import Source, Subject
from fuzz.targets.mica.leftovers.originals import Originals
from fuzz.targets.mica.minimums.check import check_minimums
from fuzz.targets.mica.minimums.derive import derive_minimums
from mica.analysis.owner import Change
from mica.ir.lower import lower
from mica.opt.counters import Counter as Counted
from mica.opt.counters import Log
from mica.opt.pipeline import LEVELS, PASSES, optimize_levels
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


def unmet(subject, waived=()):
    originals = Originals(module := lower(parse(subject.text)))
    inventories = {
        Cell("mica", "x86", level): originals.inventory(optimizer.module, optimizer.remarks)
        for level, optimizer in optimize_levels(module, ("O1", "O2", "O3"))
    }
    return check_minimums(subject, inventories, waived).mismatches


def subject_of(body):
    return Subject.parse(Source(PROGRAM.format(body)))


def check(counter, body, level="O3"):
    subject = subject_of(body)
    assert unmet(subject) == []
    required = derive_minimums(subject)
    lines = {owed.site[1] for owed in required.by_level[level] if owed.rule == counter}
    if counter == "phi_inputs_merged":
        lines = {line for merge in required.merges for line in merge.lines}
    assert lines == {
        number for number, line in enumerate(subject.text.splitlines(), 1) if "// required" in line
    }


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
        "writeln(k * 3);\n writeln(k * 3) // required",
        "g := 4; writeln(g * 3);\n writeln(g * 3) // required",
        "if a > 1 then k := 1; if b > 1 then i := 2; writeln(k - i);\n writeln(k - i) // required",
        "if a > 9 then k := 1; if b > 9 then i := 2; writeln(k - i); writeln(k - i)",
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
        "if (a >= 0) and (a < 8) then\n writeln(t[a]) // required",
        "if (a < 0) or (7 < a) then exit;\n writeln(t[a]) // required",
        "if not (a < 1) then if a <= 4 then\n writeln(t[2 * a - 1]) // required",
        "if b < 8 then for i := 0 to b and 255 do writeln(t[i])",
        "if (b >= 0) and (b < 8) then for i := 0 to b do\n writeln(t[i]) // required",
        "while (k >= 0) and (k < 3) do begin\n writeln(t[k]); // required\n k := k + a end",
        "if a > 1 then k := a else k := b; if (k > 0) and (k < 8) then\n writeln(t[k]) // required",
        "writeln(t[a + 0 * b]); writeln(t[b]);\n writeln(t[b div 2]) // required",
        "if (a >= 0) and (a <= 8) then writeln(t[a])",
        "if (a >= 0) or (a < 8) then writeln(t[a])",
        "if (a >= 0) and (a < 8) then begin a := b; writeln(t[a]) end",
        "if (a < 0) or (a > 7) then writeln(0); writeln(t[a])",
        "if b > 2 then goto l; if (a < 0) or (a > 7) then exit; l: writeln(t[a])",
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
        "writeln(b * a); for i := 1 to 3 do\n writeln(a * b) // required",
        "repeat\n writeln(a * b) // required\n until true",
        "for i := 1 to 3 do writeln(t[i])",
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
    assert not any(derive_minimums(Subject.of_any_text(Source("begin"))).by_level.values())


def test_a_long_chain_needs_no_deep_stack():
    check("redundancies_numbered", f"writeln({' +% '.join(['a'] * 2000)})")


@pytest.mark.parametrize("seed", range(10))
def test_fresh_programs_have_minimums_and_meet_them(seed):
    subject = generate(seed)
    assert derive_minimums(subject).by_level["O3"]
    assert unmet(subject) == []


@pytest.mark.parametrize(
    "body",
    [
        "writeln(a * 1) // required",
        "writeln(0 + a) // required",
        "writeln(a xor a) // required",
        "writeln((2 + 3) * (4 - 1)) // required",
        "writeln(0 - a, 1 div a, a * 2)",
        "writeln(port - port)",
        "if a > 9 then writeln(1 div 0)",
    ],
)
def test_constants_and_identities(body):
    check("constants_folded", body, "O1")


@pytest.mark.parametrize(
    "body",
    [
        "if a > 1 then\n if a > 0 then writeln(1) // required",
        "if a > 1 then exit;\n if 5 = a then writeln(1) // required",
        "if a < b then\n if b >= a then writeln(1) // required",
        "if a > 1 then if a > 2 then writeln(1)",
        "if a <= b then if a < b then writeln(1)",
        "if a > 1 then writeln(0); if a > 1 then writeln(1)",
        "if g > 1 then begin v := 0; if g > 0 then writeln(1) end",
    ],
)
def test_decided_branches(body):
    check("branches_resolved", body)


EVERY_RULE = """
writeln(g, a * b);
writeln(g);
writeln(a * 1);
if (a >= 0) and (a < 8) then
  if a > -1 then
    writeln(t[a], b * a);
for i := 1 to 3 do
  writeln(a xor b);
if a = 1 then exit(5);
if a = 2 then exit(5);
result := b
"""


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("fold", "constants_folded"),
        ("gvn", "redundancies_numbered"),
        ("branches", "branches_resolved"),
        ("bounds", "bounds_checks_removed"),
        ("licm", "invariants_hoisted"),
        ("phis", "phi_inputs_merged"),
        ("dce", "dead_removed"),
    ],
)
def test_a_pass_that_is_switched_off_breaks_its_rule_unless_that_is_waived(monkeypatch, name, rule):
    monkeypatch.setitem(PASSES, name, replace(PASSES[name], run=lambda *_: Change.NOTHING))
    assert {each.detail for each in unmet(subject_of(EVERY_RULE))} == {rule}
    assert unmet(subject_of(EVERY_RULE), [rule]) == []


def test_a_change_that_is_only_counted_is_not_met(monkeypatch):
    def count_everything(function, _, log):
        for block in function.blocks:
            for instruction in block.instructions:
                log.count(Counted.CONSTANTS_FOLDED, instruction, "is said to be folded")
        return Change.NOTHING

    monkeypatch.setitem(PASSES, "fold", replace(PASSES["fold"], run=count_everything))
    message = unmet(subject_of("writeln(a * 1)"))[0].message
    assert "though it was counted" in message and "the count is 0 where the minimum is 1" in message


def test_equal_edges_elsewhere_do_not_stand_for_a_merge_that_was_made_but_not_counted(monkeypatch):
    merge = PASSES["phis"].run

    def merge_in_f_alone(function, analyses, _):
        return merge(function, analyses, Log("f", [])) if function.name == "f" else Change.NOTHING

    monkeypatch.setitem(PASSES, "phis", replace(PASSES["phis"], run=merge_in_f_alone))
    text = PROGRAM.format("if a = 1 then exit(5); if a = 2 then exit(5); result := b")
    subject = Subject.parse(
        Source(text.replace("result := h", "result := ord((h > 1) and (g > 1) and (z > 1))"))
    )
    assert derive_minimums(subject).merges and unmet(subject) == []


def test_a_change_that_another_pass_makes_is_met(monkeypatch):
    monkeypatch.setitem(PASSES, "forward", replace(PASSES["forward"], run=lambda *_: Change.NOTHING))
    assert unmet(subject_of("writeln(g);\n writeln(g)")) == []


@pytest.mark.parametrize(
    "body",
    [
        "k := g;\n k := g",
        "k := g;\n if a > 1 then\n writeln(g)\n else\n writeln(g)",
        "k := a *% b;\n writeln(a *% b)",
    ],
)
def test_early_removal_of_dead_code_is_no_loss(monkeypatch, body):
    for level in ("O1", "O2", "O3"):
        monkeypatch.setitem(LEVELS, level, ("ssa", "dce", *LEVELS[level][1:]))
    assert derive_minimums(subject_of(body)).by_level["O3"]
    assert unmet(subject_of(body)) == []
