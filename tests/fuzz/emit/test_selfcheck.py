"""Whatever is done to a test, it stays a defined program that passes when it is compiled right."""

import shutil
import subprocess

import pytest

from fuzz.emit.c.program import CEmitter
from fuzz.emit.flat import Count
from fuzz.emit.flatten import flatten
from fuzz.emit.go.program import GoEmitter
from fuzz.emit.selfcheck import checks, edits
from fuzz.emit.selfcheck.c import C
from fuzz.emit.selfcheck.go import Go
from fuzz.emit.selfcheck.search import simplest_test
from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.subject import Source, Subject
from mica.limits import deep_recursion
from mica.tree.nodes import Assign

BUSY = """
var a: array[1..3] of int8; i, n: int32; x: float64; v: volatile uint64;
procedure p(k: int32); begin writeln('k', k, odd(k)) end;
begin
  for i := 1 to 3 do begin read(a[i]); write(a[i], random(9)) end;
  read(x, v, n);
  write(x - x, -x * 0.0, x / 0.0, v);
  p(n);
  if n > 5 then exit;
  write(a[n])
end.
"""
INPUTS = ("1 -2 3 1.5 18446744073709551615 9", "1 1 1 nan 0 4", "1 2 300")
"""The runs end at the `exit`, at a bounds check and at a bad token."""
SANITIZED = "gcc -std=c11 -Werror=implicit -fsanitize=undefined -fno-sanitize-recover=all"


def flat(text, *inputs):
    return flatten(Subject.parse(Source(text, inputs or ("",))))


def status(folder, name, source, command):
    (folder / name).write_text(source)
    return subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)


@pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is not installed")
@pytest.mark.parametrize("number", range(len(INPUTS)))
def test_every_form_passes_in_c_with_and_without_styles(number, tmp_path):
    language = C(CEmitter(extensions=True).dialect)
    for position, test in enumerate(checks.tests_of(flat(BUSY, *INPUTS), number)):
        assert edits.passes(test)
        source = language.text(test, set(language.styles * ((position + number) % 2)))
        done = status(tmp_path, "t.c", source, f"{SANITIZED} t.c -lm && ./a.out")
        assert (done.returncode, done.stdout) == (0, ""), source + done.stderr


@pytest.mark.skipif(not shutil.which("go"), reason="go is not installed")
@pytest.mark.parametrize("styles", [(), Go.styles])
def test_a_go_test_passes_with_its_own_guard_or_with_that_of_go(styles, tmp_path):
    source = Go(GoEmitter()).text(next(checks.tests_of(flat(BUSY, *INPUTS), 1)), set(styles))
    assert ("recover" in source) == (not styles)
    done = status(tmp_path, "t.go", source, "go run t.go")
    assert done.returncode == 0, source + done.stderr


@pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is not installed")
@pytest.mark.parametrize("seed", (1, 2))
def test_edits_and_spellings_bring_in_no_undefined_behaviour(seed, tmp_path):
    """The compiler here is one that shows its bug on every third source, so many edits are kept."""
    emitter, subject = CEmitter(extensions=True), generate(seed, Profile().sized(8))
    spelled = Source(subject.text, subject.inputs[:1], spelling=emitter.draw_spelling(seed))
    tried = []

    def shows(source):
        tried.append(source)
        return len(tried) % 3 == 1 and len(tried) < 40

    with deep_recursion():
        source = simplest_test(flatten(Subject.parse(spelled)), 0, emitter, shows, 2)
    done = status(tmp_path, "t.c", source, f"{SANITIZED} t.c -lm && ./a.out")
    assert done.returncode == 0, source + done.stderr


@pytest.mark.parametrize(
    "program",
    [
        "var a, b: int32; begin read(a); b := -1; b := 1; b := a mod b end.",
        "var a, b: int32; begin read(a); a := 0; b := a - 1 end.",
        "var a, i: int32; begin a := 2147483647; a := 1; for i := 2147483646 to a do end.",
    ],
    ids=["remainder", "overflow", "counter"],
)
def test_a_deletion_that_c_leaves_undefined_is_refused(program):
    test = next(checks.tests_of(flat(program, "-2147483648"), 0))
    saving = [each for each in test.routines[-1].body if type(each) is Assign]
    assert edits.passes(test)
    assert not edits.passes(edits.applied(test, edits.Edit({saving[-1 if "for" in program else -2]: []})))


def test_a_loop_whose_body_was_deleted_can_still_be_spelled():
    source = Source("var i: int32; begin for i := 1 to 3 do end.", ("",), spelling=("walking-pointers",))
    test = next(checks.tests_of(flatten(Subject.parse(source)), 0))
    (loop,) = [each for each in test.routines[-1].body if isinstance(each, Count)]
    test = edits.applied(test, edits.Edit({each: [] for each in loop.body}))
    assert "c1++) {\n  }" in C(CEmitter().dialect).text(test, set())
