"""The go target, with whichever Go is on the path."""

import json
import shutil
import subprocess

import pytest

from fuzz.emit import emit, transcript
from fuzz.errors import SetupError
from fuzz.failure import Kind, Mismatch
from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.subject import CORPUS_STEPS, Source, Subject
from fuzz.targets.external.description import built_in_descriptions, read_description
from fuzz.targets.external.messages import compiler_abort
from fuzz.targets.external.process import Finished
from fuzz.targets.external.target import ExternalTarget
from fuzz.targets.registry import open_target
from mica.language_cases import CASES

needs_go = pytest.mark.skipif(not shutil.which("go"), reason="go is missing: apt install golang-go")
SUM = """var a: array[1..8] of int32; i, n: int32;
procedure p(k: int32); begin if (k >= 1) and (k <= 8) then a[k] := 1 end;
begin read(n); p(n); write(a[n]) end.
"""


def go_file(folder, name, arguments=(), more=""):
    path = folder / f"{name}.toml"
    path.write_text(f'format = 1\nbase = "go"\n[levels]\nopt = {json.dumps(arguments)}\n{more}')
    return path


@needs_go
def test_the_language_and_some_programs_agree_with_the_reference(tmp_path):
    target = ExternalTarget(read_description(go_file(tmp_path, "here")))
    subjects = [Subject.parse(Source(case.source, (case.input,)), CORPUS_STEPS) for case in CASES]
    profile = Profile(size=25, never=("volatile", "atomic"), always=("goto", "var_parameters", "traps"))
    subjects = [
        each for each in (*subjects, *(generate(seed, profile) for seed in range(4))) if target.cells(each)
    ]
    assert len(subjects) > 180
    together = Subject.together(subjects)
    (result,) = target.run(together, target.cells(together))
    assert (result.abort, result.runs) == (None, {0: subjects[0].outcomes[0]})


@needs_go
def test_a_program_stands_alone_and_prints_all_but_the_accesses(tmp_path):
    text = "var v: volatile int8; x: real; begin read(v, x); write('<', v, x); write(1 div v) end."
    subject = Subject.parse(Source(text, ("2 -0.0", "0 nan")))
    (tmp_path / "case.go").write_text(emit(subject, "go"))
    printed = subprocess.run(["go", "run", "case.go"], cwd=tmp_path, capture_output=True, text=True).stdout
    outcomes, rest = transcript.parse(printed)
    assert [(each.output, each.trap) for each in outcomes] == [
        (each.output, each.trap) for each in subject.outcomes
    ]
    assert not rest and "<read" not in printed


@needs_go
def test_a_lost_bounds_check_is_a_wrong_trap_and_its_pass_is_named(tmp_path):
    passes = """[diagnosis.passes]
        unknown = ["-d=ssa/no_such/off"]
        prove = ["-d=ssa/prove/off"]
        unsafe = ["-B=0"]"""
    target = ExternalTarget(read_description(go_file(tmp_path, "unsafe", ["-B"], passes)))
    subject = Subject.parse(Source(SUM, ("9",)))
    (result,) = target.run(subject, target.cells(subject))
    assert subject.outcomes[0].trap and result.runs[0].trap is None
    mismatch = Mismatch(Kind.WRONG_TRAP, result.cell, "", run=0)
    assert target.blame(subject, mismatch).name == "unsafe"
    source, commands = target.quick_attachments(subject, mismatch)
    assert source.suffix == ".go" and "go tool compile" in commands.text


@needs_go
def test_removed_bounds_checks_are_recorded_and_compared(tmp_path, mica_fuzz):
    (tmp_path / "sum.mica").write_text(SUM)
    go_file(tmp_path, "mine")
    assert mica_fuzz("record", "sum.mica", "--input=3", "--target=mine.toml", "-j1").returncode == 0
    assert "bounds_checks_removed" in (tmp_path / "sum.mica").read_text()
    go_file(tmp_path, "old")
    go_file(tmp_path, "mine", ["-d=ssa/prove/off"])
    done = mica_fuzz("check", "sum.mica", "--target=mine.toml", "--against=old.toml", "-j1")
    assert done.returncode == 1
    assert "below its minimum" in done.stdout and "worse code" in done.stdout.lower()


@needs_go
def test_only_an_index_counts_as_a_bounds_check(tmp_path):
    target = ExternalTarget(read_description(go_file(tmp_path, "mine")))
    subject = Subject.parse(Source("begin write('a[i]', 1.5) end."))
    (result,) = target.run(subject, target.cells(subject))
    assert (result.runs, result.counters) == ({0: subject.outcomes[0]}, {"bounds_checks_removed": 0})


@needs_go
def test_a_check_that_is_left_beyond_the_last_column_is_not_counted_as_removed(tmp_path):
    target = ExternalTarget(read_description(go_file(tmp_path, "mine")))

    def removed(index):
        total = " +% ".join(["n"] * 20).replace("n", "n" * 20)
        heading = f"var a: array[0..7] of int32; i, {'n' * 20}: int32;"
        text = f"{heading} begin read(i); write({total} +% a[{index}]) end."
        subject = Subject.parse(Source(text, ("1",)))
        assert max(line.find("a[") for line in target.source(subject).splitlines()) > 255
        return target.run(subject, target.cells(subject))[0].counters["bounds_checks_removed"]

    assert removed("i and 7") == removed("i") + 1


@needs_go
def test_an_unoptimized_build_claims_no_removed_checks(tmp_path):
    target, subject = (
        ExternalTarget(read_description(go_file(tmp_path, "n", ["-N"]))),
        Subject.parse(Source(SUM)),
    )
    assert [result.counters for result in target.run(subject, target.cells(subject))] == [{}]


@needs_go
def test_a_level_sets_the_architecture_for_every_command():
    toolchain = ExternalTarget(read_description(built_in_descriptions()["go"])).toolchain
    commands = toolchain.with_flags(["GOARCH=s390x", "-l"]).script("cross").splitlines()
    assert len(commands) >= 3 and all(command.startswith("env GOARCH=s390x ") for command in commands[:3])
    assert commands[1].endswith(" -l case.go") and "arm64" not in commands[1]


def test_a_missing_go_says_what_to_install(tmp_path, monkeypatch):
    (tmp_path / "sh").symlink_to(shutil.which("sh"))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SetupError, match="apt install golang-go"):
        open_target("go")


def test_one_crash_in_two_programs_has_one_signature():
    crashes = [
        f"case.go:{line}:9: internal compiler error: '{name}': panic during late opt while compiling {name}:"
        for line, name in ((12, "body"), (340, "p7_kernel_3"))
    ]
    first, second = (compiler_abort(Finished(2, text, "", False, False)) for text in crashes)
    assert first.kind is Kind.COMPILER_CRASH and first.culprit.name == "late opt"
    assert first.detail == second.detail
    reasons = (f"{crashes[0]}\n\n{reason}\n\ngoroutine 1" for reason in ("bad width", "bad type"))
    assert len({compiler_abort(Finished(2, text, "", False, False)).detail for text in reasons}) == 2


@needs_go
@pytest.mark.skipif(not shutil.which("qemu-aarch64"), reason="apt install qemu-user")
def test_another_architectures_program_is_run():
    target = ExternalTarget(read_description(built_in_descriptions()["go"]))
    subject = Subject.parse(Source(SUM, ("3",)))
    (result,) = target.run(subject, target.cells(subject)[-1:])
    assert (result.cell.level, result.runs) == ("cross", {0: subject.outcomes[0]})
