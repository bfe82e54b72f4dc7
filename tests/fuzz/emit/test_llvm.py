"""Each spelling of LLVM IR appears where it is true, and no run of a module has undefined behaviour."""

import re
from functools import cache
from random import Random

import pytest

from fuzz.emit import emit, emit_batch, open_emitter, spelling_for, transcript
from fuzz.emit.c.spelling import misspelt_choice
from fuzz.emit.facts import Facts
from fuzz.emit.llvm.spelling import NEWER, Spelling
from fuzz.files.toml_file import Mistake
from fuzz.shrink import shrink
from fuzz.subject import Source
from fuzz.targets.external.description import read_description
from fuzz.targets.external.startup import prove_external
from fuzz.targets.external.target import ExternalTarget
from mica.limits import deep_recursion
from mica.tree.types import INT8, INT64, UINT16
from tests.fuzz.emit.c_programs import assert_right, generated, language_cases, respelled, shell, spelled
from tests.fuzz.emit.poison_machine import Machine, Undefined
from tests.intrinsic_programs import OF_EVERY_LANE, every_operation

LLVM = open_emitter("llvm")


def printing(expression, type="int32"):
    return f"var a, b: {type}; begin read(a, b); write({expression}) end."


def doing(statement, type="int32"):
    return f"var a, b: {type}; begin read(a, b); {statement}; write(b) end."


COPY = "var a, b: int32; procedure p(var x, y: int32); begin x := y end; begin p(a, %s); write(a) end."
TWICE = "var a: int8; function f(n: int8): int8; begin exit(n +% n) end; begin read(a); write(f(a)) end."
ELEMENT = "var v: array[1..4] of int8; i: int8; begin read(i); if i < 5 then v[i] := 1; write(v[4]) end."
FIELD = "var r: record a: int8; b: int64 end; begin read(r.b); write(r.b) end."
LOOP = "var i, n: int8; begin read(n); for i := n to %s do write(i) end."
LONG = "var v: array[0..19] of int32; i: int32; begin for i := 0 to 19 do v[i] := v[i] +% 1; write(v[3]) end."
CASE = doing("case a of 1, 2: b := 5; 10..99: b := 6 end")
CHOICE = doing("if a < 100 then b := a +% 1", "int8")
BOTH = printing("(a > 0) and (b +% 1 > 0)", "int8")

V = "int8x2"
LANE = doing("b[a[0]] := a[1]", V)
IN_RECORD = f"var r: record a: int8; v: {V} end; begin read(r.v); r.v[1] := 3; write(r.v) end."
HALVES = printing("reinterpret(a, int16), reinterpret(reinterpret(a, int16) +% 1, int8x2)", V)
SWAP = "shuffle(%s, b, 1, 3)"

SITES = [
    # The spellings, the program, its inputs, and what its IR has. `%` stands for any local name.
    ("", LOOP % 3, "1", "phi i8 [ %, % ], [ %, % ]"),
    ("", CHOICE, "1", "select i1 %, i8 %, i8 %"),
    ("", CASE, "1", "switch i32 %, label % ["),
    ("", printing("a + b"), "2147483647 1", "@llvm.sadd.with.overflow.i32(i32 %, i32 %)"),
    ("", printing("a mod b", "int8"), "-128 -1", "srem i32"),
    ("", printing("a mod b", "int8"), "-128 3", "srem i8"),
    ("", FIELD, "1", "type { i8, [7 x i8], i64 }"),
    ("nsw nuw", printing("a +% b"), "1 2", "add nuw nsw i32"),
    ("nsw nuw", printing("a +% b"), "1 2|-1 2", "add nsw i32"),
    ("nsw nuw", printing("a +% b"), "2147483647 1", "add nuw i32"),
    ("nsw nuw", printing("a shl b", "uint8"), "64 1", "shl nuw i8"),
    ("nsw nuw", doing("inc(b, a)", "uint8"), "100 100", "add nuw i8"),
    ("nsw", printing("abs(a)"), "-5", "@llvm.abs.i32(i32 %, i1 true)"),
    ("exact", printing("a div b"), "-6 3|1 0", "sdiv exact i32"),
    ("exact", printing("a div b"), "7 3", "sdiv i32"),
    ("exact", printing("a shr b"), "-8 3", "ashr exact i32"),
    ("disjoint", printing("a +% b"), "4 3", "or disjoint i32"),
    ("disjoint", printing("a or b"), "5 3", "or i32"),
    ("nneg", printing("a"), "5", "zext nneg i32"),
    ("nneg", printing("a", "uint8"), "200", "zext i8"),
    ("samesign", printing("a < b"), "-1 -2|1 2", "icmp samesign slt"),
    ("samesign", printing("a < b"), "-1 2", "icmp slt"),
    ("cast-flags", printing("uint8(a)"), "200", "trunc nuw i32"),
    ("finite", printing("a * b", "float64"), "1e300 1e300", "fmul nnan double"),
    ("inbounds", ELEMENT, "2", "getelementptr inbounds [4 x i8]"),
    ("inbounds offset-flags byte-offsets", FIELD, "2", "getelementptr inbounds nuw i8, ptr @p0_r, i64 8"),
    ("noalias", COPY % "b", "", "(ptr noalias %, ptr noalias %)"),
    ("noalias", COPY % "a", "", "(ptr %, ptr %)"),
    ("dereferenceable noundef", COPY % "b", "", "(ptr noundef nonnull align 4 dereferenceable(4) %,"),
    ("range memory", printing("a"), "0|3", "!range !{i32 0, i32 4}"),
    ("range-attributes", TWICE, "-4|3", "(i8 range(i8 -4, 4) %)"),
    ("range-attributes", TWICE, "-128|127", "@p0_f(i8 %) {"),
    ("assume", printing("a + b"), "5 1", "@llvm.assume(i1 %)"),
    ("unreachable", CASE, "1|50", "unreachable"),
    ("odd-widths", printing("a *% b"), "5 6", "mul i7 %, %"),
    ("odd-widths", LOOP % 3, "1", "phi i7"),
    ("wide-integers", printing("a *% b"), "-5 6", "mul i96 %, %"),
    ("other-sign", printing("a div b"), "7 2", "udiv i32"),
    ("other-sign", printing("a div b"), "-7 2", "sdiv i32"),
    ("intrinsics", doing("if a < b then b := a"), "1 2", "@llvm.smin.i32(i32 %, i32 %)"),
    ("open-checks", printing("a + b"), "2147483647 1", "add i64 %, %"),
    ("branches", CHOICE, "1", "phi i8"),
    ("bitwise-logic", BOTH, "1 1", "and i1 %, %"),
    ("rotated", LOOP % 3, "1", "add i8 %, 1 % = icmp sle i8 %, 3 br i1"),
    ("equal-exits", LOOP % 3, "1", "icmp ne i8 %, 3"),
    ("memory", TWICE, "1", "alloca i8"),
    ("allocas", FIELD, "1", "= alloca %"),
    ("ordered", printing("a"), "1", "load volatile i32, ptr @p0_a"),
    ("linkage inlining", TWICE, "1", "define internal i8 @p0_f(i8 %) noinline {"),
    ("wide-integers", LONG, "", "add i32 %, 1 store"),
    ("wide-integers in-loops", LONG, "", "add i96 %, 1"),
    ("extra-uses", printing("a shr 1 < b"), "1 2", "ashr i32 %, 1 store i32 %, ptr @Used"),
    ("", printing("rotl(a, b)"), "1 33", "@llvm.fshl.i32(i32 %, i32 %, i32 %)"),
    ("zero-poison", printing("clz(a)"), "1", "@llvm.ctlz.i32(i32 %, i1 true)"),
    ("zero-poison", printing("ctz(a)", V), "1 1|1 0", "@llvm.cttz.v2i8(<2 x i8> %, i1 false)"),
    ("", doing("while a[0] > b[0] do b := b +% 1", V), "3 0", "phi <2 x i8>"),
    ("", doing("if a[0] > 0 then b := a", V), "1 2", "select i1 %, <2 x i8> %, <2 x i8> %"),
    ("", printing("select((a < b) or (a = 1), a, b)", V), "1 2", "or <2 x i1> %, % % = select <2 x i1>"),
    ("", printing("reduceor(a < b)", V), "1 2 3 0", "@llvm.vector.reduce.or.v2i1(<2 x i1> %)"),
    ("", LANE, "1 5", "insertelement <2 x i8> %, i8 %, i64 %"),
    ("", IN_RECORD, "1 2", "insertelement <2 x i8> %, i8 3, i64 1 store <2 x i8>"),
    ("byte-offsets", IN_RECORD, "1 2", "store i8 3, ptr %"),
    ("nsw nuw", printing("a +% b", V), "1 -1 1 2", "add nsw <2 x i8>"),
    ("nsw", printing(SWAP % "a +% b", V), "127 1 1 1", "= add <2 x i8>"),
    ("nsw", printing("abs(a)", V), "1 -128", "@llvm.abs.v2i8(<2 x i8> %, i1 false)"),
    ("exact", printing("a shr b", V), "4 8 10 3", "ashr exact <2 x i8>"),
    ("nneg", printing("int16x2(a)", V), "1 2", "zext nneg <2 x i8>"),
    ("finite", printing("a * b", "float64x2"), "1 1e300 1 1e300", "fmul nnan <2 x double>"),
    ("other-sign", printing("min(a, b)", V), "1 2 3 4", "@llvm.umin.v2i8"),
]
POISONED = [
    # In each of these a flag is false on some input, where the poison is not used.
    ("nsw", CHOICE, "1|127", "add nsw i8 %, 1 % = select"),
    ("nsw", BOTH, "1 1|0 127", "add nsw i8"),
    ("nsw", LOOP % 127, "126", "add nsw i8 %, 1"),
    ("nsw branches hoisting", CHOICE, "1|127", "add nsw i8 %, 1 % = icmp slt i8 %, 100 br"),
    ("inbounds hoisting", ELEMENT, "2|99", "i64 % % = icmp slt i8 %, 5 br"),
    ("nsw false-flags", printing("a +% b"), "2147483647 1", "add nsw i32 %, % % = add i32 %, %"),
    ("nsw unused-lanes", printing(SWAP % "a +% b", V), "127 1 1 1", "add nsw <2 x i8>"),
    ("unused-lanes", printing(SWAP % "a xor 5", V), "1 2", "<i8 poison, i8 5>"),
    ("unused-lanes other-sign", printing(SWAP % "(a +% 1) div uint8x2(255, 3)", "uint8x2"), "1 2", "udiv <2"),
]


def site(spelling, text, inputs):
    return spelled(text, *spelling.split(), inputs=tuple(inputs.split("|")))


def anonymous(module):
    return " ".join(re.sub(r"%[\w.]+", "%", module).split())


def interpreted(subject, module=None, byte_order="little"):
    machine = Machine(module or emit(subject, LLVM), byte_order)
    with deep_recursion():
        output = machine.run()
    assert transcript.parse(output) == ([subject.outcomes[index] for index in subject.conclusive], "")
    return machine


@cache
def many():
    """Each has about half of all spellings, which is more than a campaign draws."""
    random = Random(0)
    subjects = [*language_cases(), *generated(16, never=("volatile", "atomic"))]
    subjects[:0] = map(every_operation, (INT8, UINT16, INT64, *OF_EVERY_LANE))
    return [
        respelled(each, [name + random.choice(["", f":{n}"]) for name in Spelling if random.random() < 0.6])
        for n, each in enumerate(subjects)
        if not any(outcome.accesses for outcome in each.outcomes)
    ]


@pytest.mark.parametrize(("spelling", "text", "inputs", "shown"), SITES + POISONED)
def test_a_spelling_follows_the_runs(spelling, text, inputs, shown):
    subject = site(spelling, text, inputs)
    assert shown in anonymous(emit(subject, LLVM))
    assert bool(interpreted(subject).poisons) == ((spelling, text, inputs, shown) in POISONED)


def test_every_spelling_has_a_site_above_and_is_drawn():
    assert {name for spelling, *_ in SITES + POISONED for name in spelling.split()} == set(Spelling)
    assert {each.partition(":")[0] for seed in range(200) for each in LLVM.draw_spelling(seed)} == set(
        Spelling
    )


def test_no_run_has_undefined_behaviour():
    machines = [interpreted(each) for each in many()]
    assert sum(machine.poisons > 0 for machine in machines) >= 10


@pytest.mark.parametrize(
    ("text", "inputs", "right", "wrong", "complaint"),
    [
        (printing("a +% b"), "2147483647 1", "add i32 %trunc", "add nsw i32 %trunc", "poison"),
        (printing("a -% b"), "1 2", "sub i32", "sub nuw i32", "poison"),
        (printing("a *% b", "int8"), "16 8", "mul i8", "mul nsw i8", "poison"),
        (printing("a shl b", "int8"), "64 1", "shl i8", "shl nsw i8", "poison"),
        (printing("a div b"), "7 2", "= sdiv", "= sdiv exact", "poison"),
        (printing("a shr b"), "7 1", "= ashr", "= ashr exact", "poison"),
        (printing("a or b"), "3 1", "= or", "= or disjoint", "poison"),
        (printing("a", "uint8"), "200", "= zext", "= zext nneg", "poison"),
        (printing("a", "uint8"), "200", "= trunc", "= trunc nsw", "poison"),
        (printing("a * b", "float64"), "1e300 1e300", "= fmul", "= fmul ninf", "poison"),
        (
            doing("if a < b then write(a)"),
            "-1 1",
            "icmp slt i32 %trunc",
            "icmp samesign slt i32 %trunc",
            "branch",
        ),
        (printing("a mod b", "int8"), "-128 -1", r"srem i32 .*", "srem i8 -128, -1", "division overflows"),
        (FIELD, "1", "getelementptr %.*", "getelementptr inbounds i8, ptr @p0_r, i64 24", "through poison"),
        (FIELD, "1", r"(load i64, ptr %.*)", r"\1, !range !{i64 2, i64 9}", "outside its range"),
        (TWICE, "3", r"\(i8 %n\)", "(i8 range(i8 0, 3) %n)", "outside its range"),
        (COPY % "a", "", r"\(ptr %x", "(ptr noalias %x", "aliased"),
        (COPY % "a", "", r"\(ptr %x", "(ptr dereferenceable(8) %x", "not dereferenceable"),
        (TWICE, "3", "  ret i8", "  call void @llvm.assume(i1 false)\n  ret i8", "assumption"),
        (TWICE, "3", "ret i8 .*", "unreachable", "unreachable"),
        (printing("a +% b", V), "1 127 1 1", "add <2", "add nsw <2", "poison"),
        (printing("reduceadd(clz(a))", V), "1 0", "i1 false", "i1 true", "poison"),
        (printing(SWAP % "a", V), "1 2", "<i32 1,", "<i32 poison,", "poison"),
        (printing(SWAP % "a div 3", V), "1 2", "<i8 3,", "<i8 poison,", "by poison"),
    ],
)
def test_the_interpreter_catches_a_wrong_promise(text, inputs, right, wrong, complaint):
    subject = site("", text, inputs)
    module = emit(subject, LLVM)
    interpreted(subject, module)
    with pytest.raises(Undefined, match=complaint):
        interpreted(subject, re.sub(right, wrong, module))


def test_the_interpreter_catches_an_emitter_whose_facts_miss_a_run(monkeypatch):
    subject = site("nsw", printing("a +% b"), "1 1|2147483647 1")
    monkeypatch.setattr(Facts, "operands", lambda *_: {(1, 1)})
    with pytest.raises(Undefined, match="poison"):
        interpreted(subject)


@pytest.mark.parametrize(
    ("machine", "order"),
    [
        ("s390x", "big"),
        ("aarch64_be", "big"),
        ("mips64", "big"),
        ("mips64el", "little"),
        ("ppc64le", "little"),
    ],
)
def test_lane_zero_has_the_lowest_bits_on_any_machine(machine, order):
    subject = site("", HALVES, "1 2")
    interpreted(subject, emit(subject, open_emitter("llvm", {"triple": f"{machine}-linux-gnu"})), order)


def test_llvm_takes_every_spelling_and_agrees(tmp_path):
    subjects = [*many(), *(site(*each[:3]) for each in SITES + POISONED)]
    (tmp_path / "case.ll").write_text(emit_batch(subjects, LLVM))
    build = "llc-22 -O0 -relocation-model=pic -filetype=obj case.ll -o case.o && cc case.o -o case"
    assert_right(shell(tmp_path, f"{build} && ./case"), subjects)


def test_optimized_code_keeps_its_inputs_hidden(tmp_path):
    subject = site(" ".join(Spelling), printing("a *% b, ' 100% <', 0.0 / (a - a)"), "1234 1000|3 4")
    (tmp_path / "case.ll").write_text(emit(subject, LLVM))
    done = shell(tmp_path, "opt-22 -O2 -S case.ll -o fast.ll && lli-22 fast.ll")
    assert done.stdout == transcript.expected(subject)
    assert "1234000" not in (tmp_path / "fast.ll").read_text()


def test_volatile_and_atomic_variables_keep_their_accesses_and_print_no_marks():
    module = emit(spelled("var a: volatile int8; b: atomic int64; begin a := 1; b := a; write(b) end."), LLVM)
    assert "load volatile i8, ptr @p0_a" in module
    assert "load atomic i64, ptr @p0_b seq_cst" in module
    assert Machine(module).run() == "1<end>\n"


def test_a_version_gets_no_newer_spelling():
    newer = re.compile(r"disjoint|nneg|samesign|trunc n|nusw|inbounds nuw|range\(")
    subjects = [respelled(each, Spelling) for each in many()[-16:]]
    assert len(set(newer.findall(emit_batch(subjects, LLVM)))) >= 6
    assert not newer.search(emit_batch(subjects, open_emitter("llvm", {"version": 15})))
    assert open_emitter("llvm", {"version": 19}).spellings == set(Spelling) - {"samesign"}


def test_a_spelling_that_the_compiler_refuses_is_left_out(tmp_path):
    assert shell(tmp_path, "lli-22 --version").returncode == 0
    older = "sed 's/samesign/unknown/' $0 | llvm-as-22 -o $1"
    (tmp_path / "older.toml").write_text(
        f'format = 1\nlanguage = "llvm"\ncompile = ["sh", "-c", "{older}", "{{source}}", "{{program}}"]\n'
        'run = ["lli-22", "-O0", "{program}"]\n'
    )
    description = read_description(tmp_path / "older.toml")
    prove_external(ExternalTarget(description))
    assert set(NEWER) - description.emitter.spellings == {"samesign"}


def test_shrinking_leaves_only_the_spellings_that_are_needed():
    subject = spelled(CHOICE, "nuw", "nsw", "rotated:2", "inlining", inputs=("3",))
    shrunk = shrink(subject, [lambda each: "add nsw" in emit(each, LLVM)])
    assert shrunk.subject.source.spelling == ("nsw",)


def test_c_takes_no_spelling_for_a_misspelt_one_of_its_own():
    assert misspelt_choice(Spelling) is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"omit": ["same-sign"]}, "did you mean 'samesign'"),
        ({"version": 14}, "must be 15 or more"),
        ({"version": "15"}, "version"),
        ({"triple": 'a"b'}, "'triple' in"),
    ],
)
def test_a_wrong_option_is_explained(options, message):
    with pytest.raises(Mistake, match=message):
        open_emitter("llvm", options)


def test_a_program_that_is_spelled_for_c_gets_spellings_for_llvm_too():
    c, llvm = open_emitter("c"), open_emitter("llvm")
    for_c = spelling_for(c, Source("", seed=3))
    both = spelling_for(llvm, Source("", seed=3, spelling=for_c))
    assert both[: len(for_c)] == for_c and set(both) - set(for_c) <= set(llvm.draw_spelling(3))
    assert len(both) > len(for_c) and spelling_for(c, Source("", seed=3, spelling=both)) == both
