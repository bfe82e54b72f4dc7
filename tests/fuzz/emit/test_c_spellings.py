"""Each spelling appears where it is true and nowhere else, and the C keeps its meaning."""

import re
from dataclasses import replace

import pytest

from fuzz.emit import emit, emit_batch, open_emitter
from fuzz.emit.c.spelling import EXTENSIONS, Spelling
from fuzz.files.toml_file import Mistake
from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.shrink import shrink
from fuzz.targets.external.description import read_description
from tests.fuzz.emit.c_programs import (
    EVERYWHERE,
    assert_right,
    build_and_run,
    generated,
    language_cases,
    mixed,
    respelled,
    spelled,
)

GNU = open_emitter("c", {"extensions": True})
SANITIZED = (
    "gcc -std=c11 -w -fsanitize=undefined,float-cast-overflow -fno-sanitize-recover=all case.c -o case -lm"
)

SUM = "var a, b: int32; begin read(a); b := a +% 1; write(b) end."
SHIFT = "var a: int32; begin read(a); write(a shl 2) end."
FIELD = "type R = record f: int64 end; var v: R; begin read(v.f); write(v.f) end."
PASSED = (
    "type R = record f: int64 end; var v: R; procedure p(var n: int64); begin read(n) end; begin p(v.f) end."
)
THIRD = "var x, y: float64; begin read(x); y := x / 3.0; write(y) end."
FILL = (
    "var a: array[1..4] of int8; i, n: int32; begin read(n); for i := n to 4 do a[i] := 1; write(a[4]) end."
)
DOWN = FILL.replace("n to 4", "n downto 1")
COPY = "var a, b: int32; procedure p(var x, y: int32); begin x := y end; begin p(a, %s); write(a) end."
ARRAY = (
    "var a, b: array[0..19] of int32; i: int32; begin for i := 0 to 19 do a[i] := b[i] + 1; write(a[3]) end."
)
CHOICE = "var a, b: int32; begin read(a); if a > 0 then b := 1 else b := a; write(b) end."
LARGER = "var a, b: int32; begin read(a, b); if a < b then a := b; write(a) end."
EITHER = "var a, b: int32; c: %s; begin read(a); if a > 0 then b := 7 else c := 7; write(b, c) end."
RECORDS = "var r1, r2: record f: int8 end; begin read(r1.f); if r1.f > 0 then r2 := r1; write(r2.f) end."
LANES = "var a, b: int32x4; procedure p; begin a := a +% b end; begin read(a, b); p; write(a) end."
ROTATION = "var a, b: uint32; begin read(a, b); write(rotl(a, b)) end."

SITES = [
    # The spellings, the program, its input, and what its C has.
    ("signed", SUM, "5", "b = a + 1;"),
    ("signed", SUM, "2147483647", "b = a + 1u;"),
    ("signed", SHIFT, "5", '", a << 2)'),
    ("signed", SHIFT, "-5", "(int32_t)((uint32_t)a << 2)"),
    ("compound-assignment", "var a: int8; begin a := a +% 3; inc(a) end.", "", "a += 3;\n  a++;"),
    ("conditional", CHOICE, "1", "b = a > 0 ? 1 : a;"),
    ("const", COPY % "b", "", "(int32_t *x, const int32_t *y)"),
    ("restrict", COPY % "b", "", "(int32_t *restrict x, int32_t *restrict y)"),
    ("restrict", COPY % "a", "", "(int32_t *x, int32_t *y)"),
    ("linkage", SUM, "5", "\nint32_t a;"),
    ("pointers", SUM, "5", "int32_t *a_p = &a;"),
    ("double-pointers", SUM, "5", "int32_t **a_pp = &a_p;"),
    ("moving-pointers", SUM, "5", "int32_cursor = &b; *int32_cursor = "),
    ("walking-pointers", FILL, "5", "int8_t *a_at = &a[c1 - 1];"),
    ("walking-pointers", FILL, "6", "a[i - 1] = 1;"),
    ("walking-pointers", DOWN, "4", "a_at[-1] = 1;"),
    ("walking-pointers", DOWN, "-1", "a[i - 1] = 1;"),
    ("chosen-pointers", LARGER, "1 2", "a = *(a < b ? &b : &a);"),
    ("chosen-pointers", RECORDS, "1", "r2 = *(r1.f > 0 ? &r1 : &r2);"),
    ("chosen-pointers", EITHER % "int32", "1", "*(a > 0 ? &b : &c) = 7;"),
    ("chosen-pointers", EITHER % "int64", "1", "  c = 7;"),
    ("chosen-pointers bit-fields", LARGER, "1 2", "  g.a = g.b;"),
    ("bit-fields", FIELD, "7", "unsigned f : 3;"),
    ("bit-fields", FIELD, "-9", "signed int f : 5;"),
    ("bit-fields", FIELD, "4294967296", "int64_t f;"),
    ("bit-fields", PASSED, "7", "int64_t f;"),
    ("wide-bit-fields", FIELD, "4294967296", "int64_t f : 34;"),
    ("unions", FIELD, "-1", "(long long)v.f.twin"),
    ("float", THIRD, "4.5", "y = x / 3.0f;"),
    ("float", THIRD, "1", "static double y;"),
    ("packed", FIELD, "1", "__attribute__((packed));"),
    ("packed", PASSED, "1", "int64_t f; };"),
    ("aligned", FIELD, "1", "__attribute__((aligned("),
    ("inlining", COPY % "b", "", "inline)) void p("),
    ("int128", "var a: int64; begin write(a * 3) end.", "", "static __int128 a;"),
    ("int128", "begin write(random(9) * 3) end.", "", "(__int128)split_mix(9) * 3"),
    ("overflow-builtins", SUM, "2147483647", "  __builtin_add_overflow(a, 1, &b);"),
    ("overflow-builtins", SUM.replace("+%", "+"), "2147483647", "(a, 1, &(int32_t){0})) trap("),
    ("unreachable", SUM, "5", "if (a != 5) __builtin_unreachable();"),
    ("unoptimized-support", SUM, "5", "static UNOPTIMIZED int64_t read_integer("),
    ("unoptimized-support", THIRD, "5", "static UNOPTIMIZED unsigned long long bits("),
    ("overflow-builtins", ARRAY, "", "a[i] = b[i] + 1;"),
    ("overflow-builtins in-loops", ARRAY, "", "__builtin_add_overflow(b[i], 1, &a[i])"),
    ("vectors", LANES, "1 2 3 4 5 6 7 8", "a = (int32x4_t)((uint32x4_t)a + (uint32x4_t)b);"),
    ("vectors", LANES, "1 2 3 4 5 6 7 8", "static __attribute__((noinline)) void read_int32x4("),
    ("lane-loops", LANES, "1 2 3 4 5 6 7 8", "(*r)[i] = "),
    ("separate-kernels", LANES, "1 2 3 4 5 6 7 8", "static __attribute__((noinline)) void p("),
    ("bit-builtins", ROTATION, "1 33", "return __builtin_rotateleft32(a, b);"),
    ("idioms", ROTATION, "1 33", '", (uint32_t)((a << (b & 31)) | (a >> (-b & 31))))'),
]


def site(spelling, text, input):
    return spelled(text, *spelling.split(), inputs=(input,))


@pytest.mark.parametrize(("spelling", "text", "input", "shown"), SITES)
def test_a_spelling_follows_the_runs(spelling, text, input, shown):
    assert shown in emit(site(spelling, text, input), GNU)


def test_every_spelling_has_a_site_above():
    assert {name for spelling, *_ in SITES for name in spelling.split()} == set(Spelling)


def test_the_nests_are_optimized_and_the_loops_that_fill_and_check_are_not():
    sample = generate(1, Profile(always=("nests",), size=30))
    sample.source = replace(sample.source, spelling=("unoptimized-support",))
    headings = re.findall(r"^static (UNOPTIMIZED )?void (nest|fill|check)\d", emit(sample, GNU), re.MULTILINE)
    assert set(headings) == {("", "nest"), ("UNOPTIMIZED ", "fill"), ("UNOPTIMIZED ", "check")}


def test_spelled_programs_are_defined_and_right(tmp_path):
    subjects = [*mixed(language_cases()), *mixed(generated(12)), *(site(*each[:3]) for each in SITES)]
    assert_right(build_and_run(tmp_path, emit_batch(subjects, GNU), SANITIZED), subjects)


def test_a_target_that_says_nothing_gets_standard_c(tmp_path):
    plain = open_emitter("c")
    drawn = {choice.partition(":")[0] for seed in range(200) for choice in plain.draw_spelling(seed)}
    assert drawn == set(EVERYWHERE) - EXTENSIONS
    # A case may come from a target that has extensions.
    subjects = [respelled(each, EVERYWHERE) for each in generated(12)]
    source = emit_batch(subjects, plain)
    assert "__" not in source.replace("__clang__", "").replace("__GNUC__", "")
    assert_right(
        build_and_run(tmp_path, source, "gcc -std=c11 -pedantic-errors case.c -o case -lm"), subjects
    )


def test_a_target_that_omits_records_gets_no_struct(tmp_path):
    path, subject = tmp_path / "mine.toml", spelled(SUM, "bit-fields:1", "unions")
    path.write_text('format = 1\nlanguage = "c"\ncompile = ["cc", "{source}"]\nomit = ["records"]\n')
    assert "struct" in emit(subject, "c")
    source = emit(subject, read_description(path).emitter)
    assert "struct" not in source
    assert "union" not in source


@pytest.mark.parametrize(
    ("statement", "shown"),
    [
        ("read(b)", "b = read_integer();"),
        ("w := i", "w = i;"),
        ("w := w + i", "w = w + i;"),
        ("w := int64(i) * i", "w = (int64_t)i * i;"),
        ("w := int64(b) * b", "w = b * b;"),
        ("b := int8(int32(w))", "b = w;"),
        ("b := b +% b *% b", "b = b + b * b;"),
        ("i := (b +% b) div 2", "i = (int8_t)(b + b) / 2;"),
        ("i := i *% i -% 1", "i = (uint32_t)i * i - 1;"),
        ("i := ord(w > 0)", "i = w > 0;"),
        ("x := x + i", "x = x + i;"),
        ("x := i / 2", "x = (double)i / 2;"),
        ("b := a[i + 1]", "b = a[i];"),
    ],
)
def test_a_cast_is_there_only_if_it_changes_something(statement, shown):
    text = f"var b: int8; i: int32; w: int64; x: float64; a: array[1..2] of int8; begin {statement} end."
    assert f"  {shown}\n" in emit(spelled(text), "c")


def test_a_site_keeps_its_spelling_when_others_go():
    names = [f"v{number}" for number in range(12)]

    def pointed_at(kept):
        body = "; ".join(f"read({name}); write({name})" for name in kept)
        source = emit(spelled(f"var {', '.join(kept)}: int32; begin {body} end.", "pointers:7"), "c")
        return {name for name in kept if f"&{name};" in source}

    assert set() < pointed_at(names) < set(names)
    assert pointed_at(names[5:]) == pointed_at(names) & set(names[5:])


@pytest.mark.parametrize(("needed", "left"), [("twin", ("unions",)), ("printf", ())])
def test_shrinking_leaves_only_the_spellings_that_are_needed(needed, left):
    subject = spelled(CHOICE, "signed", "unions:2", "conditional:5", "inlining", inputs=("3",))
    assert needed in emit(subject, GNU)
    shrunk = shrink(subject, [lambda each: needed in emit(each, GNU)])
    assert shrunk.subject.source.spelling == left
    assert shrunk.subject.source.tokens < subject.source.tokens / 2


def test_an_omitted_spelling_is_neither_drawn_nor_printed():
    emitter = open_emitter("c", {"extensions": True, "omit": ["int128"]})
    assert not any("int128" in choice for seed in range(100) for choice in emitter.draw_spelling(seed))
    assert "int128" not in emit(spelled(FIELD, "int128"), emitter)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"omit": ["bitfields"]}, "did you mean 'bit-fields'"),
        ({"int_bits": 16}, "need 'freestanding = true'"),
        ({"freestanding": True, "int_bits": 24}, "must be 16 or 32"),
        ({"freestanding": True, "write_character": "a b"}, "must be a function's name"),
        ({"extensions": "gnu"}, "extensions"),
    ],
)
def test_a_wrong_option_is_explained(options, message):
    with pytest.raises(Mistake, match=message):
        open_emitter("c", options)


def test_emitters_share_a_text_only_if_they_have_one_dialect():
    subject = spelled(SUM, "overflow-builtins", inputs=("5",))
    text = emit(subject, GNU)
    assert emit(subject, open_emitter("c", {"extensions": True})) == text
    assert "__builtin" in text
    assert "__builtin" not in emit(subject, open_emitter("c"))


def test_an_unoptimized_routine_forbids_fusing_again():
    """clang 23 forgets the file's pragma in an optnone function."""
    text = "var x: real; procedure check1; begin x := x * x + 1.0 end; begin read(x); check1; write(x) end."
    source = emit(spelled(text, "unoptimized-support", inputs=("3",)), GNU)
    assert "check1(void) {\n  #ifdef __clang__\n  #pragma STDC FP_CONTRACT OFF\n" in source
    assert source.count("FP_CONTRACT") == 2
