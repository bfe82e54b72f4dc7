"""The wasmtime target, and WebAssembly under other engines."""

import importlib.metadata
import shutil
import signal
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from fuzz.emit import emit
from fuzz.emit.wat import lanes
from fuzz.emit.wat.script import wast_script
from fuzz.errors import SetupError
from fuzz.failure import Kind
from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.judge.judge import Judge
from fuzz.processes.sandbox.watchdog import Death
from fuzz.shrink import shrink_failure
from fuzz.subject import CORPUS_STEPS, Source, Subject
from fuzz.targets.external.description import read_description
from fuzz.targets.external.target import ExternalTarget
from fuzz.targets.wasmtime.target import WasmtimeTarget
from mica.language_cases import CASES
from mica.tree.types import INT8, INT16, INT64, UINT8, UINT16, UINT32, UINT64, VECTORS
from tests.intrinsic_programs import OF_EVERY_LANE, every_operation

EXAMPLE = Path(__file__).parents[3] / "docs" / "examples" / "node-wasm.toml"
EVERY_TRAP = Source(
    "var a, b: int32; x: real; begin read(a, b, x); write('<', x);\nwrite(a div b);\nwrite(trunc(x));\n"
    "write(a as int8) end.",
    ("7 2 1.5", "1 0 0", "-2147483648 -1 0", "1 1 nan", "1 1 1e30", "300 1 0", "1 1 2"),
)


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason="apt install nodejs wabt")


@pytest.fixture(scope="module")
def judge():
    pytest.importorskip("wasmtime")
    with Judge(["wasmtime"]) as judge:
        yield judge


@pytest.fixture(scope="module")
def cases():
    subjects = [Subject.parse(Source(case.source, (case.input,)), CORPUS_STEPS) for case in CASES]
    return [Subject.parse(EVERY_TRAP), *(each for each in subjects if each.conclusive)]


def test_every_rule_of_the_language_holds(judge, cases):
    target = judge.targets["wasmtime"]
    for subject in cases:
        (result,) = target.run(subject, target.cells(subject)[1:2])
        assert (result.abort, result.runs) == (None, dict(enumerate(subject.outcomes))), subject


def test_programs_agree_at_every_level_with_the_settings_that_they_draw(judge):
    samples = [generate(seed, Profile(size=20)) for seed in range(8)]
    sources = judge.targets["wasmtime"].draw([each.source for each in samples])
    assert any(source.flags for source in sources)
    for sample, source in zip(samples, sources, strict=True):
        verdict = judge.judge(Subject(source, sample.program))
        assert (len(verdict.results), verdict.failures) == (3, [])


SSE2 = [f"has_{each}=false" for each in ("avx512vl", "avx2", "avx", "sse42", "sse41", "ssse3")]
LOCAL_LANES = """var g: int32x4; t: array[3..12] of uint8; n: int32;
function f: int32; begin g[1] := g[1] + 5; exit(1) end;
function p(a: int16x4; k: int32): int32; var b: int16x4; c: int8x16;
begin
  b[k] := a[3 - k]; b[0] := -7; c[k + 9] := -1;
  writeln(b, ' ', a shl int16(k), ' ', rotr(a, int16(k)), ' ', uint16x8(load(t, k + 3, 8)));
  writeln(reduceor(c < 0), ' ', reduceand(c < 0), ' ', reduceadd(c = 0));
  if k > 100 then b := int16x4(load(t, k * 100000000, 4));
  exit(b[k])
end;
begin
  read(n); t[5] := 200;
  if n > 0 then writeln(p(int16x4(1, -2, 300, 4), n));
  g[0] := f; writeln(g[f], ' ', g)
end."""


@pytest.mark.parametrize(
    ("type", "flags"),
    [
        *((each, []) for each in (INT8, UINT16, UINT32, INT64, VECTORS[INT16, 16], OF_EVERY_LANE[-1])),
        (VECTORS[INT8, 16], SSE2),
        (VECTORS[UINT8, 4], []),
        (VECTORS[INT16, 2], ["target=pulley64"]),
        (VECTORS[UINT32, 4], SSE2[:2]),
        (VECTORS[UINT64, 2], []),
    ],
    ids=str,
)
def test_every_bit_built_in_and_operation_on_vectors_is_right(judge, type, flags):
    target, subject = judge.targets["wasmtime"], every_operation(type)
    subject.source = replace(subject.source, flags=tuple(("wasmtime", each) for each in flags))
    if reason := target.why_no_cells(subject):
        pytest.skip(reason)
    (result,) = target.run(subject, target.cells(subject)[1:2])
    assert (result.abort, result.runs) == (None, dict(enumerate(subject.outcomes)))


def test_lanes_of_locals_and_of_globals_that_a_callee_changes_are_right(judge):
    verdict = judge.judge(Subject.parse(Source(LOCAL_LANES, ("1", "2", "3", "4"))))
    assert (len(verdict.results), verdict.failures) == (3, [])


def test_a_tree_of_vectors_is_one_expression_and_only_what_is_missing_is_called():
    text = """procedure p(a, b: uint16x4); var c: uint8x4;
        begin c := uint8x4(min(a +% b, a shr 3)); a := clz(b); write(c[0], a[0]) end;
        begin p(uint16x4(1), uint16x4(2)) end."""
    module = emit(Subject.parse(Source(text)), "wat")
    assert "(local.set $c (i8x16.narrow_i16x8_u (v128.and (i16x8.min_u (i16x8.add (local.get $a)" in module
    assert "(param $b v128)" in module and "call $clz_uint16x4" in module and "call $min" not in module


def test_a_case_cannot_pass_settings_of_its_own(judge):
    subject = Subject.parse(replace(EVERY_TRAP, flags=(("wasmtime", "enable_verifier=false"),)))
    assert judge.targets["wasmtime"].cells(subject) == []


def test_the_engine_does_the_trapping_of_divisions_and_truncations():
    assert emit(Subject.parse(EVERY_TRAP), "wat").count("(unreachable)") == 1


def test_wrong_code_is_shrunk_and_reported_with_a_script(judge, monkeypatch):
    monkeypatch.setitem(lanes.OPCODES, "xor", "or")
    subject = Subject.parse(
        Source("var a, b: int32; begin read(a, b); write(a + b); write(a xor b) end.", ("3 5",))
    )
    (failure,) = judge.check(subject)
    shrunk = shrink_failure(subject, failure, [judge])
    assert failure.signature.kind is Kind.WRONG_OUTPUT and "+" not in shrunk.subject.text
    script, command, _, expected, actual = judge.targets["wasmtime"].attachments(
        shrunk.subject, shrunk.failure.witness
    )
    assert script.suffix == ".wast" and "wasmtime wast" in command.text and expected.text != actual.text
    assert "-W max-wasm-stack=2097152" in command.text


def test_a_guard_for_another_input_does_not_hide_wrong_code(judge, monkeypatch):
    module = WasmtimeTarget._module

    def wrong_without_guards(target, subject):
        text = module(target, subject)
        return text.replace("31337", "41337") if len(subject.inputs) == 1 else text

    monkeypatch.setattr(WasmtimeTarget, "_module", wrong_without_guards)
    subject = Subject.parse(Source("var a: int32; begin read(a); write(31337 + a) end.", ("2147483647", "3")))
    (failure,) = judge.check(subject)
    assert (failure.signature.kind, failure.witness.run) == (Kind.WRONG_OUTPUT, 1)
    assert "41337" in judge.attachments(subject, failure)[0].text


@needs("wast2json", "spectest-interp")
@pytest.mark.parametrize(
    ("old", "new"), [("", ""), ("i32.div_s", "i32.div_u"), ("(i32.const 48)", "(i32.const 49)")]
)
def test_the_script_passes_in_another_engine_only_if_the_module_is_right(old, new, tmp_path):
    subject = Subject.parse(EVERY_TRAP)
    (tmp_path / "case.wast").write_text(wast_script(subject, emit(subject, "wat").replace(old, new)))
    subprocess.run(["wast2json", "--enable-multi-memory", "case.wast"], cwd=tmp_path, check=True)
    done = subprocess.run(["spectest-interp", "--enable-multi-memory", "case.json"], cwd=tmp_path)
    assert (done.returncode == 0) == (old == new)


@needs("wast2json", "spectest-interp")
def test_the_script_of_a_program_with_vectors_passes_in_another_engine(tmp_path):
    subject = Subject.parse(Source(LOCAL_LANES, ("1", "4")))
    (tmp_path / "case.wast").write_text(wast_script(subject, emit(subject, "wat")))
    subprocess.run(["wast2json", "--enable-multi-memory", "case.wast"], cwd=tmp_path, check=True)
    assert (
        subprocess.run(["spectest-interp", "--enable-multi-memory", "case.json"], cwd=tmp_path).returncode
        == 0
    )


@needs("node", "wat2wasm")
def test_the_example_runs_both_of_the_compilers_of_node(cases):
    target, together = (
        ExternalTarget(read_description(EXAMPLE)),
        Subject.together([*cases, every_operation(VECTORS[INT16, 4])]),
    )
    results = target.run(together, target.cells(together))
    assert [(each.abort, each.runs) for each in results] == [(None, dict(enumerate(cases[0].outcomes)))] * 2


LARGE_FRAME = Source(
    "procedure p; var a: array[1..30000] of int64; begin a[7] := 7; write(a[7]) end;\n"
    "procedure q(n: int32); begin if n > 0 then q(n - 1) else p end; begin q(9500) end."
)


def wide_frames(count, *inputs):
    """Each call of `f` keeps so many values in its frame while it calls itself."""
    names = [f"v{number}" for number in range(count)]
    loads = "".join(f"{name} := g[{number}]; " for number, name in enumerate(names))
    text = f"""var g: array[0..{count}] of int64; n: int32;
        function f(n: int32): int64; var {", ".join(names)}: int64;
        begin if n = 0 then exit(1); {loads} g[n mod {count}] := n;
          f := {"(" * count}f(n - 1){"".join(f" *% 3 xor {name})" for name in names)} end;
        begin read(n); write(f(n)) end."""
    return Subject.parse(Source(text, inputs), CORPUS_STEPS)


def test_a_stack_of_two_gigabytes_leaves_the_output_readable(judge):
    subject = Subject.parse(LARGE_FRAME, CORPUS_STEPS)
    assert [each.runs[0].output for each in judge.judge(subject).results] == ["7"] * 3


def test_a_full_stack_is_a_limit_and_the_other_inputs_are_still_compared(judge):
    subject = wide_frames(36, "3", "7500", "4")
    verdict = judge.judge(subject)
    assert verdict.failures == []
    assert verdict.results[0].runs == {0: subject.outcomes[0], 2: subject.outcomes[2]}


def test_recursion_that_runs_away_is_a_finding(judge, monkeypatch):
    monkeypatch.setitem(lanes.OPCODES, "-%", "add")
    text = "var n: int32; procedure p(n: int32); begin if n > 0 then p(n -% 1) end; begin read(n); p(n) end."
    (failure,) = judge.check(Subject.parse(Source(text, ("1000",))))
    assert failure.signature.kind is Kind.RUN_CRASH and "call stack exhausted" in failure.witness.message


@needs("node", "wat2wasm")
def test_node_reads_the_output_beside_a_stack_of_two_gigabytes():
    target, subject = ExternalTarget(read_description(EXAMPLE)), Subject.parse(LARGE_FRAME, CORPUS_STEPS)
    (result,) = target.run(subject, target.cells(subject)[:1])
    assert (result.abort, result.runs) == (None, {0: subject.outcomes[0]})


def test_a_panic_is_known_by_its_place_and_message(judge, monkeypatch):
    target, subject, details = judge.targets["wasmtime"], Subject.parse(EVERY_TRAP), set()
    for value in (12, 345):
        errors = (
            "thread '<unnamed>' panicked at cranelift/codegen/src/machinst/lower.rs:727:21:\n"
            f"no rule for v{value}\nthread caused non-unwinding panic. aborting.\n"
        )
        death = Death(-signal.SIGABRT, "cranelift", errors=errors)
        monkeypatch.setattr(target.sandbox, "call", lambda *_, death=death: ([], death))
        (result,) = target.run(subject, target.cells(subject)[:1])
        details.add((result.abort.kind, result.abort.detail))
    assert details == {
        (Kind.COMPILER_CRASH, "cranelift/codegen/src/machinst/lower.rs:727:21: no rule for v_")
    }


def test_a_missing_package_says_what_to_install(monkeypatch):
    def missing(name):
        raise importlib.metadata.PackageNotFoundError(name)

    monkeypatch.setattr(importlib.metadata, "version", missing)
    with pytest.raises(SetupError, match="pip install 'wasmtime"):
        WasmtimeTarget()
