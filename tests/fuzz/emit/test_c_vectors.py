"""Vectors and bit built-ins are printed in GNU C, with no undefined behaviour and the reference's results."""

import pytest

from fuzz.emit import emit, emit_batch, lowered, open_emitter, usage
from fuzz.emit.flatten import flatten
from fuzz.emit.markers import with_markers
from fuzz.emit.selfcheck import checks, edits
from fuzz.emit.selfcheck.search import simplest_test
from fuzz.emit.selfcheck.vectors import with_whole_vectors
from mica.limits import deep_recursion
from mica.tree.intrinsics import Operation
from mica.tree.types import FLOAT64, INT8, INT32, INT64, UINT16, UINT64, VECTORS
from tests.fuzz.emit.c_programs import EVERYWHERE, assert_right, build_and_run, mixed, respelled, spelled
from tests.intrinsic_programs import every_operation

GNU = open_emitter("c", {"extensions": True})
SANITIZED = (
    "-std=c11 -w -fsanitize=undefined,float-cast-overflow -fno-sanitize-recover=all case.c -o case -lm"
)
MASK = VECTORS[INT64, 2]
TYPES = INT8, UINT16, INT32, INT64, UINT64, VECTORS[INT8, 8], VECTORS[UINT16, 2], VECTORS[INT64, 2]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_every_operation_is_defined_and_right(tmp_path, compiler):
    subjects = [every_operation(type) for type in (*TYPES, VECTORS[FLOAT64, 2])]
    subjects.append(respelled(every_operation(VECTORS[INT32, 4]), ["lane-loops:1", "idioms"]))
    assert_right(build_and_run(tmp_path, emit_batch(subjects, GNU), f"{compiler} {SANITIZED}"), subjects)


@pytest.mark.parametrize(
    ("value", "is_signed"),
    [
        ("int16x2(a) *% int16x2(a) +% 16383", True),
        ("int16x2(a) *% int16x2(a) +% 16384", False),
        ("int16x2(a) -% b", False),
        ("int16x2(uint16x2(a)) +% 1", False),
    ],
)
def test_lanes_stay_signed_only_if_they_cannot_overflow(value, is_signed):
    source = emit(spelled(f"var a: int8x2; b: int16x2; begin b := {value} end."), GNU)
    assert ("  b = (int16x2_t)(" not in source) == is_signed


@pytest.mark.parametrize("options", [{}, {"extensions": True, "omit": ["vectors", "bit-builtins"]}])
def test_a_compiler_without_them_gets_arrays_and_loops(options):
    subject = spelled("var a: int8x2; begin write(popcount(a), clz(a[0])) end.")
    assert "vector_size" in emit(subject, GNU)
    source = emit(subject, open_emitter("c", options))
    assert "vector_size" not in source
    assert "__builtin" not in source


AMONG_OTHER_THINGS = """
type Mixed = record small: int8; v: int16x8; t: array[1..9] of int16 end;
var r, s: Mixed; rows: array[0..2] of int16x8; a, b: int16x8; x: float64x2; i, n: int32; m: int16;
procedure p(var u: int16x8; var t: Mixed; w: int16x8);
begin u := u +% load(t.t, 2, 8); t.t[2] := w[1]; w[0] := 1 end;
function f(w: int16x8): int16; begin result := reducemax(w shr b) end;
begin
  read(a, b, x, n, m);
  for i := 1 to 9 do s.t[i] := int16(i) *% m;
  for i := 0 to 2 do begin read(rows[i]); r.v := max(r.v, rows[i]) end;
  for i := 0 to 7 do a[i] := a[i] +% b[i];
  if n > 0 then b := a else b := rows[1];
  if n > 1 then a[1] := m else a[2] := m;
  r.small := 3; r.v[n] := m *% m;
  p(a, s, b); p(rows[n], s, a);
  write(a, f(rows[1] -% m), r.v, r.small, load(s.t, n, 4), reinterpret(b, uint64x2), int8x2(x * x + x), a[n])
end.
"""
LANES = " ".join(str(each * 7919 % 65536 - 32768) for each in range(8))
INPUTS = f"{LANES} {LANES} 2.5 1e9 1 -300 {LANES} 1 2 3 4 5 6 7 8 {LANES}", "1 2 3 4 5 6 7 8 9 x", "1"


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_other_spellings_keep_their_meaning_among_vectors(tmp_path, compiler):
    subject = spelled(AMONG_OTHER_THINGS, inputs=INPUTS)
    subjects = [subject, respelled(subject, EVERYWHERE), *mixed([subject] * 6)]
    assert_right(build_and_run(tmp_path, emit_batch(subjects, GNU), f"{compiler} {SANITIZED}"), subjects)


def test_freestanding_c_needs_no_library_for_them(tmp_path):
    emitter = open_emitter("c", {"extensions": True, "freestanding": True})
    subjects = [spelled(AMONG_OTHER_THINGS, inputs=INPUTS), every_operation(VECTORS[FLOAT64, 2])]
    command = "gcc -std=c11 -ffreestanding -Werror=implicit case.c -o case"
    assert_right(build_and_run(tmp_path, emit_batch(subjects, emitter), command), subjects)


@pytest.mark.parametrize("emitter", [GNU, open_emitter("c")], ids=["native", "lowered"])
def test_an_edited_test_is_defined_and_passes(tmp_path, emitter):
    """The compiler here shows its bug on every third source, so many edits are kept."""
    tried = []

    def shows(source):
        tried.append(source)
        return len(tried) % 3 == 1

    with deep_recursion():
        program = flatten(spelled(AMONG_OTHER_THINGS, inputs=INPUTS[:1]))
        last = simplest_test(program, 0, emitter, shows, 1)
    for source in tried[0], last:
        done = build_and_run(tmp_path, source, f"gcc {SANITIZED}")
        assert (done.returncode, done.stderr) == (0, ""), source


@pytest.mark.parametrize(
    ("value", "guard"), [("a shl b", Operation.AND), ("int8x2(float64x2(b) * 9.0)", Operation.SELECT)]
)
def test_an_edit_that_c_leaves_undefined_is_refused(value, guard):
    subject = spelled(f"var a, b: int8x2; begin read(a, b); a := {value} end.", inputs=("1 1 1 99",))
    test = next(checks.tests_of(with_whole_vectors(flatten(subject)), 0))
    (node,) = [each for each in usage.intrinsics(test) if each.operation is guard and each.type is not MASK]
    unguarded = node.arguments[guard is Operation.SELECT]
    assert edits.passes(test)
    assert not edits.passes(edits.applied(test, edits.Edit(expressions={node: unguarded})))


def test_a_wrong_lane_gets_a_short_test(tmp_path):
    """The compiler here subtracts where it should multiply, which is wrong in one lane."""

    def shows(source):
        wrong, right = (
            build_and_run(tmp_path, each, "gcc -w case.c -o case").returncode
            for each in (source.replace(" * ", " - "), source)
        )
        return wrong != 0 and right == 0

    text = "var a, b: uint8x4; begin read(a, b); write(shuffle(a *% b, a, 0, 1, 2, 3, 4, 5, 6, 7)) end."
    with deep_recursion():
        source = simplest_test(flatten(spelled(text, inputs=("0 0 5 0 0 0 3",))), 0, GNU, shows, 60)
    assert source.splitlines() == [
        "typedef unsigned char uint8x4_t __attribute__((vector_size(4)));",
        "typedef unsigned char uint8x8_t __attribute__((vector_size(8)));",
        "uint8x4_t a = {0, 0, 5};",
        "volatile uint8x8_t out1;",
        "int main(void) {",
        "  out1 = __builtin_shufflevector(a * (uint8x4_t){0, 0, 3}, a, 0, 1, 2, 3, 4, 5, 6, 7);",
        "  if (out1[2] != 15) __builtin_abort();",
        "}",
    ]


def test_a_marked_program_has_its_vectors_as_constants():
    subject = spelled("var a: int8x2; begin read(a); if a[1] > 5 then write(a) end.", inputs=("3 4",))
    marked = with_markers(subject)
    assert marked.dead == {"marker_1_"}
    assert "a = (int8x2_t){3, 4};" in GNU.batch([lowered(marked.flat, GNU)])
