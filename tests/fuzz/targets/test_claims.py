"""Each sort of claim is caught when it is false, in a program whose outcome stays right."""

import re
from dataclasses import replace

import pytest

from fuzz.api import Judge, Kind, load, shrink
from fuzz.failure import Cell
from fuzz.targets.mica.claims.check import check_claims
from mica.analysis import effects, places
from mica.analysis.owner import Analyses
from mica.backend.llvm import rules, translation
from mica.ir import opcodes
from mica.ir.lower import lower
from mica.opt.pipeline import Optimizer
from mica.syntax.parser import parse

X86, LLVM = Cell("mica", "x86", "O1"), Cell("mica", "llvm", "O1")
COUNTDOWN = """procedure p(n: uint8);
begin
  while n > 0 do begin writeln(n); if n > 200 then exit; n := n -% 3 end
end;
var a: uint8;
begin read(a); p(a) end."""
ALIASED = """var g: int32; t: array[0..1] of int32;
procedure p(var q: int32); begin writeln(g); q := 1 end;
begin p(g); p(t[1]); writeln(t[1] div (g + 1)) end."""


def module_of(text):
    Optimizer(module := lower(parse(text))).run(["ssa", "fold", "branches", "dce"])
    return module


def broken(module, cell=X86, given=""):
    return [
        (each.detail, each.message)
        for each in check_claims(module, cell, {0: given}, lambda: None).mismatches
    ]


def test_true_claims_are_counted_and_pass():
    for text in COUNTDOWN, ALIASED:
        checks = check_claims(module_of(text), X86, {0: "7"}, lambda: None)
        assert not checks.mismatches and checks.made["claims"] > 0


@pytest.mark.parametrize(
    ("fault", "text", "given", "message"),
    [
        (
            "remainder-never-negative",
            "var a: int32; begin read(a); writeln(a mod 4) end.",
            "-3",
            r"0\.\.3 .* is -3",
        ),
        (
            "unsigned-countdown-by-more-than-one",
            COUNTDOWN,
            "7",
            r"claimed to count down to 0, and goes from 1 to 254",
        ),
    ],
)
def test_a_false_belief_fails_though_the_code_is_right(fault, text, given, message):
    subject = load(text, [given])
    with Judge(faults=[fault]) as judge:
        (failure,) = judge.check(subject)
        assert failure.signature.kind is Kind.BROKEN_CLAIM and re.search(message, failure.witness.message)
        small = shrink(subject, lambda candidate: judge.reproduce(candidate, failure))
        assert len(small.text) < len(text) + 20 and judge.reproduce(small, failure)
        assert "of which that is claimed" in judge.attachments(subject, failure)[0].title


def test_a_check_that_is_claimed_needless_must_not_trap(monkeypatch):
    module = module_of("var a: int8; begin read(a); writeln(a + 1) end.")
    original = Analyses.of

    def careless(self, function):
        analyses = original(self, function)
        analyses.ranges.needless += [
            each for each in function.blocks[0].instructions if each.opcode is opcodes.ADD
        ]
        return analyses

    monkeypatch.setattr(Analyses, "of", careless)
    assert broken(module, given="126") == []
    assert broken(module, given="127") == [
        ("cannot trap", "the add at line 1 is claimed not to trap, and does on 127 and 1")
    ]


def test_a_parameter_that_is_claimed_not_to_alias_must_not(monkeypatch):
    monkeypatch.setattr(places.Aliases, "_through_other_names", lambda self, place: 0)
    ((claim, message),) = broken(module_of(ALIASED))
    assert claim == "cannot alias" and "the store at line 2 is claimed not to write what the load" in message


@pytest.mark.parametrize(
    ("body", "change", "message"),
    [
        ("q := 1", {"writes": frozenset()}, "not to write byte 0 of"),
        ("result := q", {"reads": frozenset()}, "not to read byte 0 of"),
        ("result := 1 div q", {"may_trap": False}, "not to trap, and the div at line 1 does"),
        ("writeln(1)", {"observable": False}, "to do nothing observable"),
    ],
)
def test_a_call_must_keep_to_its_effects(body, change, message, monkeypatch):
    module = module_of(
        f"function f(var q: int32): int32; begin {body} end; var g: int32; begin f(g); write(f(g)) end."
    )
    assert broken(module) == []
    true = effects._with_calls
    monkeypatch.setattr(effects, "_with_calls", lambda *given: replace(true(*given), **change))
    ((claim, found),) = broken(module)
    assert claim == "effects of a call" and message in found


def test_an_access_without_its_check_must_stay_in_its_own_array():
    module = module_of("var t: array[0..1, 0..1] of int8; k: int32; begin read(k); writeln(t[0, k]) end.")
    for instruction in module.functions[-1].blocks[0].instructions:
        instruction.retired |= instruction.opcode is opcodes.BOUNDS
    assert broken(module, given="1") == []
    assert broken(module, given="2") == [
        ("removed check", "the load at line 1 has no check, and uses the index 2, which is outside its array")
    ]


@pytest.mark.parametrize(
    ("expression", "line", "true_on", "false_on"),
    [
        ("a +% b", "add nsw", "126 1", "127 1"),
        ("a +% b", "add nuw", "127 1", "-1 1"),
        ("a or b", "or disjoint", "1 2", "3 2"),
        ("a shr 2", "ashr exact", "-8 0", "-7 0"),
        ("ord(a < b)", "icmp samesign", "-1 -2", "-1 2"),
    ],
)
def test_an_llvm_flag_must_hold(expression, line, true_on, false_on, monkeypatch):
    module = module_of(f"var a, b: int8; begin read(a, b); writeln({expression}) end.")
    assert broken(module, LLVM, false_on) == []
    compute = rules.Writer.compute
    monkeypatch.setattr(
        rules.Writer,
        "compute",
        lambda self, text: compute(self, re.sub(f"^{line.split()[0]} ", f"{line} ", text)),
    )
    assert broken(module, LLVM, true_on) == []
    ((claim, message),) = broken(module, LLVM, false_on)
    assert claim == "flag" and f"`{line}`, which is not true of {false_on.split()[0]}" in message


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (", ptr %", ", ptr noalias %", "`noalias`"),
        (", ptr %", ", ptr readonly %", "`readonly`"),
        (") nounwind", ") memory(none)", "`memory(none)`"),
    ],
)
def test_an_llvm_attribute_must_hold(old, new, message, monkeypatch):
    true = translation._function
    monkeypatch.setattr(translation, "_function", lambda *given: true(*given).replace(old, new, 1))
    ((claim, found),) = broken(module_of(ALIASED), LLVM)
    assert claim == "attribute" and message in found
