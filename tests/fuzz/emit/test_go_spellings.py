"""Go's bit built-ins and its slices, with whichever Go is on the path."""

import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from fuzz.emit import emit, transcript
from fuzz.emit.c.spelling import misspelt_choice
from fuzz.emit.flatten import flatten
from fuzz.emit.go.program import GoEmitter
from fuzz.emit.go.spelling import Spelling
from fuzz.emit.selfcheck import checks
from fuzz.emit.selfcheck.go import Go
from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.subject import Source, Subject
from fuzz.targets.external.description import read_description
from fuzz.targets.external.target import ExternalTarget
from fuzz.targets.registry import open_target
from mica.tree.types import INT8, INTEGERS, VECTORS
from tests.intrinsic_programs import every_operation

needs_go = pytest.mark.skipif(not shutil.which("go"), reason="go is missing: apt install golang-go")
SEEDED = [("slices", "hidden-lengths", f"lengths:{n}", f"ranges:{n}", f"reslicing:{n}") for n in range(6)]
SPELLINGS = [
    ("slices",),
    ("slices", "lengths"),
    ("slices", "ranges"),
    ("reslicing",),
    *SEEDED,
    *((f"slices:{n}", "lengths") for n in range(3)),
]
ARRAYS = """type row = array[1..8] of int32;
var a, b: row; m: array[0..1] of row; i, n: int32; k: uint8; w: array[0..255] of uint8;
procedure skip; begin i := 8 end;
procedure both(var p: row; q: row; var r: row);
var j: int32;
begin
  for j := 8 downto 2 do p[j] := p[j - 1] + q[j] + r[9 - j];
  q[1] := 77; r := q; p[8] := q[8]
end;
begin
  read(n);
  for i := 1 to 8 do a[i] := i * i;
  b := a; a[2] := n; both(a, a, m[1]); both(m[0], b, b);
  for i := 3 to 6 do write(a[i + 1], ' ', b[2 * i - 5], ' ');
  for i := 1 to 4 do begin skip; write(a[i], ' ') end;
  for k := 0 to 255 do w[k] := w[k +% 1] +% k;
  if (n >= 1) and (n <= 8) then write(a[n], m[n and 1][n], b[n mod 8 + 1], w[255], popcount(n));
  if n = 20 then for i := 1 to 9 do write(b[i]);
  write(a[n])
end."""
INPUTS = ("1", "8", "9", "0", "20", "-2147483648")


def spelt(text, spelling, inputs=INPUTS):
    return Subject.parse(Source(text, inputs, spelling=spelling))


def go_target(folder, arguments="[]"):
    (folder / "mine.toml").write_text(f'format = 1\nbase = "go"\n[levels]\nopt = {arguments}\n')
    return ExternalTarget(read_description(folder / "mine.toml"))


def assert_right(subjects, folder):
    (folder / "case.go").write_text(emit(together := Subject.together(subjects), "go"))
    done = subprocess.run(["go", "run", "case.go"], cwd=folder, capture_output=True, text=True)
    assert done.stderr == ""
    assert done.stdout == "".join(map(transcript.expected, together.programs))


@needs_go
def test_every_bit_built_in_is_right_at_every_type(tmp_path):
    constants = "var a: int8; begin write(rotr(int8(-3), int8(-7)), min(a, 1), clz(int64(-1))) end."
    subjects = [every_operation(each) for each in (*INTEGERS, VECTORS[INT8, 4])]
    assert_right([*subjects, spelt(constants, (), ("",))], tmp_path)
    text = emit(every_operation(INTEGERS[-1]), "go")
    wanted = "OnesCount LeadingZeros TrailingZeros RotateLeft ReverseBytes Reverse Mul Add Sub"
    assert set(re.findall(r"bits\.(\w+)64", text)) == set(wanted.split())


@needs_go
def test_the_built_in_min_is_used_exactly_if_the_compiler_has_it():
    text = "var a: int8; begin read(a); write(min(a, 3), max(int8(100), int8(2)) +% 100) end."
    subject, target = spelt(text, ("built-in-min",), ("5",)), open_target("go")
    has_it = int(re.search(r"go1\.(\d+)", target.version)[1]) >= 21
    assert ("min(a, 3)" in target.source(subject)) == has_it
    assert "min(a, 3)" in emit(subject, GoEmitter(omit=())) and "min(a, 3)" not in emit(subject, "go")
    (result,) = target.run(subject, target.cells(subject)[1:2])
    assert (result.abort, result.runs) == (None, {0: subject.outcomes[0]})


@needs_go
def test_slices_keep_the_copies_the_loops_and_the_traps(tmp_path):
    profile = Profile(size=25, never=("volatile", "atomic"), always=("arrays", "var_parameters", "traps"))
    samples = [generate(seed, profile) for seed in range(3)]
    generated = [Subject(replace(each.source, spelling=SEEDED[0]), each.program) for each in samples]
    assert_right([*(spelt(ARRAYS, each) for each in SPELLINGS), *generated], tmp_path)


def test_each_spelling_shows_in_the_text():
    text = "\n".join(emit(spelt(ARRAYS, each), "go") for each in SPELLINGS)
    for part in (
        "var aS = a[:]",
        "hide(",
        "(p []int32, q [8]int32, r []int32)",
        "for At1 := range aS {",
        "for At1 := range aS[3:len(aS)-1] {",
        "bS[2*At1",
        "At1Rest = At1Rest[1:]",
        "int(n) <= len(aS)",
        "int32(len(",
        ":][0]",
    ):
        assert part in text
    assert not re.search(r"\[:|len\(a", emit(spelt(ARRAYS, ("pointers",)), "go").split("func main")[0])
    assert misspelt_choice(Spelling) is None


@needs_go
def test_a_lost_check_of_a_slice_is_a_wrong_trap(tmp_path):
    target = go_target(tmp_path, '["-B"]')
    text = "var a: array[0..7] of int32; n: int32; begin read(n); a[1] := 1; write(a[n]) end."
    subject = spelt(text, ("slices", "hidden-lengths", "reslicing"), ("8",))
    (result,) = target.run(subject, target.cells(subject))
    assert subject.outcomes[0].trap and result.runs[0].trap is None


@needs_go
def test_only_checks_that_are_gone_count_as_removed_with_slices(tmp_path):
    target = go_target(tmp_path)

    def removed(body, spelling):
        subject = spelt(
            f"var a: array[0..7] of int32; i: int32; begin read(i); {body} end.", spelling, ("1",)
        )
        return target.run(subject, target.cells(subject))[0].counters["bounds_checks_removed"]

    unproved = removed("write(a[a[i]])", ())
    assert removed("write(a[a[i]])", ("slices", "hidden-lengths", "reslicing")) == unproved
    assert removed("for i := 0 to 7 do write(a[i])", ("slices", "hidden-lengths", "ranges")) == unproved + 1


@needs_go
@pytest.mark.parametrize(("styles", "number"), [((), 0), (Go.styles, 4)])
def test_a_self_checking_test_keeps_the_spellings_and_passes(styles, number, tmp_path):
    test = next(checks.tests_of(flatten(spelt(ARRAYS, SEEDED[0])), number))
    (tmp_path / "t.go").write_text(source := Go(GoEmitter()).text(test, set(styles)))
    assert "hide(" in source and ('"math/bits"' in source) == (number == 0)
    done = subprocess.run(["go", "run", "t.go"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
